//! A program on the GPU. Buffers, pipelines and bind groups are made once; a run only records dispatches.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Instant;

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use skipline_models::Tensor;
use wgpu::BufferUsages as Usage;

use super::batch::{BATCH_TOKENS, Batch, Tile};
use super::pacing::{Load, MAX_PIECES, Pace, Piece};
use super::{Gpu, pipelines};
use crate::Error;
use crate::kernels::{Kernel, PADDING, Tiling};
use crate::program::{Buffer, Dispatch, Plan, Program};

/// Staged weights are flushed this often, so that loading does not need their size twice.
const UPLOAD_STEP: usize = 32 << 20;

/// Mirrors `Slice` in common.wgsl, padded to the alignment of a dynamic offset.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Slice {
    first_group: u32,
    rows: u32,
    padding: [[u32; 31]; 2],
}

pub struct GpuModel {
    pub(super) gpu: Arc<Gpu>,
    pub(super) plan: Plan,
    pub(super) tiling: Tiling,
    /// One for each dispatch, then one for the receipt.
    bound: Vec<(wgpu::ComputePipeline, wgpu::BindGroup)>,
    buffers: Buffers,
    pace: Pace,
    passes: u32,
}

struct Buffers {
    capacity: usize,
    stream: wgpu::Buffer,
    narrow: wgpu::Buffer,
    wide: wgpu::Buffer,
    tokens: wgpu::Buffer,
    tiles: wgpu::Buffer,
    slices: wgpu::Buffer,
    receipts: wgpu::Buffer,
    readback: wgpu::Buffer,
    tensors: Vec<wgpu::Buffer>,
}

impl GpuModel {
    pub fn new(gpu: Arc<Gpu>, program: &Program, tiling: Tiling) -> Result<Self, Error> {
        let plan = program.plan.clone();
        let receipt = Dispatch { kernel: Kernel::Receipt, writes: vec![Buffer::Receipts], reads: Vec::new() };
        let dispatches = || plan.dispatches.iter().chain([&receipt]);
        let mut distinct: Vec<&Dispatch> = Vec::new();
        let mut kernels = Vec::new();
        for dispatch in dispatches() {
            let known = distinct.iter().position(|known| known.kernel == dispatch.kernel);
            kernels.push(known.unwrap_or(distinct.len()));
            distinct.extend(known.is_none().then_some(dispatch));
        }

        // Drivers compile slowly, so the kernels compile side by side while the weights upload.
        let (buffers, pipelines) = thread::scope(|scope| {
            let gpu = &*gpu;
            let compile = |dispatch| scope.spawn(move || pipelines::compile(gpu, dispatch, &tiling));
            let compiling = Vec::from_iter(distinct.into_iter().map(compile));
            let buffers = Buffers::new(gpu, program);
            (buffers, Vec::from_iter(compiling.into_iter().map(|thread| thread.join())))
        });
        let pipelines = pipelines.into_iter().collect::<Result<Vec<_>, _>>();
        let (buffers, pipelines) = (buffers?, pipelines.map_err(|_| Error::Gpu("a kernel does not compile".into()))?);

        let bind = |(dispatch, kernel): (_, usize)| {
            (pipelines[kernel].pipeline.clone(), buffers.bind(&gpu, dispatch, &pipelines[kernel].bindings))
        };
        let bound = dispatches().zip(kernels).map(bind).collect();
        gpu.check()?;
        Ok(Self { gpu, plan, tiling, bound, buffers, pace: Pace::default(), passes: 0 })
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    pub fn tiling(&self) -> Tiling {
        self.tiling
    }

    pub fn pace(&self) -> Pace {
        self.pace
    }

    /// All that it has allocated on the GPU.
    pub fn bytes(&self) -> u64 {
        let Buffers { stream, narrow, wide, tokens, tiles, slices, readback, tensors, .. } = &self.buffers;
        [stream, narrow, wide, tokens, tiles, slices, readback].into_iter().chain(tensors).map(|b| b.size()).sum()
    }

    /// A row for each token of each sequence. `cancel` is looked at between submissions.
    pub fn run(&mut self, sequences: &[&[u32]], cancel: &AtomicBool) -> Result<Tensor, Error> {
        let mut values = Vec::new();
        for batch in self.batches(sequences)? {
            self.compute(&batch, cancel)?;
            self.read_output(batch.tokens.len(), &mut values)?;
        }
        Ok(Tensor { shape: vec![values.len() / self.plan.output_width, self.plan.output_width], values })
    }

    pub(super) fn batches(&self, sequences: &[&[u32]]) -> Result<Vec<Batch>, Error> {
        let Plan { vocabulary, max_tokens, .. } = self.plan;
        if sequences.iter().any(|ids| ids.len() > max_tokens || ids.iter().any(|&id| id as usize >= vocabulary)) {
            return Err(Error::Gpu(format!(
                "the model takes {max_tokens} tokens at most, with ids below {vocabulary}"
            )));
        }
        Ok(Batch::pack(sequences, self.buffers.capacity, &self.tiling))
    }

    pub(super) fn upload(&self, batch: &Batch) -> Vec<Load> {
        self.gpu.queue.write_buffer(&self.buffers.tokens, 0, cast_slice(&batch.tokens));
        self.gpu.queue.write_buffer(&self.buffers.tiles, 0, cast_slice(&batch.tiles));
        let load = |kernel| Load {
            groups: batch.grid(kernel, &self.tiling).1,
            flops: batch.flops(kernel),
            is_attention: matches!(kernel, Kernel::Attention { .. }),
        };
        self.plan.dispatches.iter().map(|dispatch| load(&dispatch.kernel)).collect()
    }

    /// Keeps two submissions in flight, so that the GPU is not idle while the next is recorded.
    fn compute(&mut self, batch: &Batch, cancel: &AtomicBool) -> Result<(), Error> {
        let loads = self.upload(batch);
        let (mut last, mut in_flight, mut since) = (None, None, Instant::now());
        loop {
            if cancel.load(Ordering::Relaxed) {
                return Err(Error::Cancelled);
            }
            let (mut pieces, forecast) = self.pace.next(&loads, last.as_ref());
            let submitted = (!pieces.is_empty()).then(|| (self.submit(batch, &pieces, None), forecast));
            if let Some((submission, forecast)) = std::mem::replace(&mut in_flight, submitted) {
                self.gpu.wait(submission)?;
                self.pace.record(forecast, std::mem::replace(&mut since, Instant::now()).elapsed());
            }
            last = pieces.pop().or(last);
            if in_flight.is_none() {
                return Ok(());
            }
        }
    }

    pub(super) fn submit(
        &mut self,
        batch: &Batch,
        pieces: &[Piece],
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
    ) -> Option<wgpu::SubmissionIndex> {
        let rows = batch.tokens.len() as u32;
        let slices = pieces.iter().map(|piece| Slice { first_group: piece.groups.start, rows, ..Slice::zeroed() });
        self.gpu.queue.write_buffer(&self.buffers.slices, 0, cast_slice(&Vec::from_iter(slices)));

        let mut commands = self.gpu.device.create_command_encoder(&Default::default());
        let mut pass = commands.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        for (piece, offset) in pieces.iter().zip((0..).step_by(size_of::<Slice>())) {
            let (pipeline, bindings) = &self.bound[piece.dispatch];
            let (across, _) = batch.grid(&self.plan.dispatches[piece.dispatch].kernel, &self.tiling);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, bindings, &[offset]);
            pass.dispatch_workgroups(across, piece.groups.len() as u32, 1);
        }
        let (receipt, bindings) = &self.bound[self.plan.dispatches.len()];
        pass.set_pipeline(receipt);
        pass.set_bind_group(0, bindings, &[0]);
        pass.dispatch_workgroups(1, 1, 1);
        drop(pass);
        self.passes = self.passes.wrapping_add(1);
        self.gpu.queue.submit([commands.finish()])
    }

    /// A driver that drops work may report no error, so the count of finished passes travels with the result.
    fn read_output(&self, rows: usize, values: &mut Vec<f32>) -> Result<(), Error> {
        let Buffers { stream, receipts, readback, .. } = &self.buffers;
        let (width, stride) = (self.plan.output_width, self.plan.output_width.next_multiple_of(4));
        let bytes = (4 * rows * stride) as u64;
        let mut commands = self.gpu.device.create_command_encoder(&Default::default());
        commands.copy_buffer_to_buffer(stream, 0, readback, 0, bytes);
        commands.copy_buffer_to_buffer(receipts, 0, readback, bytes, 4);

        let sound = self.gpu.read_back(commands, readback, bytes + 4, |read| {
            let (output, finished) = read.split_at(bytes as usize);
            let output: &[f32] = cast_slice(output);
            output.chunks(stride).for_each(|row| values.extend_from_slice(&row[..width]));
            finished == bytes_of(&self.passes) && output.iter().all(|value| value.is_finite())
        })?;
        if sound { Ok(()) } else { Err(Error::Gpu("the GPU gave back no usable numbers".into())) }
    }
}

impl Buffers {
    fn new(gpu: &Gpu, Program { plan, weights }: &Program) -> Result<Self, Error> {
        let (mut tensors, mut staged) = (Vec::new(), 0);
        let written = Usage::STORAGE | Usage::COPY_DST;
        for &(start, length) in &plan.tensors {
            let buffer = gpu.buffer("weights", length, written);
            gpu.queue.write_buffer(&buffer, 0, &(**weights).as_ref()[start..][..length]);
            tensors.push(buffer);
            staged += length;
            if staged > UPLOAD_STEP {
                gpu.wait(gpu.queue.submit([]))?;
                staged = 0;
            }
        }

        let capacity = plan.max_tokens.max(BATCH_TOKENS);
        // The last tile of a GEMM or of attention reads past the last token.
        let rows = capacity + PADDING;
        let output_bytes = 4 * capacity * plan.output_width.next_multiple_of(4);
        Ok(Self {
            capacity,
            stream: gpu.buffer("stream", 4 * rows * plan.stream_width, Usage::STORAGE | Usage::COPY_SRC),
            narrow: gpu.buffer("narrow", 2 * rows * plan.stream_width, Usage::STORAGE),
            wide: gpu.buffer("wide", 2 * rows * plan.wide_width, Usage::STORAGE),
            tokens: gpu.buffer("tokens", 8 * capacity, written),
            tiles: gpu.buffer("tiles", size_of::<Tile>() * capacity, written),
            slices: gpu.buffer("slices", size_of::<Slice>() * MAX_PIECES, Usage::UNIFORM | Usage::COPY_DST),
            receipts: gpu.buffer("receipts", 4, Usage::STORAGE | Usage::COPY_SRC),
            readback: gpu.buffer("readback", output_bytes + 4, Usage::MAP_READ | Usage::COPY_DST),
            tensors,
        })
    }

    fn bind(&self, gpu: &Gpu, dispatch: &Dispatch, layout: &wgpu::BindGroupLayout) -> wgpu::BindGroup {
        let slice = self.slices.slice(..size_of::<Slice>() as u64).try_into().expect("a slice is not empty");
        let buffers = dispatch.writes.iter().chain(&dispatch.reads).map(|buffer| match *buffer {
            Buffer::Stream => &self.stream,
            Buffer::Narrow => &self.narrow,
            Buffer::Wide => &self.wide,
            Buffer::Tokens => &self.tokens,
            Buffer::Tiles => &self.tiles,
            Buffer::Receipts => &self.receipts,
            Buffer::Tensor(index) => &self.tensors[index],
        });
        let resources = [slice].into_iter().chain(buffers.map(wgpu::Buffer::as_entire_binding));
        let entries =
            Vec::from_iter(resources.zip(0..).map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource }));
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }
}
