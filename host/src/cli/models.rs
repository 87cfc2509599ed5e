//! `skipline models`: the published models on this machine.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::{DecimalBytes, ProgressBar, ProgressStyle};
use skipline_engine::{Device, Engine};
use skipline_models::catalog::Published;
use skipline_models::download::Stage;

use crate::bilingual::Bilingual;
use crate::home::Home;
use crate::pipeline::{Choice, Loadable};
use crate::sponsor::Detector;

/// What `skipline install` offers.
pub const RECOMMENDED: [Published; 2] = [Published::Base, Published::Bilingual];

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show each model's size, licence and whether it is installed
    List,
    /// Download models, go on with an interrupted download, or repair a damaged model
    Pull {
        #[arg(value_name = "MODEL", value_parser = model_name(), default_values_t = RECOMMENDED)]
        models: Vec<Published>,
    },
    /// Delete downloaded models
    Remove {
        #[arg(value_name = "MODEL", value_parser = model_name(), required = true)]
        models: Vec<Published>,
    },
}

fn model_name() -> impl TypedValueParser<Value = Published> {
    PossibleValuesParser::new(Published::ALL.map(Published::name)).try_map(|name| name.parse::<Published>())
}

pub fn run(args: Args, home: &Home) -> anyhow::Result<ExitCode> {
    let mut out = io::stdout();
    match args.action.unwrap_or(Action::List) {
        Action::List => {
            for model in Published::ALL {
                let state = if model.is_installed(&home.models_dir()) { "installed" } else { "not installed" };
                writeln!(out, "{model:<9}  {state:<13}  {}", describe(model))?;
            }
        }
        Action::Pull { models } if !pull_all(&models, home)? => return Ok(ExitCode::FAILURE),
        Action::Pull { .. } => {}
        Action::Remove { models } => {
            for model in models {
                writeln!(out, "{model} {}.", if remove(model, home)? { "is removed" } else { "was not installed" })?;
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

pub fn describe(model: Published) -> String {
    let megabytes = (model.bytes() as f64 / 1e6).round();
    format!("{megabytes:>3} MB  {} by {}, {}", model.purpose(), model.repository(), model.licence())
}

pub fn remove(model: Published, home: &Home) -> anyhow::Result<bool> {
    let was_there = model.remove(&home.models_dir()).with_context(|| format!("could not remove {model}"))?;
    Engine::new(Device::Cpu, home.engine_dir()).sweep();
    Ok(was_there)
}

/// Says whether all arrived. One that did not is reported, and does not stop the others.
pub fn pull_all(models: &[Published], home: &Home) -> anyhow::Result<bool> {
    home.create().with_context(|| format!("could not create {}", home.path().display()))?;
    let mut failed = Vec::new();
    for &model in models {
        match pull(model, home) {
            Ok(()) => {
                writeln!(io::stdout(), "{model} is installed, under {}.", model.licence())?;
                warm(&Choice::Published(model), home);
            }
            Err(error) => {
                super::report(&error.context(format!("could not get {model}")));
                failed.push(model.name());
            }
        }
    }
    if !failed.is_empty() {
        let names = failed.join(" ");
        eprintln!("Skipline works on its built-in models meanwhile. `skipline models pull {names}` tries again.");
    }
    Ok(failed.is_empty())
}

fn pull(model: Published, home: &Home) -> anyhow::Result<()> {
    let style = ProgressStyle::with_template("{prefix:<9} {wide_bar} {decimal_bytes}/{decimal_total_bytes} {msg:<30}")?;
    let bar = ProgressBar::new(model.bytes()).with_style(style).with_prefix(model.name());
    let mut last_stage = None;
    let pulled = model.pull(&home.models_dir(), |progress| {
        if progress.total > 0 {
            bar.set_length(progress.total);
        }
        bar.set_position(progress.done);
        if last_stage.replace(progress.stage) != Some(progress.stage) {
            bar.reset_eta();
        }
        bar.set_message(match progress.stage {
            Stage::Waiting => "waiting for another download".to_owned(),
            Stage::Verifying => "verifying".to_owned(),
            Stage::Retrying => "trying again shortly".to_owned(),
            Stage::Downloading => format!("{}/s", DecimalBytes(bar.per_sec() as u64)),
        });
        ControlFlow::Continue(())
    });
    bar.finish_and_clear();
    Ok(pulled?)
}

/// Imports and proves a model on the GPU now, so that the first video does not wait for that.
pub fn warm(choice: &Choice, home: &Home) {
    let name = choice.name();
    let spinner = ProgressBar::new_spinner().with_message(format!("Preparing the {name} model"));
    spinner.enable_steady_tick(Duration::from_millis(100));
    let loaded = load(choice, home, Device::Auto);
    spinner.finish_and_clear();
    match loaded {
        Ok(None) => {}
        Ok(Some(why)) => eprintln!("The {name} model will run on the CPU: {why}."),
        Err(error) => eprintln!("The {name} model cannot be used: {error}."),
    }
}

/// Gives the reason if the model could not go on the GPU.
pub fn load(choice: &Choice, home: &Home, device: Device) -> Result<Option<String>, skipline_engine::Error> {
    let (models_dir, engine) = (home.models_dir(), Engine::new(device, home.engine_dir()));
    Ok(if *choice == Choice::Published(Published::Bilingual) {
        let (_, breaker) = <Option<Bilingual> as Loadable>::load(choice, &models_dir, &engine)?;
        breaker.and_then(|breaker| breaker.model().note().map(str::to_owned))
    } else {
        let (_, detector) = <Detector as Loadable>::load(choice, &models_dir, &engine)?;
        detector.model().note().map(str::to_owned)
    })
}
