//! The network: blocks of a convolution and a gated running average, then a head over each pair of neighbours.

use bytemuck::{Pod, Zeroable};

use super::matrix::{View, add_product};
use super::terms::{OUTPUTS, TABLE_LENGTH};

pub const STATE: usize = 48;
pub const HIDDEN: usize = 64;
pub const BLOCKS: usize = 3;
/// The running average goes left to right in these channels, and right to left in the others.
pub const RIGHTWARD: std::ops::Range<usize> = 0..STATE / 2;
pub const LEFTWARD: std::ops::Range<usize> = STATE / 2..STATE;

pub type State = [f32; STATE];
pub type Hidden = [f32; HIDDEN];
pub type Outputs = [f32; OUTPUTS];

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Layer<const IN: usize, const OUT: usize> {
    pub weights: [[f32; OUT]; IN],
    pub bias: [f32; OUT],
}

// SAFETY: nothing but `f32`s in `repr(C)`, so there is no padding and every bit pattern is valid.
unsafe impl<const IN: usize, const OUT: usize> Zeroable for Layer<IN, OUT> {}
// SAFETY: as above.
unsafe impl<const IN: usize, const OUT: usize> Pod for Layer<IN, OUT> {}

impl<const IN: usize, const OUT: usize> Layer<IN, OUT> {
    fn apply(&self, inputs: View, rows: usize) -> Vec<[f32; OUT]> {
        let mut outputs = vec![self.bias; rows];
        add_product(&mut outputs, inputs, View::of(&self.weights));
        outputs
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Block {
    pub convolution: Layer<{ 3 * STATE }, HIDDEN>,
    pub value: Layer<HIDDEN, STATE>,
    pub gate: Layer<HIDDEN, STATE>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Network {
    pub blocks: [Block; BLOCKS],
    pub neighbours: Layer<{ 2 * STATE }, HIDDEN>,
    pub output: Layer<HIDDEN, OUTPUTS>,
    /// Weights of line widths and of the balance of two lines; see [`super::terms`].
    pub table: [f32; TABLE_LENGTH],
}

/// What one block computed. Training needs it all.
pub struct BlockTrace {
    /// With a row of zeros at each end.
    pub inputs: Vec<State>,
    pub hidden: Vec<Hidden>,
    pub values: Vec<State>,
    pub gates: Vec<State>,
    pub averages: Vec<State>,
}

pub struct Trace {
    pub blocks: Vec<BlockTrace>,
    pub states: Vec<State>,
    pub hidden: Vec<Hidden>,
    /// One for each pair of neighbouring inputs.
    pub outputs: Vec<Outputs>,
}

impl Network {
    pub fn parameters(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(std::slice::from_mut(self))
    }

    /// Runs on two or more embedded units. `dropout` may change each layer of hidden values.
    pub fn forward(&self, mut states: Vec<State>, mut dropout: impl FnMut(&mut [f32])) -> Trace {
        let count = states.len();
        let mut rectify = |mut hidden: Vec<Hidden>| {
            hidden.as_flattened_mut().iter_mut().for_each(|value| *value = value.max(0.0));
            dropout(hidden.as_flattened_mut());
            hidden
        };
        let mut blocks = Vec::with_capacity(BLOCKS);
        for block in &self.blocks {
            let inputs = [&[[0.0; STATE]], &states[..], &[[0.0; STATE]]].concat();
            let hidden = rectify(block.convolution.apply(View::windows(&inputs, 3), count));
            let values = block.value.apply(View::of(&hidden), count);
            let mut gates = block.gate.apply(View::of(&hidden), count);
            // An algebraic sigmoid, which unlike the exponential one is vectorised.
            gates
                .as_flattened_mut()
                .iter_mut()
                .for_each(|gate| *gate = 0.5 + 0.5 * *gate / (1.0 + *gate * *gate).sqrt());
            let averages = running_averages(&values, &gates);
            add(states.as_flattened_mut(), averages.as_flattened());
            blocks.push(BlockTrace { inputs, hidden, values, gates, averages });
        }
        let hidden = rectify(self.neighbours.apply(View::windows(&states, 2), count - 1));
        let outputs = self.output.apply(View::of(&hidden), count - 1);
        Trace { blocks, states, hidden, outputs }
    }
}

pub fn add(sums: &mut [f32], values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}

/// Each gate is the share of the average so far that is kept.
fn running_averages(values: &[State], gates: &[State]) -> Vec<State> {
    let mut averages = vec![[0.0; STATE]; values.len()];
    let mut average = [0.0; STATE];
    for step in 0..values.len() {
        for (at, channels) in [(step, RIGHTWARD), (values.len() - 1 - step, LEFTWARD)] {
            for channel in channels {
                average[channel] = values[at][channel] + gates[at][channel] * (average[channel] - values[at][channel]);
                averages[at][channel] = average[channel];
            }
        }
    }
    averages
}
