//! What Skipline remembers: each video's results, and the viewer's corrections. See `docs/cache.md`.

mod correction;
mod corrections;
mod database;
mod facts;
mod results;
#[cfg(test)]
mod tests;

use std::mem;

pub use correction::{Correction, Span};
pub use corrections::Corrections;
pub use database::{Error, owner_only};
pub use facts::Facts;
pub use results::{Entry, Key, Results};
use serde::Serialize;
use ts_rs::TS;

use crate::home::Home;

/// Whether reading may leave any trace on disk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Privacy {
    Normal,
    Private,
}

impl From<Option<bool>> for Privacy {
    fn from(private: Option<bool>) -> Self {
        if private == Some(true) { Self::Private } else { Self::Normal }
    }
}

/// One line of the library.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct CachedVideo {
    pub video_id: String,
    pub title: Option<String>,
    pub channel: Option<String>,
    pub duration: f64,
    /// Seconds that are skipped by default, with the viewer's corrections.
    pub skippable: f64,
    /// When it was last used, in seconds since 1970.
    pub used: f64,
}

/// Both files. Each is opened when first needed.
pub struct Cache {
    pub results: Results,
    pub corrections: Corrections,
}

impl Cache {
    /// A private cache reads what is stored and drops what it is given.
    pub fn new(home: &Home, privacy: Privacy) -> Self {
        Self { results: Results::new(home, privacy), corrections: Corrections::new(home, privacy) }
    }

    /// The most recently used first.
    pub fn list(&mut self, offset: u32, limit: u32) -> Result<Vec<CachedVideo>, Error> {
        let mut videos = Vec::new();
        for (mut video, mut segments) in self.results.list(offset, limit)? {
            for correction in self.corrections.of(&video.video_id)? {
                correction.apply(&mut segments, |_| String::new());
            }
            let skipped = segments.iter().filter(|segment| segment.is_skipped_by_default());
            video.skippable = skipped.fold(0.0, |sum, segment| sum + segment.end - segment.start);
            videos.push(video);
        }
        Ok(videos)
    }

    /// Erases one video, or all, and returns how many there were.
    pub fn forget(&mut self, video_id: Option<&str>, corrections_too: bool) -> Result<u32, Error> {
        if corrections_too {
            self.corrections.forget(video_id)?;
        }
        self.results.forget(video_id)
    }

    /// Sentences for the user about damaged files, each given once.
    pub fn take_notes(&mut self) -> Vec<String> {
        [&mut self.results.database, &mut self.corrections.database].map(|file| mem::take(&mut file.notes)).concat()
    }

    /// Lets go of the files and their memory until the next call.
    pub fn close(&mut self) {
        self.results.database.close();
        self.corrections.database.close();
    }
}
