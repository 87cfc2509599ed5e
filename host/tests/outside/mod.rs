//! Real caption files, which are kept outside the repository.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The folders that hold no tracks of real videos.
const OTHER_FOLDERS: [&str; 2] = ["player", "webvtt-suite"];

pub struct File {
    /// `folder/name`, without any `.gz`.
    pub name: String,
    pub bytes: Vec<u8>,
}

fn entries(folder: &Path) -> impl Iterator<Item = (String, PathBuf)> + use<> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name().into_string().unwrap(), entry.path()))
}

/// The real files whose `folder/name` holds `pattern`, of which there is at least one.
pub fn files(pattern: &str) -> Vec<File> {
    let data = env::var("SKIPLINE_TEST_DATA").expect("SKIPLINE_TEST_DATA names the data folder");
    let folders = entries(&Path::new(&data).join("captions"));
    let folders = folders.filter(|(folder, path)| path.is_dir() && !OTHER_FOLDERS.contains(&folder.as_str()));
    let paths =
        folders.flat_map(|(folder, path)| entries(&path).map(move |(name, path)| (format!("{folder}/{name}"), path)));
    let load = |(name, path): (String, PathBuf)| match name.strip_suffix(".gz") {
        Some(name) => {
            File { name: name.into(), bytes: Command::new("gzip").arg("-dc").arg(path).output().unwrap().stdout }
        }
        None => File { name, bytes: fs::read(path).unwrap() },
    };
    let files: Vec<File> = paths.filter(|(name, _)| name.contains(pattern)).map(load).collect();
    assert!(!files.is_empty(), "no file matches {pattern}");
    files
}
