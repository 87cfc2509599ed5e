//! From the name that a user gives a model to its files.

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use skipline_models::catalog::Published;
use skipline_models::{DetectorFiles, LineBreakerFiles, ModelError};

pub const BUILTIN: &str = "builtin";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Choice {
    #[default]
    Auto,
    Builtin,
    Published(Published),
    Folder(PathBuf),
}

/// What a result was computed with. Knowing it loads nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identity {
    pub name: String,
    pub digest: String,
}

impl FromStr for Choice {
    type Err = Infallible;

    fn from_str(name: &str) -> Result<Self, Infallible> {
        Ok(match name {
            "auto" => Self::Auto,
            BUILTIN => Self::Builtin,
            _ => name.parse().map_or_else(|_| Self::Folder(name.into()), Self::Published),
        })
    }
}

impl Choice {
    /// `auto` made definite: the first of `preferred` that is installed, else the built-in model.
    pub fn or_installed(&self, preferred: &[Published], models_dir: &Path) -> Self {
        match self {
            Self::Auto => {
                let installed = preferred.iter().find(|model| model.is_installed(models_dir));
                installed.map_or(Self::Builtin, |model| Self::Published(*model))
            }
            definite => definite.clone(),
        }
    }

    /// A folder that was asked for by name is an error when it fails; every other model gives way.
    pub fn gives_way(&self) -> bool {
        matches!(self, Self::Published(_))
    }

    pub fn detector(&self, models_dir: &Path) -> Result<(Identity, DetectorFiles), ModelError> {
        let files = match self.folder(models_dir)? {
            Some(folder) => DetectorFiles::in_folder(&folder),
            None => DetectorFiles::builtin().ok_or_else(|| {
                ModelError::new(BUILTIN, "this build has no detector of its own: run `skipline models pull base`")
            })?,
        };
        Ok((Identity { name: self.name(), digest: files.digest()? }, files))
    }

    /// The built-in scorer has no files.
    pub fn line_breaker(&self, models_dir: &Path) -> Result<(Identity, Option<LineBreakerFiles>), ModelError> {
        let files = self.folder(models_dir)?.map(|folder| LineBreakerFiles::in_folder(&folder));
        let digest = files.as_ref().map(LineBreakerFiles::digest).transpose()?.unwrap_or_default();
        Ok((Identity { name: self.name(), digest }, files))
    }

    pub fn name(&self) -> String {
        match self {
            Self::Auto | Self::Builtin => BUILTIN.into(),
            Self::Published(model) => model.to_string(),
            Self::Folder(folder) => folder.display().to_string(),
        }
    }

    fn folder(&self, models_dir: &Path) -> Result<Option<PathBuf>, ModelError> {
        match self {
            Self::Auto | Self::Builtin => Ok(None),
            Self::Published(model) if model.is_installed(models_dir) => Ok(Some(model.folder(models_dir))),
            Self::Published(model) => {
                Err(ModelError::new(model, format!("not installed: run `skipline models pull {model}`")))
            }
            Self::Folder(folder) if folder.is_dir() => Ok(Some(folder.clone())),
            Self::Folder(folder) => Err(ModelError::new(folder.display(), "neither a model's name nor a folder")),
        }
    }
}
