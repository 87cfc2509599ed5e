//! The segments half: choosing a detector, and running it over a track a few windows at a time.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use skipline_captions::{Millis, Word};
use skipline_engine::{Engine, Error};

use super::stamp::Role;
use super::{Choice, Detected, Half, Identity, Job, Loaded, Made, Reading, Scores, Slot, cpu_note, engine_for};
use crate::analysis::{Reason, ReasonCode, Segment, words_before};
use crate::home::Home;
use crate::sponsor::{self, Detection, Detector, MIN_WORDS, Thresholds};

/// A segment can still grow into, or merge with, words this many seconds away.
const REACH: f64 = 15.0;

pub struct Detectors {
    engine: Engine,
    models_dir: PathBuf,
    slot: Slot<Detector>,
}

/// One job's progress. Several can take turns on one [`Detectors`].
#[derive(Default)]
pub struct Search {
    /// Made definite by the first step.
    choice: Option<Choice>,
    begun: Option<(Identity, Thresholds, Detection)>,
}

impl Detectors {
    pub fn new(home: &Home, engine: &Engine) -> Self {
        Self { engine: engine.clone(), models_dir: home.models_dir(), slot: Slot::default() }
    }

    pub fn load(&mut self, choice: &Choice) -> Result<&mut Loaded<Detector>, Error> {
        self.slot.get(&Role::Detector.resolve(choice, &self.models_dir), &self.models_dir, &self.engine)
    }

    /// Computes the missing windows nearest to `playhead`, and gives the result after the last.
    pub fn advance(
        &mut self,
        search: &mut Search,
        job: &Job,
        reading: &Reading,
        playhead: Millis,
        cancel: &AtomicBool,
    ) -> Result<Option<Made>, Error> {
        let (words, stamp) = (&reading.track.words, job.detector.clone());
        if let Some(reason) = reason_not_to_search(reading) {
            let half = Half::Segments(Detected { stamp, scores: Err(reason) });
            return Ok(Some(Made { half, substitute: false, notes: Vec::new() }));
        }
        let engine = engine_for(job, &self.engine);
        let choice = search.choice.get_or_insert_with(|| self.choose(job, &engine));
        let loaded = self.slot.get(choice, &self.models_dir, &engine)?;
        // Windows from two models do not mix: if the files changed under way, it starts again.
        let begun = match search.begun.take().filter(|(identity, ..)| *identity == loaded.identity) {
            Some(begun) => begun,
            None => (loaded.identity.clone(), loaded.model.thresholds(), loaded.model.begin(words)?),
        };
        let (identity, thresholds, detection) = search.begun.insert(begun);
        loaded.model.advance(detection, playhead, cancel)?;
        if !detection.is_done() {
            return Ok(None);
        }
        let scores = Scores {
            model: identity.name.clone(),
            adapter: loaded.model.model().on_gpu().map(|model| model.gpu().name().to_owned()),
            thresholds: *thresholds,
            words: words.clone(),
            probabilities: detection.probabilities(),
        };
        Ok(Some(Made {
            substitute: !stamp.names(identity),
            half: Half::Segments(Detected { stamp, scores: Ok(scores) }),
            notes: loaded.notes(),
        }))
    }

    fn choose(&mut self, job: &Job, engine: &Engine) -> Choice {
        let best = Role::Detector.resolve(&job.options.model, &self.models_dir);
        let is_optional =
            job.may_spare_cpu() && best != Choice::Builtin && Choice::Builtin.detector(&self.models_dir).is_ok();
        let mut runs_on_gpu = || {
            let Ok(Some(_open)) = engine.gpu() else { return false };
            self.slot.get(&best, &self.models_dir, engine).is_ok_and(|loaded| loaded.model.model().on_gpu().is_some())
        };
        if is_optional && !runs_on_gpu() { Choice::Builtin } else { best }
    }

    pub fn unload(&mut self) {
        self.slot.unload();
    }
}

impl Loaded<Detector> {
    pub fn notes(&self) -> Vec<String> {
        self.note.iter().cloned().chain(cpu_note("detector", self.model.model())).collect()
    }
}

impl Search {
    /// Windows done, and in all.
    pub fn progress(&self) -> Option<(usize, usize)> {
        self.begun.as_ref().map(|(.., detection)| detection.progress())
    }

    /// Whether every window that touches this stretch is done.
    pub fn is_settled(&self, from: Millis, to: Millis) -> bool {
        self.begun.as_ref().is_some_and(|(.., detection)| detection.is_settled(from, to))
    }

    /// What the windows so far show. A segment is not confident while another window could change it.
    pub fn segments(&self, words: &[Word], sensitivity: f64) -> Vec<Segment> {
        let Some((_, thresholds, detection)) = &self.begun else { return Vec::new() };
        let mut segments = sponsor::segments(words, &detection.probabilities(), *thresholds, sensitivity);
        for segment in &mut segments {
            // A read goes on across a silence of any length, so the words on either side count too.
            let before = &words[words_before(words, segment.start - REACH).saturating_sub(1)];
            let after = &words[words_before(words, segment.end + REACH).min(words.len() - 1)];
            segment.confident &= detection.is_settled(before.start, after.start);
        }
        segments
    }
}

fn reason_not_to_search(Reading { track, language }: &Reading) -> Option<Reason> {
    let (code, message) = if !language.is_english() {
        (ReasonCode::NotEnglish, format!("The detector reads only English, and this track is {language}."))
    } else if track.words.len() < MIN_WORDS {
        (
            ReasonCode::TooShort,
            format!("The detector needs {MIN_WORDS} words, and this track has {}.", track.words.len()),
        )
    } else {
        return None;
    };
    Some(Reason { code, message })
}
