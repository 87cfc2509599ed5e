//! The one layout search, whichever scorer feeds it.
//!
//! Scores give every layout of a passage a probability, and so every gap a probability of being a break. The search
//! then takes the layout that expects to share the most breaks with an editor's, among those that keep the rules.

use std::ops::Range;

use crate::lattice::{self, Step};
use crate::model::{self, BreakModel, ModelError};
use crate::passage::{Passage, Unit, span};
use crate::scorer::{Scorer, Scores};
use crate::script::Writing;
use crate::timing::LONGEST_SPEECH;
use crate::width;

/// Long passages are searched this many units at a time, which bounds memory.
const WINDOW: usize = 1024;
/// A window's last lines were chosen without what follows, so the next window lays them out again.
const PROVISIONAL_LINES: usize = 4;
/// A break is worth making at this probability: half the F1 to be expected, as is best for F1.
const WORTHWHILE: f32 = 0.38;
/// A line less likely than this counts against its layout.
const PLAUSIBLE: f32 = 0.02;
/// The log weight of breaking a rule: it happens only where every layout breaks one.
const FAULT: f32 = -60.0;

#[derive(Clone, Debug)]
pub struct Line {
    pub units: Range<usize>,
    /// How clearly a thought ends with it: about 2 inside a phrase, 5 at a comma and 8 at a full stop.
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
    let lines = |(index, passage): (usize, _)| {
        let scorer = curves.as_ref().map_or_else(|| Scorer::builtin(passage), |all| Scorer::Published(&all[index]));
        search(passage, width, scorer, |_| {})
    };
    Ok(passages.iter().enumerate().map(lines).collect())
}

/// For each unit, the probability of a break after it under the built-in scores.
pub fn break_probabilities(passage: &Passage, width: u32) -> Vec<f32> {
    let mut all = Vec::new();
    search(passage, width, Scorer::builtin(passage), |settled| all.extend(settled));
    all
}

/// The lines of a passage. `settled` is given the probability of a break after each unit, some units at a time.
pub fn search(passage: &Passage, width: u32, scorer: Scorer, mut settled: impl FnMut(&[f32])) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut start = 0;
    while start < passage.units.len() {
        let window = start..passage.units.len().min(start + WINDOW);
        let units = &passage.units[window.clone()];
        let Scores { mut steps, finality } = scorer.scores(passage, window.clone(), width);
        let odds = weigh(&mut steps, units);
        let mut ends = best_ends(units, &odds, width);
        // One line if it fits, but in Chinese a break may be all that parts two clauses.
        if passage.writing != Writing::Chinese && span(units) <= width && faults(units, 0..units.len()) == 0 {
            ends = vec![units.len()];
        }
        if window.end < passage.units.len() {
            ends.truncate(ends.len().saturating_sub(PROVISIONAL_LINES).max(1));
        }
        for end in ends {
            let finality = finality[end - 1] + units[end - 1].evidence.max(0.0) + 2.0 * odds.cue_breaks[end];
            lines.push(Line { units: start..window.start + end, finality });
            start = window.start + end;
        }
        settled(&odds.breaks[1..=start - window.start]);
    }
    lines
}

/// How many rules a line breaks.
fn faults(units: &[Unit], line: Range<usize>) -> u8 {
    let (first, last) = (&units[line.start], &units[line.end - 1]);
    let is_too_slow = last.said.start.saturating_sub(first.said.start) > LONGEST_SPEECH;
    let is_punctuation = units[line].iter().all(|unit| unit.is_punctuation);
    2 * u8::from(last.holds_next) + 2 * u8::from(is_punctuation) + u8::from(is_too_slow)
}

/// Probabilities over all layouts of a window.
struct Odds {
    /// Of a break at each position.
    breaks: Vec<f32>,
    /// Of a break that the scorer takes for the end of a cue.
    cue_breaks: Vec<f32>,
    /// Of each line, at [`line_index`](Self::line_index).
    lines: Vec<f32>,
    most_units: usize,
}

impl Odds {
    fn line_index(&self, line: Range<usize>) -> usize {
        line.start * self.most_units + line.len() - 1
    }
}

/// Adds the rules and the pauses to the scorer's weights, and sums over all layouts.
fn weigh(steps: &mut [Step], units: &[Unit]) -> Odds {
    let line = |line: Range<usize>| match line.is_empty() {
        true => 0.0,
        false => units[line.end - 1].evidence + FAULT * f32::from(faults(units, line)),
    };
    for step in steps.iter_mut() {
        let (from, split, to) = step.positions();
        step.score += line(from..split) + line(split..to);
    }
    lattice::normalise(steps);
    let most_units = steps.iter().map(|step| usize::from(step.to - step.split)).max().unwrap_or_default();
    let positions = vec![0.0; units.len() + 1];
    let lines = vec![0.0; units.len() * most_units];
    let mut odds = Odds { breaks: positions.clone(), cue_breaks: positions, lines, most_units };
    for step in steps {
        let (from, split, to) = step.positions();
        odds.cue_breaks[to] += step.score;
        for line in [from..split, split..to].into_iter().filter(|line| !line.is_empty()) {
            odds.breaks[line.end] += step.score;
            let index = odds.line_index(line);
            odds.lines[index] += step.score;
        }
    }
    odds
}

/// The ends of the lines whose breaks are the most worthwhile in sum.
fn best_ends(units: &[Unit], odds: &Odds, width: u32) -> Vec<usize> {
    let mut best = vec![(0.0, 0); units.len() + 1];
    for to in 1..=units.len() {
        let arrive = |from: usize| {
            // Two neighbouring gaps can each be likely when the line between them is not.
            let doubt = (odds.lines[odds.line_index(from..to)] / PLAUSIBLE).min(1.0) - 1.0;
            (best[from].0 + f64::from(doubt + FAULT * f32::from(faults(units, from..to))), from)
        };
        let arrivals = lattice::line_starts(units, to, width).map(arrive);
        let (total, from) = arrivals.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        best[to] = (total + f64::from(odds.breaks[to] - WORTHWHILE), from);
    }
    let earlier = |&end: &usize| Some(best[end].1).filter(|&from| from > 0);
    let mut ends: Vec<usize> = std::iter::successors(Some(units.len()), earlier).collect();
    ends.reverse();
    ends
}
