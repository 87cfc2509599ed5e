//! `skipline bench`: how fast this machine runs each part.

mod encoders;
mod report;
mod videos;

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::ValueEnum;
use serde::Serialize;
use skipline_engine::Engine;
use skipline_engine::seeded::Shape;

use super::options::DeviceOption;
use crate::home::Home;
use crate::pipeline::Choice;

/// Runs are repeated for this long, and the median is kept.
const PATIENCE: Duration = Duration::from_secs(3);
const MAX_RUNS: usize = 9;

#[derive(clap::Args)]
pub struct Args {
    /// The detector to time
    #[arg(long, value_name = "auto|builtin|base|large|DIR", default_value = "auto")]
    model: Choice,
    /// The line breaker to time, besides the built-in one
    #[arg(long, value_name = "auto|builtin|bilingual|DIR", default_value = "auto")]
    line_model: Choice,
    /// The published shapes to time with seeded weights; with no value, none
    #[arg(long, value_enum, value_delimiter = ',', num_args = 0.., default_value = "base,large,bilingual")]
    shapes: Vec<ShapeName>,
    /// The lengths of the videos
    #[arg(long, value_delimiter = ',', default_value = "3,20,180", value_parser = clap::value_parser!(u32).range(1..=2400))]
    minutes: Vec<u32>,
    #[command(flatten)]
    device: DeviceOption,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum ShapeName {
    Base,
    Large,
    Bilingual,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(Serialize)]
struct Report {
    adapter: Option<String>,
    /// Then no time in the report says anything about a GPU.
    software: bool,
    threads: usize,
    videos: Vec<videos::Video>,
    stages: videos::Stages,
    encoders: Vec<encoders::Timed>,
}

pub fn run(args: Args, home: &Home) -> anyhow::Result<ExitCode> {
    let spinner = indicatif::ProgressBar::new_spinner().with_message("Timing whole videos");
    spinner.enable_steady_tick(Duration::from_millis(120));
    // Before this process holds a model, which a child's peak memory would start from.
    let videos = videos::from_process_start(&args)?;

    spinner.set_message("Timing the encoders");
    let engine = Engine::new(args.device.device(), home.engine_dir());
    let gpu = engine.gpu()?;
    let (stages, mut encoders) = encoders::chosen(&args, &engine, &home.models_dir())?;
    for name in &args.shapes {
        let shape = match name {
            ShapeName::Base => Shape::Base,
            ShapeName::Large => Shape::Large,
            ShapeName::Bilingual => Shape::Bilingual,
        };
        encoders.push(encoders::seeded(shape, &args.minutes, &engine)?);
    }
    spinner.finish_and_clear();

    let report = Report {
        adapter: gpu.as_ref().map(|gpu| format!("{}; {}", gpu.description(), engine.tiling(gpu))),
        software: gpu.is_some_and(|gpu| gpu.is_software()),
        threads: std::thread::available_parallelism()?.get(),
        videos,
        stages,
        encoders,
    };
    match args.format {
        Format::Text => write!(io::stdout(), "{report}")?,
        Format::Json => writeln!(io::stdout(), "{}", serde_json::to_string(&report)?)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// The median time of `work` in milliseconds, and its last result.
fn timed<T>(mut work: impl FnMut() -> anyhow::Result<T>) -> anyhow::Result<(f64, T)> {
    let (began, mut times) = (Instant::now(), Vec::new());
    loop {
        let started = Instant::now();
        let result = work()?;
        times.push(started.elapsed());
        if times.len() == MAX_RUNS || began.elapsed() > PATIENCE {
            times.sort();
            return Ok((times[(times.len() - 1) / 2].as_secs_f64() * 1e3, result));
        }
    }
}
