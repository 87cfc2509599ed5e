//! Caption files in, timed words out; subtitle files from cues.

mod cue;
mod track;

pub use cue::Cue;
pub use track::{Gap, Millis, Origin, Track, Word};
