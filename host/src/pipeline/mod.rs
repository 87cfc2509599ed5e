//! A track in, an answer out, by way of the cache. Its two halves, segments and captions, do not depend on each other.
//!
//! [`Pipeline`] does one job's halves in turn. The messaging loop gives each half a thread.

mod answer;
mod breaking;
mod choice;
mod detected;
mod job;
mod laid_out;
mod search;
mod slot;
mod stamp;
#[cfg(test)]
mod tests;

use std::sync::atomic::AtomicBool;

pub use answer::{Answer, Wanted, corrected};
pub use breaking::LineBreakers;
pub use choice::{BUILTIN, Choice, Identity};
pub use detected::{Detected, Scores};
pub use job::{Half, Job, Made, Options, Reading, Source, spoken};
pub use laid_out::LaidOut;
pub use search::{Detectors, Search};
use skipline_engine::{Device, Engine, Model};
pub use slot::{Loadable, Loaded, Slot};

use crate::cache::{Cache, Privacy};
use crate::home::Home;

pub struct Pipeline {
    pub detectors: Detectors,
    pub line_breakers: LineBreakers,
    cache: Cache,
}

impl Pipeline {
    /// Loads nothing and touches no GPU and no file.
    pub fn new(home: &Home, device: Device) -> Self {
        let engine = Engine::new(device, home.engine_dir());
        let (detectors, line_breakers) = (Detectors::new(home, &engine), LineBreakers::new(home, &engine));
        Self { detectors, line_breakers, cache: Cache::new(home, Privacy::Normal) }
    }

    /// Adds to a recalled answer the halves that it lacks. `progress` gets the windows done and in all.
    pub fn complete(
        &mut self,
        job: &Job,
        reading: &Reading,
        answer: &mut Answer,
        mut progress: impl FnMut(usize, usize),
    ) -> anyhow::Result<()> {
        let (mut search, never) = (Search::default(), AtomicBool::new(false));
        if job.lacks_captions(answer) {
            let made = self.line_breakers.lay_out(job, reading, &never)?;
            job.keep(&mut self.cache, made, reading, answer);
        }
        while job.lacks_segments(answer) {
            match self.detectors.advance(&mut search, job, reading, 0, &never)? {
                Some(made) => job.keep(&mut self.cache, made, reading, answer),
                None => search.progress().into_iter().for_each(|(done, total)| progress(done, total)),
            }
        }
        Ok(())
    }

    pub fn mark_used(&mut self, answer: &Answer) {
        answer.mark_used(&mut self.cache);
    }
}

/// The engine for one job: a private one leaves no packed weights or verdicts behind.
fn engine_for(job: &Job, engine: &Engine) -> Engine {
    match job.options.privacy {
        Privacy::Normal => engine.clone(),
        Privacy::Private => engine.without_writing(),
    }
}

fn cpu_note(role: &str, model: &Model) -> Option<String> {
    model.note().map(|why| format!("The {role} ran on the CPU: {why}."))
}
