//! A real path is absolute, and has no link in it. What is opened here is reached without following
//! any link, since a background command could put one in a path between its check and its use.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

pub use system::{RealFolder, open_real};

use crate::fs::MAX_LINKS;
use crate::windows_paths;

/// An absolute `path` with its links and `..` followed, also where it does not exist yet.
pub fn real_path(path: &Path) -> PathBuf {
    let real = follow(path, &mut { MAX_LINKS });
    if cfg!(windows) { windows_paths::as_on_disk(real) } else { real }
}

fn follow(path: &Path, links_left: &mut usize) -> PathBuf {
    let path = if cfg!(windows) { &windows_paths::plain(path) } else { path };
    if windows_paths::share_of(path).is_some() {
        return path.to_owned();
    }
    let mut real = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(real.pop()),
            _ => real.push(component),
        }
        if *links_left > 0
            && let Ok(target) = fs::read_link(&real)
        {
            *links_left -= 1;
            real.pop();
            real = follow(&real.join(target), links_left);
        }
    }
    real
}

/// The folder and the name of a file.
pub fn split_path(path: &Path) -> io::Result<(&Path, &OsStr)> {
    path.parent().zip(path.file_name()).ok_or_else(|| io::Error::other("it is a folder"))
}

fn not_a_folder() -> io::Error {
    let why = "a part of its path is no longer a folder, or has become a link";
    io::Error::new(io::ErrorKind::NotADirectory, why)
}

#[cfg(unix)]
mod system {
    use std::ffi::OsStr;
    use std::fs::File;
    use std::io;
    use std::os::fd::{AsRawFd, OwnedFd};
    use std::path::{Path, PathBuf};

    use rustix::fs::{self, AtFlags, Mode, OFlags};
    use rustix::io::Errno;

    const NO_LINK: OFlags = OFlags::NOFOLLOW.union(OFlags::CLOEXEC);
    /// Without `NONBLOCK`, opening a pipe would wait forever.
    pub(super) const FILE: OFlags = NO_LINK.union(OFlags::NONBLOCK).union(OFlags::NOCTTY);
    /// With `O_PATH` a folder need not be readable.
    #[cfg(target_os = "linux")]
    const FOLDER: OFlags = NO_LINK.union(OFlags::DIRECTORY).union(OFlags::PATH);
    #[cfg(not(target_os = "linux"))]
    const FOLDER: OFlags = NO_LINK.union(OFlags::DIRECTORY);
    /// The `O_NOFOLLOW_ANY` of macOS, which may not be given together with `O_NOFOLLOW`.
    const NO_LINK_ANYWHERE: OFlags = OFlags::from_bits_retain(0x2000_0000);

    /// Opens a regular file for reading.
    pub fn open_real(path: &Path) -> io::Result<File> {
        regular_file(open(path, FILE))
    }

    pub struct RealFolder {
        handle: OwnedFd,
        path: PathBuf,
    }

    impl RealFolder {
        pub fn open(path: &Path) -> io::Result<Self> {
            Ok(Self { handle: open(path, FOLDER).map_err(explained)?, path: path.to_owned() })
        }

        /// Opens it, and first makes it and the folders above it where they are missing.
        pub fn make(path: &Path) -> io::Result<Self> {
            match Self::open(path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {
                    let (above, name) = super::split_path(path)?;
                    match fs::mkdirat(Self::make(above)?.handle, name, Mode::from_raw_mode(0o777)) {
                        Ok(()) | Err(Errno::EXIST) => Self::open(path),
                        Err(error) => Err(error.into()),
                    }
                }
                opened => opened,
            }
        }

        /// For work that has no method here. On Linux it leads to this folder whatever is renamed
        /// meanwhile, for as long as the folder is open.
        pub fn path(&self) -> PathBuf {
            let pinned = PathBuf::from(format!("/proc/self/fd/{}", self.handle.as_raw_fd()));
            if cfg!(target_os = "linux") && pinned.is_dir() { pinned } else { self.path.clone() }
        }

        pub fn holds(&self, name: &OsStr) -> bool {
            fs::statat(&self.handle, name, AtFlags::SYMLINK_NOFOLLOW).is_ok()
        }

        pub fn open_file(&self, name: &OsStr) -> io::Result<File> {
            regular_file(fs::openat(&self.handle, name, FILE, Mode::empty()))
        }

        /// A file that is not private gets the usual mode for new files.
        pub fn create_file(&self, name: &OsStr, is_private: bool) -> io::Result<File> {
            let flags = NO_LINK | OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL;
            let mode = Mode::from_raw_mode(if is_private { 0o600 } else { 0o666 });
            Ok(fs::openat(&self.handle, name, flags, mode)?.into())
        }

        pub fn rename(&self, from: &OsStr, to: &OsStr) -> io::Result<()> {
            Ok(fs::renameat(&self.handle, from, &self.handle, to)?)
        }

        pub fn remove(&self, name: &OsStr) -> io::Result<()> {
            Ok(fs::unlinkat(&self.handle, name, AtFlags::empty())?)
        }
    }

    fn open(path: &Path, flags: OFlags) -> Result<OwnedFd, Errno> {
        #[cfg(target_os = "linux")]
        match fs::openat2(fs::CWD, path, flags, Mode::empty(), fs::ResolveFlags::NO_SYMLINKS) {
            // The kernel is too old for it, or a container forbids it.
            Err(Errno::NOSYS | Errno::PERM) => {}
            opened => return opened,
        }
        if cfg!(target_os = "macos") {
            // macOS guards some of the folders above, so they cannot be opened one by one.
            return fs::open(path, (flags - OFlags::NOFOLLOW) | NO_LINK_ANYWHERE, Mode::empty());
        }
        open_name_by_name(path, flags)
    }

    pub(super) fn open_name_by_name(path: &Path, flags: OFlags) -> Result<OwnedFd, Errno> {
        let Some((above, name)) = path.parent().zip(path.iter().next_back()) else {
            return fs::open(path, flags, Mode::empty());
        };
        fs::openat(open_name_by_name(above, FOLDER)?, name, flags, Mode::empty())
    }

    fn regular_file(opened: Result<OwnedFd, Errno>) -> io::Result<File> {
        let file = File::from(opened.map_err(explained)?);
        match file.metadata()?.is_file() {
            true => Ok(file),
            false => Err(io::Error::other("it is not a regular file")),
        }
    }

    fn explained(error: Errno) -> io::Error {
        if matches!(error, Errno::LOOP | Errno::NOTDIR) {
            super::not_a_folder()
        } else {
            error.into()
        }
    }
}

/// Windows cannot promise it, so the folders are only checked first. No command runs confined there,
/// so none could gain by a link that appears later.
#[cfg(not(unix))]
mod system {
    use std::ffi::OsStr;
    use std::fs::{self, File};
    use std::io;
    use std::path::{Path, PathBuf};

    pub fn open_real(path: &Path) -> io::Result<File> {
        File::open(path)
    }

    pub struct RealFolder(PathBuf);

    impl RealFolder {
        pub fn open(path: &Path) -> io::Result<Self> {
            // From the top down, since looking at a folder follows the links above it.
            if let Some(above) = path.parent() {
                Self::open(above)?;
                if !fs::symlink_metadata(path)?.is_dir() {
                    return Err(super::not_a_folder());
                }
            }
            Ok(Self(path.to_owned()))
        }

        pub fn make(path: &Path) -> io::Result<Self> {
            fs::create_dir_all(path).and_then(|()| Self::open(path))
        }

        pub fn path(&self) -> PathBuf {
            self.0.clone()
        }

        pub fn holds(&self, name: &OsStr) -> bool {
            fs::symlink_metadata(self.0.join(name)).is_ok()
        }

        pub fn open_file(&self, name: &OsStr) -> io::Result<File> {
            File::open(self.0.join(name))
        }

        pub fn create_file(&self, name: &OsStr, _is_private: bool) -> io::Result<File> {
            File::create_new(self.0.join(name))
        }

        pub fn rename(&self, from: &OsStr, to: &OsStr) -> io::Result<()> {
            crate::fs::rename(&self.0.join(from), &self.0.join(to))
        }

        pub fn remove(&self, name: &OsStr) -> io::Result<()> {
            fs::remove_file(self.0.join(name))
        }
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
        open_real(&file).unwrap();
        let opened = RealFolder::open(&folder).unwrap();
        fs::rename(&folder, &moved).unwrap();
        std::os::unix::fs::symlink(&private, &folder).unwrap();
        assert!(open_real(&file).is_err() && RealFolder::open(&folder).is_err());
        if cfg!(target_os = "linux") {
            assert_eq!(opened.path().canonicalize().unwrap(), moved);
        }
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_kernel_without_openat2_follows_no_link_either() {
        let scratch = tempfile::tempdir().unwrap();
        let at = |name: &str| scratch.path().canonicalize().unwrap().join(name);
        fs::create_dir(at("private")).unwrap();
        fs::write(at("private/key"), "").unwrap();
        std::os::unix::fs::symlink("private", at("folder")).unwrap();
        std::os::unix::fs::symlink("private/key", at("file")).unwrap();
        let opens = |name| system::open_name_by_name(&at(name), system::FILE).is_ok();
        assert_eq!(["private/key", "folder/key", "file"].map(opens), [true, false, false]);
    }
}
