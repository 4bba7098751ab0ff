//! File locks between processes. The system releases them however their holder ends.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use hermes_protocol::Problem;

/// Each writer shares this lock while it waits for the database, and while it writes.
const WRITERS: &str = "writers";
/// How long a long job stands back, so that a stream of writers cannot stop it.
const MAX_YIELD: Duration = Duration::from_millis(100);

/// Must be held to add to a chat, or to repair it.
#[derive(Debug)]
pub struct TurnLock(File);

impl Drop for TurnLock {
    fn drop(&mut self) {
        // Closing is not enough: a child between fork and exec shares the descriptor.
        let _ = self.0.unlock();
    }
}

/// Fails with `ChatBusy` while somebody else holds the lock.
pub fn try_take(home: &Path, name: &str) -> Result<TurnLock, Problem> {
    let path = path_in(home, name);
    let file = open(&path).map_err(|error| Problem::unwritable(&path, &error))?;
    match file.try_lock() {
        Ok(()) => Ok(TurnLock(file)),
        Err(TryLockError::WouldBlock) => Err(Problem::ChatBusy),
        Err(TryLockError::Error(error)) => Err(Problem::unwritable(&path, &error)),
    }
}

pub fn wait_for(home: &Path, name: &str) -> io::Result<TurnLock> {
    let file = open(&path_in(home, name))?;
    file.lock()?;
    Ok(TurnLock(file))
}

/// SQLite has no queue for writers, so a job of many commits would otherwise keep them all out. A
/// writer that cannot announce itself still writes.
pub fn announce_writer(home: &Path) -> Option<TurnLock> {
    let file = open(&path_in(home, WRITERS)).ok()?;
    file.try_lock_shared().ok().map(|()| TurnLock(file))
}

/// Waits until the writers that have announced themselves are done.
pub fn let_writers_pass(home: &Path) {
    let deadline = Instant::now() + MAX_YIELD;
    while matches!(try_take(home, WRITERS), Err(Problem::ChatBusy)) && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(1));
    }
}

pub fn path_in(home: &Path, name: &str) -> PathBuf {
    home.join("locks").join(format!("{name}.lock"))
}

fn open(path: &Path) -> io::Result<File> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    OpenOptions::new().write(true).create(true).truncate(false).open(path)
}
