//! Embeddings in training: a learned projection of a pretrained word vector, plus a row of the key's own.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use safetensors::SafeTensors;
use skipline_linebreak::training::features::{self, Key, Keys, NONE};
use skipline_linebreak::training::matrix::{View, add_product};
use skipline_linebreak::training::network::{STATE, State, add};

use crate::Result;
use crate::optimiser::Adam;

/// How often a key must occur to get a row of its own, by its place in [`Keys`]. Rare pairs of words stay out.
const LEAST_COUNT: [usize; 7] = [5, 5, 5, 5, 10, 20, 25];

/// The whole words of a BERT model's vocabulary, with their input vectors standardised.
pub fn pretrained(folder: &Path, wanted: impl Fn(char) -> bool) -> Result<BTreeMap<Key, Vec<f32>>> {
    let file = std::fs::read(folder.join("model.safetensors"))?;
    let tensors = SafeTensors::deserialize(&file)?;
    let (_, table) =
        tensors.iter().find(|(name, _)| name.ends_with("word_embeddings.weight")).ok_or("no word embeddings")?;
    let (values, length): (Vec<f32>, _) = (bytemuck::pod_collect_to_vec(table.data()), table.shape()[1]);
    let vocabulary = std::fs::read_to_string(folder.join("vocab.txt"))?;
    let words = vocabulary.split('\n').zip(values.chunks(length)).filter(|(word, _)| word.chars().all(&wanted));
    let mut vectors: BTreeMap<Key, Vec<f32>> =
        words.map(|(word, row)| (features::word_key(word), row.to_vec())).collect();
    let mut sum = vec![0.0; length];
    vectors.values().for_each(|vector| add(&mut sum, vector));
    let count = vectors.len() as f32;
    for vector in vectors.values_mut() {
        vector.iter_mut().zip(&sum).for_each(|(value, sum)| *value -= sum / count);
        let norm = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
        vector.iter_mut().for_each(|value| *value *= 4.0 / norm);
    }
    Ok(vectors)
}

#[derive(Default)]
struct Entry {
    pretrained: Vec<f32>,
    /// The row, and the sum of its squared gradients.
    own: Option<(State, f32)>,
}

pub struct Embeddings {
    keys: Vec<Key>,
    entries: Vec<Entry>,
    projection: Vec<State>,
    optimiser: Adam,
}

impl Embeddings {
    pub fn new(examples: &[Vec<Keys>], pretrained: BTreeMap<Key, Vec<f32>>, rng: &mut fastrand::Rng) -> Self {
        let length = pretrained.values().next().map_or(0, Vec::len);
        let mut entries: BTreeMap<Key, Entry> =
            pretrained.into_iter().map(|(key, pretrained)| (key, Entry { pretrained, own: None })).collect();
        let mut counts = HashMap::<Key, usize>::new();
        for (&key, least) in examples.iter().flatten().flat_map(|keys| keys.iter().zip(LEAST_COUNT)) {
            let count = counts.entry(key).or_default();
            *count += 1;
            if *count == least && key != NONE {
                entries.entry(key).or_default().own = Some(([0.0; STATE], 0.0));
            }
        }
        let projection = (0..length).map(|_| std::array::from_fn(|_| 0.1 * (rng.f32() - 0.5))).collect();
        let (keys, entries) = entries.into_iter().unzip();
        Self { keys, entries, projection, optimiser: Adam::new(length * STATE) }
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn index(&self, key: Key) -> Option<u32> {
        self.keys.binary_search(&key).ok().map(|index| index as u32)
    }

    /// The places in `indices` of those that have a pretrained vector, and those vectors end to end.
    fn gather(&self, indices: &[usize]) -> (Vec<usize>, Vec<f32>) {
        let vector = |place: usize| &self.entries[indices[place]].pretrained[..];
        let places: Vec<usize> = (0..indices.len()).filter(|&place| !vector(place).is_empty()).collect();
        let vectors = places.iter().map(|&place| vector(place)).collect::<Vec<_>>().concat();
        (places, vectors)
    }

    fn view<'a>(&self, vectors: &'a [f32]) -> View<'a> {
        View::strided(vectors, self.projection.len(), self.projection.len())
    }

    pub fn rows(&self, indices: &[usize]) -> Vec<State> {
        let mut rows: Vec<State> =
            indices.iter().map(|&index| self.entries[index].own.map_or([0.0; STATE], |own| own.0)).collect();
        let (places, vectors) = self.gather(indices);
        let mut projected = vec![[0.0; STATE]; places.len()];
        add_product(&mut projected, self.view(&vectors), View::of(&self.projection));
        places.iter().zip(&projected).for_each(|(&place, row)| add(&mut rows[place], row));
        rows
    }

    /// Adam for the projection, and Adagrad for each row.
    pub fn learn(&mut self, indices: &[usize], gradients: &[State], rate: f32) {
        let (places, vectors) = self.gather(indices);
        let projected: Vec<State> = places.iter().map(|&place| gradients[place]).collect();
        let mut gradient = vec![[0.0; STATE]; self.projection.len()];
        add_product(&mut gradient, self.view(&vectors).transposed(), View::of(&projected));
        self.optimiser.step(self.projection.as_flattened_mut(), gradient.as_flattened(), rate);
        for (&index, gradient) in indices.iter().zip(gradients) {
            if let Some((row, squares)) = &mut self.entries[index].own {
                *squares += gradient.iter().map(|value| value * value).sum::<f32>() / STATE as f32;
                let step = 10.0 * rate / (*squares + 0.1).sqrt();
                row.iter_mut().zip(gradient).for_each(|(value, gradient)| *value -= step * gradient);
            }
        }
    }

    /// All keys, sorted, and their embeddings.
    pub fn table(&self) -> (&[Key], Vec<State>) {
        (&self.keys, self.rows(&(0..self.len()).collect::<Vec<_>>()))
    }
}
