//! Listing, pulling and removing models.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use skipline_engine::Engine;
use skipline_models::catalog::Published;

use super::lane::Worker;
use super::outbox::Responder;
use super::reply::{ErrorCode, Failure, ModelInfo, ModelRole, Models, PartialReply};
use super::tab::Tab;
use crate::home::Home;

const BETWEEN_PROGRESS: Duration = Duration::from_millis(200);
const BUILTIN: [(ModelRole, &str, &str); 2] = [
    (ModelRole::Detector, "built-in sponsor detector", "CC BY-NC-SA 4.0 (non-commercial)"),
    (
        ModelRole::LineBreaker,
        "built-in line breaker",
        "non-commercial (trained on text under CC BY-NC-ND 4.0, CC BY-NC-SA 4.0 and other terms)",
    ),
];

pub enum Change {
    Pull,
    Remove,
}

/// Changes the installed models, one at a time.
pub struct Downloads {
    pub home: Home,
    pub engine: Engine,
}

impl Worker for Downloads {
    type Task = (Arc<Tab>, Change, Published);

    fn step(&mut self, (tab, change, model): Self::Task) -> Option<Self::Task> {
        let responder = &tab.responder;
        if !responder.has_ended() {
            let changed = match change {
                Change::Pull => self.pull(model, responder),
                Change::Remove => {
                    model.remove(&self.home.models_dir()).map(|_| self.engine.sweep()).map_err(Failure::storage)
                }
            };
            responder.finish(changed.map(|()| Models { models: models(&self.home) }));
        }
        None
    }

    fn rest(&mut self) {}
}

impl Downloads {
    fn pull(&self, model: Published, responder: &Responder) -> Result<(), Failure> {
        self.home.create().map_err(Failure::storage)?;
        let mut due = Instant::now();
        let pulled = model.pull(&self.home.models_dir(), |progress| {
            if progress.total > 0 && Instant::now() >= due {
                responder.send(PartialReply::Progress { received: progress.done, total: progress.total });
                due = Instant::now() + BETWEEN_PROGRESS;
            }
            if responder.has_ended() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        pulled.map_err(|error| Failure::because(ErrorCode::Download, "The download failed", error))
    }
}

pub fn models(home: &Home) -> Vec<ModelInfo> {
    let builtin =
        BUILTIN.into_iter().filter(|_| cfg!(feature = "builtin")).map(|(role, description, licence)| ModelInfo {
            name: "builtin".to_owned(),
            role,
            description: description.to_owned(),
            licence: licence.to_owned(),
            bytes: 0,
            installed: true,
        });
    let published = Published::ALL.map(|model| ModelInfo {
        name: model.name().to_owned(),
        role: ModelRole::of(model),
        description: model.purpose().to_owned(),
        licence: model.licence().to_owned(),
        bytes: model.bytes(),
        installed: model.is_installed(&home.models_dir()),
    });
    builtin.chain(published).collect()
}

impl ModelRole {
    pub fn of(model: Published) -> Self {
        match model {
            Published::Base | Published::Large => Self::Detector,
            Published::Bilingual => Self::LineBreaker,
        }
    }
}
