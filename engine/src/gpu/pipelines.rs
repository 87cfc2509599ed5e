//! Compiles kernels.

use super::Gpu;
use crate::kernels::Tiling;
use crate::program::Dispatch;

pub struct Pipeline {
    pub pipeline: wgpu::ComputePipeline,
    pub bindings: wgpu::BindGroupLayout,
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
        cache: None,
    });
    Pipeline { pipeline, bindings }
}
