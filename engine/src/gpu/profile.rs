//! Time per kernel, from the GPU's own timestamps.

use serde::Serialize;
use wgpu::BufferUsages as Usage;

use super::GpuModel;
use super::pacing::Piece;
use crate::Error;

/// All of one kernel's dispatches in a forward pass.
#[derive(Debug, Default, Serialize)]
pub struct KernelTime {
    pub kernel: String,
    pub dispatches: usize,
    pub seconds: f64,
    pub flops: u64,
    pub bytes: u64,
}

impl GpuModel {
    /// Empty if the adapter has no timestamps. Each dispatch gets a pass, since Apple's GPUs have none inside one.
    pub fn profile(&mut self, sequences: &[&[u32]]) -> Result<Vec<KernelTime>, Error> {
        let (gpu, mut times) = (std::sync::Arc::clone(&self.gpu), Vec::<KernelTime>::new());
        if !gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Ok(times);
        }
        let count = 2 * self.plan.dispatches.len() as u32;
        let bytes = 8 * count as usize;
        let ty = wgpu::QueryType::Timestamp;
        let query_set = &gpu.device.create_query_set(&wgpu::QuerySetDescriptor { label: None, ty, count });
        let resolved = gpu.buffer("timestamps", bytes, Usage::QUERY_RESOLVE | Usage::COPY_SRC);
        let readback = gpu.buffer("timestamps", bytes, Usage::MAP_READ | Usage::COPY_DST);

        for batch in self.batches(sequences)? {
            let loads = self.upload(&batch);
            for (dispatch, load) in loads.iter().enumerate() {
                let timestamps = wgpu::ComputePassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index: Some(2 * dispatch as u32),
                    end_of_pass_write_index: Some(2 * dispatch as u32 + 1),
                };
                gpu.wait(self.submit(&batch, &[Piece { dispatch, groups: 0..load.groups }], Some(timestamps)))?;
            }
            let mut commands = gpu.device.create_command_encoder(&Default::default());
            commands.resolve_query_set(query_set, 0..count, &resolved, 0);
            commands.copy_buffer_to_buffer(&resolved, 0, &readback, 0, bytes as u64);
            let ticks: Vec<[u64; 2]> =
                gpu.read_back(commands, &readback, bytes as u64, bytemuck::pod_collect_to_vec)?;

            for ((dispatch, load), [began, ended]) in self.plan.dispatches.iter().zip(loads).zip(ticks) {
                let kernel = dispatch.kernel.label();
                let at = times.iter().position(|time| time.kernel == kernel).unwrap_or_else(|| {
                    times.push(KernelTime { kernel, ..Default::default() });
                    times.len() - 1
                });
                times[at].dispatches += 1;
                times[at].seconds +=
                    ended.saturating_sub(began) as f64 * f64::from(gpu.queue.get_timestamp_period()) / 1e9;
                times[at].flops += load.flops;
                times[at].bytes += dispatch.kernel.bytes(batch.tokens.len());
            }
        }
        Ok(times)
    }
}
