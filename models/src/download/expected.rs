//! What a file must be before it may be loaded.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha1::Sha1;
use sha2::{Digest as Hasher, Sha256};

use super::{PullError, on_disk};
use crate::catalog::Source;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Expected {
    pub local: String,
    pub repository: String,
    pub revision: String,
    pub remote: String,
    pub bytes: u64,
    #[serde(flatten)]
    pub digest: Digest,
}

/// The hub knows a large file by its SHA-256, and a small one only by its git object id.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Digest {
    Sha256(String),
    GitBlob(String),
}

impl Digest {
    pub fn hex(&self) -> &str {
        let (Self::Sha256(hex) | Self::GitBlob(hex)) = self;
        hex
    }
}

impl Expected {
    pub fn new(source: &Source, repository: &str, revision: &str, bytes: u64, digest: Digest) -> Self {
        Self {
            local: source.local.to_owned(),
            repository: repository.to_owned(),
            revision: revision.to_owned(),
            remote: source.remote.to_owned(),
            bytes,
            digest,
        }
    }

    /// The source's pin, else what an earlier download recorded.
    pub fn known(source: &Source, record: &[Self]) -> Option<Self> {
        match source.pin {
            Some(pin) => {
                let digest = Digest::Sha256(pin.sha256.to_owned());
                Some(Self::new(source, source.repositories[0], pin.revision, pin.bytes, digest))
            }
            None => record.iter().find(|file| file.local == source.local && file.is_well_formed()).cloned(),
        }
    }

    /// The revision goes into a URL and the digest into a file name.
    pub fn is_well_formed(&self) -> bool {
        let is_hash = |text: &str| matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_hash(&self.revision) && is_hash(self.digest.hex())
    }

    pub fn matches(&self, path: &Path) -> Result<bool, PullError> {
        if !path.metadata().is_ok_and(|file| file.is_file() && file.len() == self.bytes) {
            return Ok(false);
        }
        let found = match self.digest {
            Digest::Sha256(_) => hash(Sha256::new(), path),
            Digest::GitBlob(_) => hash(Sha1::new_with_prefix(format!("blob {}\0", self.bytes)), path),
        };
        Ok(found.map_err(on_disk(path))? == self.digest.hex())
    }
}

fn hash(mut hasher: impl Hasher, path: &Path) -> io::Result<String> {
    let mut reader = BufReader::with_capacity(1 << 18, File::open(path)?);
    while let block @ [_, ..] = reader.fill_buf()? {
        hasher.update(block);
        let length = block.len();
        reader.consume(length);
    }
    Ok(base16ct::lower::encode_string(&hasher.finalize()))
}
