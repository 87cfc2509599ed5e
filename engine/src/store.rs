//! What the engine keeps between runs: packed weights, and verdicts about this machine's GPU.
//! All of it can be made again, so a folder that cannot be written costs time and nothing else.

use std::fs::{self, File};
use std::io::{self, BufRead, Read, Seek, Write};
use std::path::{Path, PathBuf};

use memmap2::{Mmap, MmapOptions};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use skipline_models::{ModelFile, short_digest};

use crate::kernels::TEMPLATES;
use crate::program::{Plan, Program};
use crate::{Error, ModelSpec};

/// Raise it when `Plan` or the packing changes. A change to a kernel's source is noticed without it.
const FORMAT: u32 = 1;
/// One attempt may have been ended by the user. Two in a row point at the driver.
const MAX_UNFINISHED: u32 = 2;

#[derive(Clone, Debug)]
pub struct Store {
    pub folder: PathBuf,
    pub writable: bool,
}

#[derive(Serialize, Deserialize)]
enum Verdict<T> {
    Unfinished(u32),
    Failed(String),
    Passed(T),
}

/// The first line of a file of packed weights.
#[derive(Serialize, Deserialize)]
struct Header {
    /// The ONNX file, unless it is built in.
    source: Option<PathBuf>,
    key: String,
    plan: Plan,
}

impl Store {
    /// The outcome of `trial`, which is run only if none is remembered for `subject`. The attempt is noted first, so
    /// that a driver which takes the process down is given up on. `insist` repeats whatever did not pass.
    pub fn verdict<T: Serialize + DeserializeOwned>(
        &self,
        subject: &str,
        insist: bool,
        trial: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        // Held until the end, so that a second process waits for this attempt and does not take it for a crash.
        let mut file = self.open_verdict(subject).and_then(|file| file.lock().map(|()| file)).ok();
        let unfinished = match file.as_mut().and_then(read_verdict) {
            Some(Verdict::Passed(outcome)) => return Ok(outcome),
            Some(Verdict::Failed(why)) if !insist => return Err(Error::Gpu(why)),
            Some(Verdict::Unfinished(MAX_UNFINISHED..)) if !insist => {
                return Err(Error::Gpu("the GPU's driver crashed or hung twice; `--device gpu` tries it again".into()));
            }
            Some(Verdict::Unfinished(count)) => count,
            _ => 0,
        };
        let mut note = |verdict: Verdict<&T>| {
            if let Some(Err(error)) = file.as_mut().filter(|_| self.writable).map(|file| write_verdict(file, &verdict))
            {
                log::warn!("a verdict on the GPU was not stored: {error}");
            }
        };
        note(Verdict::Unfinished(unfinished + 1));
        let outcome = trial();
        note(match &outcome {
            Ok(outcome) => Verdict::Passed(outcome),
            Err(Error::Wrong(why)) => Verdict::Failed(why.clone()),
            // A lost device or a full memory may be fine next time.
            Err(_) => Verdict::Unfinished(0),
        });
        outcome
    }

    pub fn has_passed(&self, subject: &str) -> bool {
        let mut file = File::open(self.verdict_path(subject)).ok();
        matches!(file.as_mut().and_then(read_verdict::<serde_json::Value>), Some(Verdict::Passed(_)))
    }

    fn verdict_path(&self, subject: &str) -> PathBuf {
        self.folder.join(format!("{}.verdict", versioned(subject)))
    }

    fn open_verdict(&self, subject: &str) -> io::Result<File> {
        if self.writable {
            self.create_folder()?;
        }
        File::options().read(true).write(self.writable).create(self.writable).open(self.verdict_path(subject))
    }

    /// For its owner alone, since it may be what creates the folder of the viewer's history.
    fn create_folder(&self) -> io::Result<()> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.folder)
    }

    pub fn program(&self, spec: &ModelSpec) -> Option<Program> {
        let file = File::open(self.program_path(spec)).ok()?;
        let (header, offset) = read_header(&file).filter(|(header, _)| Some(&header.key) == key(spec).as_ref())?;
        // SAFETY: these files are only ever replaced by a rename, never written in place.
        let weights: Mmap = unsafe { MmapOptions::new().offset(offset).map(&file) }.ok()?;
        let is_whole = header.plan.tensors.last().is_some_and(|(start, length)| start + length == weights.len());
        is_whole.then(|| Program { plan: header.plan, weights: Box::new(weights) })
    }

    pub fn keep_program(&self, spec: &ModelSpec, program: &Program) {
        let write = |key| {
            self.create_folder()?;
            let source = if let ModelFile::Path(path) = &spec.file { Some(fs::canonicalize(path)?) } else { None };
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            writeln!(file, "{}", serde_json::to_string(&Header { source, key, plan: program.plan.clone() })?)?;
            file.write_all((*program.weights).as_ref())?;
            file.as_file().sync_all()?;
            io::Result::Ok(file.persist(self.program_path(spec))?)
        };
        if let Some(Err(error)) = key(spec).filter(|_| self.writable).map(write) {
            log::warn!("the packed weights of {} were not stored: {error}", spec.file);
        }
    }

    /// One for each ONNX file, so that a new version of the file replaces it.
    fn program_path(&self, spec: &ModelSpec) -> PathBuf {
        let source = match &spec.file {
            ModelFile::Path(path) => fs::canonicalize(path).unwrap_or_default().display().to_string(),
            embedded => embedded.to_string(),
        };
        self.folder.join(format!("{}.weights", short_digest(&source)))
    }
}

/// Deletes the packed weights of models that are gone.
pub fn sweep(folder: &Path) {
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let is_orphan = || {
            let header = File::open(&path).ok().and_then(|file| read_header(&file));
            header.is_none_or(|(header, _)| header.source.is_some_and(|source| !source.exists()))
        };
        if path.extension().is_some_and(|extension| extension == "weights") && is_orphan() {
            _ = fs::remove_file(&path);
        }
    }
}

fn key(spec: &ModelSpec) -> Option<String> {
    Some(versioned(&format!("{} {}", spec.file.stamp().ok()?, spec.max_tokens)))
}

fn versioned(subject: &str) -> String {
    short_digest(&format!("{FORMAT} {TEMPLATES:?} {subject}"))
}

fn read_header(file: &File) -> Option<(Header, u64)> {
    let mut line = Vec::new();
    io::BufReader::new(file).read_until(b'\n', &mut line).ok()?;
    Some((serde_json::from_slice(&line).ok()?, line.len() as u64))
}

fn read_verdict<T: DeserializeOwned>(file: &mut File) -> Option<Verdict<T>> {
    let mut text = String::new();
    file.read_to_string(&mut text).ok()?;
    serde_json::from_str(&text).ok()
}

fn write_verdict(file: &mut File, verdict: &impl Serialize) -> io::Result<()> {
    file.set_len(0)?;
    file.rewind()?;
    file.write_all(&serde_json::to_vec(verdict)?)?;
    // A bad driver can take the whole machine down.
    file.sync_data()
}

#[cfg(test)]
mod tests {
    use std::panic::catch_unwind;

    use super::*;

    fn store(folder: &tempfile::TempDir) -> Store {
        Store { folder: folder.path().join("engine"), writable: true }
    }

    #[test]
    fn a_trial_that_never_ends_is_given_up_after_two_attempts_until_insisted_on() {
        let folder = tempfile::tempdir().unwrap();
        let store = store(&folder);
        for _ in 0..2 {
            assert!(catch_unwind(|| store.verdict::<u8>("proof", false, || panic!("the driver crashes"))).is_err());
        }
        assert!(store.verdict("proof", false, || Ok(1)).unwrap_err().to_string().contains("crashed or hung"));
        assert_eq!(store.verdict("proof", true, || Ok(2)).unwrap(), 2);
        assert_eq!(store.verdict("proof", false, || Ok(3)).unwrap(), 2);
    }

    #[test]
    fn wrong_numbers_are_remembered_and_a_passing_fault_is_not() {
        let folder = tempfile::tempdir().unwrap();
        let store = store(&folder);
        for _ in 0..3 {
            assert!(store.verdict::<u8>("busy", false, || Err(Error::Gpu("out of memory".into()))).is_err());
        }
        assert_eq!(store.verdict("busy", false, || Ok(1)).unwrap(), 1);
        assert!(store.verdict::<u8>("wrong", false, || Err(Error::Wrong("off".into()))).is_err());
        assert_eq!(store.verdict("wrong", false, || Ok(1)).unwrap_err().to_string(), "off");
    }

    #[test]
    fn a_store_that_is_not_writable_still_answers_and_creates_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store { writable: false, ..store(&folder) };
        assert_eq!(store.verdict("proof", false, || Ok(1)).unwrap(), 1);
        assert!(!store.folder.exists());
    }
}
