//! One video's overlapping windows, which can be computed in any order.

use std::ops::Range;

use skipline_captions::{Millis, Word};

use super::{CLASSES, Meta, Probabilities};

pub struct Detection {
    /// Embedding rows, and what each stands for.
    rows: Vec<u32>,
    owners: Vec<Owner>,
    words: usize,
    windows: Vec<Window>,
    centre_weighted: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Owner {
    Word(u32),
    PauseBefore(u32),
}

impl Owner {
    fn word(self) -> Option<u32> {
        match self {
            Self::Word(word) => Some(word),
            Self::PauseBefore(_) => None,
        }
    }
}

struct Window {
    tokens: Range<usize>,
    /// When its first and last words start.
    times: (Millis, Millis),
    /// For each word's first token in the window: the word, the weight of this opinion, and the opinion.
    opinions: Option<Vec<(u32, f32, Probabilities)>>,
}

impl Detection {
    pub(super) fn new(rows: Vec<u32>, owners: Vec<Owner>, words: &[Word], meta: &Meta) -> Self {
        let mut windows = Vec::new();
        for start in (0..rows.len()).step_by(meta.step()) {
            let end = rows.len().min(start + meta.window());
            let time = |token: usize| {
                let (Owner::Word(word) | Owner::PauseBefore(word)) = owners[token];
                words[word as usize].start
            };
            windows.push(Window { tokens: start..end, times: (time(start), time(end - 1)), opinions: None });
            if end == rows.len() {
                break;
            }
        }
        Self { rows, owners, words: words.len(), windows, centre_weighted: meta.centre_weighted }
    }

    /// Windows done, and in all.
    pub fn progress(&self) -> (usize, usize) {
        (self.windows.len() - self.missing().count(), self.windows.len())
    }

    pub fn is_done(&self) -> bool {
        self.missing().next().is_none()
    }

    /// Whether every window that touches this stretch of the video is done.
    pub fn is_settled(&self, from: Millis, to: Millis) -> bool {
        self.missing().all(|(_, window)| window.times.1 < from || window.times.0 > to)
    }

    /// Each word's average over the windows done so far; zeros where there is none yet.
    pub fn probabilities(&self) -> Vec<Probabilities> {
        let mut sums = vec![([0.0; CLASSES], 0.0); self.words];
        for (word, weight, opinion) in self.windows.iter().flat_map(|window| window.opinions.iter().flatten()) {
            let (sum, total) = &mut sums[*word as usize];
            sum.iter_mut().zip(opinion).for_each(|(sum, probability)| *sum += weight * probability);
            *total += weight;
        }
        let mut means = Vec::from_iter(sums.into_iter().map(|(sum, total)| sum.map(|sum| sum / f32::max(total, 1e-9))));
        // A word that the tokenizer drops, such as `>>`, goes with the word before it, or else the first.
        let mut owners = self.owners.iter().filter_map(|owner| Some(owner.word()? as usize)).peekable();
        let mut last = owners.peek().copied();
        for word in 0..self.words {
            while let Some(owner) = owners.next_if_eq(&word) {
                last = Some(owner);
            }
            means[word] = means[last.unwrap_or(word)];
        }
        means
    }

    /// The missing windows to do next: those at the playhead, then those ahead of it, then those behind.
    pub(super) fn next(&self, playhead: Millis, count: usize) -> Vec<usize> {
        let ahead = self.missing().filter(|(_, window)| window.times.1 >= playhead);
        let behind = self.missing().rev().filter(|(_, window)| window.times.1 < playhead);
        ahead.chain(behind).map(|(at, _)| at).take(count).collect()
    }

    pub(super) fn tokens(&self, window: usize) -> &[u32] {
        &self.rows[self.windows[window].tokens.clone()]
    }

    pub(super) fn record(&mut self, window: usize, logits: &[[f32; CLASSES]]) {
        let owners = &self.owners[self.windows[window].tokens.clone()];
        let weight = |at: usize| if self.centre_weighted { (at + 1).min(owners.len() - at) as f32 } else { 1.0 };
        let firsts = (0..owners.len()).filter(|&at| at == 0 || owners[at] != owners[at - 1]);
        let opinions = firsts.filter_map(|at| Some((owners[at].word()?, weight(at), softmax(logits[at]))));
        self.windows[window].opinions = Some(opinions.collect());
    }

    fn missing(&self) -> impl DoubleEndedIterator<Item = (usize, &Window)> {
        self.windows.iter().enumerate().filter(|(_, window)| window.opinions.is_none())
    }
}

fn softmax(logits: [f32; CLASSES]) -> Probabilities {
    let top = logits.into_iter().fold(f32::MIN, f32::max);
    let exponentials = logits.map(|logit| (logit - top).exp());
    let total: f32 = exponentials.iter().sum();
    exponentials.map(|exponential| exponential / total)
}

#[cfg(test)]
mod tests {
    use skipline_captions::Gap;

    use super::*;

    /// Windows of four tokens, two apart; word `n` starts at second `n`.
    fn detection(owners: &[u32], words: u32) -> Detection {
        let meta = r#"{"keep": [], "max_len": 6, "stride_frac": 0.5, "threshold": 0.5,
            "cls_token_id": 0, "sep_token_id": 0, "pad_token_id": 0}"#;
        let word = |at| Word { text: "w".into(), start: at * 1000, end: at * 1000, gap: Gap::Space };
        let words = Vec::from_iter((0..words).map(word));
        Detection::new(
            vec![0; owners.len()],
            owners.iter().copied().map(Owner::Word).collect(),
            &words,
            &serde_json::from_str(meta).unwrap(),
        )
    }

    fn certain(classes: &[usize]) -> Vec<[f32; CLASSES]> {
        classes.iter().map(|&class| std::array::from_fn(|at| if at == class { 200.0 } else { 0.0 })).collect()
    }

    #[test]
    fn a_word_is_the_average_of_its_first_token_in_each_window() {
        let mut detection = detection(&[0, 1, 1, 2, 4], 5);
        assert_eq!(detection.progress(), (0, 2));
        detection.record(1, &certain(&[2, 3, 4]));
        detection.record(0, &certain(&[0, 1, 4, 3]));
        let [third, fourth] = [[0.0, 0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 0.0, 1.0]];
        let expected = [[1.0, 0.0, 0.0, 0.0, 0.0], [0.0, 0.5, 0.5, 0.0, 0.0], third, third, fourth];
        assert_eq!(detection.probabilities(), expected);
    }

    #[test]
    fn a_pause_speaks_for_no_word_and_a_centred_opinion_counts_for_more() {
        let mut detection = detection(&[0, 1, 2, 2, 3, 4], 5);
        (detection.owners[2], detection.centre_weighted) = (Owner::PauseBefore(2), true);
        detection.record(0, &certain(&[0, 0, 4, 1]));
        detection.record(1, &certain(&[4, 2, 0, 0]));
        assert_eq!(detection.probabilities()[2], [0.0, 1.0 / 3.0, 2.0 / 3.0, 0.0, 0.0]);
    }

    #[test]
    fn the_playhead_comes_first_and_a_stretch_settles_with_its_last_window() {
        let mut detection = detection(&Vec::from_iter(0..12), 12);
        assert_eq!(detection.next(6500, 9), [2, 3, 4, 1, 0]);
        detection.record(2, &certain(&[0; 4]));
        assert!(!detection.is_settled(6000, 7000));
        detection.record(3, &certain(&[0; 4]));
        assert!(detection.is_settled(6000, 7000) && !detection.is_done());
    }
}
