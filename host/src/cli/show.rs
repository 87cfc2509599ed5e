//! `skipline show`: a video's result from the cache alone.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;

use super::format::Format;
use super::options::{SensitivityOption, width_parser};
use crate::cache::{Cache, Privacy};
use crate::home::Home;
use crate::pipeline::{Answer, Wanted};

#[derive(clap::Args)]
pub struct Args {
    /// As `skipline cache list` gives it
    #[arg(allow_hyphen_values = true)]
    video_id: String,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// The most columns in a line [default: as stored]
    #[arg(long, value_name = "COLUMNS", value_parser = width_parser())]
    width: Option<usize>,
    #[command(flatten)]
    sensitivity: SensitivityOption,
}

pub fn run(args: Args, home: &Home) -> anyhow::Result<ExitCode> {
    let mut cache = Cache::new(home, Privacy::Normal);
    let wanted = Wanted { segments: true, captions: true, track_label: None, width: args.width };
    let found = Answer::look_up(&mut cache, home, &args.video_id, wanted);
    cache.take_notes().iter().for_each(|note| eprintln!("skipline: {note}"));
    let answer = found?.with_context(|| format!("{:?} is not in the cache", args.video_id))?;
    answer.mark_used(&mut cache);

    answer.notes.iter().for_each(|note| eprintln!("skipline: {note}"));
    if answer.detected.is_none() {
        eprintln!("skipline: Only the captions are stored: this video has not been searched for segments.");
    }
    if answer.stale {
        eprintln!("skipline: This result is from another model or version. `skipline analyze` renews it.");
    }
    io::stdout().write_all(args.format.render(&answer.analysis(args.sensitivity.sensitivity), None).as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
