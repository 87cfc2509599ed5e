//! What the host answers. Times are seconds.

use std::fmt::Display;

use serde::Serialize;
use ts_rs::TS;

use crate::analysis::{Caption, DeviceKind, Reason, Segment};
use crate::cache::CachedVideo;

/// An error may quote the request, which can be far longer than a reply may be.
const MAX_MESSAGE_CHARS: usize = 500;

/// A reply that more will follow.
#[derive(Debug, Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum PartialReply<'a> {
    /// Replaces the earlier ones.
    Segments {
        segments: &'a [Segment],
    },
    /// Comes once, before any captions.
    Layout(&'a Layout),
    /// Adds to the earlier ones. Each batch is an unbroken run of cues; the one at the playhead comes first.
    Captions {
        captions: &'a [Caption],
    },
    Curve(&'a Curve),
    /// Adds to the earlier ones.
    Videos {
        videos: &'a [CachedVideo],
    },
    /// Bytes of a download.
    Progress {
        #[ts(type = "number")]
        received: u64,
        #[ts(type = "number")]
        total: u64,
    },
}

/// How the captions that follow were made.
#[derive(Debug, Serialize, TS)]
pub struct Layout {
    /// The track is human-made and every cue fits as it is, so the site's own display will do.
    pub fits: bool,
    pub width: usize,
    pub line_model: String,
    pub language: Option<String>,
    pub track_label: Option<String>,
}

/// The probability of advertising over time: `values[i]` is the highest from `i * step` to `(i + 1) * step`.
#[derive(Debug, Serialize, TS)]
pub struct Curve {
    pub step: f64,
    pub values: Vec<f64>,
}

#[derive(Debug, Serialize, TS)]
pub struct Hello {
    pub version: String,
    pub protocol: u32,
    /// What the detector last ran on. Null before it has run, since `hello` touches no GPU.
    pub device: Option<DeviceKind>,
    pub adapter: Option<String>,
    pub models: Vec<ModelInfo>,
}

#[derive(Debug, Serialize, TS)]
pub struct ModelInfo {
    /// What `model` or `line_model` takes. Each role has a `builtin`.
    pub name: String,
    pub role: ModelRole,
    pub description: String,
    pub licence: String,
    /// The size of the download: 0 for a built-in model.
    #[ts(type = "number")]
    pub bytes: u64,
    pub installed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ModelRole {
    Detector,
    LineBreaker,
}

/// How an `analyze` or `lookup` went.
#[derive(Debug, Serialize, TS)]
pub struct Summary {
    pub video_id: String,
    pub title: Option<String>,
    pub channel: Option<String>,
    /// The video's length if it was ever given, else the end of its last word.
    pub duration: f64,
    /// The detector that ran. With `reason` also null, segments were not asked for or are not stored.
    pub model: Option<String>,
    pub device: Option<DeviceKind>,
    pub adapter: Option<String>,
    /// Why there are no segments.
    pub reason: Option<Reason>,
    /// No model ran for this answer.
    pub cached: bool,
    /// Made by another version of Skipline or of the model: use it, and `analyze` when the track is at hand.
    pub stale: bool,
    /// The viewer has corrected this video's segments.
    pub corrected: bool,
    /// Sentences on what did not go as asked.
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize, TS)]
pub struct Targeted {
    /// False if the target had already ended.
    pub running: bool,
}

#[derive(Debug, Serialize, TS)]
pub struct Corrected {
    /// False for a private request.
    pub stored: bool,
}

#[derive(Debug, Serialize, TS)]
pub struct Listed {
    /// All cached videos, listed or not.
    pub total: u32,
    #[ts(type = "number")]
    pub bytes: u64,
}

#[derive(Debug, Serialize, TS)]
pub struct Forgotten {
    pub forgotten: u32,
}

#[derive(Debug, Serialize, TS)]
pub struct Models {
    pub models: Vec<ModelInfo>,
}

/// The fields of `done`, by the type of the request.
#[derive(TS)]
pub struct Outcomes {
    pub hello: Hello,
    pub analyze: Summary,
    pub lookup: Summary,
    pub playhead: Targeted,
    pub cancel: Targeted,
    pub correct: Corrected,
    pub list: Listed,
    pub forget: Forgotten,
    pub clear: Forgotten,
    pub pull: Models,
    pub remove: Models,
}

/// The fields of `error`.
#[derive(Debug, Serialize, TS)]
pub struct Failure {
    pub code: ErrorCode,
    /// A sentence for the viewer.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    BadJson,
    BadRequest,
    UnknownType,
    UnsupportedProtocol,
    TooLarge,
    BadTrack,
    NotCached,
    Busy,
    Cancelled,
    Model,
    Download,
    Storage,
    Internal,
}

impl ErrorCode {
    /// Whether it lies with this machine or with Skipline, and not with the request.
    pub fn is_fault(self) -> bool {
        matches!(self, Self::Model | Self::Download | Self::Storage | Self::Internal)
    }
}

impl Failure {
    pub fn new(code: ErrorCode, message: impl Display) -> Self {
        Self { code, message: message.to_string().chars().take(MAX_MESSAGE_CHARS).collect() }
    }

    pub fn bad_request(cause: impl Display) -> Self {
        Self::because(ErrorCode::BadRequest, "The request is not valid", cause)
    }

    pub fn storage(cause: impl Display) -> Self {
        Self::because(ErrorCode::Storage, "Skipline's files could not be used", cause)
    }

    pub fn because(code: ErrorCode, what: &str, cause: impl Display) -> Self {
        Self::new(code, format!("{what}: {cause:#}."))
    }
}
