//! One SQLite file that several processes share: opening, migrating, and setting aside a damaged one.

use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};

use super::Privacy;
use crate::home::Home;

/// How long to wait for another process's write.
const PATIENCE: Duration = Duration::from_secs(10);
const SHORT_PATIENCE: Duration = Duration::from_millis(50);

pub struct Schema {
    /// The file's name, less `.sqlite`.
    pub name: &'static str,
    /// Run on every connection.
    pub pragmas: &'static str,
    /// Entry `n` takes version `n` to `n + 1`. Append only.
    pub migrations: &'static [&'static str],
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} belongs to a newer Skipline and was left untouched", .0.display())]
    Newer(PathBuf),
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
}

impl Error {
    fn code(&self) -> Option<ErrorCode> {
        match self {
            Self::Sqlite(error) => error.sqlite_error_code(),
            _ => None,
        }
    }

    fn is_damage(&self) -> bool {
        matches!(self.code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
    }
}

/// Opens its file when first asked, and creates it on the first write.
pub struct Database {
    home: Home,
    schema: &'static Schema,
    privacy: Privacy,
    connection: Option<Connection>,
    /// Sentences for the user about files that were set aside.
    pub notes: Vec<String>,
}

impl Database {
    pub fn new(home: &Home, schema: &'static Schema, privacy: Privacy) -> Self {
        Self { home: home.clone(), schema, privacy, connection: None, notes: Vec::new() }
    }

    fn exists(&self) -> bool {
        self.file("sqlite").is_file()
    }

    /// The next call opens the file again.
    pub fn close(&mut self) {
        self.connection = None;
    }

    /// Runs `query` on one snapshot. `None` if nothing was ever stored.
    pub fn read<T>(&mut self, query: impl Fn(&Connection) -> rusqlite::Result<T>) -> Result<Option<T>, Error> {
        if !self.exists() {
            return Ok(None);
        }
        if self.privacy == Privacy::Private {
            return self.peek(query);
        }
        match self.transact(TransactionBehavior::Deferred, PATIENCE, &query) {
            Ok(found) => Ok(Some(found)),
            // A read-only folder or a full disk has no room for the write-ahead log's index.
            Err(error) => self.peek(query).map_err(|_| error),
        }
    }

    /// Reads without creating, migrating or repairing anything.
    fn peek<T>(&self, query: impl Fn(&Connection) -> rusqlite::Result<T>) -> Result<Option<T>, Error> {
        // With nothing in a log the file is whole, and `immutable` keeps SQLite from starting one.
        let has_log = fs::metadata(self.file("sqlite-wal")).is_ok_and(|log| log.len() > 0);
        let mode = if has_log { "mode=ro" } else { "immutable=1" };
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let mut connection = Connection::open_with_flags(format!("{}?{mode}", uri(&self.file("sqlite"))), flags)?;
        let snapshot = connection.transaction()?;
        let is_current = self.version(&snapshot)? == self.schema.migrations.len();
        Ok(is_current.then(|| query(&snapshot)).transpose()?)
    }

    /// Commits all of `change` or none of it. `None` if the database is private.
    pub fn write<T>(&mut self, change: impl Fn(&Connection) -> rusqlite::Result<T>) -> Result<Option<T>, Error> {
        (self.privacy == Privacy::Normal)
            .then(|| self.transact(TransactionBehavior::Immediate, PATIENCE, change))
            .transpose()
    }

    /// For a change that may be lost.
    pub fn write_if_convenient(&mut self, change: impl Fn(&Connection) -> rusqlite::Result<()>) {
        if self.privacy == Privacy::Normal {
            let _ = self.transact(TransactionBehavior::Immediate, SHORT_PATIENCE, change);
        }
    }

    /// Deletes rows, then empties the write-ahead log, which still holds them.
    pub fn erase(&mut self, delete: impl Fn(&Connection) -> rusqlite::Result<usize>) -> Result<usize, Error> {
        let deleted = if self.exists() { self.write(delete)? } else { None };
        if let Some(connection) = &self.connection {
            connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?;
        }
        Ok(deleted.unwrap_or(0))
    }

    /// Deletes the damaged files that were set aside.
    pub fn remove_damaged(&self) -> io::Result<()> {
        let prefix = format!("{}.damaged-", self.schema.name);
        for file in fs::read_dir(self.home.path()).into_iter().flatten() {
            let file = file?;
            if file.file_name().to_string_lossy().starts_with(&prefix) {
                fs::remove_file(file.path())?;
            }
        }
        Ok(())
    }

    fn transact<T>(
        &mut self,
        behavior: TransactionBehavior,
        patience: Duration,
        work: impl Fn(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Error> {
        let attempt = |database: &mut Self| {
            let mut connection = database.connection.take().map_or_else(|| database.open(), Ok)?;
            connection.busy_timeout(patience)?;
            let transaction = connection.transaction_with_behavior(behavior)?;
            // A newer Skipline may have migrated the file since it was opened.
            database.version(&transaction)?;
            let result = work(&transaction)?;
            transaction.commit()?;
            database.connection = Some(connection);
            Ok::<T, Error>(result)
        };
        match attempt(self) {
            Err(error) if error.is_damage() => {
                self.set_aside()?;
                attempt(self)
            }
            result => result,
        }
    }

    fn open(&self) -> Result<Connection, Error> {
        self.home.create()?;
        // SQLite gives its side files the permissions of this one.
        match owner_only().write(true).create_new(true).open(self.file("sqlite")) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error.into()),
            _ => {}
        }
        // Two processes that turn on the write-ahead log at once get `busy` without the usual wait.
        let started = Instant::now();
        loop {
            match self.connect() {
                Err(error) if error.code() == Some(ErrorCode::DatabaseBusy) && started.elapsed() < PATIENCE => {
                    thread::sleep(Duration::from_millis(5));
                }
                result => return result,
            }
        }
    }

    fn connect(&self) -> Result<Connection, Error> {
        let mut connection = self.open_existing()?;
        let latest = self.schema.migrations.len();
        let version = self.version(&connection)?;
        if version == 0 {
            connection.execute_batch("PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL")?;
        }
        connection.execute_batch("PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON")?;
        connection.execute_batch(self.schema.pragmas)?;
        if version < latest {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            for migration in &self.schema.migrations[self.version(&transaction)?..] {
                transaction.execute_batch(migration)?;
            }
            transaction.pragma_update(None, "user_version", latest as u32)?;
            transaction.commit()?;
        }
        Ok(connection)
    }

    fn open_existing(&self) -> Result<Connection, Error> {
        let connection = Connection::open_with_flags(self.file("sqlite"), OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        connection.busy_timeout(PATIENCE)?;
        Ok(connection)
    }

    fn version(&self, connection: &Connection) -> Result<usize, Error> {
        let version: i64 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        usize::try_from(version)
            .ok()
            .filter(|&version| version <= self.schema.migrations.len())
            .ok_or_else(|| Error::Newer(self.file("sqlite")))
    }

    fn set_aside(&mut self) -> Result<(), Error> {
        // Every process meets the same damage. The first moves the file; the others find its successor sound.
        let lock = owner_only().write(true).create(true).truncate(false).open(self.file("lock"))?;
        lock.lock()?;
        if !self.exists() || !self.is_damaged()? {
            return Ok(());
        }
        let moment = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
        let aside = |extension| self.file(&format!("damaged-{moment}.{extension}"));
        // The log goes first, or a new file could take it for its own.
        for extension in ["sqlite-shm", "sqlite-wal", "sqlite"] {
            match fs::rename(self.file(extension), aside(extension)) {
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
                _ => {}
            }
        }
        let note = format!("A damaged file was set aside as {}, and a new one begun.", aside("sqlite").display());
        log::warn!("{note}");
        self.notes.push(note);
        Ok(())
    }

    fn is_damaged(&self) -> Result<bool, Error> {
        let check = "PRAGMA integrity_check(1)";
        match self.open_existing().and_then(|file| Ok(file.query_row(check, [], |row| row.get::<_, String>(0))?)) {
            Ok(verdict) => Ok(verdict != "ok"),
            Err(error) if error.is_damage() => Ok(true),
            Err(error) => Err(error),
        }
    }

    fn file(&self, extension: &str) -> PathBuf {
        self.home.path().join(format!("{}.{extension}", self.schema.name))
    }
}

/// Options under which a new file can be read by its owner alone.
pub fn owner_only() -> OpenOptions {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

fn uri(path: &Path) -> String {
    path.as_os_str().as_encoded_bytes().iter().fold("file:".to_owned(), |uri, byte| uri + &format!("%{byte:02x}"))
}
