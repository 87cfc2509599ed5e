//! Fetches published models: the only code in Skipline that uses the network.
//!
//! A download grows in `<model>/partial/`, under its digest's name. Only when all of a model's files are there and
//! verified do they get the names that the loader reads.

mod expected;
mod hub;
#[cfg(test)]
mod tests;
mod transfer;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use crate::catalog::{Published, Source, try_lock};
use expected::Expected;
use hub::Hub;

/// Lists the revision and digest of each file of a finished download.
const RECORD: &str = "source.json";
const PARTIAL: &str = "partial";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Another process is pulling the same model.
    Waiting,
    Verifying,
    Downloading,
    /// Pausing after a failed request.
    Retrying,
}

/// Bytes of the whole model. `total` is 0 until the hub has told the sizes.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub stage: Stage,
    pub done: u64,
    pub total: u64,
}

#[derive(Debug, thiserror::Error)]
pub enum PullError {
    #[error("the download was cancelled")]
    Cancelled,
    #[error("{url} answered with HTTP status {status}")]
    Refused { url: String, status: u16 },
    #[error("could not fetch {url}: {reason}")]
    Network { url: String, reason: String },
    #[error("{url} does not have the expected size and checksum, so it was discarded")]
    WrongBytes { url: String },
    #[error("{url} gives no size and checksum for {file}")]
    NotListed { url: String, file: String },
    #[error("{}: {error}", path.display())]
    Disk { path: PathBuf, error: io::Error },
}

impl Published {
    /// Downloads whichever of the model's files are missing or damaged, from `HF_ENDPOINT` or else the public hub.
    ///
    /// `on_progress` is called often, also during pauses, and cancels by returning `Break`. What has arrived is kept
    /// for the next call. A sound installed model costs no request.
    pub fn pull(
        self,
        models_dir: &Path,
        mut on_progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<(), PullError> {
        pull(&Hub::from_env(), self.sources(), &self.folder(models_dir), &mut on_progress)
    }

    /// Whether `pull` made the model's folder, which may instead have been copied in by hand.
    pub fn was_downloaded(self, models_dir: &Path) -> bool {
        [RECORD, PARTIAL].iter().any(|name| self.folder(models_dir).join(name).exists())
    }

    /// The files that are missing, or differ from their pin or from the digest recorded at their download.
    pub fn damaged_files(self, models_dir: &Path) -> Result<Vec<&'static str>, PullError> {
        damaged_files(self.sources(), &self.folder(models_dir))
    }
}

fn damaged_files(sources: &[Source], folder: &Path) -> Result<Vec<&'static str>, PullError> {
    let record = read_record(folder);
    let mut damaged = Vec::new();
    for source in sources {
        let path = folder.join(source.local);
        let sound = match Expected::known(source, &record) {
            Some(expected) => expected.matches(&path)?,
            None => path.is_file(),
        };
        if !sound {
            damaged.push(source.local);
        }
    }
    Ok(damaged)
}

fn pull(
    hub: &Hub,
    sources: &[Source],
    folder: &Path,
    on_progress: &mut dyn FnMut(Progress) -> ControlFlow<()>,
) -> Result<(), PullError> {
    let mut meter = Meter { on_progress, earlier_files: 0, this_file: 0, total: 0 };
    let models_dir = folder.parent().unwrap_or(folder);
    fs::create_dir_all(models_dir).map_err(on_disk(models_dir))?;
    let _lock = loop {
        match try_lock(folder).map_err(on_disk(folder))? {
            Some(lock) => break lock,
            None => meter.pause(Stage::Waiting, Duration::from_millis(100))?,
        }
    };

    let record = read_record(folder);
    let files = hub.resolve(sources, &record, &mut meter)?;
    meter.total = files.iter().map(|file| file.bytes).sum();

    let partial = folder.join(PARTIAL);
    let mut arrived = Vec::new();
    for file in &files {
        meter.report(Stage::Verifying)?;
        let path = folder.join(&file.local);
        if !file.matches(&path)? {
            fs::create_dir_all(&partial).map_err(on_disk(&partial))?;
            let part = partial.join(file.digest.hex());
            transfer::fetch(hub, file, &part, &mut meter)?;
            arrived.push((part, path));
        }
        meter.earlier_files += file.bytes;
        meter.this_file = 0;
    }
    meter.report(Stage::Verifying)?;

    if !arrived.is_empty() {
        let json = serde_json::to_vec_pretty(&files).expect("the record holds only strings and numbers");
        fs::write(partial.join(RECORD), json).map_err(on_disk(&partial))?;
        arrived.insert(0, (partial.join(RECORD), folder.join(RECORD)));
    }
    for (part, path) in &arrived {
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| fs::rename(part, path))
            .map_err(on_disk(path))?;
    }
    if partial.exists() {
        fs::remove_dir_all(&partial).map_err(on_disk(&partial))?;
    }
    Ok(())
}

/// Without a readable record, the hub is asked again.
fn read_record(folder: &Path) -> Vec<Expected> {
    fs::read(folder.join(RECORD)).ok().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
}

fn on_disk(path: &Path) -> impl Fn(io::Error) -> PullError {
    move |error| PullError::Disk { path: path.to_owned(), error }
}

/// Tells the caller how far a pull is, and hears whether to go on.
struct Meter<'a> {
    on_progress: &'a mut dyn FnMut(Progress) -> ControlFlow<()>,
    earlier_files: u64,
    this_file: u64,
    total: u64,
}

impl Meter<'_> {
    fn report(&mut self, stage: Stage) -> Result<(), PullError> {
        match (self.on_progress)(Progress { stage, done: self.earlier_files + self.this_file, total: self.total }) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(PullError::Cancelled),
        }
    }

    fn pause(&mut self, stage: Stage, duration: Duration) -> Result<(), PullError> {
        let end = Instant::now() + duration;
        loop {
            self.report(stage)?;
            match end.checked_duration_since(Instant::now()) {
                Some(left) => thread::sleep(left.min(Duration::from_millis(100))),
                None => return Ok(()),
            }
        }
    }
}
