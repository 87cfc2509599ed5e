//! A track's captions, with the words that they can be laid out from again.

use serde::{Deserialize, Serialize};
use skipline_captions::{Cue, Gap, Origin, Track, Word};
use skipline_linebreak::columns;

use super::BUILTIN;
use super::stamp::Stamp;
use crate::cache::Entry;

#[derive(Serialize, Deserialize)]
pub struct LaidOut {
    pub(super) stamp: Stamp,
    pub track_label: Option<String>,
    pub language: Option<String>,
    /// The line breaker that ran.
    pub line_model: String,
    pub width: usize,
    pub track: Track,
    pub cues: Vec<Cue>,
}

impl Entry for LaidOut {
    const KIND: &'static str = "captions";

    fn label(&self) -> Option<&str> {
        self.track_label.as_deref()
    }
}

impl LaidOut {
    /// Whether the track is human-made and each of its own cues is within two lines of the width.
    pub fn fits(&self) -> bool {
        let line_fits = |line: &[Word]| {
            let spaces = line[1..].iter().filter(|word| word.gap == Gap::Space).count();
            spaces + line.iter().map(|word| columns(&word.text)).sum::<usize>() <= self.width
        };
        let cue_fits = |cue: &[Word]| {
            cue.chunk_by(|_, word| word.gap != Gap::Line).enumerate().all(|(row, line)| row < 2 && line_fits(line))
        };
        self.track.origin == Origin::Authored && self.track.words.chunk_by(|_, word| word.gap != Gap::Cue).all(cue_fits)
    }

    /// By the built-in scorer, which needs no files and no GPU.
    pub(super) fn rebreak(&mut self, width: usize) {
        if let Ok(cues) = skipline_linebreak::cues(&self.track, width, None) {
            (self.cues, self.width, self.line_model) = (cues, width, BUILTIN.to_owned());
        }
    }
}
