//! `skipline play`: a downloaded video in mpv.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use skipline_linebreak::DEFAULT_WIDTH;

use super::options::ModelOptions;
use crate::archive::{Listing, Opener};
use crate::cache::{Cache, Privacy};
use crate::files::shown;
use crate::home::Home;
use crate::pipeline::{Options, Pipeline};
use crate::play::{self, Plan};

#[derive(clap::Args)]
pub struct Args {
    /// Its captions are found beside it, or in the cache by the id in its name
    #[arg(allow_hyphen_values = true, required_unless_present_any = ["print_script", "plan"])]
    media_file: Option<PathBuf>,
    /// All from here on goes to mpv: its options, and more files to play
    #[arg(allow_hyphen_values = true)]
    mpv_options: Vec<OsString>,
    #[command(flatten)]
    models: ModelOptions,
    /// Print the script that does the same when you start mpv yourself
    #[arg(long, exclusive = true)]
    print_script: bool,

    /// For the script: prints what to do with this file
    #[arg(long, hide = true)]
    plan: Option<PathBuf>,
    /// For the script: the file's seconds
    #[arg(long, hide = true, requires = "plan")]
    length: Option<f64>,
    /// For the script: a file with no captions is not worth a message
    #[arg(long, hide = true, requires = "plan")]
    quiet: bool,
}

pub fn run(args: Args, home: &Home) -> anyhow::Result<ExitCode> {
    if let Some(media) = &args.media_file {
        ensure!(fs::metadata(media).with_context(|| shown(media))?.is_file(), "{} is not a file", shown(media));
        return play::start(home, media, &args.models.arguments(), &args.mpv_options);
    }
    let answer = match &args.plan {
        Some(media) => serde_json::to_string(&plan(&args, media, home)?)?,
        None => play::script()?,
    };
    io::stdout().write_all(answer.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

fn plan(args: &Args, media: &Path, home: &Home) -> anyhow::Result<Plan> {
    // A viewer is waiting, as in the browser.
    let options = Options { spare_cpu: true, ..args.models.options() };
    let stored_width = Some(options.width).filter(|&width| width != DEFAULT_WIDTH);
    let opener = Opener { stored_width, ..Opener::new(home, options) };
    let (mut cache, mut pipeline) =
        (Cache::new(home, Privacy::Normal), Pipeline::new(home, args.models.device.device()));
    let mut plan_for = |video: &_| {
        let Some(mut opened) = opener.open(&mut cache, video, args.length)? else { return anyhow::Ok(None) };
        opened.complete(&mut pipeline, |_, _| {})?;
        Ok(Some(Plan::of(&opened, args.models.sensitivity.sensitivity)))
    };

    let mut video = Listing::beside(media).of_media(media);
    let plan = plan_for(&video).or_else(|error| {
        // A damaged track or a missing model does not cost the viewer what the cache has.
        video.tracks.clear();
        plan_for(&video).ok().flatten().map(Some).ok_or(error)
    })?;
    let nothing = "This file has no captions beside it and is not in the cache, so nothing is skipped.";
    Ok(plan.unwrap_or_else(|| Plan::saying((!args.quiet).then_some(nothing))))
}
