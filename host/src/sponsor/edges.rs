//! Where reads start and end, chosen over the whole track at once. Each edge has a price, so a read carries on
//! through a few doubtful words, and the price is lower where a speaker would change the subject.

use std::ops::Range;

use skipline_captions::Word;
use skipline_linebreak::closes_sentence;

use super::{Probabilities, advertising};
use crate::analysis::seconds;

/// From one word's start to the next: no pause at all, and a full one.
const FLUENT_SECONDS: f64 = 0.4;
const PAUSE_SECONDS: f64 = 1.2;
/// The share of its price that an edge is spared.
const PAUSE_DISCOUNT: f64 = 0.5;
const SENTENCE_DISCOUNT: f64 = 0.75;
/// And a further share for a start, if the detector takes the word for one of a read's first.
const OPENING_DISCOUNT: f64 = 0.5;
/// Nothing shows that a long silence is advertising, so each further second inside a read counts against it.
const FREE_SILENCE_SECONDS: f64 = 4.0;
const SILENCE_COST: f64 = 0.5;

/// The runs of words with the greatest sum of `advertising - low`, less up to `edge_cost` for each start and end.
pub fn best_runs(words: &[Word], probabilities: &[Probabilities], low: f64, edge_cost: f64) -> Vec<Range<usize>> {
    // The best totals so far that end outside a run and inside one. The track's own ends are free edges.
    let (mut outside, mut inside) = (0.0, f64::NEG_INFINITY);
    let mut switches = Vec::with_capacity(words.len());
    for (at, (word, row)) in words.iter().zip(probabilities).enumerate() {
        let (edge, silence) = words[..at].last().map_or((0.0, 0.0), |before| costs(before, word, edge_cost));
        let start = (edge - edge_cost * OPENING_DISCOUNT * f64::from(row[1] + row[3])).max(0.0);
        let (ending, starting, staying) = (inside - edge, outside - start, inside - silence);
        switches.push([ending > outside, starting > staying]);
        (outside, inside) = (outside.max(ending), staying.max(starting) + advertising(row) - low);
    }
    let mut runs = Vec::new();
    let mut end = (inside > outside).then_some(switches.len());
    for (at, [ends, starts]) in switches.into_iter().enumerate().rev() {
        match end {
            Some(until) if starts => {
                runs.push(at..until);
                end = None;
            }
            None if ends => end = Some(at),
            _ => {}
        }
    }
    runs.reverse();
    runs
}

/// What it costs to put an edge between two words, and to keep both in one run.
fn costs(before: &Word, after: &Word, edge_cost: f64) -> (f64, f64) {
    let interval = seconds(after.start.saturating_sub(before.start));
    let pause = ((interval - FLUENT_SECONDS) / (PAUSE_SECONDS - FLUENT_SECONDS)).clamp(0.0, 1.0);
    let discount = if closes_sentence(&before.text) { SENTENCE_DISCOUNT } else { PAUSE_DISCOUNT * pause };
    (edge_cost * (1.0 - discount), SILENCE_COST * (interval - FREE_SILENCE_SECONDS).max(0.0))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use skipline_captions::Gap;

    use super::*;

    /// Words 300 ms apart, as digits: tenths of probability. A comma is a pause, `_` ten seconds of silence.
    fn track(digits: &str) -> (Vec<Word>, Vec<Probabilities>) {
        let (mut words, mut rows, mut start) = (Vec::<Word>::new(), Vec::new(), 0);
        for symbol in digits.chars() {
            match symbol {
                ',' => start += 1000,
                '_' => start += 10_000,
                '.' => words.last_mut().unwrap().text.push('.'),
                digit => {
                    let probability = digit.to_digit(10).unwrap() as f32 / 10.0;
                    words.push(Word { text: "word".into(), start, end: start, gap: Gap::Space });
                    rows.push([1.0 - probability, 0.0, probability, 0.0, 0.0]);
                    start += 300;
                }
            }
        }
        (words, rows)
    }

    fn runs(digits: &str) -> Vec<(usize, usize)> {
        let (words, rows) = track(digits);
        best_runs(&words, &rows, 0.5, 1.0).into_iter().map(|run| (run.start, run.end)).collect()
    }

    #[test]
    fn a_read_carries_on_through_a_short_doubt_but_not_a_long_one() {
        assert_eq!(runs("0000099999911199999900000"), [(5, 20)]);
        assert_eq!(runs("0000099999911111199999900000"), [(5, 11), (17, 23)]);
    }

    #[test]
    fn a_few_words_are_a_read_only_where_edges_are_cheap() {
        assert_eq!(runs("0000099900000"), []);
        assert_eq!(runs("00000,999,00000"), [(5, 8)]);
        assert_eq!(runs("99900000"), [(0, 3)]);
        assert_eq!(runs("00000999"), [(5, 8)]);
    }

    #[test]
    fn an_edge_moves_to_a_pause_or_the_end_of_a_sentence() {
        assert_eq!(runs("00044999999966000"), [(5, 14)]);
        assert_eq!(runs("000,449999999,66000"), [(3, 12)]);
        assert_eq!(runs("000.449999999.66000"), [(3, 12)]);
    }

    #[test]
    fn a_start_moves_to_an_opening_word() {
        let (words, mut rows) = track("00066699999990000");
        rows[5].swap(1, 2);
        assert_eq!(best_runs(&words, &rows, 0.5, 1.0).first(), Some(&(5..13)));
    }

    #[test]
    fn a_long_silence_is_not_skipped_for_a_word_beyond_it() {
        assert_eq!(runs("000099999999_9,0000"), [(4, 12)]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

        #[test]
        fn free_edges_give_the_runs_above_the_threshold(digits in "[0-46-9]{0,40}") {
            let (words, rows) = track(&digits);
            let covered = Vec::from_iter(best_runs(&words, &rows, 0.5, 0.0).into_iter().flatten());
            prop_assert_eq!(covered, Vec::from_iter(digits.match_indices(['6', '7', '8', '9']).map(|(at, _)| at)));
        }
    }
}
