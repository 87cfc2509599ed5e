//! Word probabilities to segments, by hysteresis: a high threshold finds a read, a low one finds its edges.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use skipline_captions::Word;

use super::edges::best_runs;
use super::own_goods::names_own_goods;
use super::{CLASSES, Probabilities, advertising};
use crate::analysis::{Category, Segment, seconds, words_between};

pub const DEFAULT_SENSITIVITY: f64 = 0.5;
/// Words have a start and no end: this much is allowed for a read's last one.
pub const TAIL_SECONDS: f64 = 0.4;
const MERGE_SECONDS: f64 = 2.0;
const MIN_SECONDS: f64 = 1.0;
const OPENING_WORDS: usize = 14;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thresholds {
    pub high: f64,
    pub low: f64,
    /// The score from which a segment is jumped without asking.
    pub confident: f64,
    /// Without one, decoding is the published detectors': a read ends at its first word under `low`, and the
    /// model alone names its category.
    pub edge_cost: Option<f64>,
}

/// `sensitivity` runs from 0 (rather hear a second of advertising) to 1 (rather lose a second of content). It
/// moves the low threshold from 1.5 to 0.5 times the model's own.
pub fn segments(
    words: &[Word],
    probabilities: &[Probabilities],
    thresholds: Thresholds,
    sensitivity: f64,
) -> Vec<Segment> {
    let low = (thresholds.low * (1.5 - sensitivity)).min(thresholds.high);
    let runs = match thresholds.edge_cost {
        Some(edge_cost) => best_runs(words, probabilities, low, edge_cost),
        None => runs_reaching(probabilities, low),
    };
    let is_read = |run: &Range<usize>| probabilities[run.clone()].iter().any(|row| advertising(row) >= thresholds.high);
    let mut spans = Vec::from_iter(runs.into_iter().filter(is_read).map(|run| span(words, probabilities, run)));
    spans.sort_by(|a, b| a.start.total_cmp(&b.start));
    spans.dedup_by(|next, last| merge(last, next));
    spans.retain(|span| span.end - span.start >= MIN_SECONDS);
    for span in &mut spans {
        if thresholds.edge_cost.is_some() && names_own_goods(words_between(words, span.start, span.end)) {
            span.category = Category::Selfpromo;
        }
        span.confident = span.score >= thresholds.confident;
        (span.end, span.score) = ((span.end * 1e3).round() / 1e3, (span.score * 1e4).round() / 1e4);
    }
    spans
}

fn runs_reaching(probabilities: &[Probabilities], low: f64) -> Vec<Range<usize>> {
    let (mut runs, mut first) = (Vec::new(), 0);
    for run in probabilities.chunk_by(|a, b| (advertising(a) >= low) == (advertising(b) >= low)) {
        if advertising(&run[0]) >= low {
            runs.push(first..first + run.len());
        }
        first += run.len();
    }
    runs
}

fn span(words: &[Word], probabilities: &[Probabilities], run: Range<usize>) -> Segment {
    let score = probabilities[run.clone()].iter().map(advertising).sum::<f64>() / run.len() as f64;
    let (start, end) = (seconds(words[run.start].start), seconds(words[run.end - 1].start) + TAIL_SECONDS);
    let opening = opening(&words[run.clone()]);
    Segment { category: majority(&probabilities[run]), start, end, score, confident: false, opening }
}

pub fn opening(words: &[Word]) -> String {
    Vec::from_iter(words.iter().take(OPENING_WORDS).map(|word| word.text.as_str())).join(" ")
}

/// The category of the advertising class that most words prefer; of equals, the one seen first.
fn majority(probabilities: &[Probabilities]) -> Category {
    let preferred = |row: &Probabilities| (0..CLASSES).rev().max_by(|&a, &b| row[a].total_cmp(&row[b]));
    let votes = Vec::from_iter(probabilities.iter().filter_map(preferred).filter(|&class| class != 0));
    let counts: [usize; CLASSES] = std::array::from_fn(|class| votes.iter().filter(|&&vote| vote == class).count());
    match votes.into_iter().rev().max_by_key(|&class| counts[class]) {
        Some(3..) => Category::Selfpromo,
        _ => Category::Sponsor,
    }
}

/// Takes `next` into `last`, if it continues it.
fn merge(last: &mut Segment, next: &Segment) -> bool {
    let continues = last.category == next.category && next.start - last.end <= MERGE_SECONDS;
    if continues {
        let [before, after] = [&*last, next].map(|part| (part.end - part.start).max(1e-6));
        last.score = (last.score * before + next.score * after) / (before + after);
        last.end = last.end.max(next.end);
    }
    continues
}

#[cfg(test)]
mod tests {
    use skipline_captions::Gap;

    use super::Category::{Selfpromo, Sponsor};
    use super::*;

    /// A word a second. A positive value is a sponsor probability, a negative one self-promotion.
    fn decoded(advertising: &[f32], sensitivity: f64) -> Vec<(Category, f64, f64, bool)> {
        let word = |at| Word { text: "w".into(), start: at * 1000, end: at * 1000, gap: Gap::Space };
        let words = Vec::from_iter((0..advertising.len() as u32).map(word));
        let rows = Vec::from_iter(advertising.iter().map(|p| [1.0 - p.abs(), 0.0, p.max(0.0), 0.0, (-p).max(0.0)]));
        let found =
            segments(&words, &rows, Thresholds { high: 0.7, low: 0.3, confident: 0.8, edge_cost: None }, sensitivity);
        found.into_iter().map(|segment| (segment.category, segment.start, segment.end, segment.confident)).collect()
    }

    #[test]
    fn the_high_threshold_finds_a_read_and_the_low_one_its_edges() {
        assert_eq!(decoded(&[0.2, 0.4, 0.9, 0.4, 0.1], 0.5), [(Sponsor, 1.0, 3.4, false)]);
        assert_eq!(decoded(&[0.6, 0.6, 0.6, 0.6], 0.5), []);
    }

    #[test]
    fn sensitivity_moves_the_edges() {
        let probabilities = [0.2, 0.4, 0.9, 0.9, 0.1];
        assert_eq!(decoded(&probabilities, 0.0), [(Sponsor, 2.0, 3.4, true)]);
        assert_eq!(decoded(&probabilities, 1.0), [(Sponsor, 0.0, 3.4, false)]);
    }

    #[test]
    fn near_spans_of_one_category_merge_before_short_ones_are_dropped() {
        assert_eq!(decoded(&[0.9, 0.0, 0.9], 0.5), [(Sponsor, 0.0, 2.4, true)]);
        assert_eq!(decoded(&[0.9, 0.0, 0.0, 0.9], 0.5), []);
        assert_eq!(
            decoded(&[0.9, 0.9, 0.0, -0.9, -0.9], 0.5),
            [(Sponsor, 0.0, 1.4, true), (Selfpromo, 3.0, 4.4, true)]
        );
    }

    #[test]
    fn the_majority_names_a_span_and_a_tie_goes_to_the_first() {
        assert_eq!(decoded(&[0.9, -0.9, -0.9], 0.5)[0].0, Selfpromo);
        assert_eq!(decoded(&[0.9, -0.9], 0.5)[0].0, Sponsor);
        assert_eq!(decoded(&[-0.9, 0.9], 0.5)[0].0, Selfpromo);
    }

    #[test]
    fn a_pitch_for_own_goods_with_no_payer_is_self_promotion_except_in_the_published_decoding() {
        let category = |text: &str, edge_cost| {
            let word = |(text, start): (&str, u32)| Word { text: text.into(), start, end: start, gap: Gap::Space };
            let words = Vec::from_iter(text.split(' ').zip((0..).step_by(500)).map(word));
            let rows = vec![[0.0, 0.0, 1.0, 0.0, 0.0]; words.len()];
            segments(&words, &rows, Thresholds { high: 0.7, low: 0.3, confident: 0.8, edge_cost }, 0.5)[0].category
        };
        assert_eq!(category("Go and order my book.", Some(4.0)), Selfpromo);
        assert_eq!(category("Our brand-new online course is out", Some(4.0)), Selfpromo);
        assert_eq!(category("Hear my book with today's sponsor", Some(4.0)), Sponsor);
        assert_eq!(category("Hear my book with a free trial", Some(4.0)), Sponsor);
        assert_eq!(category("It is my favourite book, so use my link", Some(4.0)), Sponsor);
        assert_eq!(category("The best VPN, in my book.", Some(4.0)), Sponsor);
        assert_eq!(category("Go and order my book.", None), Sponsor);
    }
}
