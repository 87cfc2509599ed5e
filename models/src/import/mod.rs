//! Turns an ONNX file into an [`Encoder`], by the graph's structure and never by its names.
//!
//! Exporters agree on little more than the order of matrix products and norms, so only that is matched
//! ([`outline`]). Whatever does not depend on the tokens (weights, scales, masks, position and RoPE tables) is
//! computed by running that part of the graph ([`resolve`]), whether it is stored, transposed, cast or built from
//! ranges. The match is lenient on purpose: the engine proves each import against the graph before using it.

mod outline;
mod resolve;
mod topology;

use std::fs::File;

use rten_onnx::onnx::ModelProto;

use crate::{Encoder, Graph, ModelError, ModelFile};

#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    #[error(transparent)]
    Unusable(#[from] ModelError),
    /// The file may be a fine model, but not one that the kernels can run.
    #[error("{0}")]
    Unrecognised(&'static str),
}

/// `graph` is `file`, [unfused](Graph::load_unfused). Tables are taken for sequences of up to `max_tokens`.
pub fn import(file: &ModelFile, graph: &Graph, max_tokens: usize) -> Result<Encoder, ImportError> {
    let model = match file {
        ModelFile::Path(path) => ModelProto::parse_file(File::open(path).map_err(|error| file.error(error))?),
        ModelFile::Embedded { bytes, .. } => ModelProto::parse_buf(bytes),
    };
    let outline = outline::outline(model.map_err(|error| file.error(error))?).map_err(ImportError::Unrecognised)?;
    resolve::resolve(&outline, graph, max_tokens)
}
