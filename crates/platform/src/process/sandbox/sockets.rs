//! The mounts and the Unix sockets of this machine. A read-only mount does not stop a connection,
//! so each socket has to be hidden.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

/// These file systems hold no files of the user's, or may hang when their server is down.
#[rustfmt::skip]
const SKIPPED_FILE_SYSTEMS: &[&str] = &[
    "autofs", "bpf", "cgroup", "cifs", "debugfs", "devpts", "fuse.", "mqueue", "nfs", "nsfs", "proc",
    "securityfs", "smb", "squashfs", "sysfs", "tracefs",
];

/// The places at which a folder or a file may show under a second name.
pub fn mount_points() -> Vec<PathBuf> {
    if cfg!(target_os = "macos") {
        return vec!["/System/Volumes/Data/Users".into(), "/System/Volumes/Data/private".into()];
    }
    let point = |line: &str| {
        let mut fields = line.split(' ').skip(1);
        let point = fields.next()?;
        let kind = fields.next()?;
        let escapes = [("\\040", " "), ("\\011", "\t"), ("\\012", "\n"), ("\\134", "\\")];
        let point =
            escapes.iter().fold(point.to_owned(), |text, (code, it)| text.replace(code, it));
        (!SKIPPED_FILE_SYSTEMS.iter().any(|it| kind.starts_with(it))).then(|| point.into())
    };
    read("/proc/self/mounts").lines().filter_map(point).collect()
}

/// The real paths of the sockets that are bound now, or that are mounted from elsewhere.
pub(super) fn all() -> BTreeSet<PathBuf> {
    let table = read("/proc/net/unix");
    let bound = table.lines().filter_map(|line| Some(line[line.find(" /")? + 1..].into()));
    let named: BTreeSet<PathBuf> = bound.chain(mount_points()).collect();
    named.iter().filter(|it| is_socket(it)).filter_map(|it| fs::canonicalize(it).ok()).collect()
}

#[cfg(unix)]
pub(super) fn is_socket(path: &std::path::Path) -> bool {
    fs::metadata(path).is_ok_and(|it| std::os::unix::fs::FileTypeExt::is_socket(&it.file_type()))
}

#[cfg(not(unix))]
pub(super) fn is_socket(_: &std::path::Path) -> bool {
    false
}

/// Empty on a system that has no such table.
fn read(table: &str) -> String {
    String::from_utf8_lossy(&fs::read(table).unwrap_or_default()).into_owned()
}
