//! Every way to lay out a run of units, and how likely each step is under given scores.

use crate::passage::{Unit, span};

/// One line, or the two lines of one cue. A position is the index of the unit that follows it.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub from: u16,
    /// Where the second line begins; `from` if there is none.
    pub split: u16,
    pub to: u16,
    /// A log weight, until [`normalise`] makes it a probability.
    pub score: f32,
}

impl Step {
    pub fn positions(&self) -> (usize, usize, usize) {
        (self.from.into(), self.split.into(), self.to.into())
    }
}

/// The starts of all lines that end at `to`, nearest first. A lone unit is a line however wide it is.
pub fn line_starts(units: &[Unit], to: usize, width: u32) -> impl Iterator<Item = usize> {
    (0..to).rev().take_while(move |&from| from + 1 == to || span(&units[from..to]) <= width)
}

/// All single lines and, if asked, all likely pairs of lines, in the order of their ends.
pub fn steps(units: &[Unit], width: u32, with_pairs: bool) -> Vec<Step> {
    let mut steps = Vec::new();
    for to in 1..=units.len() {
        for split in line_starts(units, to, width) {
            let step = |from: usize| Step { from: from as u16, split: split as u16, to: to as u16, score: 0.0 };
            steps.push(step(split));
            let lower = span(&units[split..to]);
            let is_likely = |&from: &usize| {
                let upper = span(&units[from..split]);
                4 * (upper + lower) > 3 * width && 3 * upper.min(lower) >= upper.max(lower)
            };
            if with_pairs {
                steps.extend(line_starts(units, split, width).filter(is_likely).map(step));
            }
        }
    }
    steps
}

/// Forward-backward: turns each step's log weight into the probability that the layout takes it.
/// Steps come in the order of their ends. Returns the log of the total weight of all layouts.
pub fn normalise(steps: &mut [Step]) -> f64 {
    let Some(end) = steps.last().map(|step| usize::from(step.to)) else { return 0.0 };
    let mut forward = vec![f64::NEG_INFINITY; end + 1];
    forward[0] = 0.0;
    for arrivals in steps.chunk_by_mut(|a, b| a.to == b.to) {
        let weight = |step: &Step| forward[usize::from(step.from)] + f64::from(step.score);
        let best = arrivals.iter().map(weight).fold(f64::MIN, f64::max);
        let mut sum = f32::MIN_POSITIVE;
        for step in arrivals.iter_mut() {
            let behind = (weight(step) - best) as f32;
            // Skipping what cannot matter saves most exponentials, and keeps slow denormal numbers out.
            step.score = if behind > -20.0 { behind.exp() } else { 0.0 };
            sum += step.score;
        }
        arrivals.iter_mut().for_each(|step| step.score /= sum);
        forward[usize::from(arrivals[0].to)] = best + f64::from(sum.ln());
    }
    let mut visited = vec![0.0; end + 1];
    visited[end] = 1.0;
    for step in steps.iter_mut().rev() {
        step.score *= visited[usize::from(step.to)];
        visited[usize::from(step.from)] += step.score;
    }
    forward[end]
}
