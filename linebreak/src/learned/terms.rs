//! A step's log weight, as a sum of the network's outputs and of entries in its table of widths.
//!
//! The data do not say which breaks part two cues and which part a cue's two lines, so training sums over both.

use super::network::{Network, Outputs};
use crate::lattice::{self, Step};
use crate::passage::{Unit, span};
use crate::script::Writing;

/// The network's outputs at a position. The first two weigh a break between cues and one inside a cue.
pub const CUE_BREAK: usize = 0;
const LINE_BREAK: usize = 1;
/// Added to a break inside a cue when no other break would split the cue more evenly.
const EVEN_BREAK: usize = 2;
/// Times the length of the cue that ends here, and of the one that begins here.
const LENGTH_BEFORE: usize = 3;
const LENGTH_AFTER: usize = 4;
/// The log odds that a sentence ends here, and that a clause or a sentence does, whether the text marks it or not.
pub const SENTENCE_END: usize = 5;
pub const CLAUSE_END: usize = 6;
pub const OUTPUTS: usize = 8;

/// The width that the training data was broken to. Other widths are scaled to it.
pub const TRAINED_WIDTH: u32 = 42;
const SECTION: usize = TRAINED_WIDTH as usize + 1;
/// Where the table's sections begin: a lone line by its width; two lines by each width, their mean and their difference.
const LONE: usize = 0;
const UPPER: usize = SECTION;
const LOWER: usize = 2 * SECTION;
const MEAN: usize = 3 * SECTION;
const DIFFERENCE: usize = (4 * SECTION + TABLE_LENGTH) / 2;
pub const TABLE_LENGTH: usize = 256;

pub enum Term {
    Output { position: usize, channel: usize, factor: f32 },
    Table(usize),
}

/// Units to be broken to a width.
pub struct Frame<'a> {
    units: &'a [Unit],
    width: u32,
    /// Columns of the training data to one column here.
    scale: f32,
    has_pairs: bool,
}

impl<'a> Frame<'a> {
    pub fn new(units: &'a [Unit], writing: Writing, width: u32) -> Self {
        // A Chinese cue is one clause on one line, mostly far short of the width, so less room does not shorten it.
        let is_chinese = writing == Writing::Chinese;
        let full = if is_chinese { width.max(TRAINED_WIDTH) } else { width };
        Self { units, width, scale: TRAINED_WIDTH as f32 / full as f32, has_pairs: !is_chinese }
    }

    pub fn weighed_steps(&self, network: &Network, outputs: &[Outputs]) -> Vec<Step> {
        let mut steps = lattice::steps(self.units, self.width, self.has_pairs);
        for step in &mut steps {
            let mut sum = 0.0;
            self.terms(*step, |term| match term {
                Term::Output { position, channel, factor } => sum += outputs[position][channel] * factor,
                Term::Table(index) => sum += network.table[index],
            });
            step.score = sum;
        }
        steps
    }

    #[inline]
    pub fn terms(&self, step: Step, mut visit: impl FnMut(Term)) {
        let (from, split, to) = step.positions();
        let columns = |from: usize, to: usize| span(&self.units[from..to]);
        let scaled = |from, to| ((columns(from, to) as f32 * self.scale + 0.5) as usize).min(SECTION - 1);
        let (upper, lower) = (scaled(from, split), scaled(split, to));
        let length = (upper + lower) as f32 / 16.0 - if self.has_pairs { 3.0 } else { 1.0 };
        visit(Term::Output { position: to, channel: CUE_BREAK, factor: 1.0 });
        visit(Term::Output { position: to, channel: LENGTH_BEFORE, factor: length });
        visit(Term::Output { position: from, channel: LENGTH_AFTER, factor: length });
        if split == from {
            return visit(Term::Table(LONE + lower));
        }
        visit(Term::Output { position: split, channel: LINE_BREAK, factor: 1.0 });
        let unevenness = |at: usize| columns(from, at).abs_diff(columns(at, to));
        let is_even = unevenness(split) <= unevenness(split - 1) && unevenness(split) < unevenness(split + 1);
        visit(Term::Output { position: split, channel: EVEN_BREAK, factor: is_even.into() });
        for index in [UPPER + upper, LOWER + lower, MEAN + (upper + lower) / 2, DIFFERENCE + upper - lower] {
            visit(Term::Table(index));
        }
    }
}
