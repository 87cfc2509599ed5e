//! What word times say about silences. Tracks give a word's start, so its end is estimated from its length.

use skipline_captions::{Millis, Word};

use crate::script::is_cjk;

/// How long a word takes to say at an easy pace.
fn spoken_length(word: &str) -> Millis {
    word.chars().fold(100, |sum: Millis, c| sum.saturating_add(if is_cjk(c) { 220 } else { 50 }))
}

pub fn spoken_end(word: &Word) -> Millis {
    word.start.saturating_add(spoken_length(&word.text)).min(word.end).max(word.start)
}

/// For each word but the last, the log odds that the time until the next word lends to a break between them.
pub fn evidence(words: &[Word]) -> Vec<f32> {
    let intervals: Vec<Millis> = words.windows(2).map(|pair| pair[1].start.saturating_sub(pair[0].start)).collect();
    let length = |index: usize| spoken_length(&words[index].text) as f32;
    let mut paces: Vec<f32> = (0..intervals.len()).map(|index| intervals[index] as f32 / length(index)).collect();
    paces.sort_unstable_by(f32::total_cmp);
    // A slow speaker is not pausing after every word.
    let pace = paces.get(paces.len() / 2).map_or(1.0, |pace| pace.clamp(1.0, 3.0));
    let weigh = |(index, &interval): (usize, &Millis)| {
        let is_like = |other: usize| intervals.get(other).is_some_and(|other| other.abs_diff(interval) <= 1);
        // Equal intervals are a block's time shared out among its words, which says nothing of pauses.
        if is_like(index.wrapping_sub(1)) || is_like(index + 1) {
            return 0.0;
        }
        ((interval as f32 - pace * length(index) - 80.0) / (200.0 * pace)).clamp(-0.5, 2.0)
    };
    intervals.iter().enumerate().map(weigh).collect()
}
