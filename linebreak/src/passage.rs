//! A stretch of text that is laid out as one, cut into units.

use std::ops::Range;

use skipline_captions::{Gap, Millis, Word};

use crate::pauses::spoken_end;
use crate::rules;
use crate::script::{Writing, is_punctuation};
use crate::units;
use crate::width::columns;

/// Log odds for a break before a speaker's mark.
const NEW_SPEAKER: f32 = 8.0;

#[derive(Clone, Debug, Default)]
pub struct Unit {
    pub bytes: Range<u32>,
    /// Where it would stand if the passage were one line.
    pub columns: Range<u32>,
    /// When it is said; the end is an estimate. Zero in text without times.
    pub said: Range<Millis>,
    /// Log odds for a break after it, from what no scorer sees: pauses, speakers and the author's own breaks.
    pub evidence: f32,
    /// A break after it is a last resort.
    pub holds_next: bool,
    pub is_punctuation: bool,
    /// It begins a word of the dictionary.
    pub opens_word: bool,
    /// It begins a word of the track.
    pub has_own_time: bool,
}

#[derive(Clone, Debug)]
pub struct Passage {
    /// Words parted by single spaces.
    pub text: String,
    pub units: Vec<Unit>,
    pub writing: Writing,
}

impl Passage {
    pub fn from_text(text: &str, width: u32) -> Self {
        Self::new(text.split_whitespace().collect::<Vec<_>>().join(" "), width)
    }

    /// `evidence` holds the log odds for a break after each word but the last.
    pub fn from_words(words: &[Word], evidence: &[f32], width: u32) -> Self {
        let (text, starts) = join(words);
        let mut passage = Self::new(text, width);
        let mut rest = &mut passage.units[..];
        for (index, word) in words.iter().enumerate() {
            let next_start = starts.get(index + 1).copied().unwrap_or(usize::MAX);
            let count = rest.iter().take_while(|unit| (unit.bytes.start as usize) < next_start).count();
            let units = rest.split_off_mut(..count).unwrap_or_default();
            spread_times(word, units);
            if let Some((last, evidence)) = units.last_mut().zip(evidence.get(index)) {
                last.evidence += evidence + rules::house_style(&word.text);
            }
        }
        passage
    }

    fn new(text: String, width: u32) -> Self {
        let mut units: Vec<Unit> = Vec::new();
        units::split(&text, width as usize, |piece| {
            let bytes = piece.bytes.start as u32..piece.bytes.end as u32;
            let left = units.last().map_or(0, |last| last.columns.end + bytes.start - last.bytes.end);
            let unit = &text[piece.bytes];
            units.push(Unit {
                bytes,
                columns: left..left + columns(unit) as u32,
                is_punctuation: unit.chars().all(is_punctuation),
                opens_word: piece.opens_word,
                ..Unit::default()
            });
        });
        let mut passage = Self { writing: Writing::of(text.chars()), text, units };
        for next in 1..passage.units.len() {
            passage.units[next - 1].holds_next = rules::forbids_break(&passage, next);
            passage.units[next - 1].evidence = if rules::is_turn(&passage, next) { NEW_SPEAKER } else { 0.0 };
        }
        passage
    }

    pub fn unit(&self, index: usize) -> &str {
        self.slice(index..index + 1)
    }

    pub fn slice(&self, units: Range<usize>) -> &str {
        &self.text[self.units[units.start].bytes.start as usize..self.units[units.end - 1].bytes.end as usize]
    }

    pub fn has_space_before(&self, index: usize) -> bool {
        index > 0 && self.units[index - 1].bytes.end < self.units[index].bytes.start
    }
}

/// How wide a line of these units is.
pub fn span(units: &[Unit]) -> u32 {
    units.first().zip(units.last()).map_or(0, |(first, last)| last.columns.end - first.columns.start)
}

/// The words as one line, and the byte at which each begins.
pub fn join(words: &[Word]) -> (String, Vec<usize>) {
    let mut text = String::new();
    let mut starts = Vec::with_capacity(words.len());
    for word in words {
        if word.gap != Gap::Joined && !text.is_empty() {
            text.push(' ');
        }
        starts.push(text.len());
        text.push_str(&word.text);
    }
    (text, starts)
}

/// Shares a word's time among its units by their widths.
fn spread_times(word: &Word, units: &mut [Unit]) {
    let Some(left) = units.first().map(|unit| unit.columns.start) else { return };
    let (length, width) = (u64::from(spoken_end(word) - word.start), u64::from(span(units)));
    let at = |column: u32| word.start + (length * u64::from(column - left) / width) as Millis;
    for unit in units.iter_mut() {
        unit.said = at(unit.columns.start)..at(unit.columns.end);
    }
    units[0].has_own_time = true;
}
