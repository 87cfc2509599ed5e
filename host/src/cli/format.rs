//! The forms in which an analysis is printed.

use clap::ValueEnum;
use serde::Serialize;
use skipline_captions::{Cue, Word, write};

use super::timeline;
use crate::analysis::{Analysis, seconds};
use crate::sponsor::Probabilities;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    /// Captions, a timeline and the segments, for a person
    Text,
    /// One object a line
    Json,
    /// The captions as WebVTT
    Vtt,
    /// The captions as SubRip
    Srt,
}

#[derive(Serialize)]
pub struct WordRow<'a> {
    text: &'a str,
    start: f64,
    probabilities: Probabilities,
}

pub fn word_rows<'a>(words: &'a [Word], probabilities: &[Probabilities]) -> Vec<WordRow<'a>> {
    let row = |(word, probabilities): (&'a Word, &Probabilities)| WordRow {
        text: &word.text,
        start: seconds(word.start),
        probabilities: probabilities.map(|probability| (probability * 1e5).round() / 1e5),
    };
    words.iter().zip(probabilities).map(row).collect()
}

impl Format {
    /// Whether the results of several videos can follow each other in one file.
    pub fn holds_many(self) -> bool {
        matches!(self, Self::Text | Self::Json)
    }

    pub fn render(self, analysis: &Analysis, words: Option<Vec<WordRow>>) -> String {
        #[derive(Serialize)]
        struct Line<'a> {
            #[serde(flatten)]
            analysis: &'a Analysis,
            #[serde(skip_serializing_if = "Option::is_none")]
            words: Option<Vec<WordRow<'a>>>,
        }
        let cues = || Vec::from_iter(analysis.captions.iter().cloned().map(Cue::from));
        match self {
            Self::Text => timeline::render(analysis),
            Self::Json => serde_json::to_string(&Line { analysis, words }).expect("an analysis is plain data") + "\n",
            Self::Vtt => write::vtt(&cues()),
            Self::Srt => write::srt(&cues()),
        }
    }
}
