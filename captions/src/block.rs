//! A file's own cues, with the format's syntax removed.

use crate::{MAX_HOURS, MAX_WORDS, Millis, Origin, ReadError};

pub const MAX_MILLIS: Millis = MAX_HOURS * 3_600_000;

/// Rounds to a time. A negative one becomes zero, and a huge one stays past the limit.
pub fn millis(milliseconds: f64) -> Millis {
    milliseconds.round() as Millis
}

/// The place in a block's text where a piece with a time of its own begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    pub offset: usize,
    pub start: Millis,
    pub end: Option<Millis>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block {
    pub start: Millis,
    /// No later than `start` when the file gives no usable end.
    pub end: Millis,
    /// Plain text, with `\n` between lines.
    pub text: String,
    pub marks: Vec<Mark>,
    /// Where in the text an underline begins.
    pub underline: Option<usize>,
}

impl Block {
    pub fn new(start: Millis, end: Millis) -> Self {
        Self { start, end, ..Self::default() }
    }

    /// Times the text that is appended next.
    pub fn mark(&mut self, start: Millis, end: Option<Millis>) {
        self.marks.pop_if(|last| last.offset == self.text.len());
        // One past the limit is enough to have the block refused.
        if self.marks.len() <= MAX_WORDS {
            self.marks.push(Mark { offset: self.text.len(), start, end });
        }
    }

    pub fn has_word_times(&self) -> bool {
        self.marks.iter().any(|mark| mark.start != self.start)
    }

    pub fn duration(&self) -> Millis {
        self.end.saturating_sub(self.start)
    }
}

/// What a reader makes of a file.
#[derive(Debug, Default)]
pub struct Document {
    pub blocks: Vec<Block>,
    /// Set where the format itself tells.
    pub origin: Option<Origin>,
    pub language: Option<String>,
    marks: usize,
}

impl Document {
    pub fn push(&mut self, mut block: Block) -> Result<(), ReadError> {
        let word_times = block.marks.iter().flat_map(|mark| [mark.start, mark.end.unwrap_or(0)]);
        if word_times.chain([block.start, block.end]).any(|time| time > MAX_MILLIS) {
            return Err(ReadError::TooLong);
        }
        self.marks += block.marks.len();
        if self.blocks.len() == MAX_WORDS || self.marks > MAX_WORDS {
            return Err(ReadError::TooManyWords);
        }
        block.marks.shrink_to_fit();
        self.blocks.push(block);
        Ok(())
    }

    /// Keeps `tag` if it looks like a language tag: it is the file's text, and ends up in messages.
    pub fn declare_language(&mut self, tag: &str) {
        let tag = tag.trim();
        if (2..=35).contains(&tag.len()) && tag.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b)) {
            self.language = Some(tag.to_owned());
        }
    }
}
