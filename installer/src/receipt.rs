//! The list of what was installed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use serde::{Deserialize, Serialize};

use crate::Error;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    pub profile_dirs: BTreeSet<PathBuf>,
    pub items: BTreeSet<Item>,
}

/// Removal goes in the reverse of this order: browsers forget the host first, and a folder outlasts its contents.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Item {
    /// A folder that did not exist before.
    Folder(PathBuf),
    /// A registry key that did not exist before, above a `Key`.
    ParentKey(String),
    Program(PathBuf),
    ExtensionFile(PathBuf),
    Link(PathBuf),
    Manifest(PathBuf),
    Key(String),
}

impl Receipt {
    /// A missing receipt is an empty one.
    pub fn read(path: &Path) -> Result<Self, Error> {
        match fs::read(path).and_then(|json| Ok(serde_json::from_slice(&json)?)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            result => {
                result.map_err(|error| Error::Receipt { path: path.display().to_string(), reason: error.to_string() })
            }
        }
    }
}

impl Item {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Folder(path)
            | Self::Program(path)
            | Self::ExtensionFile(path)
            | Self::Link(path)
            | Self::Manifest(path) => Some(path),
            Self::ParentKey(_) | Self::Key(_) => None,
        }
    }
}

impl fmt::Display for Item {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ParentKey(key) | Self::Key(key) => write!(formatter, r"HKCU\{key}"),
            other => other.path().map_or(Ok(()), |path| path.display().fmt(formatter)),
        }
    }
}
