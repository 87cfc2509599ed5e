//! How long media files are. ffprobe takes about 50 ms a file, so its answers are remembered.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::time::UNIX_EPOCH;

use crate::cache::owner_only;
use crate::home::Home;

const NO_FFPROBE: &str = "ffprobe was not found, so files were not checked for cuts. It comes with ffmpeg.";
const UNREADABLE: &str = "ffprobe could not read the length of a media file, so that was not checked for cuts.";

pub struct Lengths {
    /// None remembers nothing.
    home: Option<Home>,
    /// ffprobe's answer by size and time of change, which name no video.
    known: HashMap<String, String>,
}

impl Lengths {
    pub fn new(home: Option<&Home>) -> Self {
        let lines = home.and_then(|home| fs::read_to_string(file(home)).ok()).unwrap_or_default();
        let known = lines.lines().filter_map(|line| line.split_once(' '));
        Self { home: home.cloned(), known: known.map(|(stamp, answer)| (stamp.into(), answer.into())).collect() }
    }

    /// Seconds, or a sentence on why they are unknown.
    pub fn of(&self, media: &Path) -> io::Result<Result<f64, &'static str>> {
        let metadata = File::open(media)?.metadata()?;
        let changed = metadata.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default();
        let stamp = format!("{}@{}", metadata.len(), changed.as_nanos());
        let seconds = |answer: &str| answer.parse::<f64>().ok().filter(|&seconds| seconds > 0.0).ok_or(UNREADABLE);
        if let Some(answer) = self.known.get(&stamp) {
            return Ok(seconds(answer));
        }

        let mut ffprobe = Command::new("ffprobe");
        ffprobe.args(["-v", "quiet", "-show_entries", "format=duration", "-of", "default=nokey=1:noprint_wrappers=1"]);
        let output = match ffprobe.arg(path::absolute(media)?).output() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Err(NO_FFPROBE)),
            output => output?,
        };
        let answer = String::from_utf8_lossy(&output.stdout);
        // It exits with 1 for a file that it cannot read. Anything else says nothing of the file.
        if matches!(output.status.code(), Some(0 | 1)) {
            // A failure only costs the next run its time.
            let _ = self.remember(&format!("{stamp} {}\n", answer.trim()));
        }
        Ok(seconds(answer.trim()))
    }

    fn remember(&self, line: &str) -> io::Result<()> {
        let Some(home) = &self.home else { return Ok(()) };
        home.create()?;
        owner_only().append(true).create(true).open(file(home))?.write_all(line.as_bytes())
    }
}

fn file(home: &Home) -> PathBuf {
    home.path().join("cache.lengths")
}
