//! A private copy of another program's database. SQLite never opens the original: even a
//! read-only connection writes to the `-shm` file.

use std::ffi::OsString;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use hermes_protocol::LogError;

use crate::{TurnLock, file, lock};

const MAX_ATTEMPTS: usize = 5;
/// It changes whenever SQLite starts the WAL anew.
const WAL_HEADER_BYTES: u64 = 32;

pub struct Snapshot {
    folder: PathBuf,
    _import_lock: TurnLock,
}

impl Snapshot {
    pub fn take(source: &Path, home: &Path) -> io::Result<Self> {
        let _import_lock = lock::wait_for(home, "import")?;
        let snapshot = Self { folder: home.join("cache").join("import"), _import_lock };
        for _ in 0..MAX_ATTEMPTS {
            // This also removes what a killed import left behind.
            let _usually_absent = fs::remove_dir_all(&snapshot.folder);
            fs::create_dir_all(&snapshot.folder)?;
            let before = version_of(source)?;
            for ending in ["", "-wal", "-journal"] {
                copy(&beside(source, ending), &beside(&snapshot.path(), ending))?;
            }
            // A WAL that only grew meanwhile is read up to its last whole commit.
            if version_of(source)? == before {
                return Ok(snapshot);
            }
        }
        Err(io::Error::other("it keeps changing; close the program that writes it"))
    }

    pub fn path(&self) -> PathBuf {
        self.folder.join("copy.db")
    }
}

impl Drop for Snapshot {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.folder).log_error("remove the copy of an imported database");
    }
}

fn version_of(source: &Path) -> io::Result<impl PartialEq + use<>> {
    let metadata = fs::metadata(source)?;
    let mut header = Vec::new();
    if let Ok(wal) = open(&beside(source, "-wal")) {
        wal.take(WAL_HEADER_BYTES).read_to_end(&mut header)?;
    }
    Ok((metadata.len(), metadata.modified()?, header))
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let mut from = match open(from) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        opened => opened?,
    };
    file::create_private(to)?;
    io::copy(&mut from, &mut OpenOptions::new().write(true).open(to)?).map(drop)
}

/// Opening a pipe would wait for ever, and a device may never end.
fn open(path: &Path) -> io::Result<File> {
    match fs::metadata(path)?.is_file() {
        true => File::open(path),
        false => Err(io::Error::other(format!("{} is not a regular file", path.display()))),
    }
}

fn beside(path: &Path, ending: &str) -> PathBuf {
    let mut name = OsString::from(path);
    name.push(ending);
    name.into()
}
