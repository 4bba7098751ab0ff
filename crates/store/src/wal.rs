//! Empties the WAL after a deletion, since its old pages still hold the text.
//!
//! SQLite keeps those pages for as long as any reader may need them. A marker file then says that
//! the work is left, and each process that sees it goes on trying.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use hermes_protocol::{LogError, Problem};

use crate::failure::explain;
use crate::{file, lock};

/// Its holder alone changes the marker.
const LOCK: &str = "wal";
/// How long a deletion itself waits for a reader.
const READER_TIMEOUT: Duration = Duration::from_secs(2);
const READER_POLL_INTERVAL: Duration = Duration::from_millis(10);
const RETRY_INTERVAL: Duration = Duration::from_millis(500);

pub struct WalCleaner {
    database: PathBuf,
    marker: PathBuf,
    is_retrying: AtomicBool,
}

impl WalCleaner {
    pub fn new(database: &Path) -> Self {
        let marker = database.with_extension("unerased");
        Self { database: database.to_owned(), marker, is_retrying: AtomicBool::new(false) }
    }

    /// Leaves the marker if a reader is in the way.
    pub fn empty(&self) -> Result<(), Problem> {
        self.empty_within(READER_TIMEOUT)
    }

    /// Does what a deletion has left, at once if no reader is in the way.
    pub fn finish(self: &Arc<Self>) {
        if self.marker.exists() {
            self.empty_within(Duration::ZERO).log_error("empty the database's log");
            self.finish_in_background();
        }
    }

    pub fn finish_in_background(self: &Arc<Self>) {
        if !self.marker.exists() || self.is_retrying.swap(true, Ordering::SeqCst) {
            return;
        }
        let cleaner = Arc::downgrade(self);
        let retry = move || {
            loop {
                std::thread::sleep(RETRY_INTERVAL);
                let Some(it) = cleaner.upgrade() else { return };
                if !it.marker.exists() || it.empty_within(Duration::ZERO).is_err() {
                    return it.is_retrying.store(false, Ordering::SeqCst);
                }
            }
        };
        let thread = std::thread::Builder::new().name("wal-cleaner".to_owned());
        thread.spawn(retry).log_error("wait for the database's readers");
    }

    fn empty_within(&self, timeout: Duration) -> Result<(), Problem> {
        let home = self.database.parent().unwrap_or(Path::new(""));
        let unwritable = |error| Problem::unwritable(home, &error);
        let _lock = lock::wait_for(home, LOCK).map_err(unwritable)?;
        match truncate(&self.database, timeout).map_err(|error| explain(&self.database, error))? {
            true if self.marker.exists() => fs::remove_file(&self.marker).map_err(unwritable),
            true => Ok(()),
            false => File::create(&self.marker).map(drop).map_err(unwritable),
        }
    }
}

/// Whether the WAL is now empty.
fn truncate(path: &Path, timeout: Duration) -> rusqlite::Result<bool> {
    let db = file::connect(path)?;
    // The first read may have to wait. After it nothing does, since TRUNCATE holds the write lock
    // while it waits for a reader, and while it copies the pages that PASSIVE has left.
    db.pragma_query_value(None, "journal_mode", |_| Ok(()))?;
    db.busy_timeout(Duration::ZERO)?;
    let is_busy = |mode: &str| -> rusqlite::Result<bool> {
        db.query_row(&format!("PRAGMA wal_checkpoint({mode})"), [], |row| row.get(0))
    };
    let deadline = Instant::now() + timeout;
    while is_busy("PASSIVE")? || is_busy("TRUNCATE")? {
        if Instant::now() >= deadline {
            return Ok(false);
        }
        std::thread::sleep(READER_POLL_INTERVAL);
    }
    Ok(true)
}
