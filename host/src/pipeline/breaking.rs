//! The captions half: choosing a line breaker and laying a track out with it.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use skipline_engine::{Engine, Error};
use skipline_linebreak::{BreakModel, ModelError, mostly_chinese};

use super::stamp::Role;
use super::{Choice, Half, Job, LaidOut, Loaded, Made, Reading, Slot, cpu_note, engine_for};
use crate::bilingual::Bilingual;
use crate::home::Home;

pub struct LineBreakers {
    engine: Engine,
    models_dir: PathBuf,
    slot: Slot<Option<Bilingual>>,
}

impl LineBreakers {
    pub fn new(home: &Home, engine: &Engine) -> Self {
        Self { engine: engine.clone(), models_dir: home.models_dir(), slot: Slot::default() }
    }

    /// `auto` is the published model only for Chinese: in English the built-in scorer is the better one.
    pub fn resolve<'a>(choice: &Choice, text: impl IntoIterator<Item = &'a str>, models_dir: &Path) -> Choice {
        match Role::LineBreaker.resolve(choice, models_dir) {
            Choice::Published(_) if *choice == Choice::Auto && !mostly_chinese(text) => Choice::Builtin,
            definite => definite,
        }
    }

    /// The line breaker for `text`.
    pub fn load<'a>(
        &mut self,
        choice: &Choice,
        text: impl IntoIterator<Item = &'a str>,
    ) -> Result<&mut Loaded<Option<Bilingual>>, Error> {
        self.slot.get(&Self::resolve(choice, text, &self.models_dir), &self.models_dir, &self.engine)
    }

    pub fn lay_out(&mut self, job: &Job, reading: &Reading, cancel: &AtomicBool) -> anyhow::Result<Made> {
        let choice = Self::resolve(&job.options.line_model, reading.texts(), &self.models_dir);
        let loaded = self.slot.get(&choice, &self.models_dir, &engine_for(job, &self.engine))?;
        let laid_out = LaidOut {
            cues: loaded.lay_out(cancel, |model| skipline_linebreak::cues(&reading.track, job.options.width, model))?,
            stamp: job.line_breaker.clone(),
            track_label: job.options.track_label.clone(),
            language: reading.language.tag().map(str::to_owned),
            line_model: loaded.identity.name.clone(),
            width: job.options.width,
            track: reading.track.clone(),
        };
        Ok(Made { half: Half::Captions(laid_out), substitute: loaded.note.is_some(), notes: loaded.notes() })
    }

    pub fn unload(&mut self) {
        self.slot.unload();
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
