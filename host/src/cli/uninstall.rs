//! `skipline uninstall`.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use skipline_installer::{Layout, Plan};
use skipline_models::catalog::Published;

use super::{install, models};
use crate::home::Home;

/// How the names of the viewer's files begin. `SKIPLINE_HOME` may be a folder with other things in it.
const DATA_PREFIXES: [&str; 9] = [
    "cache.sqlite",
    "cache.damaged-",
    "cache.lock",
    "cache.lengths",
    "corrections.sqlite",
    "corrections.damaged-",
    "corrections.lock",
    "host.log",
    "host.old.log",
];

#[derive(clap::Args)]
pub struct Args {
    /// Also delete the cache, your corrections, the log and models that were copied in by hand
    #[arg(long)]
    purge: bool,
    /// List each change and make none
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: Args, home: &Home) -> anyhow::Result<ExitCode> {
    let plan = Plan::uninstall(&Layout::current(home.path())?)?;
    let models_dir = home.models_dir();
    let goes = |model: &Published| model.was_downloaded(&models_dir) || args.purge && model.is_installed(&models_dir);
    let models: Vec<_> = Published::ALL.into_iter().filter(goes).collect();
    let mut files = files_in(&home.engine_dir(), |name| {
        [".weights", ".verdict", ".pipelines"].iter().any(|kind| name.ends_with(kind))
    });
    files.extend(files_in(home.path(), |name| name == crate::play::SCRIPT_FILE));
    let had_data = !data_files(home).is_empty();
    if args.purge {
        files.extend(data_files(home));
    }

    if args.dry_run {
        let paths = models.iter().map(|model| model.folder(&models_dir)).chain(files);
        let removals = paths.map(|path| format!("remove {}", path.display()));
        return install::list_changes(removals.chain(plan.changes().map(ToString::to_string)));
    }

    let was_installed = plan.changes().next().is_some();
    for &model in &models {
        models::remove(model, home)?;
    }
    let locks = Published::ALL.map(|model| model.lock_file(&models_dir));
    for path in files.into_iter().chain(locks).filter(|path| path.exists()) {
        fs::remove_file(&path).with_context(|| format!("could not remove {}", path.display()))?;
    }
    // These go only if nothing is left in them.
    for folder in [models_dir, home.engine_dir()] {
        fs::remove_dir(folder).ok();
    }
    if !install::apply(&plan) {
        return Ok(ExitCode::FAILURE);
    }
    if args.purge {
        fs::remove_dir(home.path()).ok();
    }

    let mut out = io::stdout();
    for model in models {
        writeln!(out, "The {model} model is deleted.")?;
    }
    if was_installed {
        writeln!(out, "Skipline is uninstalled. Remove the extension on each browser's own page of extensions.")?;
    } else {
        writeln!(out, "Skipline was not installed in {}", home.path().display())?;
    }
    if had_data && args.purge {
        writeln!(out, "Your cache and corrections are deleted.")?;
    } else if had_data {
        writeln!(out, "Your cache and corrections are kept in {}", home.path().display())?;
    }
    Ok(ExitCode::SUCCESS)
}

fn data_files(home: &Home) -> Vec<PathBuf> {
    files_in(home.path(), |name| DATA_PREFIXES.iter().any(|prefix| name.starts_with(prefix)))
}

fn files_in(folder: &Path, is_ours: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_name().to_str().is_some_and(&is_ours)).map(|entry| entry.path()).collect()
}
