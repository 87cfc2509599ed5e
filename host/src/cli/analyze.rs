//! `skipline analyze`: caption files in, segments and captions out.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;
use std::{fs, mem};

use anyhow::Context;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use skipline_captions::{Encoding, Language, ReadError, name};

use super::format::{Format, word_rows};
use super::options::{DeviceOption, LayoutOptions, SensitivityOption, is_stdin, read_input};
use super::{report, usage_error};
use crate::home::Home;
use crate::pipeline::{Choice, Options, Pipeline, Source};

#[derive(clap::Args)]
pub struct Args {
    /// Caption files; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// [default: by the extension of --output, else text]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "PATH")]
    output: Option<PathBuf>,
    /// [default: the id in a yt-dlp file name, else the file's stem]
    #[arg(long, value_name = "ID")]
    video_id: Option<String>,
    /// The track's language, if it is guessed wrong
    #[arg(long, value_name = "TAG", value_parser = language)]
    language: Option<Language>,
    /// The file's text encoding, if it is guessed wrong
    #[arg(long, value_name = "LABEL", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    /// The detector; a folder is laid out like the published repository
    #[arg(long, value_name = "auto|builtin|base|large|DIR", default_value = "auto")]
    model: Choice,
    #[command(flatten)]
    sensitivity: SensitivityOption,
    #[command(flatten)]
    layout: LayoutOptions,
    #[command(flatten)]
    device: DeviceOption,
    /// Neither reuse nor store a result
    #[arg(long)]
    no_cache: bool,
    /// Add each word's probabilities to the JSON
    #[arg(long)]
    probabilities: bool,
}

pub fn run(mut args: Args, home: &Home) -> anyhow::Result<ExitCode> {
    let format = args.checked_format();
    let (model, line_model) = (mem::take(&mut args.model), mem::take(&mut args.layout.line_model));
    let options =
        Options { model, line_model, width: args.layout.width, use_cache: !args.no_cache, ..Options::default() };
    let mut pipeline = Pipeline::new(home, args.device.device());
    let (mut kept, mut code, mut noted) = (String::new(), ExitCode::SUCCESS, Vec::new());

    for path in &args.files {
        // One bad file does not stop the others; a bad model would fail them all.
        let Ok((video_id, source)) = args.open(path).inspect_err(report) else {
            code = ExitCode::FAILURE;
            continue;
        };
        let bar = progress_bar(&video_id);
        let analysed = pipeline.analyze(video_id, &source, &options, |done, total| {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        });
        drop(bar);
        let answer = match analysed {
            Err(error) if error.is::<ReadError>() => {
                report(&error.context(shown(path).display().to_string()));
                code = ExitCode::FAILURE;
                continue;
            }
            analysed => analysed?,
        };
        for note in &answer.notes {
            if !noted.contains(note) {
                eprintln!("skipline: {note}");
                noted.push(note.clone());
            }
        }
        let rows = || answer.scores().map(|scores| word_rows(&scores.words, &scores.probabilities)).unwrap_or_default();
        let rendered = format.render(&answer.analysis(args.sensitivity.sensitivity), args.probabilities.then(rows));
        match args.output {
            Some(_) => kept += &rendered,
            None => io::stdout().write_all(rendered.as_bytes())?,
        }
    }
    // Written last, so that a failure leaves an earlier file as it was.
    if let Some(path) = args.output.filter(|_| !kept.is_empty()) {
        fs::write(&path, kept).with_context(|| path.display().to_string())?;
    }
    Ok(code)
}

impl Args {
    fn checked_format(&self) -> Format {
        let by_extension = || clap::ValueEnum::from_str(self.output.as_ref()?.extension()?.to_str()?, true).ok();
        let format =
            self.format.or_else(by_extension).unwrap_or(if self.probabilities { Format::Json } else { Format::Text });
        if self.files.len() > 1 && (self.video_id.is_some() || !format.holds_many()) {
            usage_error("--video-id and the subtitle formats take one file at a time");
        }
        if self.probabilities && format != Format::Json {
            usage_error("--probabilities needs --format json");
        }
        let is_output = |output: &PathBuf, file| same_file::is_same_file(output, file).unwrap_or(false);
        if self.output.as_ref().is_some_and(|output| self.files.iter().any(|file| is_output(output, file))) {
            usage_error("--output would overwrite the file that is read");
        }
        format
    }

    /// The video's id, and its track.
    fn open(&self, path: &Path) -> anyhow::Result<(String, Source)> {
        let bytes = read_input(path).with_context(|| shown(path).display().to_string())?;
        let named = name::parse(&shown(path).file_name().unwrap_or_default().to_string_lossy());
        let source = Source { bytes, encoding: self.encoding, language: self.language, language_hint: named.language };
        Ok((self.video_id.clone().unwrap_or(named.video_id), source))
    }
}

fn shown(path: &Path) -> &Path {
    if is_stdin(path) { Path::new("stdin") } else { path }
}

/// Drawn only on a terminal.
fn progress_bar(video_id: &str) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {msg:!20} {wide_bar} {percent}%, {eta} left");
    let bar = ProgressBar::no_length().with_style(style.expect("the template is valid"));
    bar.enable_steady_tick(Duration::from_millis(120));
    bar.with_message(video_id.replace(char::is_control, " ")).with_finish(ProgressFinish::AndClear)
}

fn language(tag: &str) -> Result<Language, &'static str> {
    Language::from_tag(tag).ok_or("not a language tag such as `en` or `zh-TW`")
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label(label.as_bytes()).ok_or("not an encoding such as `big5` or `windows-1252`")
}
