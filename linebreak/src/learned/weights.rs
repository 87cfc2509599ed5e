//! The scorer's weights and their file.
//!
//! The file holds the [`Network`] as `f32`, the number of [`Variants`] as `u32`, those, the embeddings' sorted keys as
//! `u32`, and their rows. Numbers are little-endian. Only the network is copied, so there is next to nothing to load.

use super::features::{Key, NONE, Variants};
use super::network::{Network, STATE, State};
use crate::script::Writing;

/// An embedding: the size of one level, then a level of four bits for each channel.
type Row = [u8; 1 + STATE / 2];
const LEVEL_UNIT: f32 = 1.0 / 1024.0;
const ZERO_LEVEL: f32 = 7.5;

pub struct Weights<'a> {
    pub network: Box<Network>,
    pub variants: Variants<'a>,
    keys: &'a [[u8; 4]],
    rows: &'a [Row],
}

impl<'a> Weights<'a> {
    /// # Panics
    /// If the file was not written by [`write`].
    pub fn new(file: &'a [u8]) -> Self {
        let (dense, rest) = file.split_at(size_of::<Network>());
        let mut network: Box<Network> = bytemuck::zeroed_box();
        for (value, bytes) in network.parameters().iter_mut().zip(dense.as_chunks().0) {
            *value = f32::from_le_bytes(*bytes);
        }
        let (count, rest) = rest.split_first_chunk().expect("the weights are whole");
        let (variants, embeddings) = rest.split_at(4 * u32::from_le_bytes(*count) as usize);
        let (keys, rows) = embeddings.split_at(embeddings.len() / (4 + size_of::<Row>()) * 4);
        Self { network, variants: Variants(variants.as_chunks().0), keys: keys.as_chunks().0, rows: rows.as_chunks().0 }
    }

    /// A key without an embedding adds nothing.
    pub fn add_embedding(&self, key: Key, state: &mut State) {
        if key != NONE
            && let Ok(row) = self.keys.binary_search_by_key(&key, |bytes| Key::from_le_bytes(*bytes))
        {
            let [size, levels @ ..] = self.rows[row];
            let value = |level: u8| (f32::from(level) - ZERO_LEVEL) * f32::from(size) * LEVEL_UNIT;
            for (channel, levels) in levels.into_iter().enumerate() {
                state[channel] += value(levels & 15);
                state[channel + STATE / 2] += value(levels >> 4);
            }
        }
    }
}

/// The file that [`Weights::new`] reads. `keys` are sorted, and each has an embedding.
pub fn write(mut network: Network, variants: Variants, keys: &[Key], embeddings: &[State]) -> Vec<u8> {
    let mut file: Vec<u8> = network.parameters().iter().flat_map(|value| value.to_le_bytes()).collect();
    file.extend((variants.0.len() as u32).to_le_bytes());
    file.extend(variants.0.as_flattened());
    file.extend(keys.iter().flat_map(|key| key.to_le_bytes()));
    for embedding in embeddings {
        let largest = embedding.iter().fold(0.0, |largest, value| value.abs().max(largest));
        let size = (largest / 8.0 / LEVEL_UNIT).ceil().clamp(1.0, 255.0);
        let level =
            |channel: usize| (embedding[channel] / (size * LEVEL_UNIT) + ZERO_LEVEL).round().clamp(0.0, 15.0) as u8;
        file.push(size as u8);
        file.extend((0..STATE / 2).map(|channel| level(channel) | level(channel + STATE / 2) << 4));
    }
    file
}

/// The weights that ship for this kind of text, if any do.
#[cfg(feature = "builtin")]
pub fn builtin(writing: Writing) -> Option<&'static Weights<'static>> {
    use std::sync::LazyLock;
    static ENGLISH: LazyLock<Weights> = LazyLock::new(|| Weights::new(include_bytes!("../../weights/english.bin")));
    static CHINESE: LazyLock<Weights> = LazyLock::new(|| Weights::new(include_bytes!("../../weights/chinese.bin")));
    match writing {
        Writing::Spaced => Some(&ENGLISH),
        Writing::Chinese => Some(&CHINESE),
        Writing::Other => None,
    }
}

#[cfg(not(feature = "builtin"))]
pub fn builtin(_: Writing) -> Option<&'static Weights<'static>> {
    None
}
