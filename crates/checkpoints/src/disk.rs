//! Reads and writes single paths, and never through a link.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use hermes_platform::fs::owner_only;
use hermes_platform::real_paths::{RealFolder, open_real, split_path};
use hermes_protocol::LogError;

use crate::state::{bytes_of, mode_of, path_of};
use crate::store::remove_if_there;
use crate::{Reason, State};

/// What is at a path, with a file's bytes or a link's target.
pub struct Found {
    pub state: State,
    pub bytes: Vec<u8>,
}

impl From<State> for Found {
    fn from(state: State) -> Self {
        Self { state, bytes: Vec::new() }
    }
}

/// A machine's files. All paths are absolute, and had no link in them when they were recorded.
pub trait Disk {
    /// Names the machine. It is empty for this one.
    fn place(&self) -> &str;

    /// What lies behind a link counts as absent.
    fn look(&self, path: &Path, max_bytes: u64) -> io::Result<Found>;

    /// Replaces a file or link at once, by way of `temporary` in the same folder. For a folder it
    /// creates one, or sets the mode of the one that is there.
    fn put(&self, path: &Path, new: &Found, temporary: &Path) -> io::Result<()>;

    /// Removes a file, a link or an empty folder. It is no error if there is none.
    fn remove(&self, path: &Path) -> io::Result<()>;
}

pub struct LocalDisk;

impl Disk for LocalDisk {
    fn place(&self) -> &str {
        ""
    }

    fn look(&self, path: &Path, max_bytes: u64) -> io::Result<Found> {
        match RealFolder::open(path.parent().unwrap_or(path)) {
            Ok(_) => Ok(read(path, max_bytes)),
            Err(error) if is_missing(&error) => Ok(State::Absent.into()),
            Err(_) => Ok(State::unknown(Reason::Unreadable).into()),
        }
    }

    fn put(&self, path: &Path, new: &Found, temporary: &Path) -> io::Result<()> {
        let (above, name) = split_path(path)?;
        let folder = RealFolder::open(above)?;
        let pinned = folder.path();
        let entry = &pinned.join(name);
        let temporary = &pinned.join(split_path(temporary)?.1);
        let old = fs::symlink_metadata(entry).ok();
        let staged = match new.state {
            State::Folder { mode } => {
                if !old.is_some_and(|it| it.is_dir()) {
                    fs::create_dir(entry)?;
                }
                return set_mode(path, mode);
            }
            State::File { mode, .. } => write_new(temporary, &new.bytes, mode, old.as_ref()),
            State::Link { .. } => link(path_of(&new.bytes), temporary),
            State::Absent | State::Unrecorded { .. } => return Err(ErrorKind::InvalidInput.into()),
        };
        let renamed = staged.and_then(|()| hermes_platform::fs::rename(temporary, entry));
        if renamed.is_err() {
            remove_if_there(temporary).log_error("remove a rollback's temporary file");
        }
        renamed
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        let (above, name) = split_path(path)?;
        let folder = match RealFolder::open(above) {
            Err(error) if is_missing(&error) => return Ok(()),
            folder => folder?,
        };
        let path = &folder.path().join(name);
        match fs::symlink_metadata(path) {
            Ok(it) if it.is_dir() => fs::remove_dir(path),
            // Windows removes a link to a folder as it does a folder.
            Ok(it) if cfg!(windows) && it.is_symlink() => {
                fs::remove_file(path).or_else(|_| fs::remove_dir(path))
            }
            Ok(_) => remove_if_there(path),
            Err(error) if is_missing(&error) => Ok(()),
            Err(error) => Err(error),
        }
    }
}

pub fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// Skips one `stat`, for a path that a walk has just seen as a file or a link.
pub fn read_likely_file(path: &Path, max_bytes: u64) -> Found {
    let opened = cfg!(unix).then(|| read_file(path, max_bytes).ok()).flatten();
    opened.unwrap_or_else(|| read(path, max_bytes))
}

/// For a path whose parents are known to be folders.
fn read(path: &Path, max_bytes: u64) -> Found {
    let metadata = match fs::symlink_metadata(path) {
        Ok(metadata) => metadata,
        Err(error) if is_missing(&error) => return State::Absent.into(),
        Err(_) => return State::unknown(Reason::Unreadable).into(),
    };
    let found = if metadata.is_dir() {
        Ok(State::Folder { mode: mode_of(&metadata) }.into())
    } else if metadata.is_symlink() {
        fs::read_link(path).map(|target| {
            let bytes = bytes_of(&target).to_vec();
            Found { state: State::link(&bytes), bytes }
        })
    } else if metadata.is_file() {
        read_file(path, max_bytes)
    } else {
        Ok(State::unrecorded(Reason::Special, &metadata).into())
    };
    // A link that has just appeared in the way must not make it look deleted.
    found.unwrap_or_else(|error| match error.kind() == ErrorKind::NotFound {
        true => State::Absent.into(),
        false => State::unrecorded(Reason::Unreadable, &metadata).into(),
    })
}

fn read_file(path: &Path, max_bytes: u64) -> io::Result<Found> {
    let file = open_real(path)?;
    let metadata = file.metadata()?;
    if metadata.len() > max_bytes {
        return Ok(State::unrecorded(Reason::TooLarge, &metadata).into());
    }
    // What is appended meanwhile changes the file's stamp, and so the next walk reads it.
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    file.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(Found { state: State::file(&bytes, mode_of(&metadata)), bytes })
}

fn write_new(path: &Path, bytes: &[u8], mode: u32, old: Option<&Metadata>) -> io::Result<()> {
    let mut file = owner_only().write(true).create_new(true).open(path)?;
    file.write_all(bytes)?;
    copy_ownership(&file, mode, old)
}

#[cfg(unix)]
fn copy_ownership(file: &File, mode: u32, old: Option<&Metadata>) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
    if let Some(old) = old {
        // Only root may change a file's owner, so failure is normal for other users.
        let _ = fchown(file, Some(old.uid()), Some(old.gid()));
    }
    file.set_permissions(fs::Permissions::from_mode(mode))
}

#[cfg(not(unix))]
fn copy_ownership(file: &File, mode: u32, _: Option<&Metadata>) -> io::Result<()> {
    let mut permissions = file.metadata()?.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    file.set_permissions(permissions)
}

#[cfg(unix)]
fn set_mode(folder: &Path, mode: u32) -> io::Result<()> {
    // Only Linux can hold a folder open that may not be read.
    let opened = cfg!(target_os = "linux").then(|| RealFolder::open(folder)).transpose()?;
    let folder = opened.as_ref().map_or(folder.to_owned(), RealFolder::path);
    fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(mode))
}

#[cfg(not(unix))]
fn set_mode(_: &Path, _: u32) -> io::Result<()> {
    Ok(())
}

#[cfg(unix)]
use std::os::unix::fs::symlink as link;

#[cfg(windows)]
fn link(target: std::path::PathBuf, path: &Path) -> io::Result<()> {
    match path.with_file_name("").join(&target).is_dir() {
        true => std::os::windows::fs::symlink_dir(target, path),
        false => std::os::windows::fs::symlink_file(target, path),
    }
}
