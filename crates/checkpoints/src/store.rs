//! The database, and the lock that lets one thread of one process use it at a time.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use hermes_platform::fs::{create_private_folder, owner_only};
use parking_lot::Mutex;
use rusqlite::{Connection, Params, Row};

use crate::state::{Digest, digest};
use crate::{Found, Result, State};

const DATABASE: &str = "checkpoints.db";
/// The step at index `n` brings the database from version `n` to the next.
const MIGRATIONS: [&str; 2] = [include_str!("schema.sql"), include_str!("schema_2.sql")];
// No call waits for the disk to flush: `tidy` moves the log into the database after the turn.
const SETTINGS: &str = "PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL;
    PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 4194304;
    PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;
    PRAGMA wal_autocheckpoint = 0;";

/// The checkpoints of all chats. Nothing is opened or created before the first use.
pub struct Store {
    pub(crate) folder: PathBuf,
    connection: Mutex<Option<Connection>>,
}

/// The store, while it is locked.
#[derive(Clone, Copy)]
pub(crate) struct Db<'a> {
    pub sql: &'a Connection,
    pub folder: &'a Path,
}

/// A file lock, which the system releases however its holder ends.
pub(crate) struct Locked(pub File);

impl Drop for Locked {
    fn drop(&mut self) {
        // Closing is not enough: a child between fork and exec shares the descriptor.
        let _ = self.0.unlock();
    }
}

impl Store {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, connection: Mutex::default() }
    }

    /// Whether anything has ever been recorded.
    pub fn exists(&self) -> bool {
        self.folder.join(DATABASE).exists()
    }

    pub(crate) fn locked<T>(&self, work: impl FnOnce(Db<'_>) -> Result<T>) -> Result<T> {
        let mut slot = self.connection.lock();
        if !self.exists() {
            // The user may have deleted the folder to free its space.
            *slot = None;
            create_private_folder(&self.folder)?;
        }
        let lock = Locked(open_private(&self.folder.join("lock"))?);
        lock.0.lock()?;
        let sql = match &mut *slot {
            Some(sql) => sql,
            empty => empty.insert(connect(&self.folder.join(DATABASE))?),
        };
        work(Db { sql, folder: &self.folder })
    }

    pub(crate) fn write<T>(&self, work: impl FnOnce(Db<'_>) -> Result<T>) -> Result<T> {
        self.locked(|db| db.atomically(|| work(db)))
    }
}

fn connect(path: &Path) -> Result<Connection> {
    if !path.exists() {
        open_private(path)?;
    }
    let sql = Connection::open(path)?;
    sql.busy_timeout(Duration::from_secs(30))?;
    sql.set_prepared_statement_cache_capacity(48);
    sql.execute_batch(SETTINGS)?;
    let version: u32 = sql.query_row("PRAGMA user_version", [], |row| row.get(0))?;
    match MIGRATIONS.get(version as usize..) {
        Some([]) => {}
        Some(steps) => sql.execute_batch(&format!("BEGIN;{}COMMIT;", steps.concat()))?,
        None => return Err(io::Error::other("a newer version of Hermes has written them").into()),
    }
    Ok(sql)
}

impl Db<'_> {
    pub fn atomically<T>(self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let transaction = self.sql.unchecked_transaction()?;
        let done = work()?;
        transaction.commit()?;
        Ok(done)
    }

    pub fn run(self, sql: &str, values: impl Params) -> Result<usize> {
        Ok(self.sql.prepare_cached(sql)?.execute(values)?)
    }

    pub fn rows<T>(
        self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.sql.prepare_cached(sql)?.query_map(values, read)?.collect::<Result<_, _>>()?)
    }

    /// Gives SQLite room for the index of digests, which a large snapshot writes all over.
    pub fn with_large_cache<T>(self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.sql.execute_batch("PRAGMA cache_size = -12000")?;
        let done = work();
        self.sql.execute_batch("PRAGMA cache_size = -2000")?;
        done
    }

    /// Saves the bytes, and returns the state that refers to them.
    pub fn keep(self, found: &Found) -> Result<State> {
        if let Some(digest) = found.state.digest() {
            self.run("INSERT OR IGNORE INTO contents VALUES (?1, ?2)", (digest, &found.bytes))?;
        }
        Ok(found.state)
    }

    /// Empty for what is neither a file nor a link.
    pub fn bytes(self, state: State) -> Result<Vec<u8>> {
        let Some(wanted): Option<&Digest> = state.digest() else { return Ok(Vec::new()) };
        let sql = "SELECT bytes FROM contents WHERE digest = ?1";
        let bytes: Option<Vec<u8>> = self.rows(sql, [wanted], |row| row.get(0))?.pop();
        let whole = bytes.filter(|it| digest(it) == *wanted);
        Ok(whole.ok_or_else(|| io::Error::other("the saved copy of a file is damaged"))?)
    }
}

/// Microseconds since the Unix epoch.
pub(crate) fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as i64
}

pub(crate) fn open_private(path: &Path) -> io::Result<File> {
    owner_only().write(true).create(true).truncate(false).open(path)
}

pub(crate) fn remove_if_there(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => Ok(()),
    }
}
