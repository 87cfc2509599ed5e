//! Holds the model that was last used, and loads another only when the choice or the files change.

use std::path::Path;

use skipline_engine::{Engine, Error};

use super::choice::{Choice, Identity};
use crate::bilingual::Bilingual;
use crate::sponsor::Detector;

pub struct Slot<M> {
    held: Option<(Asked, Loaded<M>)>,
}

/// A choice and the files that it stood for. After a fallback, that is not the loaded model.
type Asked = (Choice, Option<Identity>);

pub struct Loaded<M> {
    pub identity: Identity,
    pub model: M,
    /// Why this is not the model that was asked for.
    pub note: Option<String>,
}

pub trait Loadable: Sized {
    fn identify(choice: &Choice, models_dir: &Path) -> Result<Identity, Error>;
    fn load(choice: &Choice, models_dir: &Path, engine: &Engine) -> Result<(Identity, Self), Error>;
}

impl<M: Loadable> Slot<M> {
    pub fn get(&mut self, choice: &Choice, models_dir: &Path, engine: &Engine) -> Result<&mut Loaded<M>, Error> {
        let wanted = (choice.clone(), M::identify(choice, models_dir).ok());
        // Dropped first, so that two models are never on the GPU at once.
        let held = match self.held.take().filter(|(asked, _)| *asked == wanted) {
            Some(held) => held,
            None => (wanted, load(choice, models_dir, engine)?),
        };
        Ok(&mut self.held.insert(held).1)
    }

    pub fn unload(&mut self) {
        self.held = None;
    }
}

impl<M> Default for Slot<M> {
    fn default() -> Self {
        Self { held: None }
    }
}

fn load<M: Loadable>(choice: &Choice, models_dir: &Path, engine: &Engine) -> Result<Loaded<M>, Error> {
    let ((identity, model), note) = match M::load(choice, models_dir, engine) {
        Err(Error::Model(error)) if choice.gives_way() => (
            M::load(&Choice::Builtin, models_dir, engine)?,
            Some(format!("The built-in model ran instead of {error}.")),
        ),
        loaded => (loaded?, None),
    };
    Ok(Loaded { identity, model, note })
}

impl Loadable for Detector {
    fn identify(choice: &Choice, models_dir: &Path) -> Result<Identity, Error> {
        Ok(choice.detector(models_dir)?.0)
    }

    fn load(choice: &Choice, models_dir: &Path, engine: &Engine) -> Result<(Identity, Self), Error> {
        let (identity, files) = choice.detector(models_dir)?;
        Ok((identity, Detector::load(&files, engine)?))
    }
}

/// None is the built-in scorer.
impl Loadable for Option<Bilingual> {
    fn identify(choice: &Choice, models_dir: &Path) -> Result<Identity, Error> {
        Ok(choice.line_breaker(models_dir)?.0)
    }

    fn load(choice: &Choice, models_dir: &Path, engine: &Engine) -> Result<(Identity, Self), Error> {
        let (identity, files) = choice.line_breaker(models_dir)?;
        Ok((identity, files.map(|files| Bilingual::load(&files, engine)).transpose()?))
    }
}
