//! What the detector made of a track. Segments are decoded from it on demand, at any sensitivity.

use serde::{Deserialize, Serialize};
use skipline_captions::Word;

use super::stamp::Stamp;
use crate::analysis::{DeviceKind, Reason, ReasonCode, Segment, seconds};
use crate::cache::{self, Entry, Results};
use crate::sponsor::{self, DEFAULT_SENSITIVITY, Probabilities, Thresholds};

const ENGLISH: &str = "english";

#[derive(Serialize, Deserialize)]
pub struct Detected {
    pub(super) stamp: Stamp,
    /// Or why the track was not searched.
    pub scores: Result<Scores, Reason>,
}

#[derive(Serialize, Deserialize)]
pub struct Scores {
    /// The detector that ran.
    pub model: String,
    /// None on the CPU.
    pub adapter: Option<String>,
    pub thresholds: Thresholds,
    pub words: Vec<Word>,
    pub probabilities: Vec<Probabilities>,
}

impl Entry for Detected {
    const KIND: &'static str = "segments";

    fn label(&self) -> Option<&str> {
        let is_foreign = self.scores.as_ref().is_err_and(|reason| reason.code == ReasonCode::NotEnglish);
        (!is_foreign).then_some(ENGLISH)
    }

    fn listed_segments(&self) -> Option<Vec<Segment>> {
        self.label().map(|_| self.segments(DEFAULT_SENSITIVITY))
    }
}

impl Detected {
    /// The newest of an English track if there is one: a translation analysed later does not hide its segments.
    pub(super) fn newest(results: &mut Results, video_id: &str) -> Result<Option<Self>, cache::Error> {
        results.newest(video_id, Some(ENGLISH))?.map_or_else(|| results.newest(video_id, None), |found| Ok(Some(found)))
    }

    pub fn segments(&self, sensitivity: f64) -> Vec<Segment> {
        let decode =
            |scores: &Scores| sponsor::segments(&scores.words, &scores.probabilities, scores.thresholds, sensitivity);
        self.scores.as_ref().map(decode).unwrap_or_default()
    }
}

impl Scores {
    pub fn device(&self) -> DeviceKind {
        if self.adapter.is_some() { DeviceKind::Gpu } else { DeviceKind::Cpu }
    }

    /// The length of a step in whole seconds, and the highest probability of advertising in each of at most `steps`.
    pub fn curve(&self, steps: usize) -> (f64, Vec<f64>) {
        let last = seconds(self.words.iter().map(|word| word.start).max().unwrap_or(0));
        let step = (last / steps as f64).floor() + 1.0;
        let mut values = vec![0.0; (last / step) as usize + 1];
        for (word, row) in self.words.iter().zip(&self.probabilities) {
            let percent = (100.0 * row[1..].iter().sum::<f32>()).round();
            let value = &mut values[(seconds(word.start) / step) as usize];
            *value = f64::max(*value, f64::from(percent) / 100.0);
        }
        (step, values)
    }
}
