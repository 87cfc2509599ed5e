//! A transformer encoder as plain data. ModernBERT, ALBERT and BERT differ only in their list of steps.

use std::sync::Arc;

use half::f16;
use serde::{Deserialize, Serialize};

pub struct Encoder {
    /// A row per token id.
    pub embeddings: Matrix,
    /// A row per position, added to the token's. Token-type embeddings are folded in.
    pub positions: Option<Vec<f32>>,
    /// The longest sequence that the position and rotation tables cover.
    pub max_tokens: usize,
    pub steps: Vec<Step>,
}

/// Each step changes the stream `x`, which has a row per token. A post-norm layer is a block, then a `Norm`.
#[derive(Clone)]
pub enum Step {
    /// `x = norm(x)`
    Norm(Norm),
    /// `x = activation(linear(x))`
    Dense { linear: Linear, activation: Activation },
    /// `x += out(attend(qkv(norm(x))))`
    Attention { norm: Option<Norm>, qkv: Linear, attention: Attention, out: Linear },
    /// `x += down(activation(up(norm(x))))`. If `up` is twice as wide as `down` is tall, its first half is
    /// activated and multiplied by its second.
    FeedForward { norm: Option<Norm>, up: Linear, activation: Activation, down: Linear },
}

/// Row-major. Layers that share weights share the allocation.
#[derive(Clone)]
pub struct Matrix {
    pub rows: usize,
    pub columns: usize,
    pub values: Arc<[f16]>,
}

/// `x · weights + bias`
#[derive(Clone)]
pub struct Linear {
    pub weights: Matrix,
    pub bias: Option<Vec<f32>>,
}

#[derive(Clone)]
pub struct Norm {
    pub scale: Vec<f32>,
    pub bias: Option<Vec<f32>>,
    pub epsilon: f32,
}

#[derive(Clone)]
pub struct Attention {
    pub head_size: usize,
    /// What the scores are multiplied by.
    pub scale: f32,
    /// How far a token sees to either side. None is the whole sequence.
    pub reach: Option<usize>,
    /// RoPE: for each position and each `i` in the first half of a head, the cosine and the sine by which
    /// elements `i` and `i + head_size / 2` turn.
    pub rotation: Option<Arc<[[f32; 2]]>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Activation {
    None,
    Relu,
    Gelu,
    GeluTanh,
}
