//! A transformer encoder on hand-written WGSL, and its CPU route.
//!
//! An ONNX file is imported as an `Encoder`, compiled to a [`Program`] (a list of dispatches and packed weights),
//! proven against the graph itself, and played by a [`GpuModel`] in short submissions. [`Engine`] does all of that.

mod agreement;
mod cpu;
mod engine;
mod error;
mod gpu;
mod kernels;
mod program;
pub mod seeded;
mod store;
pub mod twin;

pub use agreement::Disagreement;
pub use engine::{Device, Engine, Model, ModelSpec};
pub use error::Error;
pub use gpu::{BATCH_TOKENS, Gpu, GpuModel, GpuOptions, KernelTime, Pace};
pub use kernels::{Sharing, Tiling};
pub use program::{Plan, Program};
pub use store::{create_private_folder, withdraw_attempts};
