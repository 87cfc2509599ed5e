//! The browser extension, embedded so that the program and the extension are always of one version.

use std::path::{Path, PathBuf};

use include_dir::{Dir, DirEntry, include_dir};

static EXTENSION: Dir = include_dir!("$CARGO_MANIFEST_DIR/../extension");

/// Each file that a browser loads, with its path under `folder`.
pub fn files(folder: &Path) -> Vec<(PathBuf, &'static [u8])> {
    let mut files = Vec::new();
    let mut pending: Vec<_> = EXTENSION.entries().iter().rev().collect();
    while let Some(entry) = pending.pop() {
        let name = entry.path().file_name().unwrap_or_default().to_string_lossy();
        match entry {
            _ if name.starts_with('.') || name.ends_with(".d.ts") => {}
            DirEntry::Dir(inner) => pending.extend(inner.entries().iter().rev()),
            DirEntry::File(file) => files.push((folder.iter().chain(file.path()).collect(), file.contents())),
        }
    }
    files
}
