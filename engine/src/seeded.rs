//! Encoders with seeded random weights: for the self-test, the tile trial, the benchmark and the tests.

use std::sync::Arc;

use half::f16;
use skipline_models::{Activation, Attention, Encoder, Linear, Matrix, Norm, Step};

pub struct Seeded(fastrand::Rng);

/// The published models' shapes.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Base,
    Large,
    Bilingual,
}

impl Seeded {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn ids(&mut self, count: usize, vocabulary: usize) -> Vec<u32> {
        (0..count).map(|_| self.0.u32(..vocabulary as u32)).collect()
    }

    /// Uniform around `mean`.
    pub fn numbers(&mut self, count: usize, mean: f32, deviation: f32) -> Vec<f32> {
        (0..count).map(|_| mean + deviation * 12f32.sqrt() * (self.0.f32_inclusive() - 0.5)).collect()
    }

    fn matrix(&mut self, rows: usize, columns: usize, deviation: f32) -> Matrix {
        let values = self.numbers(rows * columns, 0.0, deviation).into_iter().map(f16::from_f32).collect();
        Matrix { rows, columns, values }
    }

    pub fn linear(&mut self, rows: usize, columns: usize) -> Linear {
        let weights = self.matrix(rows, columns, (rows as f32).powf(-0.5));
        Linear { weights, bias: Some(self.numbers(columns, 0.0, 0.1)) }
    }

    pub fn norm(&mut self, width: usize) -> Norm {
        Norm { scale: self.numbers(width, 1.0, 0.1), bias: Some(self.numbers(width, 0.0, 0.1)), epsilon: 1e-5 }
    }

    pub fn attention(&mut self, width: usize, norm: Option<Norm>, attention: Attention) -> Step {
        Step::Attention { norm, qkv: self.linear(width, 3 * width), attention, out: self.linear(width, width) }
    }

    /// ModernBERT's feed-forward block.
    pub fn gated(&mut self, width: usize, inner: usize) -> Step {
        let (norm, up, down) = (Some(self.norm(width)), self.linear(width, 2 * inner), self.linear(inner, width));
        Step::FeedForward { norm, up, activation: Activation::Gelu, down }
    }

    pub fn encoder(&mut self, vocabulary: usize, width: usize, max_tokens: usize, steps: Vec<Step>) -> Encoder {
        Encoder { embeddings: self.matrix(vocabulary, width, 1.0), positions: None, max_tokens, steps }
    }

    pub fn published(&mut self, shape: Shape) -> Encoder {
        match shape {
            Shape::Base => self.modern_bert(768, 1152, 22),
            Shape::Large => self.modern_bert(1024, 2624, 28),
            Shape::Bilingual => self.albert(),
        }
    }

    pub fn modern_bert(&mut self, width: usize, inner: usize, layers: usize) -> Encoder {
        let mut steps = vec![Step::Norm(self.norm(width))];
        let (global, banded) = (heads(64, None, Some(2048)), heads(64, Some(64), Some(2048)));
        for layer in 0..layers {
            let norm = (layer > 0).then(|| self.norm(width));
            steps.push(self.attention(width, norm, if layer % 3 == 0 { &global } else { &banded }.clone()));
            steps.push(self.gated(width, inner));
        }
        steps.extend([
            Step::Norm(self.norm(width)),
            Step::Dense { linear: self.linear(width, width), activation: Activation::Gelu },
            Step::Norm(self.norm(width)),
            Step::Dense { linear: self.linear(width, 5), activation: Activation::None },
        ]);
        self.encoder(17536, width, 2048, steps)
    }

    fn albert(&mut self) -> Encoder {
        let widen = Step::Dense { linear: self.linear(128, 768), activation: Activation::None };
        let (up, down) = (self.linear(768, 3072), self.linear(3072, 768));
        let layer = [
            self.attention(768, None, heads(64, None, None)),
            Step::Norm(self.norm(768)),
            Step::FeedForward { norm: None, up, activation: Activation::Relu, down },
            Step::Norm(self.norm(768)),
        ];
        let steps = [Step::Norm(self.norm(128)), widen].into_iter().chain(layer.into_iter().cycle().take(48)).collect();
        Encoder { positions: Some(self.numbers(160 * 128, 0.0, 1.0)), ..self.encoder(21128, 128, 160, steps) }
    }
}

/// With RoPE for `rotated_tokens` positions, if any.
pub fn heads(head_size: usize, reach: Option<usize>, rotated_tokens: Option<usize>) -> Attention {
    let half = head_size / 2;
    let turn = |at: usize| {
        let (sin, cos) = ((at / half) as f32 * 1e4f32.powf(-((at % half) as f32) / half as f32)).sin_cos();
        [cos, sin]
    };
    let rotation = rotated_tokens.map(|tokens| (0..tokens * half).map(turn).collect::<Arc<_>>());
    Attention { head_size, scale: (head_size as f32).powf(-0.5), reach, rotation }
}
