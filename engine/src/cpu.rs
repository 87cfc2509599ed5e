//! The CPU route: the graph as it is, run by `rten`. Slower than a GPU, never wrong.

use std::sync::atomic::{AtomicBool, Ordering};

use skipline_models::{Graph, ModelError, Tensor, token_inputs};

use crate::{Error, ModelSpec};

/// Short sequences share a run up to this many tokens: enough for the GEMMs, and a cancel is still prompt.
const BATCH_TOKENS: usize = 512;

pub struct CpuModel {
    pub graph: Graph,
    pad: u32,
}

impl CpuModel {
    pub fn new(graph: Graph, spec: &ModelSpec) -> Result<Self, ModelError> {
        graph.expect_inputs(&["input_ids", "attention_mask"])?;
        match graph.fixed_length("input_ids", 1) {
            Some(length) if length != spec.max_tokens => {
                Err(graph.error(format!("the graph takes {length} tokens, where {} were expected", spec.max_tokens)))
            }
            _ => Ok(Self { graph, pad: spec.pad }),
        }
    }

    pub fn run(&self, sequences: &[&[u32]], cancel: &AtomicBool) -> Result<Tensor, Error> {
        let (fixed_batch, fixed_length) =
            (self.graph.fixed_length("input_ids", 0), self.graph.fixed_length("input_ids", 1));
        // Longest first, so that sequences which share a run need little padding.
        let mut order = Vec::from_iter((0..sequences.len()).filter(|&at| !sequences[at].is_empty()));
        order.sort_by_key(|&at| std::cmp::Reverse(sequences[at].len()));

        let (mut outputs, mut width, mut waiting) = (vec![Vec::new(); sequences.len()], 1, &order[..]);
        while let Some(&longest) = waiting.first() {
            if cancel.load(Ordering::Relaxed) {
                return Err(Error::Cancelled);
            }
            let length = fixed_length.unwrap_or(sequences[longest].len());
            let group;
            (group, waiting) = waiting.split_at(fixed_batch.unwrap_or(BATCH_TOKENS / length).clamp(1, waiting.len()));
            let mut batch = Vec::from_iter(group.iter().map(|&at| sequences[at]));
            batch.resize(fixed_batch.unwrap_or(group.len()), sequences[longest]);

            let output = self.graph.run(token_inputs(&batch, length, self.pad))?;
            width = output.width();
            if output.shape != [batch.len(), length, width] || width == 0 {
                return Err(self.graph.error("not the expected model: it gives no row per token").into());
            }
            for (&at, rows) in group.iter().zip(output.values.chunks(length * width)) {
                outputs[at] = rows[..sequences[at].len() * width].to_vec();
            }
        }
        let values = outputs.concat();
        if !values.iter().all(|value| value.is_finite()) {
            return Err(self.graph.error("the model gives no usable numbers").into());
        }
        Ok(Tensor { shape: vec![values.len() / width, width], values })
    }
}
