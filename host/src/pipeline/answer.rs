//! All that is known of one video, however it came to be known.

use skipline_captions::Word;

use super::{BUILTIN, Detected, LaidOut, Scores};
use crate::analysis::{Analysis, Caption, Reason, Segment, words_between};
use crate::cache::{self, Cache, Correction, Facts, Key, Span};
use crate::home::Home;
use crate::sponsor;

pub struct Answer {
    pub video_id: String,
    pub facts: Facts,
    pub detected: Option<Detected>,
    pub laid_out: Option<LaidOut>,
    pub corrections: Vec<Correction>,
    /// No model ran for it.
    pub cached: bool,
    /// An analysis now would use another model or pipeline.
    pub stale: bool,
    pub notes: Vec<String>,
    /// The entries that were reused. None if the video was not in the cache.
    pub(super) reused: Option<Vec<Key>>,
}

/// What a lookup asks for.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub segments: bool,
    pub captions: bool,
    /// None takes the track that was used last.
    pub track_label: Option<&'a str>,
    /// None takes the captions as they are stored.
    pub width: Option<usize>,
}

impl Answer {
    pub fn new(video_id: String, facts: Facts) -> Self {
        let (corrections, notes) = (Vec::new(), Vec::new());
        Self {
            video_id,
            facts,
            detected: None,
            laid_out: None,
            corrections,
            cached: false,
            stale: false,
            notes,
            reused: None,
        }
    }

    /// The newest that is stored, whatever made it. Needs no track, no model and no GPU.
    pub fn look_up(
        cache: &mut Cache,
        home: &Home,
        video_id: &str,
        wanted: Wanted,
    ) -> Result<Option<Self>, cache::Error> {
        let results = &mut cache.results;
        let Some(facts) = results.facts(video_id)? else { return Ok(None) };
        let mut answer = Self { cached: true, reused: Some(Vec::new()), ..Self::new(video_id.to_owned(), facts) };
        if wanted.segments {
            answer.detected = Detected::newest(results, video_id)?;
        }
        if wanted.captions {
            answer.laid_out = results.newest(video_id, wanted.track_label)?;
        }

        let stamps =
            [answer.detected.as_ref().map(|half| &half.stamp), answer.laid_out.as_ref().map(|half| &half.stamp)];
        answer.stale = stamps.into_iter().flatten().any(|stamp| stamp.is_stale(&home.models_dir()));
        if let Some((laid_out, width)) = answer.laid_out.as_mut().zip(wanted.width)
            && laid_out.width != width
        {
            answer.stale |= laid_out.line_model != BUILTIN;
            laid_out.rebreak(width);
        }
        answer.read_corrections(cache);
        Ok(Some(answer))
    }

    /// Keeps the video from eviction. It writes to the disk, so it comes after the viewer has the answer.
    pub fn mark_used(&self, cache: &mut Cache) {
        if let Some(keys) = &self.reused {
            cache.results.touch(&self.video_id, &self.facts, keys);
        }
    }

    pub fn read_corrections(&mut self, cache: &mut Cache) {
        match cache.corrections.of(&self.video_id) {
            Ok(corrections) => self.corrections = corrections,
            Err(error) => self.note([format!("Your corrections could not be read: {error}.")]),
        }
        self.note(cache.take_notes());
    }

    pub(super) fn note(&mut self, notes: impl IntoIterator<Item = String>) {
        for note in notes {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
    }

    pub(super) fn note_cache_error(&mut self, error: &cache::Error) {
        log::warn!("the cache could not be used: {error}");
        self.note([format!("The cache could not be used: {error}.")]);
    }

    pub fn scores(&self) -> Option<&Scores> {
        self.detected.as_ref()?.scores.as_ref().ok()
    }

    pub fn reason(&self) -> Option<&Reason> {
        self.detected.as_ref()?.scores.as_ref().err()
    }

    /// Those that were searched, else those that are displayed.
    pub fn words(&self) -> &[Word] {
        let displayed = || self.laid_out.as_ref().map(|laid_out| &laid_out.track.words);
        self.scores().map(|scores| &scores.words).or_else(displayed).map_or(&[], Vec::as_slice)
    }

    /// With the viewer's corrections.
    pub fn segments(&self, sensitivity: f64) -> Vec<Segment> {
        let found = self.detected.as_ref().map(|detected| detected.segments(sensitivity)).unwrap_or_default();
        corrected(found, &self.corrections, self.words())
    }

    pub fn captions(&self) -> Vec<Caption> {
        self.laid_out.iter().flat_map(|laid_out| &laid_out.cues).cloned().map(Caption::from).collect()
    }

    pub fn analysis(&self, sensitivity: f64) -> Analysis {
        Analysis {
            video_id: self.video_id.clone(),
            model: self.scores().map(|scores| scores.model.clone()),
            device: self.scores().map(Scores::device),
            adapter: self.scores().and_then(|scores| scores.adapter.clone()),
            line_model: self.laid_out.as_ref().map(|laid_out| laid_out.line_model.clone()),
            cached: self.cached,
            stale: self.stale,
            duration: self.facts.length(),
            reason: self.reason().cloned(),
            notes: self.notes.clone(),
            segments: self.segments(sensitivity),
            captions: self.captions(),
        }
    }
}

pub fn corrected(mut segments: Vec<Segment>, corrections: &[Correction], words: &[Word]) -> Vec<Segment> {
    let opening = |span: Span| sponsor::opening(words_between(words, span.start, span.end));
    corrections.iter().for_each(|correction| correction.apply(&mut segments, opening));
    segments
}
