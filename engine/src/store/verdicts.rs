//! Trials that run once per machine. An attempt is noted beforehand, so that a driver which takes the process
//! down is given up on and causes no loop.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Store, create_private_folder, versioned};
use crate::Error;

/// One attempt may have been ended by the user. Two in a row point at the driver.
const MAX_UNFINISHED: u32 = 2;
/// After this long, what was given up on gets another attempt.
const PAUSE: Duration = Duration::from_secs(7 * 24 * 3600);
/// An attempt that is older when the process leaves has hung, and counts.
const LONGEST_ATTEMPT: Duration = Duration::from_secs(30);

static ATTEMPTS: Mutex<Vec<Weak<Attempt>>> = Mutex::new(Vec::new());

#[derive(Serialize, Deserialize)]
enum Verdict<T> {
    Unfinished(u32),
    Failed(String),
    Passed(T),
}

struct Attempt {
    file: File,
    began: Instant,
    unfinished_before: u32,
}

impl Store {
    /// The outcome of `trial`, which is run only if none is remembered for `subject`. `insist` repeats whatever
    /// did not pass.
    pub fn verdict<T: Serialize + DeserializeOwned>(
        &self,
        subject: &str,
        insist: bool,
        trial: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        // Held until the end, so that a second process waits for this attempt and does not take it for a crash.
        let Ok(file) = self.open_verdict(subject).and_then(|file| file.lock().map(|()| file)) else { return trial() };
        let unfinished_before = match recall(&file, insist) {
            Recalled::Outcome(outcome) => return outcome,
            Recalled::Open { .. } if !self.writable => return trial(),
            Recalled::Open { unfinished } => unfinished,
        };
        let attempt = Arc::new(Attempt { file, began: Instant::now(), unfinished_before });
        {
            let mut attempts = ATTEMPTS.lock().expect("nothing panics with the list held");
            attempts.retain(|attempt| attempt.strong_count() > 0);
            attempts.push(Arc::downgrade(&attempt));
            attempt.note(Verdict::<()>::Unfinished(unfinished_before + 1));
        }
        let outcome = trial();
        attempt.note(match &outcome {
            Ok(outcome) => Verdict::Passed(outcome),
            Err(Error::Wrong(why)) => Verdict::Failed(why.clone()),
            // A lost device or a full memory may be fine next time, but must not reset the display at every start.
            Err(_) => Verdict::Unfinished(unfinished_before + 1),
        });
        outcome
    }

    /// What [`Self::verdict`] would give without a trial.
    pub fn remembered<T: DeserializeOwned>(&self, subject: &str, insist: bool) -> Option<Result<T, Error>> {
        let file = File::open(self.verdict_path(subject)).ok()?;
        file.lock_shared().ok()?;
        match recall(&file, insist) {
            Recalled::Outcome(outcome) => Some(outcome),
            Recalled::Open { .. } => None,
        }
    }

    fn verdict_path(&self, subject: &str) -> PathBuf {
        self.folder.join(format!("{}.verdict", versioned(subject)))
    }

    fn open_verdict(&self, subject: &str) -> io::Result<File> {
        if self.writable {
            create_private_folder(&self.folder)?;
        }
        File::options().read(true).write(self.writable).create(self.writable).open(self.verdict_path(subject))
    }
}

/// For a process that is about to leave of its own accord: its running trials are not the driver's fault.
pub fn withdraw_attempts() {
    let attempts = ATTEMPTS.lock().expect("nothing panics with the list held");
    for attempt in attempts.iter().filter_map(Weak::upgrade).filter(|attempt| attempt.began.elapsed() < LONGEST_ATTEMPT)
    {
        attempt.note(Verdict::<()>::Unfinished(attempt.unfinished_before));
    }
}

enum Recalled<T> {
    Outcome(Result<T, Error>),
    Open { unfinished: u32 },
}

fn recall<T: DeserializeOwned>(mut file: &File, insist: bool) -> Recalled<T> {
    let age = file.metadata().and_then(|file| file.modified()).ok().and_then(|modified| modified.elapsed().ok());
    let mut text = String::new();
    match file.read_to_string(&mut text).ok().and_then(|_| serde_json::from_str(&text).ok()) {
        Some(Verdict::Passed(outcome)) => Recalled::Outcome(Ok(outcome)),
        Some(Verdict::Failed(why)) if !insist => Recalled::Outcome(Err(Error::Wrong(why))),
        Some(Verdict::Unfinished(MAX_UNFINISHED..)) if !insist && age.is_none_or(|age| age < PAUSE) => {
            Recalled::Outcome(Err(Error::Gpu("the GPU's driver failed twice; `--device gpu` tries it again".into())))
        }
        Some(Verdict::Unfinished(unfinished)) => Recalled::Open { unfinished },
        _ => Recalled::Open { unfinished: 0 },
    }
}

impl Attempt {
    fn note(&self, verdict: Verdict<impl Serialize>) {
        let write = |mut file: &File| {
            file.set_len(0)?;
            file.rewind()?;
            file.write_all(&serde_json::to_vec(&verdict)?)?;
            // A bad driver can take the whole machine down.
            file.sync_data()
        };
        if let Err(error) = write(&self.file) {
            log::warn!("a verdict on the GPU was not stored: {error}");
        }
    }
}

#[cfg(test)]
mod tests {
    use std::panic::catch_unwind;

    use super::*;

    fn store(folder: &tempfile::TempDir) -> Store {
        Store { folder: folder.path().join("engine"), writable: true }
    }

    #[test]
    fn two_crashes_end_a_trial_until_it_is_insisted_on_and_withdrawn_attempts_do_not_count() {
        let folder = tempfile::tempdir().unwrap();
        let store = store(&folder);
        for _ in 0..3 {
            let leave = || {
                withdraw_attempts();
                panic!("the process leaves")
            };
            assert!(catch_unwind(|| store.verdict::<u8>("proof", false, leave)).is_err());
        }
        for _ in 0..2 {
            assert!(catch_unwind(|| store.verdict::<u8>("proof", false, || panic!("the driver crashes"))).is_err());
        }
        assert!(store.verdict("proof", false, || Ok(1)).unwrap_err().to_string().contains("failed twice"));
        assert_eq!(store.verdict("proof", true, || Ok(2)).unwrap(), 2);
        assert_eq!(store.verdict("proof", false, || Ok(3)).unwrap(), 2);
    }

    #[test]
    fn wrong_numbers_are_remembered_and_a_fault_only_if_it_repeats() {
        let folder = tempfile::tempdir().unwrap();
        let store = store(&folder);
        for subject in ["busy", "broken", "broken"] {
            assert!(store.verdict::<u8>(subject, false, || Err(Error::Gpu("device lost".into()))).is_err());
        }
        assert_eq!(store.verdict("busy", false, || Ok(1)).unwrap(), 1);
        assert!(store.verdict("broken", false, || Ok(1)).is_err());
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
