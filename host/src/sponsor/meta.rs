//! `detector_meta.json`. Unknown keys are ignored.

use std::collections::HashMap;

use serde::{Deserialize, Deserializer};
use skipline_captions::Millis;
use skipline_models::{ModelError, ModelFile};

use super::Thresholds;

/// ModernBERT's own limit.
const MAX_WINDOW: usize = 8192;
/// The published detectors' metas have no such key, and their scores have not been calibrated.
const DEFAULT_CONFIDENT_SCORE: f64 = 0.8;

#[derive(Deserialize)]
pub struct Meta {
    /// The row of the pruned embedding table for each of the tokenizer's ids that has one.
    #[serde(rename = "keep", deserialize_with = "rows_by_id")]
    rows: HashMap<u32, u32>,
    pub max_len: usize,
    stride_frac: f64,
    pub cls_token_id: u32,
    pub sep_token_id: u32,
    pub pad_token_id: u32,
    threshold: f64,
    threshold_hi: Option<f64>,
    threshold_lo: Option<f64>,
    confident_score: Option<f64>,
    edge_cost: Option<f64>,
    #[serde(default)]
    pause_tokens: Vec<PauseToken>,
    /// Trust a window more in its middle, where it has context on both sides.
    #[serde(default)]
    pub centre_weighted: bool,
}

/// Goes before a word that starts at least this long after the one before it.
#[derive(Deserialize)]
struct PauseToken {
    after_ms: Millis,
    id: u32,
}

impl Meta {
    pub fn read(file: &ModelFile) -> Result<Self, ModelError> {
        let meta: Self = serde_json::from_slice(&file.read()?)
            .map_err(|error| file.error(format!("not a detector's description ({error})")))?;
        if !(4..=MAX_WINDOW).contains(&meta.max_len) || !(1..=meta.window()).contains(&meta.step()) {
            return Err(file.error("`max_len` or `stride_frac` is out of range"));
        }
        if meta.edge_cost.is_some_and(|cost| cost < 0.0) {
            return Err(file.error("`edge_cost` is negative"));
        }
        Ok(meta)
    }

    pub fn row(&self, id: u32) -> u32 {
        self.rows.get(&id).copied().unwrap_or(0)
    }

    /// The token for the longest pause that fits between two words' starts, if the model knows one.
    pub fn pause_row(&self, interval: Millis) -> Option<u32> {
        let fitting = self.pause_tokens.iter().filter(|pause| pause.after_ms <= interval);
        fitting.max_by_key(|pause| pause.after_ms).map(|pause| self.row(pause.id))
    }

    /// The tokens between a window's opening and closing ones.
    pub fn window(&self) -> usize {
        self.max_len - 2
    }

    pub fn step(&self) -> usize {
        (self.window() as f64 * self.stride_frac) as usize
    }

    pub fn thresholds(&self) -> Thresholds {
        Thresholds {
            high: self.threshold_hi.unwrap_or(self.threshold),
            low: self.threshold_lo.unwrap_or(self.threshold),
            confident: self.confident_score.unwrap_or(DEFAULT_CONFIDENT_SCORE),
            edge_cost: self.edge_cost,
        }
    }
}

fn rows_by_id<'de, D: Deserializer<'de>>(keep: D) -> Result<HashMap<u32, u32>, D::Error> {
    Ok(Vec::deserialize(keep)?.into_iter().zip(0..).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn meta(more_keys: &str) -> Meta {
        let published = r#""keep": [9, 8, 7], "max_len": 6, "stride_frac": 0.5, "threshold": 0.5,
            "cls_token_id": 0, "sep_token_id": 0, "pad_token_id": 0"#;
        serde_json::from_str(&format!("{{{published}{more_keys}}}")).unwrap()
    }

    #[test]
    fn the_published_keys_alone_give_the_published_algorithm() {
        let meta = meta("");
        assert_eq!(
            (meta.pause_row(Millis::MAX), meta.thresholds().edge_cost, meta.centre_weighted),
            (None, None, false)
        );
    }

    #[test]
    fn the_longest_pause_that_fits_is_taken() {
        let meta = meta(r#", "pause_tokens": [{"after_ms": 1200, "id": 7}, {"after_ms": 650, "id": 8}]"#);
        assert_eq!([649, 650, 1199, 1200].map(|ms| meta.pause_row(ms)), [None, Some(1), Some(1), Some(2)]);
    }
}
