//! Caption files in, timed words out; subtitle files from cues.
//!
//! A reader in `formats` turns a file into blocks: its cues, as plain text with whatever times it gives.
//! From there on all formats share one path: `rolling` removes repeated lines, `origin` tells a machine's
//! track from a person's, and `words` gives each word its times.

mod block;
mod cue;
mod error;
mod formats;
mod language;
pub mod name;
mod origin;
mod read;
mod rolling;
mod text;
mod track;
mod words;
pub mod write;

pub use cue::Cue;
pub use encoding_rs::Encoding;
pub use error::{MAX_DEPTH, MAX_HOURS, MAX_TEXT_BYTES, MAX_TRACK_BYTES, MAX_WORDS, ReadError};
pub use language::{Language, language_of};
pub use read::{decode, read, read_str};
pub use track::{Gap, Millis, Origin, Track, Word};
