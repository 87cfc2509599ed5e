//! A model's file, on disk or inside the binary.

use std::borrow::Cow;
use std::path::PathBuf;
use std::time::UNIX_EPOCH;
use std::{fmt, fs};

use crate::ModelError;

#[derive(Clone, Debug)]
pub enum ModelFile {
    Path(PathBuf),
    Embedded { name: &'static str, digest: &'static str, bytes: &'static [u8] },
}

impl ModelFile {
    pub fn read(&self) -> Result<Cow<'static, [u8]>, ModelError> {
        match self {
            Self::Path(path) => fs::read(path).map(Cow::Owned).map_err(|error| self.error(error)),
            Self::Embedded { bytes, .. } => Ok(Cow::Borrowed(bytes)),
        }
    }

    /// Changes whenever the file does. It reads no content: hashing the base detector takes longer than running it.
    pub fn stamp(&self) -> Result<String, ModelError> {
        match self {
            Self::Path(path) => {
                let stamp = || {
                    let (file, path) = (fs::metadata(path)?, fs::canonicalize(path)?);
                    let modified = file.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default();
                    std::io::Result::Ok(format!("{} {} {}", path.display(), file.len(), modified.as_nanos()))
                };
                stamp().map_err(|error| self.error(error))
            }
            Self::Embedded { name, digest, .. } => Ok(format!("{name} {digest}")),
        }
    }

    pub fn error(&self, problem: impl fmt::Display) -> ModelError {
        ModelError::new(self, problem)
    }
}

impl fmt::Display for ModelFile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => path.display().fmt(formatter),
            Self::Embedded { name, .. } => write!(formatter, "built-in {name}"),
        }
    }
}
