//! Only one writer plans and writes at a time, so each sees what the last one wrote. The system
//! releases the locks even if their holder is killed.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::time::Duration;

use hermes_protocol::LogError;
use tokio::sync::{Mutex, MutexGuard};

use crate::Files;

const RETRY_PAUSE: Duration = Duration::from_millis(3);
/// Another program may hold a folder's lock for as long as it runs.
const FOLDER_TIMEOUT: Duration = Duration::from_secs(5);

static IN_THIS_PROCESS: Mutex<()> = Mutex::const_new(());

pub struct WriteLock {
    files: Vec<File>,
    _turn: MutexGuard<'static, ()>,
}

impl Drop for WriteLock {
    fn drop(&mut self) {
        // Closing is not enough: a child between fork and exec shares the descriptor.
        self.files.iter().for_each(|file| drop(file.unlock()));
    }
}

impl Files {
    /// If a lock is not available, the check before each write still refuses a changed file.
    pub(crate) async fn lock(&self, paths: &[String]) -> WriteLock {
        let mut lock = WriteLock { files: Vec::new(), _turn: IN_THIS_PROCESS.lock().await };
        if let Some(folder) = self.lock_path.parent() {
            fs::create_dir_all(folder).log_error("create the folder of the write lock");
        }
        let own = File::options().append(true).read(true).create(true).open(&self.lock_path);
        lock.files.extend(locked(own.log_error("open the write lock")).await);
        if cfg!(unix) && self.remote.is_none() {
            // A write replaces the file, so the folder is locked instead. That also excludes
            // processes with another home. Locking in sorted order prevents a deadlock.
            let folders = paths.iter().filter_map(|it| Path::new(it).parent());
            let folders: BTreeSet<_> = folders.filter(|folder| folder.is_dir()).collect();
            for folder in folders {
                let wait = tokio::time::timeout(FOLDER_TIMEOUT, locked(File::open(folder).ok()));
                lock.files.extend(wait.await.ok().flatten());
            }
        }
        lock
    }
}

/// It polls, so that Stop ends the wait.
async fn locked(file: Option<File>) -> Option<File> {
    let file = file?;
    loop {
        match file.try_lock() {
            Ok(()) => return Some(file),
            Err(TryLockError::WouldBlock) => tokio::time::sleep(RETRY_PAUSE).await,
            Err(TryLockError::Error(_)) => return None,
        }
    }
}
