//! Sequences packed end to end, with no padding between them.

use bytemuck::{Pod, Zeroable};

use crate::kernels::{Kernel, Tiling};

/// Enough rows to fill a large GPU, in about 50 MB of activations.
pub const BATCH_TOKENS: usize = 4096;

/// Queries of one sequence that a workgroup attends with. Mirrors `Tile` in band.wgsl.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Tile {
    first: u32,
    sequence_start: u32,
    sequence_end: u32,
}

#[derive(Default)]
pub struct Batch {
    /// Each token's id and its position in its sequence.
    pub tokens: Vec<[u32; 2]>,
    pub tiles: Vec<Tile>,
    lengths: Vec<usize>,
}

impl Batch {
    /// As few batches as hold the sequences, in order.
    pub fn pack(sequences: &[&[u32]], capacity: usize, tiling: &Tiling) -> Vec<Self> {
        let mut batches: Vec<Self> = Vec::new();
        for sequence in sequences.iter().filter(|sequence| !sequence.is_empty()) {
            if batches.last().is_none_or(|batch| batch.tokens.len() + sequence.len() > capacity) {
                batches.push(Self::default());
            }
            let batch = batches.last_mut().expect("one was just added");
            let sequence_start = batch.tokens.len() as u32;
            let sequence_end = sequence_start + sequence.len() as u32;
            let firsts = (sequence_start..sequence_end).step_by(tiling.attention.queries);
            batch.tiles.extend(firsts.map(|first| Tile { first, sequence_start, sequence_end }));
            batch.tokens.extend(sequence.iter().zip(0..).map(|(&id, position)| [id, position]));
            batch.lengths.push(sequence.len());
        }
        batches
    }

    /// Workgroups across, and row groups down.
    pub fn grid(&self, kernel: &Kernel, tiling: &Tiling) -> (u32, u32) {
        let (across, down) = match *kernel {
            Kernel::Embed { .. } | Kernel::Norm { .. } => (1, self.tokens.len()),
            Kernel::Gemm { columns, .. } => {
                (columns.div_ceil(tiling.gemm.tile), self.tokens.len().div_ceil(tiling.gemm.tile))
            }
            Kernel::Receipt => (1, 1),
            Kernel::Attention { heads, .. } => (heads, self.tiles.len()),
        };
        (across as u32, down as u32)
    }

    pub fn flops(&self, kernel: &Kernel) -> u64 {
        self.lengths.iter().map(|&length| kernel.flops(length)).sum()
    }
}
