//! The published models: what they are, which files they have, and where those lie once installed.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{fmt, io};

/// A model that its author publishes on the Hugging Face hub.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Published {
    Base,
    Large,
    Bilingual,
}

/// One file of a model, and where the hub has it.
#[derive(Clone, Copy, Debug)]
pub struct Source {
    /// Its path in the installed folder.
    pub local: &'static str,
    /// Its path in the repository.
    pub remote: &'static str,
    /// The first one that serves the file is used.
    pub repositories: &'static [&'static str],
    /// Without a pin, the first download takes the hub's current revision and digest.
    pub pin: Option<Pin>,
}

#[derive(Clone, Copy, Debug)]
pub struct Pin {
    pub revision: &'static str,
    pub bytes: u64,
    pub sha256: &'static str,
}

const fn detector(local: &'static str, remote: &'static str, bytes: u64, sha256: &'static str) -> Source {
    let pin = Some(Pin { revision: "3468d080e70e4be8272d979ce5fd10bcea7cf9f5", bytes, sha256 });
    Source { local, remote, repositories: &["edde746/sponsorskip-modernbert"], pin }
}

const fn unpinned(path: &'static str, repositories: &'static [&'static str]) -> Source {
    Source { local: path, remote: path, repositories, pin: None }
}

const GRAPH: &str = "detector_fp16.onnx";
const META: &str = "detector_meta.json";
const TOKENIZER: Source = detector(
    "tokenizer/tokenizer.json",
    "tokenizer/tokenizer.json",
    3_583_228,
    "6c8aaa9a542084f2457eab775d4eeb51f92a70c0fd9de28d5edb0ddec3c08d30",
);
const BASE: [Source; 3] = [
    detector(GRAPH, GRAPH, 282_949_814, "e0e36c1408a854363a700d8babb3edd186a9aa655cb40964562cb0b24ccfff29"),
    detector(META, META, 118_408, "932f7cc2636b5f7d7af4d50fbcbd81a6061e8d9b700f593ddbbf43fa98cad095"),
    TOKENIZER,
];
const LARGE: [Source; 3] = [
    detector(
        GRAPH,
        "large/detector_fp16.onnx",
        758_773_973,
        "0ba8298cf63e6c596fbdb0b639efcd1dec57dcafb72002b1a052c5eab193f65c",
    ),
    detector(
        META,
        "large/detector_meta.json",
        118_408,
        "4969973a32ef89dcbeb388a51d6a77af80714bbac610fd0aa0afbbc9a6f00dce",
    ),
    TOKENIZER,
];
const LINE_BREAKER: &[&str] = &["suko/subtitle-linebreak-bilingual"];
const BILINGUAL: [Source; 3] = [
    unpinned("onnx/encoder.onnx", LINE_BREAKER),
    unpinned("onnx/head.onnx", LINE_BREAKER),
    // The line breaker's repository has no vocabulary; it uses that of the encoder it was tuned from.
    unpinned("vocab.txt", &["voidful/albert_chinese_base", "google-bert/bert-base-chinese"]),
];

impl Published {
    pub const ALL: [Self; 3] = [Self::Base, Self::Large, Self::Bilingual];

    pub fn name(self) -> &'static str {
        match self {
            Self::Base => "base",
            Self::Large => "large",
            Self::Bilingual => "bilingual",
        }
    }

    pub fn purpose(self) -> &'static str {
        match self {
            Self::Base => "sponsor detector",
            Self::Large => "larger sponsor detector",
            Self::Bilingual => "Chinese and English line breaker",
        }
    }

    /// The size of the download: exact for the detectors, the author's round figure for the line breaker.
    pub fn bytes(self) -> u64 {
        match self {
            Self::Base | Self::Large => self.sources().iter().filter_map(|file| file.pin).map(|pin| pin.bytes).sum(),
            Self::Bilingual => 42_000_000,
        }
    }

    pub fn licence(self) -> &'static str {
        match self {
            Self::Base | Self::Large => "CC BY-NC-SA 4.0 (non-commercial)",
            Self::Bilingual => "Apache-2.0",
        }
    }

    pub fn repository(self) -> &'static str {
        self.sources()[0].repositories[0]
    }

    pub fn sources(self) -> &'static [Source] {
        match self {
            Self::Base => &BASE,
            Self::Large => &LARGE,
            Self::Bilingual => &BILINGUAL,
        }
    }

    pub fn folder(self, models_dir: &Path) -> PathBuf {
        models_dir.join(self.name())
    }

    /// Reads no file: a download gives a file its name only after verifying it.
    pub fn is_installed(self, models_dir: &Path) -> bool {
        let folder = self.folder(models_dir);
        self.sources().iter().all(|source| folder.join(source.local).is_file())
    }

    /// Outlives the model, since another process may be about to lock it.
    pub fn lock_file(self, models_dir: &Path) -> PathBuf {
        lock_file(&self.folder(models_dir))
    }

    /// Deletes the model and any unfinished download of it. Says whether there was anything to delete.
    pub fn remove(self, models_dir: &Path) -> io::Result<bool> {
        let folder = self.folder(models_dir);
        if !folder.exists() {
            return Ok(false);
        }
        let _lock = try_lock(&folder)?
            .ok_or_else(|| io::Error::new(io::ErrorKind::ResourceBusy, "another process is downloading it"))?;
        fs::remove_dir_all(folder).map(|()| true)
    }
}

fn lock_file(folder: &Path) -> PathBuf {
    folder.with_extension("lock")
}

/// The right to change a model's folder, unless another process has it. It ends with the file or the process.
pub(crate) fn try_lock(folder: &Path) -> io::Result<Option<File>> {
    let file = File::create(lock_file(folder))?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

impl fmt::Display for Published {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

#[derive(Debug, thiserror::Error)]
#[error("no published model is called {0:?}: there are base, large and bilingual")]
pub struct UnknownModel(String);

impl FromStr for Published {
    type Err = UnknownModel;

    fn from_str(name: &str) -> Result<Self, UnknownModel> {
        Self::ALL.into_iter().find(|model| model.name() == name).ok_or_else(|| UnknownModel(name.to_owned()))
    }
}
