//! Files beside a video. A receipt, `STEM.skipline`, tells ours from the user's, so a file that we did not write,
//! or that was edited since, is never replaced unasked. It lies beside them so that it outlives the cache.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::Context;
use skipline_models::short_digest;

use super::{file_name, with_suffix};
use crate::files::{read_input, replace, shown};

const RECEIPT: &str = ".skipline";

pub struct Sidecars {
    base: PathBuf,
    /// The digest of what we wrote, by suffix.
    receipt: BTreeMap<String, String>,
}

#[derive(PartialEq)]
pub enum Written {
    Anew,
    AsBefore,
    /// This file of the user's is in the way.
    Not(PathBuf),
}

impl Sidecars {
    pub fn of(base: &Path) -> anyhow::Result<Self> {
        let path = with_suffix(base, RECEIPT);
        let read = || anyhow::Ok(existing(&path)?.map(|bytes| serde_json::from_slice(&bytes)).transpose()?);
        Ok(Self { base: base.to_owned(), receipt: read().with_context(|| shown(&path))?.unwrap_or_default() })
    }

    /// Whether `bytes` are what we wrote to `path`.
    pub fn wrote(&self, path: &Path, bytes: &[u8]) -> bool {
        let recorded = file_name(path).strip_prefix(&file_name(&self.base)).and_then(|suffix| self.receipt.get(suffix));
        recorded.is_some_and(|digest| *digest == short_digest(&String::from_utf8_lossy(bytes)))
    }

    pub fn write(&mut self, suffix: &str, contents: &str, force: bool) -> anyhow::Result<Written> {
        let path = with_suffix(&self.base, suffix);
        match existing(&path).with_context(|| shown(&path))? {
            // Being the same does not make it ours: it may be the user's only track.
            Some(bytes) if bytes == contents.as_bytes() => return Ok(Written::AsBefore),
            Some(bytes) if !force && !self.wrote(&path, &bytes) => return Ok(Written::Not(path)),
            _ => {}
        }
        // The receipt goes first, so that an interrupted run leaves no new file that passes for the user's.
        self.record(suffix, contents)?;
        replace(&path, contents).with_context(|| shown(&path))?;
        Ok(Written::Anew)
    }

    /// Removes a file of ours that no longer holds true.
    pub fn withdraw(&mut self, suffix: &str) -> anyhow::Result<()> {
        if !self.receipt.contains_key(suffix) {
            return Ok(());
        }
        let path = with_suffix(&self.base, suffix);
        if existing(&path).with_context(|| shown(&path))?.is_some_and(|bytes| self.wrote(&path, &bytes)) {
            fs::remove_file(&path).with_context(|| shown(&path))?;
        }
        self.receipt.remove(suffix);
        self.save()
    }

    fn record(&mut self, suffix: &str, contents: &str) -> anyhow::Result<()> {
        let digest = short_digest(contents);
        if self.receipt.insert(suffix.to_owned(), digest.clone()) == Some(digest) { Ok(()) } else { self.save() }
    }

    fn save(&self) -> anyhow::Result<()> {
        let path = with_suffix(&self.base, RECEIPT);
        let saved = match self.receipt.len() {
            0 => fs::remove_file(&path),
            _ => replace(&path, &(serde_json::to_string_pretty(&self.receipt)? + "\n")),
        };
        saved.with_context(|| shown(&path))
    }
}

fn existing(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match read_input(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}
