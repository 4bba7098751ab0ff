//! The folder in which one browser keeps its files. Pages keep their cookies in memory.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use hermes_protocol::LogError;
use tempfile::TempDir;

const PREFIX: &str = "hermes-browser-";
/// It is locked for as long as its Hermes lives, and is empty until then.
const LOCK_FILE: &str = "hermes.lock";

/// Dropping it deletes the folder.
pub struct Profile {
    lock: File,
    folder: TempDir,
}

impl Profile {
    /// It also deletes the profiles that a killed Hermes has left.
    pub fn create() -> io::Result<Self> {
        let mut folder = tempfile::Builder::new();
        #[cfg(unix)]
        folder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = folder.prefix(PREFIX).tempdir()?;
        let mut lock = File::create(folder.path().join(LOCK_FILE))?;
        lock.lock()?;
        lock.write_all(b"locked")?;
        for entry in fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(PREFIX) && is_left(&entry.path()) {
                fs::remove_dir_all(entry.path()).log_error("delete an old browser profile");
            }
        }
        Ok(Self { lock, folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn delete(self) {
        drop(self.lock);
        self.folder.close().log_error("delete the browser's profile");
    }
}

fn is_left(profile: &Path) -> bool {
    let lock = profile.join(LOCK_FILE);
    fs::symlink_metadata(&lock).is_ok_and(|it| it.is_file() && it.len() > 0)
        && File::open(lock).is_ok_and(|it| it.try_lock().is_ok())
}
