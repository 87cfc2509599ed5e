//! The ONNX importer, from a file's bytes to the outline of an encoder.
//!
//! It stops before the weights, which `rten` computes by running the graph: a graph may ask for any amount of memory.

#![no_main]
#![allow(dead_code, reason = "the importer's files are included whole")]

#[path = "../../models/src/error.rs"]
mod error;
#[path = "../../models/src/file.rs"]
mod file;
#[path = "../../models/src/framing.rs"]
mod framing;
#[path = "../../models/src/import/outline.rs"]
mod outline;
#[path = "../../models/src/import/topology.rs"]
mod topology;

use error::ModelError;
use file::ModelFile;
use rten_onnx::onnx::ModelProto;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // SAFETY: all that borrows the bytes is dropped before this call returns.
    let bytes: &'static [u8] = unsafe { &*std::ptr::from_ref(bytes) };
    if framing::check(&ModelFile::Embedded { name: "input", digest: "", bytes }).is_ok()
        && let Ok(model) = ModelProto::parse_buf(bytes)
    {
        _ = outline::outline(model);
    }
});
