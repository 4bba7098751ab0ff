//! This machine's files, as the rules see them.

use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use hermes_config::user_home;
use hermes_platform::windows_paths::{is_on_other_share, share_of};
use hermes_policy::{Disk, FileId, Guards, PathFilter, Stat, SystemPaths};

use crate::LiveConfig;

struct SystemDisk {
    /// The working folder and the homes, any of which may be on a network share.
    chosen: [PathBuf; 3],
}

impl Disk for SystemDisk {
    fn real_path(&self, path: &Path) -> PathBuf {
        hermes_platform::real_paths::real_path(&from_git_bash(path))
    }

    #[cfg(unix)]
    fn stat(&self, path: &Path) -> Option<Stat> {
        use std::os::unix::fs::MetadataExt;
        let it = fs::metadata(path).ok()?;
        Some(Stat {
            id: FileId(it.dev(), it.ino().into()),
            is_folder: it.is_dir(),
            names: it.nlink(),
        })
    }

    #[cfg(windows)]
    fn stat(&self, path: &Path) -> Option<Stat> {
        if self.is_on_other_share(path) {
            return None;
        }
        let id = match file_id::get_file_id(path).ok()? {
            file_id::FileId::HighRes { volume_serial_number, file_id } => {
                FileId(volume_serial_number, file_id)
            }
            file_id::FileId::LowRes { volume_serial_number, file_index } => {
                FileId(volume_serial_number.into(), file_index.into())
            }
            file_id::FileId::Inode { device_id, inode_number } => {
                FileId(device_id, inode_number.into())
            }
        };
        // Only a sandbox needs the number of names, and Windows has none.
        Some(Stat { id, is_folder: path.is_dir(), names: 1 })
    }

    fn list(&self, folder: &Path, max: usize) -> Vec<(OsString, bool)> {
        if self.is_on_other_share(folder) {
            return Vec::new();
        }
        let entries = fs::read_dir(folder).into_iter().flatten().flatten().take(max);
        entries.map(|it| (it.file_name(), it.file_type().is_ok_and(|it| it.is_symlink()))).collect()
    }

    fn read(&self, file: &Path) -> Option<String> {
        Some(file).filter(|it| !self.is_on_other_share(it)).and_then(crate::chat_secrets::read_text)
    }

    fn is_on_other_share(&self, path: &Path) -> bool {
        self.chosen.iter().all(|folder| is_on_other_share(path, folder))
    }

    fn mount_points(&self) -> Vec<PathBuf> {
        hermes_platform::process::mount_points()
    }
}

/// Git Bash writes `C:\Users` as `/c/Users`, which Windows puts on the current drive.
fn from_git_bash(path: &Path) -> PathBuf {
    let mut names = path.components().skip_while(|it| !matches!(it, Component::Normal(_)));
    let letter = names.next().and_then(|it| it.as_os_str().to_str());
    // A folder such as `D:\a` may really be there.
    let is_a_folder = || path.ancestors().nth(names.clone().count()).is_some_and(Path::exists);
    match letter
        .filter(|it| cfg!(windows) && it.len() == 1 && share_of(path).is_none() && !is_a_folder())
    {
        Some(drive) => PathBuf::from(format!("{drive}:\\")).components().chain(names).collect(),
        None => path.to_owned(),
    }
}

impl LiveConfig {
    /// Holds for credential stores, denied paths and Hermes' own files. It takes real paths, and
    /// is quick enough for each entry of a walk.
    pub fn private_paths(&self, folder: &Path) -> PathFilter {
        self.guards(folder).into_filter()
    }

    /// While the deny rules cannot be read, no call gets as far as a path.
    pub(crate) fn guards(&self, folder: &Path) -> Guards {
        let home = &self.home;
        let variables =
            std::env::vars_os().filter_map(|(name, it)| Some((name.into_string().ok()?, it)));
        let places = SystemPaths {
            user_home: user_home(),
            hermes_home: home.path().to_owned(),
            hermes_root: home.root().to_owned(),
            variables: variables.collect(),
        };
        let denied = self.deny_rules().unwrap_or_default().paths;
        let chosen = [folder, &places.user_home, &places.hermes_root].map(Path::to_owned);
        Guards::new(Arc::new(SystemDisk { chosen }), &places, folder, &denied)
    }
}
