//! Where `analyze` and `show` put their results: standard output, or one file.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::ValueEnum;

use super::format::{Extras, Format, cut_captions_suffix};
use super::usage_error;
use crate::archive::{Opened, is_media, may_be_track, with_suffix};
use crate::files::{is_stdin, replace, shown};

#[derive(clap::Args)]
pub struct OutputOptions {
    /// [default: by the extension of --output, else text]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Re-time vtt or srt for the video as the ffconcat list cuts it
    #[arg(long)]
    cut: bool,
    /// Replace files of yours that are in the way of ours
    #[arg(long)]
    pub force: bool,
}

pub struct Output {
    pub format: Format,
    extras: Extras,
    sensitivity: f64,
    path: Option<PathBuf>,
    force: bool,
    /// Written last, so that a failure leaves an earlier file as it was.
    kept: Option<String>,
    /// The captions that go beside an ffconcat list.
    companion: Option<(PathBuf, String)>,
}

impl Output {
    pub fn new(options: &OutputOptions, probabilities: bool, sensitivity: f64) -> Self {
        let path = options.output.clone().filter(|path| !is_stdin(path));
        let format = options.format.or_else(|| format_of(path.as_ref()?));
        let format = format.unwrap_or(if probabilities { Format::Json } else { Format::Text });
        if probabilities && format != Format::Json {
            usage_error("--probabilities needs --format json");
        }
        if options.cut && !format.is_subtitles() {
            usage_error("--cut needs --format vtt or srt");
        }
        let extras = Extras { probabilities, cut: options.cut };
        Self { format, extras, sensitivity, path, force: options.force, kept: None, companion: None }
    }

    pub fn is_for_media(&self) -> bool {
        self.format.is_for_media() || self.extras.cut
    }

    pub fn protect<'a>(&self, inputs: impl IntoIterator<Item = &'a PathBuf>) {
        let Some(output) = &self.path else { return };
        if inputs.into_iter().any(|file| same_file::is_same_file(output, file).unwrap_or(false)) {
            usage_error("--output would overwrite the file that is read");
        }
    }

    pub fn render(&mut self, opened: &Opened) -> anyhow::Result<String> {
        self.protect(opened.files());
        let analysis = opened.analysis(self.sensitivity);
        let rendered = self.format.render(opened, &analysis, self.extras)?;
        if let Some(list) = self.path.as_ref().filter(|_| self.format == Format::Ffconcat && opened.cues().is_some()) {
            let path = with_suffix(&list.with_extension(""), &cut_captions_suffix());
            let captions = Format::Srt.render(opened, &analysis, Extras { cut: true, ..self.extras })?;
            let is_free = self.force || !path.exists() || fs::read(&path).is_ok_and(|old| old == captions.as_bytes());
            ensure!(is_free, "{} is in the way of the re-timed captions: --force replaces it", shown(&path));
            self.companion = Some((path, captions));
        }
        Ok(rendered)
    }

    pub fn add(&mut self, rendered: &str) -> io::Result<()> {
        if self.path.is_none() {
            return io::stdout().write_all(rendered.as_bytes());
        }
        self.kept.get_or_insert_default().push_str(rendered);
        Ok(())
    }

    pub fn finish(self) -> anyhow::Result<()> {
        if let Some((path, kept)) = self.path.zip(self.kept) {
            fs::write(&path, kept).with_context(|| shown(&path))?;
        }
        if let Some((path, captions)) = self.companion {
            replace(&path, &captions).with_context(|| shown(&path))?;
            eprintln!("skipline: The captions for the cut video are in {}", shown(&path));
        }
        Ok(())
    }
}

/// By a sidecar's suffix, or an extension that is a format's name.
fn format_of(output: &Path) -> Option<Format> {
    let name = output.file_name()?.to_string_lossy().to_lowercase();
    let by_suffix = Format::value_variants().iter().copied().find(|format| name.ends_with(format.suffix()));
    let format = by_suffix.or_else(|| Format::from_str(name.rsplit_once('.')?.1, true).ok());
    if format.is_none() && (is_media(output) || may_be_track(output)) {
        usage_error("Skipline writes no file of that kind: choose one of the formats with --format");
    }
    format
}
