//! Cuts text into units: the pieces between which a line could break.

use std::ops::Range;

use icu_segmenter::WordSegmenter;
use unicode_segmentation::UnicodeSegmentation;

use crate::script::{is_cjk, is_numeral, is_punctuation, is_southeast_asian, never_opens_line};
use crate::width::columns;

/// ICU's time is quadratic in the length of a run without spaces, so it is given this many bytes at a time.
const DICTIONARY_STEP: usize = 384;

/// A stretch of the text, and whether a dictionary word begins with it.
pub struct Piece {
    pub bytes: Range<usize>,
    pub opens_word: bool,
}

/// Gives each word, CJK character and Thai word of `text`, whose words are parted by single spaces.
/// No piece is wider than `width` unless it is one grapheme.
pub fn split(text: &str, width: usize, mut found: impl FnMut(Piece)) {
    let mut at = 0;
    for word in text.split(' ') {
        let mut emit = |bytes: Range<usize>, opens_word| {
            let mut start = bytes.start;
            while start < bytes.end {
                let end = start + fitting_prefix(&word[start..bytes.end], width);
                found(Piece { bytes: at + start..at + end, opens_word: opens_word && start == bytes.start });
                start = end;
            }
        };
        if word.chars().any(|c| is_cjk(c) || is_southeast_asian(c)) {
            split_unspaced(word, &mut emit);
        } else {
            emit(0..word.len(), true);
        }
        at += word.len() + 1;
    }
}

fn split_unspaced(run: &str, emit: &mut impl FnMut(Range<usize>, bool)) {
    let word_starts = dictionary_word_starts(run);
    let (mut start, mut previous) = (0, ' ');
    for (at, grapheme) in run.grapheme_indices(true) {
        let first = grapheme.chars().next().unwrap_or_default();
        let parts_thai_words = word_starts[at] && (is_southeast_asian(previous) || is_southeast_asian(first));
        if at > 0 && (is_cjk(previous) || is_cjk(first) || parts_thai_words) {
            emit(start..at, word_starts[start]);
            start = at;
        }
        previous = first;
    }
    emit(start..run.len(), word_starts[start]);
}

/// For each byte, whether a word begins there.
fn dictionary_word_starts(run: &str) -> Vec<bool> {
    let segmenter = WordSegmenter::new_dictionary(Default::default());
    let mut starts = vec![false; run.len()];
    let mut from = 0;
    while from < run.len() {
        let to = run.floor_char_boundary(from + DICTIONARY_STEP);
        // Words near a cut may be cut short, so the next step begins well before it.
        let trusted = if to == run.len() { to } else { to - DICTIONARY_STEP / 6 };
        let mut next = to;
        for at in segmenter.segment_str(&run[from..to]).map(|at| from + at).take_while(|&at| at < to) {
            starts[at] = true;
            if at >= trusted {
                next = at;
                break;
            }
        }
        from = next;
    }
    starts
}

/// The length of the best prefix that fits a line: all of `text`, or else up to the last of the least bad places.
fn fitting_prefix(text: &str, width: usize) -> usize {
    if text.len() <= width {
        return text.len();
    }
    let (mut best, mut used, mut previous) = ((0, 0), 0, ' ');
    for (at, grapheme) in text.grapheme_indices(true) {
        let first = grapheme.chars().next().unwrap_or_default();
        let merit = match previous {
            _ if never_opens_line(first) => 0,
            '.' | ',' | ':' if is_numeral(first) => 1,
            _ if is_numeral(previous) && is_numeral(first) => 1,
            _ if is_punctuation(previous) && !is_punctuation(first) && 3 * used > width => 3,
            _ => 2,
        };
        best = if at > 0 { best.max((merit, at)) } else { best };
        used += columns(grapheme);
        if used > width && at > 0 {
            return best.1;
        }
        previous = first;
    }
    text.len()
}
