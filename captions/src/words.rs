//! Splits blocks into words and gives each its times.

use std::iter;

use crate::block::{Block, MAX_MILLIS, Mark};
use crate::text::{is_blank, is_sound_cue, is_space, opens_sound_cue, printable, runs_on};
use crate::{Gap, MAX_WORDS, Millis, Origin, ReadError, Word};

/// The fastest that anybody speaks or reads.
const FASTEST_MS_PER_CHAR: usize = 30;
/// The least time that an author's cue gets to itself.
const GLANCE_MS: Millis = 500;

/// `blocks` are sorted by start, and none is blank.
pub fn from_blocks(mut blocks: Vec<Block>, origin: Origin) -> Result<Vec<Word>, ReadError> {
    let word_timed = is_word_timed(&blocks);
    supply_ends(&mut blocks, origin == Origin::Automatic && !word_timed);
    let starts: Vec<Millis> = blocks.iter().map(|block| block.start).collect();
    // With word times, overlaps are left alone: the starts are then those that the detector was trained with.
    if !word_timed {
        take_turns(&mut blocks, origin);
    }
    let mut splitter = Splitter { words: Vec::new(), origin, gap: Gap::Joined };
    for (index, block) in blocks.into_iter().enumerate() {
        let shares_cue = index > 0 && starts[index - 1] == starts[index];
        splitter.split(&block, if shares_cue { Gap::Line } else { Gap::Cue }, word_timed)?;
    }
    let mut words = splitter.words;
    for index in 1..words.len() {
        let next_start = words[index].start;
        let word = &mut words[index - 1];
        word.end = word.end.min(next_start).max(word.start);
    }
    Ok(words)
}

/// The longest that slow speech takes over `text`. Counting bytes allows more for denser scripts.
fn speaking_time(text: &str) -> Millis {
    500 + 100 * text.len().min(1 << 20) as Millis
}

fn hurried_time(text: &str) -> Millis {
    (FASTEST_MS_PER_CHAR * text.chars().count()) as Millis
}

fn is_word_timed(blocks: &[Block]) -> bool {
    let speech = || blocks.iter().filter(|block| !is_sound_cue(&block.text));
    let timed: usize = speech().filter(|block| block.has_word_times()).map(|block| block.text.len()).sum();
    timed * 2 > speech().map(|block| block.text.len()).sum()
}

/// A cue without an end lasts until the next one, or for as long as its words can take.
///
/// So does a recogniser's cue without word times (`doubt_ends`) whose end is not that of its speech: one that stays
/// until the next, or one with a fixed duration in which nobody could say it.
fn supply_ends(blocks: &mut [Block], doubt_ends: bool) {
    let mut next_start = MAX_MILLIS;
    for together in blocks.chunk_by_mut(|a, b| a.start == b.start).rev() {
        for block in together.iter_mut() {
            let too_short = block.duration() < hurried_time(&block.text);
            let doubted = doubt_ends && !is_sound_cue(&block.text) && (too_short || block.end >= next_start);
            if block.end <= block.start || doubted {
                let last_start = block.marks.last().map_or(block.start, |mark| mark.start);
                block.end = next_start.min(last_start + speaking_time(&block.text)).max(block.start);
            }
        }
        next_start = together[0].start;
    }
}

/// Removes overlaps: a cue ends when the next starts, unless that leaves no time to read it. Then the two share their
/// time by length.
fn take_turns(mut blocks: &mut [Block], origin: Origin) {
    while let Some(first) = blocks.first() {
        let (start, within) =
            (first.start, if origin == Origin::Authored { GLANCE_MS + hurried_time(&first.text) } else { 1 });
        let joins = |block: &&Block| block.start - start < within.min(first.duration().div_ceil(2));
        let count = 1 + blocks[1..].iter().take_while(joins).count();
        let (together, rest) = blocks.split_at_mut(count);
        let last_end = together.iter().map(|block| block.end).max().unwrap_or(start);
        let end = rest.first().map_or(last_end, |next| next.start.min(last_end));
        let total = together.iter().map(|block| block.text.len()).sum();
        let mut done = 0;
        for block in together {
            block.start = part_way(start, end, done, total);
            done += block.text.len();
            block.end = part_way(start, end, done, total);
        }
        blocks = rest;
    }
}

fn part_way(start: Millis, end: Millis, done: usize, total: usize) -> Millis {
    start + (u64::from(end.saturating_sub(start)) * done as u64 / total as u64) as Millis
}

struct Splitter {
    words: Vec<Word>,
    origin: Origin,
    /// The widest gap since the last word.
    gap: Gap,
}

impl Splitter {
    fn split(&mut self, block: &Block, gap: Gap, word_timed: bool) -> Result<(), ReadError> {
        self.gap = match (self.origin, self.words.last()) {
            (Origin::Authored, None) => Gap::Cue,
            (Origin::Authored, Some(_)) => gap,
            (Origin::Automatic, Some(last)) if runs_on(&last.text, &block.text) => Gap::Joined,
            (Origin::Automatic, _) => Gap::Space,
        };
        let mut pieces = pieces(block).peekable();
        while let Some((mark, text)) = pieces.next() {
            let until = pieces.peek().map_or(block.end, |(next, _)| next.start);
            let first = self.words.len();
            self.append(text)?;
            let words = &mut self.words[first..];
            let (count, end) = (words.len(), mark.end.unwrap_or(until));
            // A recogniser times the start of a word, and leaves it on screen through any silence after it.
            let open_ended = word_timed && self.origin == Origin::Automatic && mark.end.is_none();
            for (index, word) in words.iter_mut().enumerate() {
                word.start = part_way(mark.start, end, index, count);
                word.end = part_way(mark.start, end, index + 1, count);
                if open_ended && !opens_sound_cue(&word.text) {
                    word.end = word.end.min(word.start + speaking_time(&word.text));
                }
            }
        }
        Ok(())
    }

    /// Appends the words of `text`, as yet without times.
    fn append(&mut self, text: &str) -> Result<(), ReadError> {
        for run in text.split_inclusive(is_space) {
            let word = printable(run);
            if !word.is_empty() {
                if self.words.len() == MAX_WORDS {
                    return Err(ReadError::TooManyWords);
                }
                self.words.push(Word { text: word, start: 0, end: 0, gap: self.gap });
                self.gap = Gap::Joined;
            }
            self.gap = match self.gap {
                Gap::Joined | Gap::Space if run.ends_with('\n') && self.origin == Origin::Authored => Gap::Line,
                Gap::Joined if run.ends_with(is_space) => Gap::Space,
                gap => gap,
            };
        }
        Ok(())
    }
}

/// The runs of a block's text that have a start of their own. A blank run goes with the next.
fn pieces(block: &Block) -> impl Iterator<Item = (Mark, &str)> {
    let marks = iter::once(Mark { offset: 0, start: block.start, end: None }).chain(block.marks.iter().copied());
    let ends = block.marks.iter().map(|mark| mark.offset).chain([block.text.len()]);
    let mut taken = 0;
    marks
        .zip(ends)
        .filter(|(mark, end)| !is_blank(&block.text[mark.offset..*end]))
        .map(move |(mark, end)| (mark, &block.text[std::mem::replace(&mut taken, end)..end]))
}
