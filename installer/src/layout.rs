//! Where one installation keeps its own files.

use std::env;
use std::path::{Path, PathBuf};

use crate::{Error, Family, Found, Os, System, detect, manifest, receipt::Receipt};

const RECEIPT: &str = "install.json";

#[derive(Clone, Debug)]
pub struct Layout {
    pub system: System,
    /// Skipline's own folder, as an absolute path.
    pub home: PathBuf,
}

/// The folder that the running program is installed in, if it is the installed copy.
///
/// A browser starts the host without the variables of the terminal it was installed from, and Flatpak changes them.
pub fn home_of_this_program() -> Option<PathBuf> {
    let mut program = env::current_exe().ok()?;
    if cfg!(unix) {
        // macOS names the link on `PATH`, not its target.
        program = program.canonicalize().ok()?;
    }
    let home = program.parent().filter(|folder| folder.ends_with("bin"))?.parent()?;
    Receipt::read(&home.join(RECEIPT)).is_ok_and(|receipt| !receipt.items.is_empty()).then(|| home.to_owned())
}

impl Layout {
    pub fn current(home: &Path) -> Result<Self, Error> {
        Ok(Self { system: System::current()?, home: home.to_owned() })
    }

    /// The copy of the program that browsers start.
    pub fn program(&self) -> PathBuf {
        self.home.join("bin").join(self.system.program_name("skipline"))
    }

    pub fn extension(&self) -> PathBuf {
        self.home.join("extension")
    }

    /// The installed browsers, and the profile folders that were named to an earlier install.
    pub fn browsers(&self) -> Result<Vec<Found>, Error> {
        Ok(detect::browsers(self, &Receipt::read(&self.receipt())?))
    }

    pub(crate) fn receipt(&self) -> PathBuf {
        self.home.join(RECEIPT)
    }

    /// The manifest that a registry key points to.
    pub(crate) fn own_manifest(&self, family: Family) -> PathBuf {
        self.home.join("manifests").join(format!("{family:?}")).join(manifest::file_name())
    }

    /// Where a link makes `skipline` a command.
    pub(crate) fn command_link(&self) -> Option<PathBuf> {
        (self.system.os != Os::Windows).then(|| self.system.folder("~/.local/bin/skipline"))
    }
}
