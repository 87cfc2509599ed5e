//! Turns an ONNX file into an [`Encoder`], by the graph's structure and never by its names.
//!
//! Exporters agree on little more than the order of matrix products and norms, so only that is matched
//! ([`outline`]). Whatever does not depend on the tokens (weights, scales, masks, position and RoPE tables) is
//! computed by running that part of the graph ([`resolve`]), whether it is stored, transposed, cast or built from
//! ranges. The match is lenient on purpose: the engine proves each import against the graph before using it.

mod outline;
mod resolve;
mod topology;
mod unfuse;

use std::fs::File;

use rten_onnx::onnx::ModelProto;

use crate::{Encoder, Graph, ModelFile};

/// Why the kernels cannot run a file, which may still be a fine model.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unrecognised(pub &'static str);

/// `graph` is `file`, [unfused](Graph::load_unfused). Tables are taken for sequences of up to `max_tokens`.
pub fn import(file: &ModelFile, graph: &Graph, max_tokens: usize) -> Result<Encoder, Unrecognised> {
    let model = match file {
        ModelFile::Path(path) => File::open(path).ok().and_then(|file| ModelProto::parse_file(file).ok()),
        ModelFile::Embedded { bytes, .. } => ModelProto::parse_buf(bytes).ok(),
    };
    let mut model = model.ok_or(Unrecognised("the file cannot be read"))?;
    if let Some(graph) = &mut model.graph {
        graph.node = graph.node.drain(..).flat_map(unfuse::unfuse).collect();
    }
    let outline = outline::outline(model).map_err(Unrecognised)?;
    resolve::resolve(&outline, graph, max_tokens)
}
