//! What the engine keeps between runs: packed weights, compiled pipelines and verdicts about this machine's GPU.
//! All of it can be made again, so a folder that cannot be written costs time and nothing else.

mod verdicts;
mod weights;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use skipline_models::short_digest;

pub use verdicts::withdraw_attempts;

use crate::kernels::TEMPLATES;

/// Raise it when the import, `Plan` or the packing changes. A change to a kernel's source is noticed without it.
const FORMAT: u32 = 1;

#[derive(Clone, Debug)]
pub struct Store {
    pub folder: PathBuf,
    pub writable: bool,
}

impl Store {
    pub fn pipelines(&self, adapter: &str) -> Option<Vec<u8>> {
        fs::read(self.pipelines_path(adapter)).ok()
    }

    pub fn keep_pipelines(&self, adapter: &str, data: &[u8]) {
        self.replace(&self.pipelines_path(adapter), &[data]);
    }

    fn pipelines_path(&self, adapter: &str) -> PathBuf {
        self.folder.join(format!("{adapter}.pipelines"))
    }

    /// Whole or not at all.
    fn replace(&self, path: &Path, parts: &[&[u8]]) {
        let write = || {
            create_private_folder(&self.folder)?;
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            parts.iter().try_for_each(|part| file.write_all(part))?;
            file.as_file().sync_all()?;
            io::Result::Ok(file.persist(path)?)
        };
        if let Some(Err(error)) = self.writable.then(write) {
            log::warn!("{} was not written: {error}", path.display());
        }
    }
}

/// For its owner alone: Skipline's folder holds a watch history, and the engine may be the first to create it.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

fn versioned(subject: &str) -> String {
    short_digest(&format!("{FORMAT} {TEMPLATES:?} {subject}"))
}
