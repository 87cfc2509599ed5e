//! What is said, in paragraphs, without the sponsor reads.

use skipline_captions::{Gap, Millis, Word};
use skipline_linebreak::closes_sentence;

use super::Cuts;

/// From this length on, a paragraph ends with the next sentence or pause.
const PARAGRAPH_BYTES: usize = 400;
/// Between the starts of two words.
const PAUSE: Millis = 900;

pub fn transcript(words: &[Word], cuts: &Cuts) -> String {
    let mut paragraphs = Vec::new();
    let mut paragraph = String::new();
    for (at, word) in words.iter().enumerate().filter(|(_, word)| !cuts.holds(word.start)) {
        if !paragraph.is_empty() && word.gap != Gap::Joined {
            paragraph.push(' ');
        }
        paragraph += &word.text.replace(char::is_control, "\u{fffd}");

        let ends_before = |next: &Word| {
            let rests = closes_sentence(&word.text) || next.start.saturating_sub(word.start) >= PAUSE;
            cuts.holds(next.start) || (paragraph.len() >= PARAGRAPH_BYTES && rests)
        };
        if words.get(at + 1).is_none_or(ends_before) {
            paragraphs.push(std::mem::take(&mut paragraph) + "\n");
        }
    }
    paragraphs.join("\n")
}
