//! The model catalog, downloads and ONNX import.

pub mod catalog;
#[cfg(feature = "download")]
pub mod download;
mod encoder;
mod error;
mod file;
mod framing;
mod graph;
mod import;
mod layout;

pub use encoder::{Activation, Attention, Encoder, Linear, Matrix, Norm, Step};
pub use error::ModelError;
pub use file::ModelFile;
pub use graph::{Graph, Input, Tensor, token_inputs};
pub use import::{Unrecognised, import};
pub use layout::{DetectorFiles, LineBreakerFiles, short_digest};
