//! `skipline analyze`: caption files, videos or folders in; segments and captions out.

mod readers;
mod sidecars;
mod tally;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, anyhow};
use clap::builder::NonEmptyStringValueParser;
use readers::Readers;
use skipline_captions::{Encoding, Language};
use tally::{Heading, Tally};

use super::format::Format;
use super::options::ModelOptions;
use super::output::{Output, OutputOptions};
use super::{timeline, usage_error};
use crate::archive::{Lengths, Opened, Opener, Video, find_videos};
use crate::files::{is_stdin, shown};
use crate::home::Home;
use crate::pipeline::{Options, Pipeline};

#[derive(clap::Args)]
pub struct Args {
    /// Caption files, media files with captions beside them, or folders of both; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputOptions,
    /// Write files beside each video, in any of the formats above [default without `=`: srt,edl]
    #[arg(long, value_enum, value_name = "FORMATS", value_delimiter = ',', hide_possible_values = true)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_values = ["srt", "edl"])]
    sidecars: Vec<Format>,
    /// The file that the times are for [default: the one beside the captions]
    #[arg(long, value_name = "FILE", allow_hyphen_values = true)]
    media: Option<PathBuf>,
    /// [default: the id in a yt-dlp file name, else the file's stem]
    #[arg(long, value_name = "ID", allow_hyphen_values = true, value_parser = NonEmptyStringValueParser::new())]
    video_id: Option<String>,
    /// The track's language, if it is guessed wrong
    #[arg(long, value_name = "TAG", value_parser = language)]
    language: Option<Language>,
    /// The file's text encoding, if it is guessed wrong
    #[arg(long, value_name = "LABEL", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    #[command(flatten)]
    models: ModelOptions,
    /// Neither reuse nor store a result
    #[arg(long)]
    no_cache: bool,
    /// Add each word's probabilities to the JSON
    #[arg(long)]
    probabilities: bool,
}

pub fn run(args: Args, home: &Home) -> anyhow::Result<ExitCode> {
    let mut output = Output::new(&args.output, args.probabilities, args.models.sensitivity.sensitivity);
    output.protect(&args.files);
    let has_folder = args.files.iter().any(|path| !is_stdin(path) && path.is_dir());
    let videos = args.videos(output.format, has_folder);
    let options = Options { use_cache: !args.no_cache, ..args.models.options() };
    let readers = Readers {
        opener: Opener { encoding: args.encoding, language: args.language, ..Opener::new(home, options) },
        lengths: Lengths::new(Some(home).filter(|_| !args.no_cache)),
        measures_all: output.is_for_media() || args.media.is_some() || !args.sidecars.is_empty(),
    };
    let mut pipeline = Pipeline::new(home, args.models.device.device());
    let mut tally = Tally::new(videos.len(), has_folder || !args.sidecars.is_empty());

    // One bad file does not stop the others; a bad model would fail them all.
    readers.for_each(&videos, |video, opened| {
        tally.begin(video.map(Video::path));
        match (video, opened) {
            (_, Err(error)) => tally.fail(&error),
            (Some(video), Ok(Some(mut opened))) => {
                opened.complete(&mut pipeline, |done, total| tally.progress(done, total))?;
                match args.deliver(video, &opened, &mut output, &mut tally) {
                    Ok(rendered) => tally.suspend(|| output.add(&rendered))?,
                    Err(error) => tally.fail(&error),
                }
            }
            (video, Ok(_)) => match video.and_then(|video| video.media.as_ref()) {
                Some(media) if tally.is_survey => tally.list(Heading::NoCaptions, shown(media)),
                Some(media) => tally.fail(&anyhow!("{}: no captions beside it, and not in the cache", shown(media))),
                None => {}
            },
        }
        Ok(())
    })?;
    let code = tally.finish();
    output.finish().map(|()| code)
}

impl Args {
    fn videos(&self, format: Format, has_folder: bool) -> Vec<anyhow::Result<Video>> {
        if has_folder || self.files.len() > 1 {
            if self.video_id.is_some() || self.media.is_some() {
                usage_error("--video-id and --media take one video at a time");
            }
            if !format.holds_many() {
                usage_error("this format takes one video at a time: --sidecars=FORMAT writes a file beside each");
            }
        }
        if !self.sidecars.is_empty() && self.media.is_none() && self.files.iter().any(|path| is_stdin(path)) {
            usage_error("--sidecars needs --media to go with standard input");
        }
        let mut videos = find_videos(&self.files);
        for video in videos.iter_mut().flatten() {
            video.id = self.video_id.clone().or(video.id.take());
            if let Some(media) = &self.media {
                (video.base, video.media) = (media.with_extension(""), Some(media.clone()));
            }
        }
        videos
    }

    /// Writes a video's sidecars, and gives what is to be printed of it.
    fn deliver(
        &self,
        video: &Video,
        opened: &Opened,
        output: &mut Output,
        tally: &mut Tally,
    ) -> anyhow::Result<String> {
        tally.note(&opened.answer.notes);
        if !tally.is_survey {
            return output.render(opened).with_context(|| shown(video.path()));
        }
        let analysis = opened.analysis(self.models.sensitivity.sensitivity);
        sidecars::write(&self.sidecars, video, opened, &analysis, self.output.force, tally)?;
        let rendered = if output.format == Format::Text {
            output.protect(opened.files());
            timeline::line(&analysis, &shown(video.path()))
        } else {
            output.render(opened).with_context(|| shown(video.path()))?
        };
        tally.count(&analysis);
        if opened.is_cut {
            tally.list(Heading::AlreadyCut, shown(video.path()));
        }
        Ok(rendered)
    }
}

fn language(tag: &str) -> Result<Language, &'static str> {
    Language::from_tag(tag).ok_or("not a language tag such as `en` or `zh-TW`")
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label(label.as_bytes()).ok_or("not an encoding such as `big5` or `windows-1252`")
}
