//! Replacing and deleting files that a browser may be reading, or running, at that moment.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process;

pub fn holds(path: &Path, contents: &[u8]) -> bool {
    fs::read(path).is_ok_and(|found| found == contents)
}

/// A reader sees the old contents or the new, never a mix.
pub fn write(path: &Path, contents: &[u8]) -> io::Result<()> {
    write_beside(path, contents, |new| fs::rename(new, path))
}

/// Writing the bytes, unlike copying the file, leaves behind the mark that macOS and Windows put on downloads.
pub fn write_program(path: &Path, contents: &[u8]) -> io::Result<()> {
    write_beside(path, contents, |new| platform::put_program(new, path))
}

pub use platform::{is_executable, link, remove_program};

fn write_beside(path: &Path, contents: &[u8], put: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    create_parent(path)?;
    let new = beside(path, "new");
    let written = File::create(&new).and_then(|mut file| file.write_all(contents).and_then(|()| file.sync_all()));
    written.and_then(|()| put(&new)).inspect_err(|_| drop(fs::remove_file(&new)))
}

fn create_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    path.with_added_extension(format!("{}.{suffix}", process::id()))
}

#[cfg(unix)]
mod platform {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    /// A running host keeps the old file, which only loses its name.
    pub fn put_program(new: &Path, path: &Path) -> io::Result<()> {
        fs::set_permissions(new, fs::Permissions::from_mode(0o755))?;
        fs::rename(new, path)
    }

    pub fn remove_program(path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    pub fn is_executable(path: &Path) -> bool {
        path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o100 != 0)
    }

    pub fn link(path: &Path, target: &Path) -> io::Result<()> {
        create_parent(path).and_then(|()| symlink(target, path))
    }
}

/// Windows lets a running program be renamed, but neither replaced nor deleted.
#[cfg(windows)]
mod platform {
    use super::*;

    pub fn put_program(new: &Path, path: &Path) -> io::Result<()> {
        let old = beside(path, "old");
        if path.exists() {
            fs::rename(path, &old)?;
        }
        fs::rename(new, path).inspect_err(|_| drop(fs::rename(&old, path)))?;
        // A copy that still runs is left for the next install or uninstall.
        remove_old_copies(path).ok();
        Ok(())
    }

    pub fn remove_program(path: &Path) -> io::Result<()> {
        let in_use = |error: io::Error| io::Error::new(error.kind(), format!("{error}; close your browsers first"));
        remove_old_copies(path).map_err(in_use)?;
        if std::env::current_exe()?.canonicalize()? == path.canonicalize()? {
            return self_replace::self_delete_outside_path(path.ancestors().nth(2).unwrap_or(path));
        }
        fs::remove_file(path).map_err(in_use)
    }

    fn remove_old_copies(path: &Path) -> io::Result<()> {
        let mut result = Ok(());
        for entry in fs::read_dir(path.with_file_name(""))? {
            let copy = entry?.path();
            if copy.extension().is_some_and(|suffix| suffix == "old") && copy.file_prefix() == path.file_prefix() {
                result = result.and(fs::remove_file(copy));
            }
        }
        result
    }

    pub fn is_executable(path: &Path) -> bool {
        path.is_file()
    }

    pub fn link(_path: &Path, _target: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
