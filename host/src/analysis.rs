//! What Skipline found in one video, in the shape that `--format json` and the browser get. Times are seconds.

use serde::{Deserialize, Serialize};
use skipline_captions::{Cue, Millis, Word};
use ts_rs::TS;

/// After the id or the stem of a video without its reads, whose captions must not pass for the whole one's.
pub const CUT_SUFFIX: &str = " (cut)";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Analysis {
    pub video_id: String,
    /// The detector that ran: `builtin`, `base`, `large` or a folder. Null if none did, and `reason` says why.
    pub model: Option<String>,
    pub device: Option<DeviceKind>,
    /// The GPU's name.
    pub adapter: Option<String>,
    /// Null if no captions are stored.
    pub line_model: Option<String>,
    pub cached: bool,
    /// From the cache, and made by another model or version than an analysis would now use.
    pub stale: bool,
    /// The video's length if a site gave it, else the end of its last word.
    pub duration: f64,
    /// Why the track was not searched for segments.
    pub reason: Option<Reason>,
    /// Sentences on what ran in place of what was asked for.
    pub notes: Vec<String>,
    pub segments: Vec<Segment>,
    pub captions: Vec<Caption>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum DeviceKind {
    Gpu,
    Cpu,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Reason {
    pub code: ReasonCode,
    /// A sentence for the viewer.
    pub message: String,
}

impl Reason {
    pub fn already_cut() -> Self {
        let message = "This file is shorter than the video, so it was already cut and the video's times do not fit it.";
        Self { code: ReasonCode::AlreadyCut, message: message.to_owned() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ReasonCode {
    TooShort,
    NotEnglish,
    /// The media file is shorter than the video, so the times do not apply to it.
    AlreadyCut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Category {
    Sponsor,
    Selfpromo,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Segment {
    pub category: Category,
    pub start: f64,
    pub end: f64,
    /// The mean probability that its words are advertising.
    pub score: f64,
    /// Sure enough to be jumped or cut without asking.
    pub confident: bool,
    /// Its first words.
    pub opening: String,
}

impl Segment {
    /// Lost content is worse than a heard ad: everything else is only offered or marked.
    pub fn is_skipped_by_default(&self) -> bool {
        self.confident && self.category == Category::Sponsor
    }

    /// Its name in a player.
    pub fn label(&self) -> &'static str {
        match self.category {
            Category::Sponsor if self.confident => "Sponsor",
            Category::Sponsor => "Possible sponsor",
            Category::Selfpromo => "Self-promotion",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Caption {
    pub start: f64,
    pub end: f64,
    pub lines: Vec<String>,
    /// For each word, its place in the lines joined by `\n`, in code points, and when it is said.
    pub word_starts: Vec<(u32, f64)>,
}

impl From<Cue> for Caption {
    fn from(cue: Cue) -> Self {
        let word_starts = cue.word_starts.into_iter().map(|(place, at)| (place, seconds(at))).collect();
        Self { start: seconds(cue.start), end: seconds(cue.end), lines: cue.lines, word_starts }
    }
}

impl From<Caption> for Cue {
    fn from(caption: Caption) -> Self {
        let word_starts = caption.word_starts.into_iter().map(|(place, at)| (place, millis(at))).collect();
        Self { start: millis(caption.start), end: millis(caption.end), lines: caption.lines, word_starts }
    }
}

pub fn seconds(millis: Millis) -> f64 {
    f64::from(millis) / 1000.0
}

pub fn millis(seconds: f64) -> Millis {
    (seconds * 1000.0).round() as Millis
}

/// How many words start before this second.
pub fn words_before(words: &[Word], at: f64) -> usize {
    words.partition_point(|word| word.start < millis(at))
}

pub fn words_between(words: &[Word], start: f64, end: f64) -> &[Word] {
    words.get(words_before(words, start)..words_before(words, end)).unwrap_or_default()
}
