//! File locks between processes. The system releases them however their holder ends.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use hermes_protocol::{ConversationId, Problem};

use crate::Store;

/// The right to add to a conversation, and to repair it.
#[derive(Debug)]
pub struct TurnLock(File);

impl Drop for TurnLock {
    fn drop(&mut self) {
        // Closing is not enough: a child between fork and exec shares the descriptor.
        let _ = self.0.unlock();
    }
}

impl Store {
    pub fn lock(&self, conversation: &ConversationId) -> Result<TurnLock, Problem> {
        let path = self.lock_path(conversation);
        let file = open(&path).map_err(|error| Problem::unwritable(&path, &error))?;
        match file.try_lock() {
            Ok(()) => Ok(TurnLock(file)),
            Err(TryLockError::WouldBlock) => Err(Problem::ChatBusy),
            Err(TryLockError::Error(error)) => Err(Problem::unwritable(&path, &error)),
        }
    }

    pub(crate) fn lock_path(&self, conversation: &ConversationId) -> PathBuf {
        path_in(self.path.parent().unwrap_or(Path::new("")), &conversation.0)
    }
}

pub fn wait_for(home: &Path, name: &str) -> io::Result<TurnLock> {
    let file = open(&path_in(home, name))?;
    file.lock()?;
    Ok(TurnLock(file))
}

fn path_in(home: &Path, name: &str) -> PathBuf {
    home.join("locks").join(format!("{name}.lock"))
}

fn open(path: &Path) -> io::Result<File> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    OpenOptions::new().write(true).create(true).truncate(false).open(path)
}
