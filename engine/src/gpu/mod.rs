//! Runs a [`Program`](crate::Program) on wgpu.

mod batch;
mod device;
mod model;
mod pacing;
mod pipelines;
mod profile;
mod trial;

pub use batch::BATCH_TOKENS;
pub use device::{Gpu, GpuOptions};
pub use model::GpuModel;
pub use pacing::Pace;
pub use profile::KernelTime;
pub use trial::{fastest_tiling, self_test};
