//! The published decode with nothing on top: left to right, breaking at even odds or when the line is full.

use std::ops::Range;

use crate::model::{self, BreakModel, ModelError};
use crate::passage::Passage;
use crate::script::is_cjk;
use crate::{search, width};

/// Breaks each passage as the published model's author does, white space kept as it is.
/// Without a model, the built-in scorer's probabilities stand in for the model's.
pub fn wrap_greedy(
    passages: &[&str],
    width: usize,
    model: Option<&mut dyn BreakModel>,
) -> Result<Vec<Vec<String>>, ModelError> {
    let width = width::supported(width);
    let Some(model) = model else {
        return Ok(passages.iter().map(|text| with_builtin_scores(text, width)).collect());
    };
    let mut decoders: Vec<Decoder> = passages.iter().map(|text| Decoder::new(text, width)).collect();
    let units: Vec<Vec<&str>> = decoders
        .iter()
        .map(|decoder| decoder.units.iter().map(|unit| &decoder.text[unit.bytes.clone()]).collect())
        .collect();
    let no_pauses = |_, _| 0.0;
    model::encode_batches(model, &units, no_pauses, |model, batch| {
        // A line's budgets are known once its start is, so each round settles one line of every passage.
        loop {
            let mut gaps = Vec::new();
            for encoded in batch {
                let decoder = &decoders[encoded.passage];
                let open = decoder.open_gaps(encoded.units.end);
                gaps.extend(open.map(|unit| (encoded.offset + unit - encoded.units.start, decoder.budget(unit))));
            }
            if gaps.is_empty() {
                return Ok(());
            }
            let mut logits = model::logits(model, &gaps)?.into_iter();
            for encoded in batch {
                let decoder = &mut decoders[encoded.passage];
                let answers: Vec<f32> = logits.by_ref().take(decoder.open_gaps(encoded.units.end).len()).collect();
                let _ = answers.iter().any(|&logit| decoder.decide(logit >= 0.0));
            }
        }
    })?;
    Ok(decoders.into_iter().map(Decoder::finish).collect())
}

fn with_builtin_scores(text: &str, width: u32) -> Vec<String> {
    let passage = Passage::from_text(text, width);
    let mut likely = vec![false; passage.text.len() + 1];
    for (unit, probability) in passage.units.iter().zip(search::break_probabilities(&passage, width)) {
        likely[unit.bytes.end as usize] = probability >= 0.5;
    }
    let mut decoder = Decoder::new(&passage.text, width);
    while decoder.next + 1 < decoder.units.len() {
        decoder.decide(likely[decoder.units[decoder.next].bytes.end]);
    }
    decoder.finish()
}

/// One CJK character, or a longest run of other characters without white space.
struct Unit {
    bytes: Range<usize>,
    columns: Range<usize>,
}

struct Decoder<'a> {
    text: &'a str,
    units: Vec<Unit>,
    width: usize,
    lines: Vec<String>,
    /// The byte and the column at which the open line begins.
    start: (usize, usize),
    /// The unit before the first gap not yet decided.
    next: usize,
}

impl<'a> Decoder<'a> {
    fn new(text: &'a str, width: u32) -> Self {
        let (mut units, mut column, mut in_run) = (Vec::<Unit>::new(), 0, false);
        for (at, c) in text.char_indices() {
            // The author's white space is Python's, which takes in the four ASCII separators.
            let is_space = c.is_whitespace() || matches!(c, '\u{1c}'..='\u{1f}');
            let (end, right) = (at + c.len_utf8(), column + 1 + usize::from(is_cjk(c)));
            let joins_run = !is_cjk(c) && !is_space;
            match units.last_mut() {
                Some(unit) if in_run && joins_run => (unit.bytes.end, unit.columns.end) = (end, right),
                _ if is_cjk(c) || joins_run => units.push(Unit { bytes: at..end, columns: column..right }),
                _ => {}
            }
            (column, in_run) = (right, joins_run);
        }
        Self { text, units, width: width as usize, lines: Vec::new(), start: (0, 0), next: 0 }
    }

    fn budget(&self, unit: usize) -> f32 {
        (1.0 - (self.units[unit].columns.end - self.start.1) as f64 / self.width as f64) as f32
    }

    fn is_full_after(&self, unit: usize) -> bool {
        self.units[unit + 1].columns.end - self.start.1 > self.width
    }

    /// The undecided gaps of the open line, among those after the units before `limit`.
    fn open_gaps(&self, limit: usize) -> Range<usize> {
        let limit = limit.min(self.units.len() - 1);
        self.next..(self.next..limit).find(|&unit| self.is_full_after(unit)).map_or(limit, |unit| unit + 1)
    }

    /// Settles the next gap, and tells whether the line broke there.
    fn decide(&mut self, likely: bool) -> bool {
        let breaks = likely || self.is_full_after(self.next);
        if breaks {
            let following = &self.units[self.next + 1];
            self.lines.push(self.text[self.start.0..self.units[self.next].bytes.end].to_owned());
            self.start = (following.bytes.start, following.columns.start);
        }
        self.next += 1;
        breaks
    }

    fn finish(mut self) -> Vec<String> {
        self.lines.push(self.text[self.start.0..].to_owned());
        self.lines
    }
}
