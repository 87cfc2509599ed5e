//! What every caption format is read into.

use serde::{Deserialize, Serialize};

/// Milliseconds from the start of the video.
pub type Millis = u32;

/// What stands between a word and the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Gap {
    /// Nothing: two timed pieces of a script that is written without spaces.
    Joined,
    Space,
    /// The author began a new line. Only in [`Origin::Authored`] tracks.
    Line,
    /// The author began a new cue. Only in [`Origin::Authored`] tracks.
    Cue,
}

/// A run of text without white space, and when it is said.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Word {
    pub text: String,
    pub start: Millis,
    /// The latest that the word can end: formats give starts, and rarely ends.
    pub end: Millis,
    pub gap: Gap,
}

/// Whether a track's own cues and line breaks were anybody's choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    Automatic,
    Authored,
}

/// The words of one caption file, in the order they are shown.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Track {
    pub words: Vec<Word>,
    pub origin: Origin,
    /// The BCP 47 tag that the file itself declares.
    pub language: Option<String>,
}
