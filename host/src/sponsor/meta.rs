//! `detector_meta.json`. Unknown keys are ignored.

use std::collections::HashMap;

use serde::{Deserialize, Deserializer};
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
    /// Trust a window more in its middle, where it has context on both sides.
    #[serde(default)]
    pub centre_weighted: bool,
}

impl Meta {
    pub fn read(file: &ModelFile) -> Result<Self, ModelError> {
        let meta: Self = serde_json::from_slice(&file.read()?)
            .map_err(|error| file.error(format!("not a detector's description ({error})")))?;
        if !(4..=MAX_WINDOW).contains(&meta.max_len) || !(1..=meta.window()).contains(&meta.step()) {
            return Err(file.error("`max_len` or `stride_frac` is out of range"));
        }
        Ok(meta)
    }

    pub fn row(&self, id: u32) -> u32 {
        self.rows.get(&id).copied().unwrap_or(0)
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
        }
    }
}

fn rows_by_id<'de, D: Deserializer<'de>>(keep: D) -> Result<HashMap<u32, u32>, D::Error> {
    Ok(Vec::deserialize(keep)?.into_iter().zip(0..).collect())
}
