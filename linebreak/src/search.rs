//! The one layout search, whichever scorer feeds it.
//!
//! Scores give every layout of a passage a probability, and so every gap a probability of being a break. The search
//! then takes the layout that expects to share the most breaks with an editor's, among those that keep the rules.

use std::ops::Range;

use crate::lattice::{self, Step};
use crate::model::{self, BreakModel, Curve, ModelError};
use crate::passage::{Passage, Unit, span};
use crate::script::Writing;
use crate::timing::LONGEST_SPEECH;
use crate::{rules, width};

/// Long passages are searched this many units at a time, which bounds memory.
const WINDOW: usize = 1024;
/// A window's last lines were chosen without what follows, so the next window lays them out again.
const PROVISIONAL_LINES: usize = 4;
/// A break is worth making at this probability: half the F1 to be expected, as is best for F1.
const WORTHWHILE: f32 = 0.38;
/// The log weight of breaking a rule: it happens only where every layout breaks one.
const FAULT: f32 = -60.0;

#[derive(Clone, Debug)]
pub struct Line {
    pub units: Range<usize>,
    /// Log odds that its end is also the end of a thought, and so of a cue.
    pub finality: f32,
}

/// Breaks each passage into lines of at most `width` columns. Runs of white space become single spaces.
pub fn wrap(
    passages: &[&str],
    width: usize,
    model: Option<&mut dyn BreakModel>,
) -> Result<Vec<Vec<String>>, ModelError> {
    let width = width::supported(width);
    let passages: Vec<Passage> = passages.iter().map(|text| Passage::from_text(text, width)).collect();
    let layouts = lay_out(&passages, width, model)?;
    let texts = |(passage, lines): (&Passage, Vec<Line>)| {
        lines.into_iter().map(|line| passage.slice(line.units).to_owned()).collect()
    };
    Ok(passages.iter().zip(layouts).map(texts).collect())
}

pub fn lay_out(
    passages: &[Passage],
    width: u32,
    model: Option<&mut dyn BreakModel>,
) -> Result<Vec<Vec<Line>>, ModelError> {
    let curves = model.map(|model| model::curves(model, passages)).transpose()?;
    let lines =
        |(index, passage): (usize, _)| search(passage, width, curves.as_ref().map(|all| &all[index][..]), |_| {});
    Ok(passages.iter().enumerate().map(lines).collect())
}

/// For each unit, the probability of a break after it under the built-in scores.
pub fn break_probabilities(passage: &Passage, width: u32) -> Vec<f32> {
    let mut all = Vec::new();
    search(passage, width, None, |settled| all.extend(settled));
    all
}

fn search(passage: &Passage, width: u32, curves: Option<&[Curve]>, mut settled: impl FnMut(&[f32])) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut start = 0;
    while start < passage.units.len() {
        let window = start..passage.units.len().min(start + WINDOW);
        let units = &passage.units[window.clone()];
        let (mut steps, finality) = match curves {
            Some(curves) => published_steps(passage, window.clone(), &curves[window.clone()], width),
            None => rule_steps(passage, window.clone(), width),
        };
        let breaks = weigh(&mut steps, units);
        let mut ends = best_ends(units, &breaks, width);
        if passage.writing == Writing::Spaced && span(units) <= width && faults(units, 0..units.len()) == 0 {
            ends = vec![units.len()];
        }
        if window.end < passage.units.len() {
            ends.truncate(ends.len().saturating_sub(PROVISIONAL_LINES).max(1));
        }
        for end in ends {
            let finality = finality[end - 1] + units[end - 1].evidence;
            lines.push(Line { units: start..window.start + end, finality });
            start = window.start + end;
        }
        settled(&breaks[1..=start - window.start]);
    }
    lines
}

/// The rules' score for a break after each unit.
fn rule_scores(passage: &Passage, window: Range<usize>) -> Vec<f32> {
    window
        .map(|unit| if unit + 1 < passage.units.len() { rules::break_score(passage, unit + 1) } else { 0.0 })
        .collect()
}

fn rule_steps(passage: &Passage, window: Range<usize>, width: u32) -> (Vec<Step>, Vec<f32>) {
    let (units, scores) = (&passage.units[window.clone()], rule_scores(passage, window));
    let mut steps = lattice::steps(units, width);
    for step in &mut steps {
        let (from, _, to) = step.positions();
        step.score = scores[to - 1] + rules::fill_score(span(&units[from..to]) as f32 / width as f32);
    }
    (steps, scores)
}

/// A line's weight is the published model's probability of passing each gap inside it and breaking at its end.
fn published_steps(passage: &Passage, window: Range<usize>, curves: &[Curve], width: u32) -> (Vec<Step>, Vec<f32>) {
    let units = &passage.units[window.clone()];
    let mut steps = lattice::steps(units, width);
    let mut passed = vec![0.0; units.len()];
    for step in &mut steps {
        let (from, _, to) = step.positions();
        let logit = curves[to - 1].at(span(&units[from..to]) as f32 / width as f32);
        let log_pass = -logit.exp().ln_1p();
        step.score = passed[from] + if to < units.len() { logit + log_pass } else { 0.0 };
        passed[from] += log_pass;
    }
    (steps, rule_scores(passage, window))
}

/// How many rules a line breaks.
fn faults(units: &[Unit], line: Range<usize>) -> u8 {
    let (first, last) = (&units[line.start], &units[line.end - 1]);
    let is_too_slow = last.said.start.saturating_sub(first.said.start) > LONGEST_SPEECH;
    let is_punctuation = units[line].iter().all(|unit| unit.is_punctuation);
    2 * u8::from(last.holds_next) + 2 * u8::from(is_punctuation) + u8::from(is_too_slow)
}

/// Adds the rules and the pauses to the scorer's weights, and gives the probability of a break at each position.
fn weigh(steps: &mut [Step], units: &[Unit]) -> Vec<f32> {
    let line = |line: Range<usize>| match line.is_empty() {
        true => 0.0,
        false => units[line.end - 1].evidence + FAULT * f32::from(faults(units, line)),
    };
    for step in steps.iter_mut() {
        let (from, split, to) = step.positions();
        step.score += line(from..split) + line(split..to);
    }
    lattice::normalise(steps);
    let mut breaks = vec![0.0; units.len() + 1];
    for step in steps {
        let (from, split, to) = step.positions();
        breaks[to] += step.score;
        breaks[split] += if split > from { step.score } else { 0.0 };
    }
    breaks
}

/// The ends of the lines whose breaks are the most worthwhile in sum.
fn best_ends(units: &[Unit], breaks: &[f32], width: u32) -> Vec<usize> {
    let mut best = vec![(0.0, 0); units.len() + 1];
    for to in 1..=units.len() {
        let arrive = |from: usize| (best[from].0 + f64::from(FAULT * f32::from(faults(units, from..to))), from);
        let arrivals = lattice::line_starts(units, to, width).map(arrive);
        let (total, from) = arrivals.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        best[to] = (total + f64::from(breaks[to] - WORTHWHILE), from);
    }
    let earlier = |&end: &usize| Some(best[end].1).filter(|&from| from > 0);
    let mut ends: Vec<usize> = std::iter::successors(Some(units.len()), earlier).collect();
    ends.reverse();
    ends
}
