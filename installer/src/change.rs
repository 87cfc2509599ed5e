//! One step of a plan.

use std::borrow::Cow;
use std::path::PathBuf;
use std::{fmt, fs, io};

use crate::receipt::Item;
use crate::{Error, files, registry};

pub struct Change(pub(crate) Action);

pub(crate) enum Action {
    Program { path: PathBuf, contents: Vec<u8> },
    Write { path: PathBuf, contents: Cow<'static, [u8]> },
    Link { path: PathBuf, target: PathBuf },
    SetKey { key: String, value: PathBuf },
    Remove(Item),
    RemoveReceipt(PathBuf),
}

impl Action {
    pub fn is_done(&self) -> bool {
        match self {
            Self::Program { path, contents } => files::is_executable(path) && files::holds(path, contents),
            Self::Write { path, contents } => files::holds(path, contents),
            Self::Link { path, target } => path.read_link().is_ok_and(|found| found == *target),
            Self::SetKey { key, value } => registry::get(key).as_ref() == Some(value),
            Self::Remove(Item::Key(key) | Item::ParentKey(key)) => !registry::exists(key),
            Self::Remove(item) => item.path().is_none_or(|path| path.symlink_metadata().is_err()),
            Self::RemoveReceipt(path) => !path.exists(),
        }
    }

    fn apply(&self) -> io::Result<()> {
        match self {
            Self::Program { path, contents } => files::write_program(path, contents),
            Self::Write { path, contents } => files::write(path, contents),
            Self::Link { path, target } => files::link(path, target),
            Self::SetKey { key, value } => registry::set(key, value),
            // What others have put in a folder or key since is theirs.
            Self::Remove(Item::Folder(path)) if fs::read_dir(path)?.next().is_some() => Ok(()),
            Self::Remove(Item::ParentKey(key)) if !registry::is_empty(key) => Ok(()),
            Self::Remove(Item::Folder(path)) => fs::remove_dir(path),
            Self::Remove(Item::Key(key) | Item::ParentKey(key)) => registry::remove(key),
            Self::Remove(Item::Program(path)) => files::remove_program(path),
            Self::Remove(Item::ExtensionFile(path) | Item::Link(path) | Item::Manifest(path))
            | Self::RemoveReceipt(path) => fs::remove_file(path),
        }
    }
}

impl Change {
    pub(crate) fn apply(&self) -> Result<(), Error> {
        self.0.apply().map_err(|error| Error::Change { action: self.to_string(), error })
    }
}

impl fmt::Display for Change {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Action::Program { path, .. } => write!(formatter, "copy this program to {}", path.display()),
            Action::Write { path, .. } => write!(formatter, "write {}", path.display()),
            Action::Link { path, target } => write!(formatter, "link {} to {}", path.display(), target.display()),
            Action::SetKey { key, value } => write!(formatter, r"set HKCU\{key} to {}", value.display()),
            Action::Remove(item @ (Item::Folder(_) | Item::ParentKey(_))) => {
                write!(formatter, "remove {item}, if empty")
            }
            Action::Remove(item) => write!(formatter, "remove {item}"),
            Action::RemoveReceipt(path) => write!(formatter, "remove {}", path.display()),
        }
    }
}
