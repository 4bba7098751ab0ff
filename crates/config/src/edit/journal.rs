//! Replaces several files as one. A journal, written first and removed last, lets the next process
//! undo a change that was cut short. The caller holds the config's lock.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use hermes_platform::fs::{Access, owner_only, remove_leftovers};
use hermes_protocol::LogError;
use serde::{Deserialize, Serialize};

use crate::text_file::{read_bytes, unwritable, write_file};
use crate::{Home, Result};

const JOURNAL: &str = ".save-journal";

/// The new content of a file in the home folder.
pub struct Replacement {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    /// Relative to the home folder, so that a copy of that folder never writes to the original.
    path: PathBuf,
    old: Option<Vec<u8>>,
    new: Vec<u8>,
}

/// Replaces the files in the order given.
pub(super) fn replace_all(home: &Home, files: &[(Replacement, Access)]) -> Result<()> {
    let replace =
        |(file, access): &(Replacement, Access)| write_file(&file.path, &file.bytes, *access);
    if files.len() < 2 {
        return files.iter().try_for_each(replace);
    }
    let entry = |(Replacement { path, bytes }, _): &(Replacement, Access)| {
        let inside = path.strip_prefix(home.path()).unwrap_or(path).to_owned();
        Ok(Entry { path: inside, old: content_of(path)?, new: bytes.clone() })
    };
    let entries = files.iter().map(entry).collect::<Result<Vec<_>>>()?;
    let journal = home.path().join(JOURNAL);
    let written = write_journal(&journal, &entries).map_err(|error| unwritable(&journal, error));
    let replaced = written.and_then(|()| files.iter().try_for_each(replace));
    // If this fails, the next start tries again.
    recover(home).log_error("finish a save of the config");
    replaced
}

pub(super) fn is_pending(home: &Home) -> bool {
    home.path().join(JOURNAL).exists()
}

/// Finishes an interrupted save: keeps it if every file was replaced, and otherwise restores the
/// replaced files. A file that has been edited since is left as it is.
pub(super) fn recover(home: &Home) -> Result<()> {
    let journal = home.path().join(JOURNAL);
    let text = match fs::read(&journal) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        read => read.map_err(|error| unwritable(&journal, error))?,
    };
    // A journal that is cut off was still being written, and so nothing has been replaced.
    let entries: Vec<Entry> = serde_json::from_slice(&text).unwrap_or_default();
    let mut replaced = Vec::new();
    for entry in &entries {
        let path = home.path().join(&entry.path);
        remove_leftovers(&path);
        if content_of(&path)?.as_ref() == Some(&entry.new) {
            replaced.push((path, &entry.old));
        }
    }
    let is_whole = replaced.len() == entries.len();
    for (path, old) in replaced.iter().rev() {
        match old {
            _ if is_whole => {}
            Some(bytes) => write_file(path, bytes, Access::Unchanged)?,
            None => fs::remove_file(path).map_err(|error| unwritable(path, error))?,
        }
        sync_folder_of(path);
    }
    fs::remove_file(&journal).map_err(|error| unwritable(&journal, error))
}

fn content_of(path: &Path) -> Result<Option<Vec<u8>>> {
    path.exists().then(|| read_bytes(path)).transpose()
}

/// The journal is readable only by its owner, since it holds a copy of `.env`.
fn write_journal(path: &Path, entries: &[Entry]) -> io::Result<()> {
    let mut file = owner_only().write(true).create_new(true).open(path)?;
    file.write_all(&serde_json::to_vec(entries)?)?;
    file.sync_all()?;
    sync_folder_of(path);
    Ok(())
}

/// Makes the order of the writes survive a power cut. Windows cannot open a folder, and does not
/// need this.
fn sync_folder_of(path: &Path) {
    if cfg!(unix) {
        let folder = File::open(path.parent().unwrap_or(path));
        folder.and_then(|folder| folder.sync_all()).log_error("sync the folder of a saved file");
    }
}
