//! The built-in scorer: a small network that reads a passage and weighs each way to end a line or a cue in it.

pub mod features;
pub mod matrix;
pub mod network;
pub mod terms;
pub mod weights;

use std::ops::Range;

use crate::passage::Passage;
use network::{Outputs, STATE};
use weights::Weights;

impl Weights<'_> {
    /// The network's outputs at each position of a window, both ends included.
    pub fn read(&self, passage: &Passage, window: Range<usize>) -> Vec<Outputs> {
        let keys = features::keys(passage, window, self.variants);
        let mut states = vec![[0.0; STATE]; keys.len()];
        for (state, keys) in states.iter_mut().zip(keys) {
            keys.into_iter().for_each(|key| self.add_embedding(key, state));
        }
        self.network.forward(states, |_| {}).outputs
    }
}
