//! Opens files without following any link. Otherwise a background command could put a link in a
//! path between its check and its use.

use std::ffi::OsStr;
use std::io;
use std::path::Path;

pub use system::RealFolder;

/// The folder and the name of a file.
pub fn split_path(path: &Path) -> io::Result<(&Path, &OsStr)> {
    path.parent().zip(path.file_name()).ok_or_else(|| io::Error::other("it is a folder"))
}

/// Opens a regular file for reading.
pub fn open_real(path: &Path) -> io::Result<std::fs::File> {
    let (folder, name) = split_path(path)?;
    RealFolder::open(folder)?.open_file(name)
}

#[cfg(unix)]
mod system {
    use std::ffi::OsStr;
    use std::fs::File;
    use std::io;
    use std::os::fd::OwnedFd;
    use std::path::Path;

    use rustix::fs::{self, AtFlags, Mode, OFlags};
    use rustix::io::Errno;

    const NO_LINK: OFlags = OFlags::NOFOLLOW.union(OFlags::CLOEXEC);
    /// With `O_PATH` a folder need not be readable.
    #[cfg(target_os = "linux")]
    const FOLDER: OFlags = NO_LINK.union(OFlags::DIRECTORY).union(OFlags::PATH);
    #[cfg(not(target_os = "linux"))]
    const FOLDER: OFlags = NO_LINK.union(OFlags::DIRECTORY);

    pub struct RealFolder(OwnedFd);

    impl RealFolder {
        /// macOS guards some of the folders above, so they are not opened one by one.
        #[cfg(target_os = "macos")]
        pub fn open(path: &Path) -> io::Result<Self> {
            const NOFOLLOW_ANY: OFlags = OFlags::from_bits_retain(0x2000_0000);
            let flags = FOLDER.difference(OFlags::NOFOLLOW) | NOFOLLOW_ANY;
            fs::open(path, flags, Mode::empty()).map(Self).map_err(explained)
        }

        #[cfg(not(target_os = "macos"))]
        pub fn open(path: &Path) -> io::Result<Self> {
            let root = Self(fs::open("/", FOLDER, Mode::empty())?);
            path.iter().skip(1).try_fold(root, |folder, name| folder.enter(name))
        }

        /// Opens it, and first makes it and the folders above it where they are missing.
        pub fn make(path: &Path) -> io::Result<Self> {
            match Self::open(path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {
                    let (above, name) = super::split_path(path)?;
                    let above = Self::make(above)?;
                    match fs::mkdirat(&above.0, name, Mode::from_raw_mode(0o777)) {
                        Ok(()) | Err(Errno::EXIST) => above.enter(name),
                        Err(error) => Err(error.into()),
                    }
                }
                opened => opened,
            }
        }

        fn enter(&self, name: &OsStr) -> io::Result<Self> {
            fs::openat(&self.0, name, FOLDER, Mode::empty()).map(Self).map_err(explained)
        }

        pub fn holds(&self, name: &OsStr) -> bool {
            fs::statat(&self.0, name, AtFlags::SYMLINK_NOFOLLOW).is_ok()
        }

        pub fn open_file(&self, name: &OsStr) -> io::Result<File> {
            // Without `NONBLOCK`, opening a pipe would wait forever.
            let flags = NO_LINK | OFlags::NONBLOCK | OFlags::NOCTTY;
            let file =
                File::from(fs::openat(&self.0, name, flags, Mode::empty()).map_err(explained)?);
            match file.metadata()?.is_file() {
                true => Ok(file),
                false => Err(io::Error::other("it is not a regular file")),
            }
        }

        /// A file that is not private gets the usual mode for new files.
        pub fn create_file(&self, name: &OsStr, is_private: bool) -> io::Result<File> {
            let flags = NO_LINK | OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL;
            let mode = Mode::from_raw_mode(if is_private { 0o600 } else { 0o666 });
            Ok(fs::openat(&self.0, name, flags, mode)?.into())
        }

        pub fn rename(&self, from: &OsStr, to: &OsStr) -> io::Result<()> {
            Ok(fs::renameat(&self.0, from, &self.0, to)?)
        }

        pub fn remove(&self, name: &OsStr) -> io::Result<()> {
            Ok(fs::unlinkat(&self.0, name, AtFlags::empty())?)
        }
    }

    fn explained(error: Errno) -> io::Error {
        match error {
            Errno::LOOP | Errno::NOTDIR => io::Error::new(
                io::ErrorKind::NotADirectory,
                "a part of its path is not a folder, or has become a link",
            ),
            other => other.into(),
        }
    }
}

/// On Windows no command runs confined, so none could gain by such a link.
#[cfg(not(unix))]
mod system {
    use std::ffi::OsStr;
    use std::fs::{self, File};
    use std::io;
    use std::path::{Path, PathBuf};

    pub struct RealFolder(PathBuf);

    impl RealFolder {
        pub fn open(path: &Path) -> io::Result<Self> {
            Ok(Self(path.to_owned()))
        }

        pub fn make(path: &Path) -> io::Result<Self> {
            fs::create_dir_all(path).and_then(|()| Self::open(path))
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
            fs::rename(self.0.join(from), self.0.join(to))
        }

        pub fn remove(&self, name: &OsStr) -> io::Result<()> {
            fs::remove_file(self.0.join(name))
        }
    }
}
