//! Replaces several files as one. A journal, written first and removed last, lets the next process
//! undo a change that was cut short. The caller holds the config's lock.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::staged::{Access, Staged};
use crate::text_file::{read_bytes, unwritable};
use crate::{Home, Result};

const JOURNAL: &str = ".save-journal";

/// The new content of a file in the home folder.
pub struct Replacement {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    /// From the home folder, so that a copy of that folder never writes to the original.
    path: PathBuf,
    old: Option<Vec<u8>>,
    new: Vec<u8>,
}

/// In the order given.
pub(super) fn replace_all(home: &Home, files: &[(Replacement, Access)]) -> Result<()> {
    let replace = |(file, access): &(Replacement, Access)| {
        Staged::of(&file.path, &file.bytes, *access)?.commit()
    };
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
    // What cannot be settled now is settled at the next start.
    let _ = settle(home);
    replaced
}

pub(super) fn is_pending(home: &Home) -> bool {
    home.path().join(JOURNAL).exists()
}

/// Keeps a change whose files are all new, and otherwise puts back those that are. A file that has
/// been edited since is left as it is.
pub(super) fn settle(home: &Home) -> Result<()> {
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
        Staged::remove_leftovers(&path);
        if content_of(&path)?.as_ref() == Some(&entry.new) {
            replaced.push((path, &entry.old));
        }
    }
    let is_whole = replaced.len() == entries.len();
    for (path, old) in replaced.iter().rev() {
        match old {
            _ if is_whole => {}
            Some(bytes) => Staged::of(path, bytes, Access::Unchanged)?.commit()?,
            None => fs::remove_file(path).map_err(|error| unwritable(path, error))?,
        }
        sync_folder_of(path);
    }
    fs::remove_file(&journal).map_err(|error| unwritable(&journal, error))
}

fn content_of(path: &Path) -> Result<Option<Vec<u8>>> {
    path.exists().then(|| read_bytes(path)).transpose()
}

/// For its owner alone, since it holds `.env`.
fn write_journal(path: &Path, entries: &[Entry]) -> io::Result<()> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.write(true).create_new(true).open(path)?;
    file.write_all(&serde_json::to_vec(entries)?)?;
    file.sync_all()?;
    sync_folder_of(path);
    Ok(())
}

/// So that a power cut keeps the order too. Windows cannot open a folder, and has no need to.
fn sync_folder_of(path: &Path) {
    let _ = File::open(path.parent().unwrap_or(path)).and_then(|folder| folder.sync_all());
}
