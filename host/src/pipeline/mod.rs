//! A track in, an analysis out. Its two halves, segments and captions, do not depend on each other.

mod choice;
mod slot;

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use skipline_captions::{Language, Track};
use skipline_engine::{Device, Engine, Error, Model};
use skipline_linebreak::{BreakModel, ModelError, mostly_chinese};
use skipline_models::catalog::Published;

pub use choice::{BUILTIN, Choice, Identity};
pub use slot::{Loadable, Loaded, Slot};

use crate::analysis::{Analysis, Caption, DeviceKind, Reason, ReasonCode, seconds};
use crate::bilingual::Bilingual;
use crate::home::Home;
use crate::sponsor::{self, Detector, MIN_WORDS, Probabilities};

pub struct Options {
    pub model: Choice,
    pub line_model: Choice,
    pub width: usize,
    pub sensitivity: f64,
}

pub struct Pipeline {
    engine: Engine,
    models_dir: PathBuf,
    detector: Slot<Detector>,
    line_breaker: Slot<Option<Bilingual>>,
}

impl Pipeline {
    /// Loads nothing and touches no GPU.
    pub fn new(home: &Home, device: Device) -> Self {
        let engine = Engine::new(device, home.engine_dir());
        Self { engine, models_dir: home.models_dir(), detector: Slot::default(), line_breaker: Slot::default() }
    }

    pub fn detector(&mut self, choice: &Choice) -> Result<&mut Loaded<Detector>, Error> {
        let choice = choice.or_installed(&[Published::Base, Published::Large], &self.models_dir);
        self.detector.get(&choice, &self.models_dir, &self.engine)
    }

    /// `auto` is the published model only for Chinese: in English the built-in scorer is the better one.
    pub fn line_breaker(&mut self, choice: &Choice, chinese: bool) -> Result<&mut Loaded<Option<Bilingual>>, Error> {
        let choice = choice.or_installed(if chinese { &[Published::Bilingual] } else { &[] }, &self.models_dir);
        self.line_breaker.get(&choice, &self.models_dir, &self.engine)
    }

    /// Also gives each word's probabilities, unless the track was not searched. `progress` gets windows done and in all.
    pub fn analyze(
        &mut self,
        video_id: String,
        (track, language): (&Track, &Language),
        options: &Options,
        mut progress: impl FnMut(usize, usize),
    ) -> anyhow::Result<(Analysis, Vec<Probabilities>)> {
        let never = AtomicBool::new(false);
        let breaker =
            self.line_breaker(&options.line_model, mostly_chinese(track.words.iter().map(|word| &*word.text)))?;
        let cues = breaker.lay_out(&never, |model| skipline_linebreak::cues(track, options.width, model))?;
        let mut analysis = Analysis {
            video_id,
            model: None,
            device: None,
            adapter: None,
            line_model: breaker.identity.name.clone(),
            cached: false,
            duration: seconds(track.words.iter().map(|word| word.end).max().unwrap_or(0)),
            reason: reason_not_to_search(track, language),
            notes: breaker.notes(),
            segments: Vec::new(),
            captions: cues.into_iter().map(Caption::from).collect(),
        };
        if analysis.reason.is_some() {
            return Ok((analysis, Vec::new()));
        }

        let loaded = self.detector(&options.model)?;
        let mut detection = loaded.model.begin(&track.words)?;
        while !detection.is_done() {
            let (done, total) = detection.progress();
            progress(done, total);
            loaded.model.advance(&mut detection, 0, &never)?;
        }
        let (probabilities, gpu) = (detection.probabilities(), loaded.model.model().on_gpu());
        analysis.segments =
            sponsor::segments(&track.words, &probabilities, loaded.model.thresholds(), options.sensitivity);
        analysis.model = Some(loaded.identity.name.clone());
        analysis.device = Some(if gpu.is_some() { DeviceKind::Gpu } else { DeviceKind::Cpu });
        analysis.adapter = gpu.map(|model| model.gpu().name().to_owned());
        analysis.notes.extend(loaded.notes());
        Ok((analysis, probabilities))
    }
}

pub fn reason_not_to_search(track: &Track, language: &Language) -> Option<Reason> {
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

impl Loaded<Detector> {
    pub fn notes(&self) -> Vec<String> {
        self.note.iter().cloned().chain(cpu_note("detector", self.model.model())).collect()
    }
}

impl Loaded<Option<Bilingual>> {
    /// Calls one of the layout functions with this model.
    pub fn lay_out<T>(
        &mut self,
        cancel: &AtomicBool,
        layout: impl FnOnce(Option<&mut dyn BreakModel>) -> Result<T, ModelError>,
    ) -> anyhow::Result<T> {
        let mut scoring = self.model.as_mut().map(|model| model.scoring(cancel));
        layout(scoring.as_mut().map(|scoring| scoring as &mut dyn BreakModel)).map_err(anyhow::Error::from_boxed)
    }

    pub fn notes(&self) -> Vec<String> {
        let on_cpu = self.model.as_ref().and_then(|model| cpu_note("line breaker", model.model()));
        self.note.iter().cloned().chain(on_cpu).collect()
    }
}

fn cpu_note(role: &str, model: &Model) -> Option<String> {
    model.note().map(|why| format!("The {role} ran on the CPU: {why}."))
}
