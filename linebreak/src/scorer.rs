//! The three sources of break scores, each turned into weighed steps for the search.

use std::ops::Range;

use crate::lattice::{self, Step};
use crate::learned::network::Outputs;
use crate::learned::terms::{CLAUSE_END, CUE_BREAK, Frame, SENTENCE_END};
use crate::learned::weights::{self, Weights};
use crate::model::Curve;
use crate::passage::{Passage, Unit, span};
use crate::rules;
use crate::script::Writing;

/// Log odds for a break at a space between two Chinese phrases, where subtitles often have one for a comma.
const PHRASE_SPACE: f32 = 3.0;
/// Chinese with fewer marks than one in this many units counts as unpunctuated.
const MOST_UNITS_A_MARK: usize = 30;

#[derive(Clone, Copy)]
pub enum Scorer<'a> {
    Rules,
    Learned(&'a Weights<'a>),
    /// The published model's curve for each unit of the passage.
    Published(&'a [Curve]),
}

pub struct Scores {
    pub steps: Vec<Step>,
    /// For each unit, how clearly a thought ends with it, on the scale of [`rules::break_score`].
    pub finality: Vec<f32>,
}

impl Scorer<'_> {
    pub fn builtin(passage: &Passage) -> Self {
        weights::builtin(passage.writing).map_or(Self::Rules, Self::Learned)
    }

    pub fn scores(self, passage: &Passage, window: Range<usize>, width: u32) -> Scores {
        match self {
            Self::Rules => by_rules(passage, window, width),
            Self::Learned(weights) if passage.writing == Writing::Chinese => {
                learned_chinese(weights, passage, window, width)
            }
            Self::Learned(weights) => learned_spaced(weights, passage, window, width),
            Self::Published(curves) => published(&curves[window.clone()], passage, window, width),
        }
    }
}

fn rule_scores(passage: &Passage, window: Range<usize>) -> Vec<f32> {
    window
        .map(|unit| if unit + 1 < passage.units.len() { rules::break_score(passage, unit + 1) } else { 0.0 })
        .collect()
}

/// Single lines, each weighed by how full it is and by the score of the break after it.
fn lone_lines(units: &[Unit], scores: &[f32], width: u32) -> Vec<Step> {
    let mut steps = lattice::steps(units, width, false);
    for step in &mut steps {
        let (from, _, to) = step.positions();
        step.score = scores[to - 1] + rules::fill_score(span(&units[from..to]) as f32 / width as f32);
    }
    steps
}

fn by_rules(passage: &Passage, window: Range<usize>, width: u32) -> Scores {
    let finality = rule_scores(passage, window.clone());
    Scores { steps: lone_lines(&passage.units[window], &finality, width), finality }
}

fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

fn learned_spaced(weights: &Weights, passage: &Passage, window: Range<usize>, width: u32) -> Scores {
    let outputs = weights.read(passage, window.clone());
    let finality = outputs[1..].iter().map(|at| 3.0 * (sigmoid(at[CLAUSE_END]) + sigmoid(at[SENTENCE_END]))).collect();
    Scores {
        steps: Frame::new(&passage.units[window], passage.writing, width).weighed_steps(&weights.network, &outputs),
        finality,
    }
}

/// The network has seen neither punctuation nor spaces in Chinese, and few English phrases, so the rules score those.
fn learned_chinese(weights: &Weights, passage: &Passage, window: Range<usize>, width: u32) -> Scores {
    let mut outputs = weights.read(passage, window.clone());
    let units = &passage.units[window.clone()];
    for (next, at) in window.clone().zip(&mut outputs).skip(1) {
        if passage.has_space_before(next) && passage.slice(next - 1..next + 1).is_ascii() {
            at[CUE_BREAK] += rules::english_score(passage.unit(next - 1), passage.unit(next));
        }
    }
    let marked = |next: usize| {
        let by_space = || rules::is_phrase_space(passage, next).then_some(PHRASE_SPACE);
        (next < passage.units.len()).then(|| rules::punctuation_score(passage, next).or_else(by_space)).flatten()
    };
    let marks: Vec<Option<f32>> = window.map(|unit| marked(unit + 1)).collect();
    if marks.iter().flatten().count() * MOST_UNITS_A_MARK >= units.len() {
        // Where clause ends are marked, a line is no longer one clause, and the network only ranks the other gaps.
        let score = |(mark, at): (&Option<f32>, &Outputs)| mark.unwrap_or(at[CUE_BREAK].min(2.0) - 3.0);
        let finality: Vec<f32> = marks.iter().zip(&outputs[1..]).map(score).collect();
        return Scores { steps: lone_lines(units, &finality, width), finality };
    }
    for (mark, at) in marks.iter().zip(&mut outputs[1..]) {
        if let Some(score) = *mark {
            at.fill(0.0);
            at[CUE_BREAK] = score;
        }
    }
    let finality = outputs[1..].iter().map(|at| 5.0 * sigmoid(at[CUE_BREAK])).collect();
    Scores { steps: Frame::new(units, passage.writing, width).weighed_steps(&weights.network, &outputs), finality }
}

/// A line's weight is the model's probability of passing each gap inside it and breaking at its end.
fn published(curves: &[Curve], passage: &Passage, window: Range<usize>, width: u32) -> Scores {
    let units = &passage.units[window.clone()];
    let mut steps = lattice::steps(units, width, false);
    let mut passed = vec![0.0; units.len()];
    for step in &mut steps {
        let (from, _, to) = step.positions();
        let logit = curves[to - 1].at(span(&units[from..to]) as f32 / width as f32);
        let log_pass = -logit.exp().ln_1p();
        step.score = passed[from] + if to < units.len() { logit + log_pass } else { 0.0 };
        passed[from] += log_pass;
    }
    Scores { steps, finality: rule_scores(passage, window) }
}
