//! The file of results, which can all be made again: capped in size, least recently used out first.

use std::env;
use std::time::SystemTime;

use rusqlite::{Connection, OptionalExtension, Params, params};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use super::database::{Database, Error, Schema};
use super::{CachedVideo, Facts, Privacy};
use crate::analysis::{CUT_SUFFIX, Segment};
use crate::home::Home;

const DEFAULT_CAP_MB: u64 = 1000;
/// Entries of one kind and label for one video: enough to go back and forth between models or widths.
const VARIANTS: u32 = 4;

const SCHEMA: Schema = Schema {
    name: "cache",
    // A killed process loses nothing. A power cut can lose the last results, never the file.
    pragmas: "PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 8000000",
    migrations: &["
        CREATE TABLE videos (
            id TEXT PRIMARY KEY,
            title TEXT,
            channel TEXT,
            duration REAL,        -- as published
            spoken REAL NOT NULL, -- the end of the last word
            used REAL NOT NULL
        ) STRICT;
        CREATE INDEX videos_by_use ON videos (used);

        CREATE TABLE entries (
            id INTEGER PRIMARY KEY,
            video TEXT NOT NULL REFERENCES videos ON DELETE CASCADE,
            kind TEXT NOT NULL,
            key BLOB NOT NULL,
            label TEXT,
            used REAL NOT NULL,
            segments TEXT, -- JSON, so that a listing decodes no body
            UNIQUE (video, kind, key)
        ) STRICT;

        -- Apart, so that marking an entry as used does not rewrite its body.
        CREATE TABLE bodies (
            entry INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE,
            crc INTEGER NOT NULL,
            postcard BLOB NOT NULL
        ) STRICT;
    "],
};

/// One stage's result for one track. A change to its fields needs a migration.
pub trait Entry: Serialize + DeserializeOwned {
    const KIND: &'static str;

    /// Tells apart entries that stand side by side, as a video's languages do.
    fn label(&self) -> Option<&str> {
        None
    }

    /// What a listing counts as skippable.
    fn listed_segments(&self) -> Option<Vec<Segment>> {
        None
    }
}

/// A digest of everything that an entry was made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Key([u8; 32]);

impl Key {
    pub fn of(inputs: &impl Serialize) -> Self {
        Self::of_bytes(&encode(inputs))
    }

    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }
}

pub struct Results {
    pub(super) database: Database,
    pub cap_bytes: u64,
}

impl Results {
    pub(super) fn new(home: &Home, privacy: Privacy) -> Self {
        let cap_mb = env::var("SKIPLINE_CACHE_MB").ok().and_then(|cap| cap.parse().ok()).unwrap_or(DEFAULT_CAP_MB);
        Self { database: Database::new(home, &SCHEMA, privacy), cap_bytes: cap_mb.saturating_mul(1_000_000) }
    }

    pub fn get<T: Entry>(&mut self, video_id: &str, key: Key) -> Result<Option<T>, Error> {
        self.select("key = ?3", params![video_id, T::KIND, key.0])
    }

    /// The entry used last, whatever it was made from; among those with `label`, if one is given.
    pub fn newest<T: Entry>(&mut self, video_id: &str, label: Option<&str>) -> Result<Option<T>, Error> {
        self.select("(?3 IS NULL OR label = ?3)", params![video_id, T::KIND, label])
    }

    fn select<T: Entry>(&mut self, condition: &str, values: impl Params + Copy) -> Result<Option<T>, Error> {
        let query = format!(
            "SELECT crc, postcard FROM bodies WHERE entry =
             (SELECT id FROM entries WHERE video = ?1 AND kind = ?2 AND {condition} ORDER BY used DESC)"
        );
        let found = self.database.read(|file| {
            let decoded = file.prepare_cached(&query)?.query_row(values, |row| {
                // SQLite does not notice damage inside a value. Such an entry is a miss, and is made again.
                let (crc, body) = (row.get::<_, u32>(0)?, row.get_ref(1)?.as_blob()?);
                Ok((crc32fast::hash(body) == crc).then(|| postcard::from_bytes(body).ok()).flatten())
            });
            decoded.optional().map(Option::flatten)
        })?;
        Ok(found.flatten())
    }

    pub fn facts(&mut self, video_id: &str) -> Result<Option<Facts>, Error> {
        let found = self.database.read(|file| {
            file.prepare_cached("SELECT title, channel, duration, spoken FROM videos WHERE id = ?1")?
                .query_row([video_id], |row| {
                    Ok(Facts { title: row.get(0)?, channel: row.get(1)?, duration: row.get(2)?, spoken: row.get(3)? })
                })
                .optional()
        })?;
        Ok(found.flatten())
    }

    /// Stores an entry, then evicts other videos until the file is within its cap.
    pub fn put<T: Entry>(&mut self, video_id: &str, facts: &Facts, key: Key, entry: &T) -> Result<(), Error> {
        let body = encode(entry);
        let segments = entry.listed_segments().as_ref().map(serde_json::to_string).transpose()?;
        let cap_bytes = self.cap_bytes;
        let stored = self.database.write(|file| {
            file.execute("INSERT OR IGNORE INTO videos (id, spoken, used) VALUES (?1, 0, 0)", [video_id])?;
            update_video(file, video_id, facts)?;
            file.execute(
                "DELETE FROM entries WHERE video = ?1 AND kind = ?2 AND (key = ?3 OR id IN
                 (SELECT id FROM entries WHERE video = ?1 AND kind = ?2 AND label IS ?4
                  ORDER BY used DESC LIMIT -1 OFFSET ?5))",
                params![video_id, T::KIND, key.0, entry.label(), VARIANTS - 1],
            )?;
            file.execute(
                "INSERT INTO entries (video, kind, key, label, used, segments) VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
                params![video_id, T::KIND, key.0, entry.label(), now(), segments],
            )?;
            let row = params![file.last_insert_rowid(), crc32fast::hash(&body), body];
            file.execute("INSERT INTO bodies VALUES (?1, ?2, ?3)", row)?;
            let evict = "DELETE FROM videos WHERE id = (SELECT id FROM videos WHERE id != ?1 ORDER BY used)";
            while bytes(file)? > cap_bytes && file.execute(evict, [video_id])? > 0 {}
            Ok(())
        });
        stored.map(drop)
    }

    /// Marks a stored video as just used, and with it the entries of `keys`. An answer is not held up or lost
    /// for that: with a busy or full disk, the video only keeps its old place in the order of eviction.
    pub fn touch(&mut self, video_id: &str, facts: &Facts, keys: &[Key]) {
        self.database.write_if_convenient(|file| {
            let mut mark = file.prepare_cached("UPDATE entries SET used = ?3 WHERE video = ?1 AND key = ?2")?;
            keys.iter().try_for_each(|key| mark.execute(params![video_id, key.0, now()]).map(drop))?;
            update_video(file, video_id, facts)
        });
    }

    /// The number of videos, and their bytes.
    pub fn size(&mut self) -> Result<(u32, u64), Error> {
        Ok(self.database.read(|file| Ok((count(file)?, bytes(file)?)))?.unwrap_or_default())
    }

    pub(super) fn list(&mut self, offset: u32, limit: u32) -> Result<Vec<(CachedVideo, Vec<Segment>)>, Error> {
        let query = "SELECT id, title, channel, coalesce(duration, spoken), used,
                     (SELECT segments FROM entries WHERE video = videos.id AND segments NOTNULL ORDER BY used DESC)
                     FROM videos ORDER BY used DESC LIMIT ?1 OFFSET ?2";
        let rows = self.database.read(|file| {
            file.prepare(query)?
                .query_map([limit, offset], |row| {
                    let video = CachedVideo {
                        video_id: row.get(0)?,
                        title: row.get(1)?,
                        channel: row.get(2)?,
                        duration: row.get(3)?,
                        skippable: 0.0,
                        used: row.get(4)?,
                    };
                    let segments = row.get_ref(5)?.as_str_or_null()?.and_then(|json| serde_json::from_str(json).ok());
                    Ok((video, segments.unwrap_or_default()))
                })?
                .collect()
        })?;
        Ok(rows.unwrap_or_default())
    }

    /// One video with the captions of its cut, or all.
    pub(super) fn forget(&mut self, video_id: Option<&str>) -> Result<u32, Error> {
        let delete = "DELETE FROM videos WHERE ?1 IS NULL OR id IN (?1, ?1 || ?2)";
        let forgotten = self.database.erase(|file| file.execute(delete, (video_id, CUT_SUFFIX)))?;
        if video_id.is_none() {
            self.database.remove_damaged()?;
        }
        Ok(forgotten as u32)
    }
}

fn update_video(file: &Connection, video_id: &str, facts: &Facts) -> rusqlite::Result<()> {
    let update = "UPDATE videos SET title = coalesce(?2, title), channel = coalesce(?3, channel),
                  duration = coalesce(?4, duration), spoken = max(?5, spoken), used = ?6 WHERE id = ?1";
    let values = params![video_id, facts.title, facts.channel, facts.duration, facts.spoken, now()];
    file.prepare_cached(update)?.execute(values).map(drop)
}

fn count(file: &Connection) -> rusqlite::Result<u32> {
    file.query_row("SELECT count(*) FROM videos", [], |row| row.get(0))
}

fn bytes(file: &Connection) -> rusqlite::Result<u64> {
    let pragma = |name| file.pragma_query_value(None, name, |row| row.get::<_, u32>(0)).map(u64::from);
    Ok((pragma("page_count")? - pragma("freelist_count")?) * pragma("page_size")?)
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_extend(value, Vec::new()).expect("plain data can always be encoded")
}

fn now() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}
