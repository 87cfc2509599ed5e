//! The cache, the models and the GPU.

use indicatif::DecimalBytes;
use skipline_engine::{Device, Engine};
use skipline_installer::Problem;
use skipline_models::catalog::Published;

use super::Check;
use crate::cache::{self, Cache, Privacy};
use crate::cli::models;
use crate::home::Home;
use crate::pipeline::Choice;

pub fn cache(home: &Home) -> Check {
    let folder = home.path().display();
    let mut cache = Cache::new(home, Privacy::Private);
    let outcome = match cache.corrections.of("").and_then(|_| cache.results.size()) {
        Err(error @ cache::Error::Newer(_)) => Err(Problem::new(error, "Upgrade Skipline.")),
        Err(error) => Err(Problem::new(
            format!("cannot be read: {error}"),
            format!("Run `skipline cache list`, which sets a damaged file aside, and check that you own {folder}"),
        )),
        Ok((videos, bytes)) => match home.path().exists().then(|| tempfile::tempfile_in(home.path())) {
            Some(Err(error)) => Err(Problem::new(
                format!("cannot be written: {error}"),
                format!("Free some disk space, and check that you own {folder}"),
            )),
            _ => Ok(format!("{videos} video{} in {}", if videos == 1 { "" } else { "s" }, DecimalBytes(bytes))),
        },
    };
    Check::of("cache", outcome)
}

/// Models are loaded on the CPU route, so that a fault of the GPU is not blamed on them.
pub fn models(home: &Home) -> Vec<Check> {
    let builtin = match models::load(&Choice::Builtin, home, Device::Cpu) {
        Ok(_) => Check::of("built-in model", Ok("loads".to_owned())),
        Err(error) => Check::note("built-in model", error, "The published detector can take its place."),
    };
    let published = Published::ALL.into_iter().filter_map(|model| {
        let subject = format!("{model} model");
        if model.is_installed(&home.models_dir()) {
            return Some(Check::of(subject, verify(model, home)));
        }
        let advice = format!("`skipline models pull {model}` downloads it.");
        models::RECOMMENDED.contains(&model).then(|| Check::note(subject, "not installed", advice))
    });
    [builtin].into_iter().chain(published).collect()
}

fn verify(model: Published, home: &Home) -> Result<String, Problem> {
    let pull_again = |cause: String| Problem::new(cause, format!("Run `skipline models pull {model}`."));
    let damaged = model.damaged_files(&home.models_dir()).map_err(|error| pull_again(error.to_string()))?;
    if !damaged.is_empty() {
        return Err(pull_again(format!("the checksum of {} is wrong", damaged.join(" and "))));
    }
    match models::load(&Choice::Published(model), home, Device::Cpu) {
        Ok(_) => Ok("is intact, and loads".to_owned()),
        Err(error) => Err(Problem::new(error, format!("Run `skipline models remove {model}`, and report this."))),
    }
}

pub fn gpu(home: &Home, device: Device) -> Check {
    let driver = "A current graphics driver (Vulkan, Metal or DirectX 12) lets them run on the GPU.";
    match Engine::new(device, home.engine_dir()).without_writing().self_test() {
        Ok(Some(adapter)) => Check::of("GPU", Ok(format!("the kernels pass their self-test on {adapter}"))),
        Ok(None) => Check::note("GPU", "none is in use, so models run on the CPU", driver),
        Err(error) => Check::of("GPU", Err(Problem::new(error, format!("Models run on the CPU meanwhile. {driver}")))),
    }
}
