//! Minibatch training of the network and its embeddings.

use std::collections::BTreeMap;

use fastrand::Rng;
use skipline_linebreak::training::features::{self, Key, Keys, Variants};
use skipline_linebreak::training::network::{Layer, Network, STATE, State, add};
use skipline_linebreak::training::terms::OUTPUTS;
use skipline_linebreak::training::{Writing, weights};

use crate::backward;
use crate::embeddings::Embeddings;
use crate::examples::{Example, Origin};
use crate::optimiser::Adam;

const BATCH_EXAMPLES: usize = 24;
const LEARNING_RATE: f32 = 0.005;
const DROPOUT: f32 = 0.05;
/// How often a word is hidden, as words will be unknown in other text, and how often its rarer keys are.
const WORD_DROPOUT: f32 = 0.03;
const RARE_KEY_DROPOUT: f32 = 0.4;
/// How far one example's embedded units are moved against the network, in all.
const PERTURBATION: f32 = 1.2;
const MASKS: usize = 1 << 19;
/// Marks the characters of prose, so that the network can tell its habits from those of subtitles.
const PROSE: Key = 2;

/// The embeddings of one unit's keys.
type Indices = [Option<u32>; 7];

pub struct Trainer {
    examples: Vec<(Example, Vec<Indices>)>,
    embeddings: Embeddings,
    network: Box<Network>,
    optimiser: Adam,
    rng: Rng,
    /// Dropout takes its masks from random places in this.
    masks: Vec<f32>,
}

fn randomise<const IN: usize, const OUT: usize>(layer: &mut Layer<IN, OUT>, gain: f32, rng: &mut Rng) {
    layer.weights.as_flattened_mut().fill_with(|| (2.0 * rng.f32() - 1.0) * gain * (3.0 / IN as f32).sqrt());
}

fn keys(example: &Example, variants: Variants) -> Vec<Keys> {
    let mut all = features::keys(&example.passage, 0..example.passage.units.len(), variants);
    if example.origin == Origin::Prose {
        all.iter_mut().filter(|keys| **keys != features::EDGE).for_each(|keys| keys[3] = PROSE);
    }
    all
}

impl Trainer {
    pub fn new(examples: Vec<Example>, pretrained: BTreeMap<Key, Vec<f32>>, variants: Variants, mut rng: Rng) -> Self {
        let keys: Vec<_> = examples.iter().map(|example| keys(example, variants)).collect();
        let embeddings = Embeddings::new(&keys, pretrained, &mut rng);
        let indices = keys.iter().map(|units| units.iter().map(|keys| keys.map(|key| embeddings.index(key))).collect());
        let mut network: Box<Network> = bytemuck::zeroed_box();
        for block in &mut network.blocks {
            randomise(&mut block.convolution, 1.4, &mut rng);
            randomise(&mut block.value, 0.7, &mut rng);
            randomise(&mut block.gate, 0.7, &mut rng);
            // Some channels start with a short memory and some with a long one.
            block.gate.bias.fill_with(|| 3.0 * rng.f32() - 1.5);
        }
        randomise(&mut network.neighbours, 1.4, &mut rng);
        randomise(&mut network.output, 0.3, &mut rng);
        let optimiser = Adam::new(network.parameters().len());
        let masks = (0..MASKS).map(|_| f32::from(rng.f32() >= DROPOUT) / (1.0 - DROPOUT)).collect();
        Self { examples: examples.into_iter().zip(indices).collect(), embeddings, network, optimiser, rng, masks }
    }

    /// Shows each example, and returns the mean loss of one.
    pub fn epoch(&mut self, epoch: usize, epochs: usize) -> f64 {
        let prose_share = 1.0 - (epoch + 1) as f32 / epochs as f32;
        let mut order = Vec::new();
        for (index, (example, _)) in self.examples.iter().enumerate() {
            let repeats = match example.origin {
                Origin::Subtitles { repeats } => repeats,
                Origin::Prose => usize::from(self.rng.f32() < prose_share),
            };
            order.extend(std::iter::repeat_n(index, repeats));
        }
        self.rng.shuffle(&mut order);
        let mut loss = 0.0;
        for (index, batch) in order.chunks(BATCH_EXAMPLES).enumerate() {
            let progress = (epoch as f32 + (index * BATCH_EXAMPLES) as f32 / order.len() as f32) / epochs as f32;
            loss += self.step(batch, LEARNING_RATE * (1.0 - progress).min(0.05 + 30.0 * progress));
        }
        loss / order.len() as f64
    }

    /// The batch as one sequence, in which each example's closing edge also opens the next. Gives the embeddings that
    /// it uses, and each use as a unit and a place in that list.
    fn gather(&mut self, batch: &[usize]) -> (Vec<usize>, Vec<(usize, usize)>) {
        let (first, first_units) = &self.examples[batch[0]];
        let is_chinese = first.passage.writing == Writing::Chinese;
        let units = first_units[..1].iter().chain(batch.iter().flat_map(|&at| &self.examples[at].1[1..]));
        let (mut used, mut places, mut uses) = (Vec::new(), vec![u32::MAX; self.embeddings.len()], Vec::new());
        for (unit, indices) in units.enumerate() {
            let is_unknown = self.rng.f32() < WORD_DROPOUT;
            for (slot, index) in indices.iter().enumerate() {
                let is_hidden = match slot {
                    0 => is_unknown,
                    4 => is_unknown && is_chinese,
                    5 | 6 => is_unknown || self.rng.f32() < RARE_KEY_DROPOUT,
                    _ => false,
                };
                let Some(index) = index.filter(|_| !is_hidden).map(|index| index as usize) else { continue };
                if places[index] == u32::MAX {
                    places[index] = used.len() as u32;
                    used.push(index);
                }
                uses.push((unit, places[index] as usize));
            }
        }
        (used, uses)
    }

    fn step(&mut self, batch: &[usize], rate: f32) -> f64 {
        let (used, uses) = self.gather(batch);
        let rows = self.embeddings.rows(&used);
        let mut states =
            vec![[0.0; STATE]; 1 + batch.iter().map(|&at| self.examples[at].0.breaks.len()).sum::<usize>()];
        uses.iter().for_each(|&(unit, place)| add(&mut states[unit], &rows[place]));

        let mut gradient: Box<Network> = bytemuck::zeroed_box();
        let (loss, mut by_state) = self.pass(batch, states.clone(), &mut gradient);
        // A second pass, on inputs moved a little in the direction that does the most harm, holds off overfitting.
        let mut start = 1;
        for length in batch.iter().map(|&at| self.examples[at].0.breaks.len()) {
            let harm = by_state[start..start + length].as_flattened();
            let scale = PERTURBATION / (1e-6 + harm.iter().map(|value| value * value).sum::<f32>().sqrt());
            states[start..].as_flattened_mut().iter_mut().zip(harm).for_each(|(state, harm)| *state += scale * harm);
            start += length;
        }
        add(by_state.as_flattened_mut(), self.pass(batch, states, &mut gradient).1.as_flattened());

        let mut by_row = vec![[0.0; STATE]; used.len()];
        uses.iter().for_each(|&(unit, place)| add(&mut by_row[place], &by_state[unit]));
        self.embeddings.learn(&used, &by_row, rate);
        self.optimiser.step(self.network.parameters(), gradient.parameters(), rate);
        loss
    }

    /// Forward and backward from embedded units. Adds to `gradient`, and gives the loss and its gradient by the units.
    fn pass(&mut self, batch: &[usize], mut states: Vec<State>, gradient: &mut Network) -> (f64, Vec<State>) {
        let mut masks = || &self.masks[self.rng.usize(..MASKS / 2)..];
        let input_masks = masks();
        multiply(states.as_flattened_mut(), input_masks);
        let trace = self.network.forward(states, |hidden| multiply(hidden, masks()));
        let mut by_output = vec![[0.0; OUTPUTS]; trace.outputs.len()];
        let (mut start, mut loss) = (0, 0.0);
        for (example, _) in batch.iter().map(|&at| &self.examples[at]) {
            let (outputs, by_output) = (&trace.outputs[start..], &mut by_output[start..]);
            loss += backward::loss(&self.network, example, outputs, by_output, &mut gradient.table);
            start += example.breaks.len();
        }
        let mut by_state = backward::network(&self.network, gradient, &trace, &by_output, 1.0 / (1.0 - DROPOUT));
        multiply(by_state.as_flattened_mut(), input_masks);
        (loss, by_state)
    }

    /// The weights file.
    pub fn file(&self, variants: Variants) -> Vec<u8> {
        let (keys, embeddings) = self.embeddings.table();
        weights::write(*self.network, variants, keys, &embeddings)
    }
}

fn multiply(values: &mut [f32], masks: &[f32]) {
    assert!(values.len() <= masks.len(), "a batch is longer than the dropout masks");
    values.iter_mut().zip(masks).for_each(|(value, mask)| *value *= mask);
}
