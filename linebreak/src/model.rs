//! The published line breaker, as the layout sees it.

use std::ops::Range;

use crate::passage::Passage;
use crate::rules::closes_sentence;
use crate::script::{ends_clause, last_mark};

/// The model was trained on 160 tokens, two of which are its own markers.
pub const MAX_CHUNK_TOKENS: usize = 158;
const MAX_BATCH_TOKENS: usize = 8_000;
/// The head is asked at this many evenly spaced line widths; between them its logit is taken to be linear.
const KNOTS: usize = 7;

pub type ModelError = Box<dyn std::error::Error + Send + Sync>;

/// An encoder over units, with a head that scores a break from a unit's state and the room left in the line.
pub trait BreakModel {
    /// How many tokens a unit takes.
    fn tokens(&self, unit: &str) -> usize;

    /// Encodes each chunk by itself and keeps the states for [`logits`](Self::logits).
    /// A chunk holds at most [`MAX_CHUNK_TOKENS`] tokens, unless it is one unit that is longer.
    fn encode(&mut self, chunks: &[Vec<&str>]) -> Result<(), ModelError>;

    /// One logit for each gap. A gap is the index of the unit before it, counted through all chunks of the last
    /// [`encode`](Self::encode), and the budget feature: `1 - columns so far / width`.
    fn logits(&mut self, gaps: &[(usize, f32)]) -> Result<Vec<f32>, ModelError>;
}

/// Consecutive units of one passage, and where they lie in the encoded batch.
pub struct Encoded {
    pub passage: usize,
    pub units: Range<usize>,
    pub offset: usize,
}

/// Encodes passages a batch at a time, in order, and calls `read` while each batch is in the model.
/// `pause(passage, unit)` is the evidence for a break after that unit.
pub fn encode_batches(
    model: &mut dyn BreakModel,
    passages: &[Vec<&str>],
    pause: impl Fn(usize, usize) -> f32,
    mut read: impl FnMut(&mut dyn BreakModel, &[Encoded]) -> Result<(), ModelError>,
) -> Result<(), ModelError> {
    let mut chunks = Vec::new();
    for (passage, units) in passages.iter().enumerate() {
        let tokens: Vec<usize> = units.iter().map(|unit| model.tokens(unit)).collect();
        let mut start = 0;
        while start < units.len() {
            let end = start + chunk_length(&units[start..], &tokens[start..], |unit| pause(passage, start + unit));
            chunks.push((passage, start..end, tokens[start..end].iter().sum::<usize>().max(end - start) + 2));
            start = end;
        }
    }
    let mut rest = &chunks[..];
    while !rest.is_empty() {
        let (batch, later) = rest.split_at(fitting(rest.iter().map(|chunk| chunk.2), MAX_BATCH_TOKENS));
        model.encode(&batch.iter().map(|(at, units, _)| passages[*at][units.clone()].to_vec()).collect::<Vec<_>>())?;
        let mut offset = 0;
        let encoded = batch.chunk_by(|a, b| a.0 == b.0).map(|run| {
            let units = run[0].1.start..run[run.len() - 1].1.end;
            offset += units.len();
            Encoded { passage: run[0].0, offset: offset - units.len(), units }
        });
        read(model, &encoded.collect::<Vec<_>>())?;
        rest = later;
    }
    Ok(())
}

/// How many leading sizes sum to at most `limit`; one at least.
fn fitting(sizes: impl Iterator<Item = usize>, limit: usize) -> usize {
    let mut sum = 0;
    let within = sizes.take_while(|size| {
        sum += size;
        sum <= limit
    });
    within.count().max(1)
}

/// All units if they fit, or else up to the clearest end in the later two thirds of those that do.
fn chunk_length(units: &[&str], tokens: &[usize], pause: impl Fn(usize) -> f32) -> usize {
    let most = fitting(tokens.iter().copied(), MAX_CHUNK_TOKENS);
    if most == units.len() {
        return most;
    }
    let clarity = |unit: usize| match units[unit] {
        text if closes_sentence(text) => 10.0,
        text => pause(unit) + 3.0 * f32::from(last_mark(text).is_some_and(ends_clause)),
    };
    (most / 3..most).max_by(|&a, &b| clarity(a).total_cmp(&clarity(b))).map_or(most, |unit| unit + 1)
}

/// [`BreakModel::logits`], checked.
pub fn logits(model: &mut dyn BreakModel, gaps: &[(usize, f32)]) -> Result<Vec<f32>, ModelError> {
    let logits = model.logits(gaps)?;
    if logits.len() != gaps.len() || logits.iter().any(|logit| !logit.is_finite()) {
        return Err("the line model gave no usable scores".into());
    }
    Ok(logits)
}

/// One gap's logit as a function of how full the line is.
#[derive(Clone, Copy)]
pub struct Curve([f32; KNOTS]);

impl Curve {
    pub fn at(&self, fill: f32) -> f32 {
        let place = fill.min(1.0) * (KNOTS - 1) as f32;
        let below = (place as usize).min(KNOTS - 2);
        let share = place - below as f32;
        // However sure the model is, a rule must be able to outweigh it.
        (self.0[below] * (1.0 - share) + self.0[below + 1] * share).clamp(-15.0, 15.0)
    }
}

/// The curve of the gap after each unit of each passage.
pub fn curves(model: &mut dyn BreakModel, passages: &[Passage]) -> Result<Vec<Vec<Curve>>, ModelError> {
    let units: Vec<Vec<&str>> =
        passages.iter().map(|passage| (0..passage.units.len()).map(|unit| passage.unit(unit)).collect()).collect();
    let mut curves = vec![Vec::new(); passages.len()];
    let pause = |passage: usize, unit: usize| passages[passage].units[unit].evidence;
    encode_batches(model, &units, pause, |model, batch| {
        let count = batch.iter().map(|encoded| encoded.units.len()).sum();
        let knots = |unit| (0..KNOTS).map(move |knot| (unit, 1.0 - knot as f32 / (KNOTS - 1) as f32));
        let logits = logits(model, &(0..count).flat_map(knots).collect::<Vec<_>>())?;
        for encoded in batch {
            let rows = &logits.as_chunks::<KNOTS>().0[encoded.offset..][..encoded.units.len()];
            curves[encoded.passage].extend(rows.iter().map(|row| Curve(*row)));
        }
        Ok(())
    })?;
    Ok(curves)
}
