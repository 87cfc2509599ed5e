//! The sponsor detector: words in, a probability per word and class out, then segments.

mod decode;
mod edges;
mod meta;
mod own_goods;
mod windows;

use std::sync::atomic::AtomicBool;
use std::thread;

use skipline_captions::{Millis, Word};
use skipline_engine::{BATCH_TOKENS, Engine, Error, Model, ModelSpec};
use skipline_models::{DetectorFiles, ModelFile};

pub use decode::{DEFAULT_SENSITIVITY, TAIL_SECONDS, Thresholds, opening, segments};
use meta::Meta;
pub use windows::Detection;
use windows::Owner;

use crate::tokenizer::Tokenizer;

/// Not advertising; the first and the later words of a sponsor read; the same for self-promotion.
pub const CLASSES: usize = 5;
/// With less to go on the detector only guesses.
pub const MIN_WORDS: usize = 50;

pub type Probabilities = [f32; CLASSES];

/// The probability that a word is advertising of either category.
pub fn advertising(row: &Probabilities) -> f64 {
    row[1..].iter().copied().map(f64::from).sum()
}

pub struct Detector {
    meta: Meta,
    tokenizer: Tokenizer,
    model: Model,
    graph: ModelFile,
}

impl Detector {
    pub fn load(files: &DetectorFiles, engine: &Engine) -> Result<Self, Error> {
        let meta = Meta::read(&files.meta)?;
        let [first, last, pad] = [meta.cls_token_id, meta.sep_token_id, meta.pad_token_id].map(|id| meta.row(id));
        let spec = ModelSpec { file: files.graph.clone(), max_tokens: meta.max_len, first, last, pad };
        let (model, tokenizer) = thread::scope(|scope| {
            let tokenizer = scope.spawn(|| Tokenizer::from_json(&files.tokenizer));
            (engine.load(spec), tokenizer.join().unwrap_or_else(|_| Err(files.tokenizer.error("not a tokenizer"))))
        });
        Ok(Self { meta, tokenizer: tokenizer?, model: model?, graph: files.graph.clone() })
    }

    pub fn thresholds(&self) -> Thresholds {
        self.meta.thresholds()
    }

    pub fn into_model(self) -> Model {
        self.model
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Tokenizes the words and cuts the windows. Nothing is computed yet.
    pub fn begin(&self, words: &[Word]) -> Result<Detection, Error> {
        let (mut rows, mut owners) = (Vec::new(), Vec::new());
        let mut previous = None;
        for (word, owner) in words.iter().zip(0..) {
            let interval = previous.replace(word.start).map_or(Millis::MAX, |start| word.start.saturating_sub(start));
            rows.extend(self.meta.pause_row(interval));
            owners.resize(rows.len(), Owner::PauseBefore(owner));
            rows.extend(self.tokenizer.encode(&word.text)?.into_iter().map(|id| self.meta.row(id)));
            owners.resize(rows.len(), Owner::Word(owner));
        }
        Ok(Detection::new(rows, owners, words, &self.meta))
    }

    /// Computes the few windows nearest to `playhead` that are still missing. A cancel loses only those.
    pub fn advance(&mut self, detection: &mut Detection, playhead: Millis, cancel: &AtomicBool) -> Result<(), Error> {
        // A GPU wants many rows at once; on the CPU that would only delay the answer, and the first is urgent.
        let tokens =
            if self.model.on_gpu().is_some() && detection.progress().0 > 0 { BATCH_TOKENS } else { BATCH_TOKENS / 4 };
        let windows = detection.next(playhead, (tokens / self.meta.max_len).max(1));
        let (first, last) = (self.meta.row(self.meta.cls_token_id), self.meta.row(self.meta.sep_token_id));
        let sequences = Vec::from_iter(windows.iter().map(|&at| [&[first], detection.tokens(at), &[last]].concat()));
        let logits = self.model.run(&Vec::from_iter(sequences.iter().map(Vec::as_slice)), cancel)?;
        if logits.width() != CLASSES && !windows.is_empty() {
            return Err(self.graph.error(format!("not a sponsor detector: it has {} classes", logits.width())).into());
        }
        let mut rows = logits.values.as_chunks().0;
        for (window, sequence) in windows.into_iter().zip(sequences) {
            let own = rows.split_off(..sequence.len()).expect("the model gives a row per token");
            detection.record(window, &own[1..]);
        }
        Ok(())
    }
}
