//! Reads and replaces files of this machine. Every path is a real one, and no link is followed.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use hermes_platform::real_paths::{RealFolder, open_real, split_path};

use crate::disk::{CHANGED, MAX_BYTES};

/// A smaller file is read whole.
const LARGE_BYTES: u64 = 1 << 20;

/// `None` unless it is a large file that can be opened. [`read`] says what is wrong with others.
pub fn open_large(path: &Path) -> Option<File> {
    let is_large = |size| (LARGE_BYTES..=MAX_BYTES as u64).contains(&size);
    fs::metadata(path).ok().filter(|it| it.is_file() && is_large(it.len()))?;
    open_real(path).ok()
}

/// `None` if there is no such file.
pub fn read(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::metadata(path) {
        Ok(it) if it.is_dir() => Err(io::Error::other("it is a folder; list it with search_files")),
        // Opening a device can do something, so the kind of file is checked first.
        Ok(it) if !it.is_file() => Err(io::Error::other("it is not a regular file")),
        _ => bytes_of(open_real(path)),
    }
}

fn bytes_of(opened: io::Result<File>) -> io::Result<Option<Vec<u8>>> {
    let file = match opened {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        opened => opened?,
    };
    let size = file.metadata()?.len();
    let mut bytes = Vec::new();
    if size <= MAX_BYTES as u64 {
        bytes.reserve(size as usize + 1);
        // The file may still be growing.
        if file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)? <= MAX_BYTES {
            return Ok(Some(bytes));
        }
    }
    let limit = MAX_BYTES >> 20;
    Err(io::Error::other(format!("it is over {limit} MiB; use search_files or the terminal")))
}

/// Atomically replaces `before` with `after`, using the mode of the file at `template`. `None` stands
/// for a missing file.
pub fn put(
    path: &Path,
    before: Option<&[u8]>,
    after: Option<&[u8]>,
    template: &Path,
) -> io::Result<()> {
    let (folder, name) = split_path(path)?;
    let folder = RealFolder::make(folder)?;
    // An editor takes no lock, so the old content is checked just before the rename.
    let check = || match bytes_of(folder.open_file(name))?.as_deref() == before {
        true => Ok(()),
        false => Err(io::Error::other(CHANGED)),
    };
    let Some(after) = after else { return check().and_then(|()| folder.remove(name)) };
    if fs::metadata(path).is_ok_and(|it| it.permissions().readonly()) {
        return Err(io::Error::other("the file is read-only"));
    }
    let staged = OsString::from(format!(".hermes-{:016x}", fastrand::u64(..)));
    stage(&folder, &staged, after, template)
        .and_then(|()| check())
        .and_then(|()| folder.rename(&staged, name))
        .inspect_err(|_| drop(folder.remove(&staged)))
}

fn stage(folder: &RealFolder, name: &OsStr, bytes: &[u8], template: &Path) -> io::Result<()> {
    let metadata = fs::symlink_metadata(template).ok().filter(|it| it.is_file());
    let mut file = folder.create_file(name, metadata.is_some())?;
    file.write_all(bytes)?;
    if let Some(metadata) = metadata {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may change a file's owner, so failure is normal for other users.
            let _ = fchown(&file, Some(metadata.uid()), Some(metadata.gid()));
        }
        file.set_permissions(metadata.permissions())?;
    }
    file.sync_all()
}

#[cfg(unix)]
#[test]
fn a_link_in_a_real_path_is_never_followed() {
    use std::os::unix::fs::symlink;
    let scratch = tempfile::tempdir().unwrap();
    let at = |name: &str| scratch.path().canonicalize().unwrap().join(name);
    fs::create_dir(at("private")).unwrap();
    fs::write(at("private/key"), "key").unwrap();
    symlink("private", at("folder")).unwrap();
    symlink("private/key", at("file")).unwrap();
    for path in [at("file"), at("folder/key"), at("folder/new/file")] {
        assert!(read(&path).is_err(), "{path:?}");
        for (before, after) in [(Some("key"), Some("x")), (Some("key"), None), (None, Some("x"))] {
            let [before, after] = [before, after].map(|it| it.map(str::as_bytes));
            assert!(put(&path, before, after, &path).is_err(), "{path:?}");
        }
    }
    assert_eq!(read(&at("private/key")).unwrap().unwrap(), b"key");
    assert_eq!(fs::read_dir(at("private")).unwrap().count(), 1);
    assert_eq!(fs::read_dir(at("")).unwrap().count(), 3);
}
