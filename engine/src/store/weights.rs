//! A program on disk, ready to be mapped and uploaded: one line of JSON, then the packed weights.

use std::fs::{self, File};
use std::io::{self, BufRead};
use std::path::PathBuf;

use memmap2::{Mmap, MmapOptions};
use serde::{Deserialize, Serialize};
use skipline_models::{ModelFile, short_digest};

use super::{Store, versioned};
use crate::ModelSpec;
use crate::program::{Plan, Program};

#[derive(Serialize, Deserialize)]
struct Header {
    /// The ONNX file, unless it is built in.
    source: Option<PathBuf>,
    key: String,
    plan: Plan,
}

impl Store {
    pub fn program(&self, spec: &ModelSpec) -> Option<Program> {
        let file = File::open(self.program_path(spec)).ok()?;
        let (header, offset) = read_header(&file).filter(|(header, _)| Some(&header.key) == key(spec).as_ref())?;
        // SAFETY: these files are only ever replaced by a rename, never written in place.
        let weights: Mmap = unsafe { MmapOptions::new().offset(offset).map(&file) }.ok()?;
        let is_whole = header.plan.tensors.last().is_some_and(|(start, length)| start + length == weights.len());
        is_whole.then(|| Program { plan: header.plan, weights: Box::new(weights) })
    }

    pub fn keep_program(&self, spec: &ModelSpec, program: &Program) {
        let source = if let ModelFile::Path(path) = &spec.file { fs::canonicalize(path).ok() } else { None };
        let header = key(spec).map(|key| Header { source, key, plan: program.plan.clone() });
        if let Some(Ok(header)) = header.as_ref().filter(|_| self.writable).map(serde_json::to_vec) {
            self.sweep();
            self.replace(&self.program_path(spec), &[&header, b"\n", (*program.weights).as_ref()]);
        }
    }

    /// Deletes the packed weights of models that are gone.
    pub fn sweep(&self) {
        for path in fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
            let is_orphan = || {
                let header = File::open(&path).ok().and_then(|file| read_header(&file));
                header.is_none_or(|(header, _)| header.source.is_some_and(|source| !source.exists()))
            };
            if path.extension().is_some_and(|extension| extension == "weights") && is_orphan() {
                _ = fs::remove_file(&path);
            }
        }
    }

    /// One for each ONNX file, so that a new version of the file replaces it.
    fn program_path(&self, spec: &ModelSpec) -> PathBuf {
        let source = match &spec.file {
            ModelFile::Path(path) => fs::canonicalize(path).unwrap_or_default().display().to_string(),
            embedded => embedded.to_string(),
        };
        self.folder.join(format!("{}.weights", short_digest(&source)))
    }
}

fn key(spec: &ModelSpec) -> Option<String> {
    Some(versioned(&format!("{} {}", spec.file.stamp().ok()?, spec.max_tokens)))
}

fn read_header(file: &File) -> Option<(Header, u64)> {
    let mut line = Vec::new();
    io::BufReader::new(file).read_until(b'\n', &mut line).ok()?;
    Some((serde_json::from_slice(&line).ok()?, line.len() as u64))
}
