//! What is known of a video, as it applies to one file of it.

use std::path::PathBuf;

use skipline_captions::{Cue, Word};

use crate::analysis::{Analysis, Reason};
use crate::export::Chapter;
use crate::pipeline::{Answer, Job, Pipeline, Reading};

pub struct Opened {
    pub answer: Answer,
    /// The media file is shorter than the video, so no segment applies to it.
    pub is_cut: bool,
    /// The caption file that was read.
    pub track: Option<PathBuf>,
    pub media: Option<PathBuf>,
    pub media_length: Option<f64>,
    pub chapters: Vec<Chapter>,
    /// What the cache lacked.
    pub(super) pending: Option<(Job, Reading)>,
}

impl Opened {
    pub(super) fn of(answer: Answer) -> Self {
        Self {
            answer,
            is_cut: false,
            track: None,
            media: None,
            media_length: None,
            chapters: Vec::new(),
            pending: None,
        }
    }

    /// Runs the models, if the cache did not have it all.
    pub fn complete(&mut self, pipeline: &mut Pipeline, progress: impl FnMut(usize, usize)) -> anyhow::Result<()> {
        pipeline.mark_used(&self.answer);
        let Some((job, reading)) = self.pending.take() else { return Ok(()) };
        pipeline.complete(&job, &reading, &mut self.answer, progress)
    }

    pub fn analysis(&self, sensitivity: f64) -> Analysis {
        let analysis = self.answer.analysis(sensitivity);
        if self.is_cut {
            Analysis { reason: Some(Reason::already_cut()), segments: Vec::new(), ..analysis }
        } else {
            analysis
        }
    }

    /// The caption file and the media file.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.track.iter().chain(&self.media)
    }

    /// None if all that is known is when the last word ends.
    pub fn length(&self) -> Option<f64> {
        self.media_length.or(self.answer.facts.duration)
    }

    pub fn cues(&self) -> Option<&[Cue]> {
        Some(&self.answer.laid_out.as_ref()?.cues)
    }

    /// Those that are displayed, else those that were searched.
    pub fn words(&self) -> &[Word] {
        self.answer.laid_out.as_ref().map_or_else(|| self.answer.words(), |laid_out| &laid_out.track.words)
    }
}
