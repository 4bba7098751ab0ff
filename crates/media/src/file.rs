//! Finds and loads the file that a person attaches.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use hermes_protocol::Problem;
use url::Url;

pub const MAX_FILE_BYTES: u64 = 50 << 20;

/// The bytes of a regular file of at most [`MAX_FILE_BYTES`].
pub fn load_file(path: &Path) -> Result<Vec<u8>, Problem> {
    load(path, |path| File::open(path))
}

/// Like [`load_file`], for a real path that the gate has checked. It follows no link.
pub fn load_real_file(path: &Path) -> Result<Vec<u8>, Problem> {
    load(path, hermes_platform::real_paths::open_real)
}

fn load(path: &Path, open: fn(&Path) -> io::Result<File>) -> Result<Vec<u8>, Problem> {
    let shown = || path.display().to_string();
    let unreadable = |detail: String| Problem::FileUnreadable { path: shown(), detail };
    let too_large = || Problem::FileTooLarge { path: shown(), limit_kib: MAX_FILE_BYTES >> 10 };

    // Opening a FIFO would wait for a writer, so look first.
    let metadata = fs::metadata(path).map_err(|error| unreadable(error.to_string()))?;
    if metadata.is_dir() {
        return Err(unreadable("it is a folder; attach the files in it".into()));
    }
    if !metadata.is_file() {
        return Err(unreadable("it is a pipe, a socket or a device, not a file".into()));
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(too_large());
    }
    // The file may still be growing.
    let mut bytes = Vec::new();
    open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| unreadable(error.to_string()))?;
    if bytes.len() as u64 > MAX_FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

/// The file that one dropped item names: an absolute path, or a `file://` address.
pub fn path_of_dropped(text: &str) -> Option<PathBuf> {
    let text = text.trim_start().trim_end_matches(['\r', '\n', '\0']);
    if text.contains(['\r', '\n', '\0']) {
        return None;
    }
    if text.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("file:")) {
        // A file has no query or fragment: some file managers leave these unescaped in names.
        let address = text.replace('#', "%23").replace('?', "%3F");
        return Url::parse(&address).ok()?.to_file_path().ok();
    }
    Some(PathBuf::from(text)).filter(|path| path.is_absolute())
}
