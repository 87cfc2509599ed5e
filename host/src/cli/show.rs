//! `skipline show`: a video's result from the cache alone.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};

use super::options::{SensitivityOption, width_parser};
use super::output::{Output, OutputOptions};
use crate::analysis::Reason;
use crate::archive::{Lengths, Listing, Opener, Video};
use crate::cache::{Cache, Privacy};
use crate::files::shown;
use crate::home::Home;
use crate::pipeline::Options;

#[derive(clap::Args)]
pub struct Args {
    /// As `skipline cache list` gives it
    #[arg(allow_hyphen_values = true)]
    video_id: String,
    #[command(flatten)]
    output: OutputOptions,
    /// The file that the times are for [default: for edl, chapters and ffconcat, one in this folder with the id]
    #[arg(long, value_name = "FILE", allow_hyphen_values = true)]
    media: Option<PathBuf>,
    /// The most columns in a line [default: as stored]
    #[arg(long, value_name = "COLUMNS", value_parser = width_parser())]
    width: Option<usize>,
    #[command(flatten)]
    sensitivity: SensitivityOption,
}

pub fn run(args: Args, home: &Home) -> anyhow::Result<ExitCode> {
    let mut output = Output::new(&args.output, false, args.sensitivity.sensitivity);
    let beside = match &args.media {
        Some(media) => Some(Listing::beside(media).of_media(media)),
        None if output.is_for_media() => Listing::beside(Path::new("")).with_id(&args.video_id).cloned(),
        None => None,
    };
    let video = Video { id: Some(args.video_id.clone()), tracks: Vec::new(), ..beside.unwrap_or_default() };
    let measure = |media: &PathBuf| Lengths::new(Some(home)).of(media).with_context(|| shown(media));
    let length = video.media.as_ref().map(measure).transpose()?;
    let length = length.and_then(|length| length.inspect_err(|why| eprintln!("skipline: {why}")).ok());

    let mut cache = Cache::new(home, Privacy::Normal);
    let opener = Opener { stored_width: args.width, ..Opener::new(home, Options::default()) };
    let found = opener.open(&mut cache, &video, length);
    cache.take_notes().iter().for_each(|note| eprintln!("skipline: {note}"));
    let opened = found?.with_context(|| format!("{:?} is not in the cache", args.video_id))?;
    if opened.is_cut {
        bail!("{}: {}", shown(video.path()), Reason::already_cut().message);
    }
    let answer = &opened.answer;
    answer.mark_used(&mut cache);

    answer.notes.iter().for_each(|note| eprintln!("skipline: {note}"));
    if answer.detected.is_none() {
        eprintln!("skipline: Only the captions are stored: this video has not been searched for segments.");
    }
    if answer.stale {
        eprintln!("skipline: This result is from another model or version. `skipline analyze` renews it.");
    }
    let rendered = output.render(&opened)?;
    output.add(&rendered)?;
    output.finish()?;
    Ok(ExitCode::SUCCESS)
}
