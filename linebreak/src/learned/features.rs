//! What the network is told about each unit: a few hashed keys, each of which may have an embedding.

use std::ops::Range;

use crate::passage::Passage;
use crate::script::{Writing, ends_clause, ends_sentence, is_cjk, is_opening, is_punctuation, last_mark};

pub type Key = u32;
/// The keys of one unit: the word or character; three of its form; two of its letters or its dictionary word; and
/// the pair that it makes with the unit before.
pub type Keys = [Key; 7];
/// Fills the places of the keys that a unit lacks.
pub const NONE: Key = 0;
/// Stands before and after a passage.
pub const EDGE: Keys = [NONE, 1, NONE, NONE, NONE, NONE, NONE];

/// FNV-1a. The weights are filed under these values, so it can never change.
fn hash(kind: u8, values: impl IntoIterator<Item = u32>) -> Key {
    let start = 0xcbf2_9ce4_8422_2325 ^ (u64::from(kind) << 32);
    let hash = values.into_iter().fold(start, |hash, value| (hash ^ u64::from(value)).wrapping_mul(0x100_0000_01b3));
    (hash ^ (hash >> 32)) as Key
}

fn folded(text: &str) -> impl DoubleEndedIterator<Item = u32> {
    text.chars().map(|c| if c == '’' { '\'' } else { c.to_ascii_lowercase() }.into())
}

pub fn word_key(word: &str) -> Key {
    hash(b'w', folded(word))
}

/// Pairs of a Traditional character and its Simplified form, sorted, as big-endian UTF-16.
#[derive(Clone, Copy)]
pub struct Variants<'a>(pub &'a [[u8; 4]]);

impl Variants<'_> {
    /// What is learned in one script then holds in the other.
    pub fn simplified(self, c: char) -> u32 {
        let found = self.0.binary_search_by_key(&u32::from(c), |&pair| u32::from_be_bytes(pair) >> 16);
        found.map_or(c.into(), |at| u32::from_be_bytes(self.0[at]) & 0xffff)
    }
}

/// The keys of a window's units, between two edges.
pub fn keys(passage: &Passage, window: Range<usize>, variants: Variants) -> Vec<Keys> {
    let mut all = Vec::with_capacity(window.len() + 2);
    all.push(EDGE);
    if passage.writing != Writing::Chinese {
        window.for_each(|index| all.push(word_keys(passage.unit(index), all[all.len() - 1][0])));
    } else {
        let mut index = window.start;
        for word in passage.units[window].chunk_by(|_, unit| !unit.opens_word) {
            let units = (index..index + word.len()).map(|index| passage.unit(index));
            push_chinese_word(units, variants, &mut all);
            index += word.len();
        }
    }
    all.push(EDGE);
    all
}

fn push_chinese_word<'a>(units: impl ExactSizeIterator<Item = &'a str>, variants: Variants, all: &mut Vec<Keys>) {
    let (start, length) = (all.len(), units.len() as u32);
    for (before, unit) in (0..).zip(units) {
        let previous = all[all.len() - 1][0];
        all.push(if unit.starts_with(|c| ends_sentence(c) || ends_clause(c)) {
            EDGE
        } else if unit.starts_with(is_cjk) {
            let (key, after) = (hash(b'w', unit.chars().map(|c| variants.simplified(c))), length - 1 - before);
            let place = hash(b'o', [before.min(3), after.min(3)]);
            [key, place, NONE, NONE, hash(b'c', [key, before.min(1), after.min(1)]), NONE, hash(b'b', [previous, key])]
        } else {
            word_keys(unit.trim_matches(is_punctuation), previous)
        });
    }
    if length > 1 {
        let word = hash(b'd', all[start..].iter().map(|keys| keys[0]));
        all[start..].iter_mut().for_each(|keys| keys[5] = word);
    }
}

fn word_keys(unit: &str, previous: Key) -> Keys {
    let word = unit.trim_matches(is_punctuation);
    let key = word_key(word);
    let case = |c: char| if c.is_numeric() { 3 } else { 1 + u32::from(c.is_uppercase()) };
    let shape = [word.chars().next().map_or(0, case), word.chars().nth(1).map_or(0, case), word.contains('-').into()];
    let opening = unit.starts_with(|c| is_opening(c) || c == '"' || c == '\'');
    let mark = match last_mark(unit).filter(|&c| is_punctuation(c)) {
        None => ' ',
        Some('-' | '–' | '—') => '-',
        Some('!' | '?' | '؟') => '?',
        Some(c) if ends_sentence(c) => '.',
        Some('،') => ',',
        Some(c) => c,
    };
    let closing = last_mark(unit) != unit.chars().next_back();
    // "Don't" and "dog's" are in no pretrained vocabulary, but "dog" is, and the suffix tells the rest.
    let stem = word.rsplit_once(['\'', '’']).map(|parts| parts.0).or(word.rsplit_once('-').map(|parts| parts.1));
    [
        stem.map_or(key, word_key),
        hash(b's', shape),
        hash(b'p', [mark.into(), opening.into(), closing.into()]),
        hash(b'l', [word.chars().take(14).count() as u32]),
        hash(b'2', folded(word).rev().take(2)),
        if stem.is_some() { key } else { hash(b'4', folded(word).rev().take(4)) },
        hash(b'b', [previous, key]),
    ]
}
