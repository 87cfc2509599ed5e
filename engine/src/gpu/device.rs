//! Opening an adapter, and noticing when it fails.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use wgpu::{CooperativeScalarType, DeviceType, Features};

use crate::Error;
use crate::kernels::{AttentionTiling, GemmTiling, MatrixUnits};

const COOPERATIVE: Features =
    Features::EXPERIMENTAL_COOPERATIVE_MATRIX.union(Features::SHADER_F16).union(Features::SUBGROUP);
/// A submission takes milliseconds; one that takes this long has hung.
const HANG: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, Default)]
pub struct GpuOptions {
    /// Accept an adapter that is emulated on the CPU. It is far slower than the CPU route.
    pub software: bool,
    /// WebGPU's default limits, no optional feature, and all of wgpu's runtime checks in the shaders.
    pub baseline: bool,
}

pub struct Gpu {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pub(super) options: GpuOptions,
    pub(super) pipelines: Option<super::pipelines::Cache>,
    pub(super) info: wgpu::AdapterInfo,
    units: Vec<MatrixUnits>,
    /// The first error. wgpu reports them out of band, and the device is not used again after one.
    fault: Arc<OnceLock<String>>,
}

impl Gpu {
    /// None if there is no adapter to use.
    pub fn open(options: GpuOptions) -> Result<Option<Self>, Error> {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        // There are no indirect dispatches, and checking them compiles pipelines at every start.
        descriptor.flags.remove(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
        let instance = wgpu::Instance::new(descriptor);
        let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let request = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let Ok(adapter) = pollster::block_on(instance.request_adapter(&request)) else { return Ok(None) };
        let info = adapter.get_info();
        if info.device_type == DeviceType::Cpu && !options.software {
            return Ok(None);
        }

        let mut descriptor =
            wgpu::DeviceDescriptor { memory_hints: wgpu::MemoryHints::MemoryUsage, ..Default::default() };
        let units = if options.baseline { Vec::new() } else { matrix_units(&adapter) };
        if !options.baseline {
            descriptor.required_limits = adapter.limits();
            descriptor.required_features = adapter.features() & (Features::TIMESTAMP_QUERY | Features::PIPELINE_CACHE);
        }
        if !units.is_empty() {
            descriptor.required_features |= COOPERATIVE;
            // SAFETY: kernels on matrix units are used only after they pass the self-test on this adapter.
            descriptor.experimental_features = unsafe { wgpu::ExperimentalFeatures::enabled() };
        }
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| Error::gpu(&format!("{} does not open", info.name), error))?;

        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (Arc::clone(&fault), Arc::clone(&fault));
        device.on_uncaptured_error(Arc::new(move |error| _ = on_error.set(error.to_string())));
        device.set_device_lost_callback(move |_, message| _ = on_loss.set(format!("device lost: {message}")));
        Ok(Some(Self { device, queue, options, pipelines: None, info, units, fault }))
    }

    pub fn name(&self) -> &str {
        &self.info.name
    }

    pub fn is_software(&self) -> bool {
        self.info.device_type == DeviceType::Cpu
    }

    /// Adapter, backend and driver: what a verdict about this GPU holds for.
    pub fn description(&self) -> String {
        let wgpu::AdapterInfo { name, backend, driver, driver_info, .. } = &self.info;
        format!("{name}, {backend}, {driver} {driver_info}")
    }

    pub fn gemm_tilings(&self) -> Vec<GemmTiling> {
        GemmTiling::candidates(&self.units, self.device.limits().max_compute_workgroup_storage_size as usize)
    }

    pub fn attention_tilings(&self) -> Vec<AttentionTiling> {
        AttentionTiling::candidates(&self.units, self.device.limits().max_compute_workgroup_storage_size as usize)
    }

    /// Loses the device, as a driver reset does.
    pub fn lose(&self) {
        self.device.destroy();
    }

    pub fn check(&self) -> Result<(), Error> {
        self.fault.get().map_or(Ok(()), |fault| Err(Error::gpu("the GPU failed", fault)))
    }

    pub(super) fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<(), Error> {
        if submission_index.is_none() {
            _ = self.fault.set("a submission was refused".into());
        }
        self.check()?;
        let wait = wgpu::PollType::Wait { submission_index, timeout: Some(HANG) };
        // wgpu panics if the device is lost during a wait.
        match catch_unwind(AssertUnwindSafe(|| self.device.poll(wait))) {
            Ok(Ok(_)) => {}
            Ok(Err(error)) => _ = self.fault.set(error.to_string()),
            Err(_) => _ = self.fault.set("device lost".into()),
        }
        self.check()
    }

    pub(super) fn buffer(&self, label: &str, bytes: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let size = bytes.next_multiple_of(16).max(16) as u64;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Submits `commands`, and hands the first `bytes` of the mappable `buffer` to `read` once they are done.
    pub(super) fn read_back<T>(
        &self,
        commands: wgpu::CommandEncoder,
        buffer: &wgpu::Buffer,
        bytes: u64,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, Error> {
        let submission = self.queue.submit([commands.finish()]);
        let (sender, mapped) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, ..bytes, move |result| _ = sender.send(result));
        self.wait(submission)?;
        // Another thread's poll may be the one that runs the callback.
        let failed = |error: &dyn std::fmt::Display| Error::gpu("the GPU's result cannot be read", error);
        mapped.recv_timeout(HANG).map_err(|error| failed(&error))?.map_err(|error| failed(&error))?;
        let result = read(&buffer.get_mapped_range(..bytes).map_err(|error| failed(&error))?);
        buffer.unmap();
        Ok(result)
    }
}

/// One for each subgroup size that the driver may choose: wgpu cannot pin it.
fn matrix_units(adapter: &wgpu::Adapter) -> Vec<MatrixUnits> {
    let shapes = adapter.cooperative_matrix_properties().into_iter().filter(|shape| {
        (shape.ab_type, shape.cr_type) == (CooperativeScalarType::F16, CooperativeScalarType::F32)
            && [8, 16].contains(&shape.m_size)
            && [shape.n_size, shape.k_size] == [shape.m_size; 2]
    });
    let fragment = shapes.map(|shape| shape.m_size as usize).max();
    let Some(fragment) = fragment.filter(|_| adapter.features().contains(COOPERATIVE)) else { return Vec::new() };
    // wgpu gives one range for all of Metal, but Apple's GPUs, the ones with matrices, always run 32 wide.
    let info = adapter.get_info();
    let is_metal = info.backend == wgpu::Backend::Metal;
    let sizes = if is_metal { 32..=32 } else { info.subgroup_min_size..=info.subgroup_max_size };
    let possible = [8, 16, 32, 64].into_iter().filter(|size| sizes.contains(size));
    possible.map(|size| MatrixUnits { fragment, subgroup: size as usize, scalar_tiles: is_metal }).collect()
}
