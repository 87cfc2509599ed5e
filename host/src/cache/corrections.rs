//! The file of corrections. They are the viewer's work, so only the viewer deletes them.

use sha2::{Digest, Sha256};

use super::database::{Database, Error, Schema};
use super::{Correction, Privacy};
use crate::home::Home;

const SCHEMA: Schema = Schema {
    name: "corrections",
    pragmas: "PRAGMA synchronous = FULL",
    migrations: &["
        CREATE TABLE corrections (
            sequence INTEGER PRIMARY KEY,
            video BLOB NOT NULL,     -- SHA-256 of the video's id
            correction TEXT NOT NULL -- JSON, as in the protocol
        ) STRICT;
        CREATE INDEX corrections_by_video ON corrections (video);
    "],
};

pub struct Corrections {
    pub(super) database: Database,
}

impl Corrections {
    pub(super) fn new(home: &Home, privacy: Privacy) -> Self {
        Self { database: Database::new(home, &SCHEMA, privacy) }
    }

    /// In the order they were made.
    pub fn of(&mut self, video_id: &str) -> Result<Vec<Correction>, Error> {
        let found = self.database.read(|file| {
            file.prepare_cached("SELECT correction FROM corrections WHERE video = ?1 ORDER BY sequence")?
                .query_map([name(video_id)], |row| row.get::<_, String>(0))?
                .collect::<Result<Vec<_>, _>>()
        })?;
        Ok(found.iter().flatten().map(|json| serde_json::from_str(json)).collect::<Result<_, _>>()?)
    }

    /// Returns once it is on the disk.
    pub fn record(&mut self, video_id: &str, correction: &Correction) -> Result<(), Error> {
        if *correction == Correction::Reset {
            return self.forget(Some(video_id));
        }
        let row = (name(video_id), serde_json::to_string(correction)?);
        let insert = "INSERT INTO corrections (video, correction) VALUES (?1, ?2)";
        self.database.write(|file| file.execute(insert, (row.0, &row.1))).map(drop)
    }

    /// Those of one video, or all.
    pub(super) fn forget(&mut self, video_id: Option<&str>) -> Result<(), Error> {
        let delete = "DELETE FROM corrections WHERE ?1 IS NULL OR video = ?1";
        self.database.erase(|file| file.execute(delete, [video_id.map(name)]))?;
        if video_id.is_none() {
            self.database.remove_damaged()?;
        }
        Ok(())
    }
}

/// This file outlives a cleared cache, so it must not read as a watch history.
fn name(video_id: &str) -> [u8; 32] {
    Sha256::digest(video_id).into()
}
