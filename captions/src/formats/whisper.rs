//! The JSON of Whisper and of the tools that follow it: faster-whisper, WhisperX, whisper-timestamped,
//! whisper.cpp and Transformers.

use serde::Deserialize;

use super::json::Number;
use crate::block::{Block, Document, millis};
use crate::text::{is_blank, is_unspaced, runs_on};
use crate::{Millis, Origin, ReadError};

#[derive(Deserialize)]
pub struct Segment {
    start: Option<Number>,
    end: Option<Number>,
    /// The times as Transformers has them.
    timestamp: Option<(Option<Number>, Option<Number>)>,
    /// The times as whisper.cpp has them, in milliseconds.
    offsets: Option<Offsets>,
    #[serde(alias = "word")]
    text: Option<String>,
    words: Option<Vec<TimedWord>>,
}

#[derive(Deserialize)]
struct Offsets {
    from: f64,
    to: f64,
}

impl Segment {
    /// An empty block with the segment's times, unless this is some other JSON.
    fn block(&self) -> Option<Block> {
        if self.text.is_none() && self.words.is_none() {
            return None;
        }
        if let Some(Offsets { from, to }) = self.offsets {
            return Some(Block::new(millis(from), millis(to)));
        }
        let (start, end) = self.timestamp.unwrap_or((self.start, self.end));
        Some(Block::new(from_seconds(start?), end.map_or(0, from_seconds)))
    }
}

/// An aligner leaves out the times of what it cannot place, such as numerals.
#[derive(Deserialize)]
struct TimedWord {
    word: Option<String>,
    text: Option<String>,
    start: Option<Number>,
    end: Option<Number>,
}

impl TimedWord {
    fn text(&self) -> &str {
        self.word.as_deref().or(self.text.as_deref()).unwrap_or_default().trim()
    }
}

pub fn document(segments: Vec<Segment>, language: Option<String>) -> Result<Document, ReadError> {
    if !segments.is_empty() && segments.iter().all(|segment| segment.block().is_none()) {
        return Err(ReadError::NotCaptions);
    }
    let mut document = Document::default();
    document.origin = Some(Origin::Automatic);
    document.declare_language(&language.unwrap_or_default());
    for segment in segments {
        let last_end = document.blocks.last().map_or(0, |last| last.end.max(last.start));
        let mut block = segment.block().unwrap_or(Block::new(last_end, last_end));
        // In Chinese without punctuation, the end of a segment is all that parts two sentences.
        if document.blocks.last().is_some_and(|last| last.text.ends_with(char::is_alphanumeric)) {
            block.text.push(' ');
        }
        let words = segment.words.unwrap_or_default();
        let text = segment.text.filter(|text| !is_blank(text)).unwrap_or_else(|| joined(&words));
        append_timed(&mut block, text.trim(), &words);
        document.push(block)?;
    }
    Ok(document)
}

fn from_seconds(seconds: Number) -> Millis {
    millis(seconds.0 * 1000.0)
}

fn joined(words: &[TimedWord]) -> String {
    words.iter().map(TimedWord::text).fold(String::new(), |text, word| {
        let space = if runs_on(&text, word) { "" } else { " " };
        text + space + word
    })
}

/// The segment's text has the spacing, which the words may lack; the words have the times.
fn append_timed(block: &mut Block, text: &str, words: &[TimedWord]) {
    /// How far a word is looked for, past punctuation or a word that only the text has.
    const REACH: usize = 48;
    let mut rest = text;
    // Word for word, the times hold even where somebody has corrected the text.
    let mut written = (text.split_whitespace().count() == words.len()).then(|| text.split_whitespace());
    for word in words {
        let spelling = written.as_mut().and_then(Iterator::next).unwrap_or(word.text());
        let near = &rest[..rest.floor_char_boundary(spelling.len() + REACH)];
        let Some(at) = near.find(spelling).filter(|_| !spelling.is_empty()) else { continue };
        block.text.push_str(&rest[..at]);
        // Whisper times the halves of "well-known" apart, but they are one word.
        let inside_word =
            block.text.ends_with(|c: char| !c.is_whitespace() && !is_unspaced(c)) && !spelling.starts_with(is_unspaced);
        let end = word.end.map(from_seconds);
        match (word.start, block.marks.last_mut()) {
            (Some(start), _) if !inside_word => block.mark(from_seconds(start), end),
            (_, Some(last)) => last.end = end,
            _ => {}
        }
        block.text.push_str(spelling);
        rest = &rest[at + spelling.len()..];
    }
    // Words without times follow the last timed one.
    if let Some(last) = block.marks.last_mut().filter(|_| rest.contains(char::is_alphanumeric)) {
        last.end = None;
    }
    block.text.push_str(rest);
}
