//! The facts about a user's machine that a plan depends on, as data, so that any system's plan can be tested anywhere.

use std::env;
use std::path::PathBuf;

use directories::BaseDirs;

use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Os {
    Linux,
    MacOs,
    Windows,
}

#[derive(Clone, Debug)]
pub struct System {
    pub os: Os,
    pub user_home: PathBuf,
    /// `$XDG_CONFIG_HOME`, `~/Library/Application Support` or `%APPDATA%`.
    pub config: PathBuf,
    /// `$XDG_DATA_HOME`, `~/Library/Application Support` or `%LOCALAPPDATA%`.
    pub local_data: PathBuf,
    /// The folders of `PATH`.
    pub search_path: Vec<PathBuf>,
    /// The key under `HKEY_CURRENT_USER` that holds the browsers' keys.
    pub registry_root: String,
}

impl System {
    pub fn current() -> Result<Self, Error> {
        let folders = BaseDirs::new().ok_or(Error::NoHome)?;
        Ok(Self {
            os: match env::consts::OS {
                "macos" => Os::MacOs,
                "windows" => Os::Windows,
                _ => Os::Linux,
            },
            user_home: folders.home_dir().to_owned(),
            config: folders.config_dir().to_owned(),
            local_data: folders.data_local_dir().to_owned(),
            search_path: env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect(),
            registry_root: "Software".to_owned(),
        })
    }

    /// A folder as the browser table writes it.
    pub(crate) fn folder(&self, entry: &str) -> PathBuf {
        let (base, rest) = match entry.split_once('/') {
            Some(("~", rest)) => (&self.user_home, rest),
            Some(("%LOCALAPPDATA%", rest)) => (&self.local_data, rest),
            _ => (&self.config, entry),
        };
        rest.split('/').fold(base.clone(), |path, name| path.join(name))
    }

    /// Where the folders that a Flatpak application sees really are.
    pub(crate) fn inside_flatpak(&self, application: &str) -> Self {
        let user_home = self.user_home.join(".var/app").join(application);
        Self { config: user_home.join("config"), user_home, search_path: Vec::new(), ..self.clone() }
    }

    /// The file that typing `command` runs.
    pub fn find_command(&self, command: &str) -> Option<PathBuf> {
        let name = self.program_name(command);
        self.search_path.iter().map(|folder| folder.join(&name)).find(|path| path.is_file())
    }

    pub(crate) fn program_name(&self, command: &str) -> String {
        if self.os == Os::Windows { format!("{command}.exe") } else { command.to_owned() }
    }
}
