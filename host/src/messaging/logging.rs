//! The host's log: warnings and faults, in a file of bounded size. It names no video.

use std::io::{self, LineWriter, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, panic};

use simplelog::{ConfigBuilder, LevelFilter, WriteLogger};

use crate::cache::owner_only;
use crate::home::Home;

/// For `host.log`, and as much again for `host.old.log`.
const MAX_BYTES: u64 = 500_000;

static SILENCES: AtomicUsize = AtomicUsize::new(0);

/// Nothing is logged, by any thread, while one of these lives.
pub struct Silence(());

impl Silence {
    pub fn begin() -> Self {
        SILENCES.fetch_add(1, Ordering::SeqCst);
        Self(())
    }
}

impl Drop for Silence {
    fn drop(&mut self) {
        SILENCES.fetch_sub(1, Ordering::SeqCst);
    }
}

/// Opens the file for each line: other hosts share it, and most hosts never write one.
struct LogFile(Home);

impl LogFile {
    fn append(&self, line: &[u8]) -> io::Result<()> {
        let path = self.0.log_file();
        self.0.create()?;
        if fs::metadata(&path).is_ok_and(|file| file.len() + line.len() as u64 > MAX_BYTES) {
            fs::rename(&path, path.with_extension("old.log"))?;
        }
        owner_only().append(true).create(true).open(path)?.write_all(&line[..line.len().min(MAX_BYTES as usize)])
    }
}

impl Write for LogFile {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if SILENCES.load(Ordering::SeqCst) == 0 {
            // A log that cannot be written has nowhere to say so.
            let _ = self.append(line);
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn start(home: &Home) {
    let config = ConfigBuilder::new().set_time_format_rfc3339().build();
    if WriteLogger::init(LevelFilter::Warn, config, LineWriter::new(LogFile(home.clone()))).is_ok() {
        panic::set_hook(Box::new(|panic| log::error!("{panic}")));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_keeps_the_newest_lines_within_its_cap() {
        let folder = tempfile::tempdir().unwrap();
        let log = LogFile(Home::at(folder.path()));
        (0..400).for_each(|line| log.append(format!("{line:9999}\n").as_bytes()).unwrap());
        let sizes: Vec<_> =
            fs::read_dir(&folder).unwrap().map(|file| file.unwrap().metadata().unwrap().len()).collect();
        assert!(sizes.len() == 2 && sizes.iter().all(|&size| size <= MAX_BYTES), "{sizes:?}");
        assert!(fs::read_to_string(log.0.log_file()).unwrap().ends_with(" 399\n"));
    }
}
