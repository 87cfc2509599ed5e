//! The crate's tests, as one program so that they link once.

mod cues;
mod model;
mod properties;
mod wrap;

use skipline_captions::{Gap, Millis, Origin, Track, Word};

fn wrapped(text: &str, width: usize) -> Vec<String> {
    skipline_linebreak::wrap(&[text], width, None).unwrap().remove(0)
}

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

/// A track from blocks of text, whose words share their block's time evenly. In an authored one, a block is a cue.
fn track(origin: Origin, blocks: &[(Millis, Millis, &str)]) -> Track {
    let mut words = Vec::new();
    for &(start, end, text) in blocks {
        let count = text.split_whitespace().count() as Millis;
        let at = |index: Millis| start + (end - start) * index / count;
        let mut index = 0;
        for line in text.lines() {
            for (place, word) in line.split_whitespace().enumerate() {
                let gap = match (origin, index, place) {
                    (Origin::Authored, 0, _) => Gap::Cue,
                    (Origin::Authored, _, 0) => Gap::Line,
                    _ => Gap::Space,
                };
                words.push(Word { text: word.to_owned(), start: at(index), end: at(index + 1), gap });
                index += 1;
            }
        }
    }
    Track { words, origin, language: None }
}
