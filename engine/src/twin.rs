//! Each kernel's plain twin on the CPU, in f32 and on unpacked weights. It is what the self-test and the tests
//! compare with, never a way to run a model.

use skipline_models::{Activation, Attention, Encoder, Linear, Norm, Step, Tensor};

type Rows = Vec<Vec<f32>>;

pub fn forward(encoder: &Encoder, sequences: &[&[u32]]) -> Tensor {
    let rows: Rows = sequences.iter().flat_map(|ids| encoder.steps.iter().fold(embed(encoder, ids), step)).collect();
    Tensor { shape: vec![rows.len(), rows.first().map_or(0, Vec::len)], values: rows.concat() }
}

fn step(x: Rows, step: &Step) -> Rows {
    let input = |pre: &Option<Norm>| pre.as_ref().map_or_else(|| x.clone(), |pre| norm(&x, pre));
    let change = match step {
        Step::Norm(post) => return norm(&x, post),
        Step::Dense { linear, activation } => return activate(gemm(&x, linear), *activation, linear.weights.columns),
        Step::Attention { norm, qkv, attention, out } => gemm(&attend(gemm(&input(norm), qkv), attention), out),
        Step::FeedForward { norm, up, activation, down } => {
            gemm(&activate(gemm(&input(norm), up), *activation, down.weights.rows), down)
        }
    };
    x.iter().zip(change).map(|(x, change)| x.iter().zip(change).map(|(x, change)| x + change).collect()).collect()
}

fn embed(encoder: &Encoder, ids: &[u32]) -> Rows {
    let width = encoder.embeddings.columns;
    let value = |position: usize, id: u32, at: usize| {
        let positional = encoder.positions.as_ref().map_or(0.0, |positions| positions[position * width + at]);
        encoder.embeddings.values[id as usize * width + at].to_f32() + positional
    };
    ids.iter().enumerate().map(|(position, &id)| (0..width).map(|at| value(position, id, at)).collect()).collect()
}

fn norm(x: &Rows, Norm { scale, bias, epsilon }: &Norm) -> Rows {
    let row = |row: &Vec<f32>| {
        let mean = row.iter().sum::<f32>() / row.len() as f32;
        let deviation = (row.iter().map(|x| (x - mean).powi(2)).sum::<f32>() / row.len() as f32 + epsilon).sqrt();
        let shift = |at: usize| bias.as_ref().map_or(0.0, |bias| bias[at]);
        row.iter().enumerate().map(|(at, x)| (x - mean) / deviation * scale[at] + shift(at)).collect()
    };
    x.iter().map(row).collect()
}

fn gemm(x: &Rows, Linear { weights, bias }: &Linear) -> Rows {
    let widened: Vec<f32> = weights.values.iter().map(|weight| weight.to_f32()).collect();
    let row = |row: &Vec<f32>| {
        let mut sums = bias.clone().unwrap_or_else(|| vec![0.0; weights.columns]);
        row.iter().zip(widened.chunks(weights.columns)).for_each(|(x, weights)| add_scaled(&mut sums, *x, weights));
        sums
    };
    x.iter().map(row).collect()
}

/// Columns past `width` are the values that the first `width` gate.
fn activate(x: Rows, activation: Activation, width: usize) -> Rows {
    let curve = |x: f32| match activation {
        Activation::None => x,
        Activation::Relu => x.max(0.0),
        Activation::Gelu => 0.5 * x * (1.0 + libm::erff(x / 2f32.sqrt())),
        Activation::GeluTanh => 0.5 * x * (1.0 + (0.797_884_6 * (x + 0.044715 * x.powi(3))).tanh()),
    };
    x.iter().map(|row| (0..width).map(|at| curve(row[at]) * row.get(width + at).unwrap_or(&1.0)).collect()).collect()
}

fn attend(mut qkv: Rows, Attention { head_size, scale, reach, rotation }: &Attention) -> Rows {
    let (width, half) = (qkv[0].len() / 3, head_size / 2);
    for (row, turns) in qkv.iter_mut().zip(rotation.iter().flat_map(|table| table.chunks(half))) {
        for head in row[..2 * width].chunks_mut(*head_size) {
            for (at, [cos, sin]) in turns.iter().enumerate() {
                let (first, second) = (head[at], head[at + half]);
                (head[at], head[at + half]) = (first * cos - second * sin, second * cos + first * sin);
            }
        }
    }
    let part = |token: usize, part: usize, head: usize| &qkv[token][part * width + head..][..*head_size];
    let mut output = vec![vec![0.0; width]; qkv.len()];
    for (query, row) in output.iter_mut().enumerate() {
        let keys = Vec::from_iter((0..qkv.len()).filter(|key| reach.is_none_or(|reach| key.abs_diff(query) <= reach)));
        for head in (0..width).step_by(*head_size) {
            let score = |&key| part(query, 0, head).iter().zip(part(key, 1, head)).map(|(q, k)| q * k).sum::<f32>();
            let scores = Vec::from_iter(keys.iter().map(|key| score(key) * scale));
            let top = scores.iter().copied().fold(f32::MIN, f32::max);
            let total: f32 = scores.iter().map(|score| (score - top).exp()).sum();
            for (&key, score) in keys.iter().zip(&scores) {
                add_scaled(&mut row[head..], (score - top).exp() / total, part(key, 2, head));
            }
        }
    }
    output
}

fn add_scaled(sums: &mut [f32], factor: f32, values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}
