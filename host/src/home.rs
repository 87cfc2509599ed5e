//! Where Skipline keeps its files.

use std::path::{Path, PathBuf};
use std::{env, io, path};

use directories::ProjectDirs;

/// The one folder for models, the cache, logs and the unpacked extension.
#[derive(Clone, Debug)]
pub struct Home(PathBuf);

impl Home {
    /// `SKIPLINE_HOME`, else the folder this program is installed in, else the user's local data folder.
    /// Nothing is created.
    pub fn find() -> io::Result<Self> {
        match env::var_os("SKIPLINE_HOME").filter(|folder| !folder.is_empty()) {
            Some(folder) => path::absolute(folder).map(Self),
            None => skipline_installer::home_of_this_program()
                .or_else(|| ProjectDirs::from("", "", "skipline").map(|folders| folders.data_local_dir().to_owned()))
                .map(Self)
                .ok_or_else(|| io::Error::other("no home folder was found: set SKIPLINE_HOME")),
        }
    }

    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self(folder.into())
    }

    /// Makes the folder, for its owner alone: the cache in it is a watch history.
    pub fn create(&self) -> io::Result<()> {
        skipline_engine::create_private_folder(&self.0)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Holds a folder per downloaded model.
    pub fn models_dir(&self) -> PathBuf {
        self.0.join("models")
    }

    /// The host's warnings and faults.
    pub fn log_file(&self) -> PathBuf {
        self.0.join("host.log")
    }

    /// What the engine remembers about this machine's GPU. It can be deleted at any time.
    pub fn engine_dir(&self) -> PathBuf {
        self.0.join("engine")
    }
}
