//! The forward pass as plain data: a list of dispatches, and weights packed the way the kernels read them.

use std::collections::HashMap;
use std::sync::Arc;

use bytemuck::{NoUninit, cast_slice};
use half::f16;
use serde::{Deserialize, Serialize};
use skipline_models::{Activation, Attention, Encoder, Linear, Norm, Step};

use crate::kernels::{DEPTH_STEP, HEAD_SIZES, Kernel, PADDING, Store};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plan {
    pub dispatches: Vec<Dispatch>,
    /// Where each tensor lies in the weights: its first byte and its length.
    pub tensors: Vec<(usize, usize)>,
    pub vocabulary: usize,
    pub max_tokens: usize,
    pub output_width: usize,
    /// The most values per token that each activation buffer has to hold.
    pub stream_width: usize,
    pub wide_width: usize,
}

/// Bound in this order, after the slice.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dispatch {
    pub kernel: Kernel,
    pub writes: Vec<Buffer>,
    pub reads: Vec<Buffer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Buffer {
    /// The residual stream, in f32: with pretrained weights it comes close to f16's limit.
    Stream,
    /// Halves as wide as the stream: a block's input, or attention's output.
    Narrow,
    /// Halves inside a block: queries, keys and values, or the feed-forward layer.
    Wide,
    Tokens,
    Tiles,
    Receipts,
    Tensor(usize),
}

pub struct Program {
    pub plan: Plan,
    pub weights: Box<dyn AsRef<[u8]> + Send + Sync>,
}

/// Which of the kernels' limits an encoder breaks.
pub type Unsupported = &'static str;

impl Program {
    pub fn compile(encoder: &Encoder) -> Result<Self, Unsupported> {
        let mut pass = Compiler::default();
        pass.embed(encoder)?;
        for step in &encoder.steps {
            match step {
                Step::Norm(norm) => pass.norm(Some(norm), true)?,
                Step::Dense { linear, activation } => {
                    pass.block_input(None)?;
                    pass.gemm(Buffer::Narrow, linear, *activation, Store::Replace, None)?;
                }
                Step::Attention { norm, qkv, attention, out } => {
                    pass.block_input(norm.as_ref())?;
                    pass.gemm(Buffer::Narrow, qkv, Activation::None, Store::Halves, Some(attention))?;
                    pass.attend(attention)?;
                    pass.gemm(Buffer::Narrow, out, Activation::None, Store::Add, None)?;
                }
                Step::FeedForward { norm, up, activation, down } => {
                    let store = if up.weights.columns == down.weights.rows { Store::Halves } else { Store::Gated };
                    pass.block_input(norm.as_ref())?;
                    pass.gemm(Buffer::Narrow, up, *activation, store, None)?;
                    pass.gemm(Buffer::Wide, down, Activation::None, Store::Add, None)?;
                }
            }
        }
        Ok(Self { plan: Plan { output_width: pass.width, ..pass.plan }, weights: Box::new(pass.weights) })
    }
}

/// The shaders run without bounds checks, so every size that they rely on is checked here.
#[derive(Default)]
struct Compiler {
    plan: Plan,
    weights: Vec<u8>,
    /// The tensors made from shared allocations, by address and by the columns that were interleaved.
    packed: HashMap<(usize, usize), Buffer>,
    width: usize,
    wide_width: usize,
    /// Whether `Narrow` holds the stream as it is now.
    narrowed: bool,
}

impl Compiler {
    fn embed(&mut self, encoder: &Encoder) -> Result<(), Unsupported> {
        let (table, width) = (&encoder.embeddings, encoder.embeddings.columns);
        require(width > 0 && width.is_multiple_of(4) && table.rows > 0 && table.values.len() == table.rows * width)?;
        require(encoder.positions.as_ref().is_none_or(|positions| positions.len() == encoder.max_tokens * width))?;
        (self.plan.vocabulary, self.plan.max_tokens) = (table.rows, encoder.max_tokens);
        self.set_width(width);
        let mut reads = vec![Buffer::Tokens, self.tensor(&table.values)];
        reads.extend(encoder.positions.as_ref().map(|positions| self.tensor(positions)));
        self.push(Kernel::Embed { width, positioned: encoder.positions.is_some() }, &[Buffer::Stream], reads);
        Ok(())
    }

    fn block_input(&mut self, norm: Option<&Norm>) -> Result<(), Unsupported> {
        if norm.is_none() && self.narrowed { Ok(()) } else { self.norm(norm, false) }
    }

    fn norm(&mut self, norm: Option<&Norm>, in_place: bool) -> Result<(), Unsupported> {
        let width = self.width;
        require(width.is_multiple_of(4))?;
        let mut reads = Vec::new();
        if let Some(Norm { scale, bias, epsilon }) = norm {
            let affine = [scale.as_slice(), bias.as_deref().unwrap_or(&vec![0.0; width])].concat();
            require(scale.len() == width && affine.len() == 2 * width && epsilon.is_finite())?;
            reads.push(self.tensor(&affine));
        }
        let kernel = Kernel::Norm { width, epsilon: norm.map(|norm| norm.epsilon), in_place };
        self.push(kernel, &[Buffer::Stream, Buffer::Narrow], reads);
        self.narrowed = in_place || norm.is_none();
        Ok(())
    }

    fn gemm(
        &mut self,
        input: Buffer,
        Linear { weights, bias }: &Linear,
        activation: Activation,
        store: Store,
        attention: Option<&Attention>,
    ) -> Result<(), Unsupported> {
        let (depth, columns) = (weights.rows, weights.columns);
        require(depth == if input == Buffer::Wide { self.wide_width } else { self.width })?;
        require(depth.is_multiple_of(DEPTH_STEP) && columns > 0 && weights.values.len() == depth * columns)?;
        require(bias.as_ref().is_none_or(|bias| bias.len() == columns))?;
        require(store == Store::Replace || columns.is_multiple_of(DEPTH_STEP))?;
        require(store != Store::Add || columns == self.width)?;

        let rotation = attention.and_then(|attention| Some((attention.head_size, attention.rotation.as_ref()?)));
        let (paired, group) = match rotation {
            Some((head_size, table)) => {
                require(HEAD_SIZES.contains(&head_size) && columns.is_multiple_of(3 * head_size))?;
                require(table.len() == self.plan.max_tokens * head_size / 2)?;
                (columns / 3 * 2, head_size)
            }
            None if store == Store::Gated => (columns, columns),
            None => (0, 0),
        };
        let order = interleaved(columns, paired, group);
        let packed = self.shared(&weights.values, paired, || reordered(&weights.values, &order, f16::ZERO));
        let bias = reordered(bias.as_deref().unwrap_or(&vec![0.0; columns]), &order, 0.0);
        let mut reads = vec![input, packed, self.tensor(&bias)];
        if let Some((_, table)) = rotation {
            reads.extend([Buffer::Tokens, self.shared(table, 0, || table.to_vec())]);
        }

        match store {
            Store::Halves => self.wide_width = columns,
            Store::Gated => self.wide_width = columns / 2,
            Store::Replace => self.set_width(columns),
            Store::Add => {}
        }
        self.plan.wide_width = self.plan.wide_width.max(self.wide_width);
        self.narrowed = false;
        let output = if matches!(store, Store::Halves | Store::Gated) { Buffer::Wide } else { Buffer::Stream };
        let rotated_head = rotation.map(|(head_size, _)| head_size);
        self.push(Kernel::Gemm { depth, columns, rotated_head, activation, store }, &[output], reads);
        Ok(())
    }

    fn attend(&mut self, &Attention { head_size, scale, reach, .. }: &Attention) -> Result<(), Unsupported> {
        require(HEAD_SIZES.contains(&head_size) && self.width.is_multiple_of(head_size))?;
        require(self.wide_width == 3 * self.width && scale.is_finite())?;
        let kernel = Kernel::Attention { heads: self.width / head_size, head_size, scale, reach };
        self.push(kernel, &[Buffer::Narrow], vec![Buffer::Wide, Buffer::Tiles]);
        Ok(())
    }

    fn set_width(&mut self, width: usize) {
        self.width = width;
        self.plan.stream_width = self.plan.stream_width.max(width.next_multiple_of(4));
    }

    fn push(&mut self, kernel: Kernel, writes: &[Buffer], reads: Vec<Buffer>) {
        self.plan.dispatches.push(Dispatch { kernel, writes: writes.to_vec(), reads });
    }

    fn tensor<T: NoUninit>(&mut self, values: &[T]) -> Buffer {
        self.plan.tensors.push((self.weights.len(), size_of_val(values)));
        self.weights.extend_from_slice(cast_slice(values));
        Buffer::Tensor(self.plan.tensors.len() - 1)
    }

    fn shared<T: NoUninit>(&mut self, source: &Arc<[T]>, paired: usize, pack: impl FnOnce() -> Vec<T>) -> Buffer {
        let key = (source.as_ptr().addr(), paired);
        let buffer = self.packed.get(&key).copied().unwrap_or_else(|| self.tensor(&pack()));
        self.packed.insert(key, buffer);
        buffer
    }
}

fn require(holds: bool) -> Result<(), Unsupported> {
    if holds { Ok(()) } else { Err("its sizes are not ones that the kernels take") }
}

/// An order of columns in which, among the first `paired`, the two halves of each `group` alternate.
fn interleaved(columns: usize, paired: usize, group: usize) -> Vec<usize> {
    let source = |at: usize| at / group * group + at % group / 2 + at % 2 * group / 2;
    (0..columns).map(|at| if at < paired { source(at) } else { at }).collect()
}

/// Each row with its columns in `order`, padded to whole tiles.
fn reordered<T: Copy>(rows: &[T], order: &[usize], zero: T) -> Vec<T> {
    let stride = order.len().next_multiple_of(PADDING);
    let mut packed = vec![zero; rows.len() / order.len() * stride];
    for (packed, row) in packed.chunks_mut(stride).zip(rows.chunks(order.len())) {
        packed.iter_mut().zip(order).for_each(|(packed, &column)| *packed = row[column]);
    }
    packed
}
