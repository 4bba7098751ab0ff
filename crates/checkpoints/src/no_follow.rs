//! Reaches a path without following any link, even one that a background process puts in its way
//! at that very moment. Where the system cannot promise that, the folders above are checked first.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// A folder that has no link above it.
pub struct PinnedFolder {
    /// On Linux it leads to that folder whatever is renamed meanwhile.
    pub path: PathBuf,
    _handle: Option<File>,
}

impl PinnedFolder {
    pub fn at(folder: &Path) -> io::Result<Self> {
        check_folders(folder)?;
        #[cfg(target_os = "linux")]
        if let Some(handle) = open_strictly(folder, rustix::fs::OFlags::PATH)? {
            let path = PathBuf::from(format!(
                "/proc/self/fd/{}",
                std::os::fd::AsRawFd::as_raw_fd(&handle)
            ));
            if path.is_dir() {
                return Ok(Self { path, _handle: Some(handle) });
            }
        }
        Ok(Self { path: folder.to_owned(), _handle: None })
    }

    pub fn above(path: &Path) -> io::Result<Self> {
        Self::at(path.parent().unwrap_or(path))
    }

    /// What has the last name of `path` in this folder.
    pub fn entry(&self, path: &Path) -> PathBuf {
        self.path.join(path.file_name().unwrap_or_default())
    }
}

/// From the top down, since looking at a folder follows the links above it.
pub fn check_folders(last: &Path) -> io::Result<()> {
    let folders: Vec<&Path> = last.ancestors().filter(|it| it.parent().is_some()).collect();
    for folder in folders.into_iter().rev() {
        if !fs::symlink_metadata(folder)?.is_dir() {
            let why = format!("{} is no longer a folder", folder.display());
            return Err(io::Error::new(ErrorKind::NotADirectory, why));
        }
    }
    Ok(())
}

/// It does not wait if the file has become a pipe.
#[cfg(unix)]
pub fn open_to_read(path: &Path) -> io::Result<File> {
    use rustix::fs::{Mode, OFlags};
    /// `O_NOFOLLOW_ANY`, which may not be given together with `O_NOFOLLOW`.
    const APPLE_NO_LINKS: OFlags = OFlags::from_bits_retain(0x2000_0000);
    #[cfg(target_os = "linux")]
    if let Some(file) = open_strictly(path, OFlags::NONBLOCK)? {
        return Ok(file);
    }
    let no_links = if cfg!(target_os = "macos") { APPLE_NO_LINKS } else { OFlags::NOFOLLOW };
    let flags = no_links | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(path, flags, Mode::empty())?);
    if !cfg!(target_os = "macos") {
        check_folders(path.parent().unwrap_or(path))?;
    }
    Ok(file)
}

#[cfg(not(unix))]
pub fn open_to_read(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// `None` if the kernel is too old for it, or a container forbids it.
#[cfg(target_os = "linux")]
fn open_strictly(path: &Path, flags: rustix::fs::OFlags) -> io::Result<Option<File>> {
    use rustix::fs::{CWD, Mode, OFlags, ResolveFlags, openat2};
    use rustix::io::Errno;
    match openat2(CWD, path, flags | OFlags::CLOEXEC, Mode::empty(), ResolveFlags::NO_SYMLINKS) {
        Ok(handle) => Ok(Some(handle.into())),
        Err(Errno::NOSYS | Errno::PERM) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_folder_that_becomes_a_link_is_not_followed() {
        let scratch = tempfile::tempdir().unwrap();
        let [folder, moved, private] = ["folder", "moved", "private"]
            .map(|it| scratch.path().canonicalize().unwrap().join(it));
        for it in [&folder, &private] {
            fs::create_dir(it).unwrap();
            fs::write(it.join("key"), "").unwrap();
        }
        let file = folder.join("key");
        open_to_read(&file).unwrap();
        let pinned = PinnedFolder::above(&file).unwrap();
        fs::rename(&folder, &moved).unwrap();
        std::os::unix::fs::symlink(&private, &folder).unwrap();
        assert!(open_to_read(&file).is_err() && PinnedFolder::above(&file).is_err());
        if cfg!(target_os = "linux") {
            assert_eq!(pinned.entry(&file).canonicalize().unwrap(), moved.join("key"));
        }
    }
}
