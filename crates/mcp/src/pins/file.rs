//! The file in which all processes keep one server's pins.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use hermes_config::Home;
use hermes_config::text_file::unreadable;
use hermes_platform::fs::{Access, write_atomic};
use hermes_protocol::Problem;
use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::Definition;
use crate::names::file_name;

/// A longer file is read in pieces, which is slower but takes half the memory.
const LONG_FILE_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// A digest of the command line or the address, by which a renamed server is known again.
    pub source: String,
    pub tools: BTreeMap<String, Definition>,
}

/// `None` for a server whose tools have never been seen.
pub type LoadedRecord = Result<Option<Arc<Record>>, Problem>;
type Stamp = (SystemTime, Option<SystemTime>, u64);

pub struct PinFile {
    home: PathBuf,
    path: PathBuf,
    last: Mutex<Option<(Stamp, LoadedRecord)>>,
}

/// Must be held to change any pin file in the home.
pub struct PinsLock(#[expect(dead_code, reason = "closing it releases the lock")] File);

impl PinFile {
    pub fn of(home: &Path, server: &str) -> Self {
        let path = folder_in(home).join(file_name(server) + ".json");
        Self { home: home.to_owned(), path, last: Mutex::default() }
    }

    /// Calls `on_change` when any server's pins are replaced, until the watcher is dropped.
    pub fn watch_all(
        home: &Path,
        on_change: impl Fn() + Send + 'static,
    ) -> notify::Result<RecommendedWatcher> {
        let handler = move |event: notify::Result<notify::Event>| {
            if event.is_ok_and(|it| it.need_rescan() || it.paths.iter().any(|it| holds_pins(it))) {
                on_change();
            }
        };
        // Without access events, which our own reads would cause.
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        let mut watcher = RecommendedWatcher::new(handler, config)?;
        watcher.watch(&folder_in(home), RecursiveMode::NonRecursive)?;
        Ok(watcher)
    }

    /// Costs one `stat` while the file stays as it is.
    pub fn read(&self) -> LoadedRecord {
        let stamp = fs::metadata(&self.path)
            .and_then(|it| Ok((it.modified()?, it.created().ok(), it.len())));
        let stamp = match stamp {
            Ok(stamp) => stamp,
            Err(error) if error.kind() == io::ErrorKind::NotFound && !self.path.is_symlink() => {
                return Ok(None);
            }
            Err(error) => return Err(unreadable(&self.path, error)),
        };
        let mut last = self.last.lock();
        if let Some((_, loaded)) = last.as_ref().filter(|(known, it)| *known == stamp && it.is_ok())
        {
            return loaded.clone();
        }
        last.insert((stamp, read(&self.path).map(|record| Some(Arc::new(record))))).1.clone()
    }

    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    /// Frees what the last read has kept.
    pub fn unload(&self) {
        self.last.lock().take();
    }

    pub fn lock(&self) -> Result<PinsLock, Problem> {
        Home::at(&self.home).ensure()?;
        let folder = folder_in(&self.home);
        let lock = fs::create_dir_all(&folder).and_then(|()| File::create(folder.join("lock")));
        let lock = lock.and_then(|lock| lock.lock().map(|()| lock));
        self.unload();
        lock.map(PinsLock).map_err(|error| self.unwritable(&error))
    }

    pub fn write(&self, record: &Record, _lock: &PinsLock) -> Result<(), Problem> {
        let bytes = serde_json::to_vec(record).map_err(io::Error::from);
        let written = bytes.and_then(|bytes| write_atomic(&self.path, &bytes, Access::OwnerOnly));
        self.unload();
        written.map_err(|error| self.unwritable(&error))
    }

    /// Takes over the pins of an entry that was renamed in an editor: those with the same source,
    /// under a name that is no longer `configured`.
    pub fn adopt(
        &self,
        source: &str,
        configured: &[String],
        _lock: &PinsLock,
    ) -> Result<(), Problem> {
        let taken: Vec<_> = configured.iter().map(|name| Self::of(&self.home, name).path).collect();
        let files = fs::read_dir(folder_in(&self.home)).into_iter().flatten().flatten();
        let mut orphans =
            files.map(|file| file.path()).filter(|path| holds_pins(path) && !taken.contains(path));
        match orphans.find(|path| read(path).is_ok_and(|record| record.source == source)) {
            Some(path) => hermes_platform::fs::rename(&path, &self.path)
                .map_err(|error| self.unwritable(&error)),
            None => Ok(()),
        }
    }

    /// Moves the pins to `other`, or removes them if it is `None`.
    pub fn move_or_remove(&self, other: Option<&Self>) -> Result<(), Problem> {
        if fs::symlink_metadata(&self.path).is_err() {
            return Ok(());
        }
        let _lock = self.lock()?;
        let moved = match other {
            Some(other) => hermes_platform::fs::rename(&self.path, &other.path),
            None => fs::remove_file(&self.path),
        };
        moved.map_err(|error| self.unwritable(&error))
    }

    fn unwritable(&self, error: &io::Error) -> Problem {
        Problem::unwritable(&self.path, error)
    }
}

fn folder_in(home: &Path) -> PathBuf {
    home.join("pins")
}

fn holds_pins(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "json")
}

fn read(path: &Path) -> Result<Record, Problem> {
    let parse = |file: File| match file.metadata()?.len() > LONG_FILE_BYTES {
        true => Ok(serde_json::from_reader(BufReader::new(file))?),
        false => Ok(serde_json::from_str(&io::read_to_string(file)?)?),
    };
    File::open(path).and_then(parse).map_err(|error| unreadable(path, error))
}
