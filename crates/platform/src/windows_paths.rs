//! Windows has many spellings of one path, and a rule must not depend on which was used.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf, Prefix};

/// The network share or the device that `path` is on, such as `\\host\share`. Only to look at such a
/// path sends the user's login to that host.
pub fn share_of(path: &Path) -> Option<PathBuf> {
    match without_verbatim(path).components().next()? {
        Component::Prefix(it) if !matches!(it.kind(), Prefix::Disk(_)) => {
            Some(it.as_os_str().to_string_lossy().to_lowercase().replace('/', "\\").into())
        }
        _ => None,
    }
}

/// Whether `path` is on a share that the user did not choose by working in `folder`.
pub fn is_on_other_share(path: &Path, folder: &Path) -> bool {
    share_of(path).is_some_and(|share| Some(share) != share_of(folder))
}

/// Without `\\?\`, and without the dots and spaces that Windows drops from the end of a name.
pub(crate) fn plain(path: &Path) -> PathBuf {
    let path = without_verbatim(path);
    std::path::absolute(&path).unwrap_or(path)
}

/// With each name as the disk has it, in place of another case or a short name such as `HERMES~1`.
pub(crate) fn as_on_disk(path: PathBuf) -> PathBuf {
    if share_of(&path).is_some() {
        return path;
    }
    let found = path.ancestors().find_map(|above| {
        let mut spelled = without_verbatim(&above.canonicalize().ok()?);
        spelled.extend(path.strip_prefix(above).ok()?);
        Some(spelled)
    });
    // A mapped drive keeps its letter.
    found.filter(|it| share_of(it).is_none()).unwrap_or(path)
}

fn without_verbatim(path: &Path) -> PathBuf {
    let mut components = path.components();
    let Some(Component::Prefix(prefix)) = components.next() else { return path.to_owned() };
    let start: OsString = match prefix.kind() {
        Prefix::VerbatimDisk(letter) => format!("{}:", char::from(letter)).into(),
        Prefix::VerbatimUNC(host, share) => {
            format!(r"\\{}\{}", host.display(), share.display()).into()
        }
        _ => return path.to_owned(),
    };
    Path::new(&start).components().chain(components).collect()
}
