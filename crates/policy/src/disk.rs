//! What the rules may know of this machine's files.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// A glob that matches more than this is taken to match anything.
const MAX_MATCHES: usize = 20_000;

/// The same for every name of one file: its device, and its number there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileId(pub u64, pub u128);

#[derive(Debug, Clone, Copy)]
pub struct Stat {
    pub id: FileId,
    pub is_folder: bool,
    /// The number of hard links.
    pub names: u64,
}

pub trait Disk: Send + Sync {
    /// An absolute `path` with its links and `..` followed, also where it does not exist yet.
    fn real_path(&self, path: &Path) -> PathBuf;

    /// Follows links. `None` if nothing is there.
    fn stat(&self, path: &Path) -> Option<Stat>;

    /// Up to `max` names in a folder, each with whether it is a link.
    fn list(&self, folder: &Path, max: usize) -> Vec<(OsString, bool)>;

    /// The text of a small file, such as a repository's config.
    fn read(&self, file: &Path) -> Option<String>;

    /// Whether `path` is on a Windows share that the user has not chosen. Nothing there is looked at.
    fn is_on_other_share(&self, _path: &Path) -> bool {
        false
    }

    /// The places at which a folder or a file may show under a second name.
    fn mount_points(&self) -> Vec<PathBuf>;
}

/// Everything that a shell's glob may match, and more where that is simpler. `None` if it is too
/// much.
pub(crate) fn glob_matches(disk: &dyn Disk, pattern: &Path) -> Option<Vec<PathBuf>> {
    let mut found = vec![PathBuf::new()];
    for component in pattern.components() {
        let written = component.as_os_str().to_string_lossy().to_lowercase();
        let (Some(first), Some(last)) =
            (written.find(['*', '?', '[']), written.rfind(['*', '?', '[', ']']))
        else {
            found.iter_mut().for_each(|path| path.push(component));
            continue;
        };
        let start = &written[..first];
        let end = &written[last + 1..];
        let fits = |name: &OsString| {
            let name = name.to_string_lossy().to_lowercase();
            name.starts_with(start)
                && name.ends_with(end)
                && (!name.starts_with('.') || !start.is_empty())
        };
        let mut below = Vec::new();
        for folder in &found {
            let names = disk.list(folder, usize::MAX).into_iter().map(|(name, _)| name);
            below.extend(names.chain(["..".into()]).filter(fits).map(|name| folder.join(name)));
            if below.len() > MAX_MATCHES {
                return None;
            }
        }
        found = below;
    }
    Some(found)
}

/// Whether `path` is `folder` or lies in it. File names have no case on macOS and Windows.
/// It compares bytes, since a walk asks about every file.
pub(crate) fn is_within(path: &Path, folder: &Path) -> bool {
    let [path, folder] = [path, folder].map(|it| it.as_os_str().as_encoded_bytes());
    let is_separator = |byte: &u8| std::path::is_separator(char::from(*byte));
    path.split_at_checked(folder.len()).is_some_and(|(start, rest)| {
        (start == folder || !cfg!(target_os = "linux") && start.eq_ignore_ascii_case(folder))
            && (rest.first().is_none_or(is_separator) || folder.last().is_some_and(is_separator))
    })
}
