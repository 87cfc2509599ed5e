//! The published line breaker: an ALBERT encoder on the engine, and a small head that is run as a graph.

use std::sync::atomic::AtomicBool;

use skipline_engine::{Engine, Error, Model, ModelSpec};
use skipline_linebreak::{BreakModel, MAX_CHUNK_TOKENS, ModelError};
use skipline_models::{Graph, Input, LineBreakerFiles, Tensor};

use crate::tokenizer::Tokenizer;

/// Gaps per run of the head, which bounds the copies of hidden states.
const HEAD_BATCH: usize = 1024;

pub struct Bilingual {
    tokenizer: Tokenizer,
    first: u32,
    last: u32,
    encoder: Model,
    head: Graph,
}

/// One job's use of the model.
pub struct Scoring<'a> {
    model: &'a mut Bilingual,
    cancel: &'a AtomicBool,
    hidden: Tensor,
    /// For each unit, the row of `hidden` that holds its last token.
    rows: Vec<usize>,
}

impl Bilingual {
    pub fn load(files: &LineBreakerFiles, engine: &Engine) -> Result<Self, Error> {
        let (tokenizer, [first, last, pad]) = Tokenizer::from_vocabulary(&files.vocabulary)?;
        let head = Graph::load(&files.head)?;
        head.expect_inputs(&["gathered_hidden", "gap_feature"])?;
        let spec = ModelSpec { file: files.encoder.clone(), max_tokens: MAX_CHUNK_TOKENS + 2, first, last, pad };
        Ok(Self { tokenizer, first, last, encoder: engine.load(spec)?, head })
    }

    pub fn into_model(self) -> Model {
        self.encoder
    }

    pub fn model(&self) -> &Model {
        &self.encoder
    }

    pub fn scoring<'a>(&'a mut self, cancel: &'a AtomicBool) -> Scoring<'a> {
        Scoring { model: self, cancel, hidden: Tensor { shape: vec![0], values: Vec::new() }, rows: Vec::new() }
    }
}

impl BreakModel for Scoring<'_> {
    fn tokens(&self, unit: &str) -> usize {
        // `encode` meets the same error, and can report it.
        self.model.tokenizer.encode(unit).map_or(0, |ids| ids.len())
    }

    fn encode(&mut self, chunks: &[Vec<&str>]) -> Result<(), ModelError> {
        let (mut sequences, mut offset) = (Vec::new(), 0);
        self.rows.clear();
        for chunk in chunks {
            let mut ids = vec![self.model.first];
            for unit in chunk {
                ids.extend(self.model.tokenizer.encode(unit)?);
                ids.truncate(1 + MAX_CHUNK_TOKENS);
                self.rows.push(offset + ids.len() - 1);
            }
            ids.push(self.model.last);
            offset += ids.len();
            sequences.push(ids);
        }
        self.hidden = self.model.encoder.run(&Vec::from_iter(sequences.iter().map(Vec::as_slice)), self.cancel)?;
        Ok(())
    }

    fn logits(&mut self, gaps: &[(usize, f32)]) -> Result<Vec<f32>, ModelError> {
        let (head, width, mut logits) = (&self.model.head, self.hidden.width(), Vec::new());
        for gaps in gaps.chunks(HEAD_BATCH) {
            let states = gaps.iter().map(|&(unit, _)| &self.hidden.values[self.rows[unit] * width..][..width]);
            let hidden = Tensor { shape: vec![gaps.len(), width], values: Vec::from_iter(states).concat() };
            let budgets = Tensor { shape: vec![gaps.len()], values: gaps.iter().map(|&(_, budget)| budget).collect() };
            let output =
                head.run(vec![("gathered_hidden", Input::Numbers(hidden)), ("gap_feature", Input::Numbers(budgets))])?;
            if output.values.len() != gaps.len() {
                return Err(head.error("not a line breaker's head: it gives no single logit per gap").into());
            }
            logits.extend(output.values);
        }
        Ok(logits)
    }
}
