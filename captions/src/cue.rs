//! A caption as the viewer sees it.

use serde::{Deserialize, Serialize};

use crate::Millis;

/// One or two lines, on screen from `start` until `end`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cue {
    pub start: Millis,
    pub end: Millis,
    pub lines: Vec<String>,
    /// Where each word begins and when it is said, so that a skip can leave out the words of a read.
    /// The place counts characters (Unicode scalar values) into the lines joined by `\n`.
    pub word_starts: Vec<(u32, Millis)>,
}
