//! What a run tells on standard error: progress, notes, and at the end what needs a look.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::analysis::Analysis;
use crate::cli::report;
use crate::cli::timeline::{clock, counted, saved};
use crate::files::shown;

/// The bar's steps for one video.
const STEPS: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Heading {
    NoCaptions,
    AlreadyCut,
    Yours,
    Failed,
}

pub struct Tally {
    /// A run over an archive: a line a video, and a summary.
    pub is_survey: bool,
    /// Sidecars that are new or changed.
    pub written: usize,
    /// Drawn only on a terminal.
    bar: ProgressBar,
    total: usize,
    begun: usize,
    done: usize,
    cached: usize,
    saved: f64,
    has_failed: bool,
    noted: HashSet<String>,
    lists: BTreeMap<Heading, Vec<String>>,
}

impl Tally {
    pub fn new(total: usize, is_survey: bool) -> Self {
        let style = ProgressStyle::with_template("{spinner} {msg:40!} {wide_bar} {percent}%, {eta} left");
        let bar = ProgressBar::new((total * STEPS) as u64).with_style(style.expect("the template is valid"));
        bar.enable_steady_tick(Duration::from_millis(120));
        let (bar, noted, lists) = (bar.with_finish(ProgressFinish::AndClear), HashSet::new(), BTreeMap::new());
        Self {
            is_survey,
            written: 0,
            bar,
            total,
            begun: 0,
            done: 0,
            cached: 0,
            saved: 0.0,
            has_failed: false,
            noted,
            lists,
        }
    }

    pub fn begin(&mut self, path: Option<&Path>) {
        self.begun += 1;
        let name = path.and_then(Path::file_name).map(|name| shown(name.as_ref())).unwrap_or_default();
        self.bar.set_message(if self.total > 1 { format!("{}/{} {name}", self.begun, self.total) } else { name });
        self.progress(0, 1);
    }

    /// Within the video that was begun last.
    pub fn progress(&self, done: usize, total: usize) {
        self.bar.set_position(((self.begun - 1) * STEPS + done * STEPS / total.max(1)) as u64);
    }

    /// Takes the bar off the terminal while something is printed.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }

    /// Each is said once.
    pub fn note(&mut self, notes: &[String]) {
        for note in notes {
            if self.noted.insert(note.clone()) {
                self.suspend(|| eprintln!("skipline: {note}"));
            }
        }
    }

    pub fn count(&mut self, analysis: &Analysis) {
        self.done += 1;
        self.cached += usize::from(analysis.cached);
        self.saved += saved(&analysis.segments);
    }

    pub fn list(&mut self, heading: Heading, line: String) {
        self.lists.entry(heading).or_default().push(line);
    }

    pub fn fail(&mut self, error: &anyhow::Error) {
        self.has_failed = true;
        if self.is_survey { self.list(Heading::Failed, format!("{error:#}")) } else { self.suspend(|| report(error)) }
    }

    pub fn finish(self) -> ExitCode {
        self.bar.finish_and_clear();
        if self.is_survey {
            let (videos, saved) = (counted(self.done, "video"), clock(self.saved));
            let written =
                if self.written > 0 { format!(" Wrote {}.", counted(self.written, "file")) } else { String::new() };
            eprintln!("{videos}, {} from the cache, with {saved} of sponsor reads.{written}", self.cached);
        }
        for (heading, lines) in self.lists {
            let heading = match heading {
                Heading::NoCaptions => "No captions",
                Heading::AlreadyCut => "Shorter than the video, so already cut and not skipped",
                Heading::Yours => "Yours, so left as they are without --force",
                Heading::Failed => "Failed",
            };
            eprintln!("\n{heading} ({}):\n  {}", lines.len(), lines.join("\n  "));
        }
        if self.has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }
}
