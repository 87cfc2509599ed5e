//! Compiles kernels, through the driver's pipeline cache where wgpu has one (Vulkan).

use std::sync::atomic::{AtomicUsize, Ordering};

use super::Gpu;
use crate::kernels::Tiling;
use crate::program::Dispatch;

pub struct Pipeline {
    pub pipeline: wgpu::ComputePipeline,
    pub bindings: wgpu::BindGroupLayout,
}

pub struct Cache {
    cache: wgpu::PipelineCache,
    adapter: String,
    stored_bytes: AtomicUsize,
}

impl Gpu {
    /// `stored` gives what [`Self::new_pipelines`] once gave for an adapter.
    pub(crate) fn with_pipeline_cache(mut self, stored: impl FnOnce(&str) -> Option<Vec<u8>>) -> Self {
        let is_offered = self.device.features().contains(wgpu::Features::PIPELINE_CACHE);
        self.pipelines = wgpu::util::pipeline_cache_key(&self.info).filter(|_| is_offered).map(|adapter| {
            let data = stored(&adapter);
            let descriptor = wgpu::PipelineCacheDescriptor { label: None, data: data.as_deref(), fallback: true };
            // SAFETY: the data came from `get_data` and is replaced whole. wgpu drops that of another driver.
            let cache = unsafe { self.device.create_pipeline_cache(&descriptor) };
            Cache { cache, adapter, stored_bytes: data.map_or(0, |data| data.len()).into() }
        });
        self
    }

    /// The adapter's key and the cache's data, if that has changed since it was stored.
    pub(crate) fn new_pipelines(&self) -> Option<(&str, Vec<u8>)> {
        let Cache { cache, adapter, stored_bytes } = self.pipelines.as_ref()?;
        let data = cache.get_data()?;
        (stored_bytes.swap(data.len(), Ordering::Relaxed) != data.len()).then_some((adapter, data))
    }
}

pub fn compile(gpu: &Gpu, dispatch: &Dispatch, tiling: &Tiling) -> Pipeline {
    let (device, label) = (&gpu.device, dispatch.kernel.label());
    let label = Some(label.as_str());
    let source = wgpu::ShaderSource::Wgsl(dispatch.kernel.source(tiling).into());
    let checks = if gpu.options.baseline {
        wgpu::ShaderRuntimeChecks::checked()
    } else {
        wgpu::ShaderRuntimeChecks::unchecked()
    };
    // SAFETY: every loop is bounded, `Program::compile` checks the weights' sizes, `GpuModel` checks ids and
    // lengths, and activation buffers are padded to whole tiles.
    let module = unsafe { device.create_shader_module_trusted(wgpu::ShaderModuleDescriptor { label, source }, checks) };

    let storage = |read_only| wgpu::BufferBindingType::Storage { read_only };
    let kinds = [wgpu::BufferBindingType::Uniform].into_iter();
    let kinds = kinds.chain(dispatch.writes.iter().map(|_| storage(false)));
    let kinds = kinds.chain(dispatch.reads.iter().map(|_| storage(true)));
    let entries = Vec::from_iter(kinds.zip(0..).map(|(ty, binding)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: binding == 0, min_binding_size: None },
        count: None,
    }));
    let bindings = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
    let layout = wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(&bindings)], immediate_size: 0 };

    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: Some(&device.create_pipeline_layout(&layout)),
        module: &module,
        entry_point: Some("main"),
        // Each kernel writes its workgroup memory before reading it.
        compilation_options: wgpu::PipelineCompilationOptions {
            zero_initialize_workgroup_memory: gpu.options.baseline,
            ..Default::default()
        },
        cache: gpu.pipelines.as_ref().map(|pipelines| &pipelines.cache),
    });
    Pipeline { pipeline, bindings }
}
