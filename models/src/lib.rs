//! The model catalog, downloads and ONNX import.

pub mod catalog;
#[cfg(feature = "download")]
pub mod download;
