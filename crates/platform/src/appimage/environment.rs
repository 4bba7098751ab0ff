//! Undoes what the AppImage runtime, `AppRun` and linuxdeploy's GTK and GStreamer hooks have set.

use std::env::{join_paths, split_paths};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// The launcher overwrites these, with values that need not point into the mount, so they are
/// removed whole.
const OVERWRITTEN: &[&str] = &[
    "APPIMAGE",
    "ARGV0",
    "OWD",
    "GTK_THEME",
    "PYTHONDONTWRITEBYTECODE",
    "GST_PLUGIN_SYSTEM_PATH",
    "GST_PLUGIN_SYSTEM_PATH_1_0",
    "GST_REGISTRY_REUSE_PLUGIN_SCANNER",
];

pub fn without_mount(
    mount: &Path,
    variables: impl Iterator<Item = (OsString, OsString)>,
) -> Vec<(OsString, OsString)> {
    variables
        .filter(|(name, _)| !OVERWRITTEN.iter().any(|it| name == it))
        .filter_map(|(name, value)| user_entries(mount, &name, value).map(|value| (name, value)))
        .collect()
}

/// Keeps the user's own entries of a path list, in order. Returns `None` if none is left.
pub fn user_entries(mount: &Path, name: &OsStr, value: OsString) -> Option<OsString> {
    let entries: Vec<PathBuf> = split_paths(&value).collect();
    let Some(last) = entries.iter().rposition(|entry| entry.starts_with(mount)) else {
        return Some(value);
    };
    // The GTK hook puts this in front of the user's list.
    let is_added = |at: usize, entry: &Path| {
        name == "XDG_DATA_DIRS" && at == last + 1 && entry == Path::new("/usr/share")
    };
    // An empty entry is where an unset variable was appended, and would mean the current folder.
    let kept = entries.iter().enumerate().filter(|(at, entry)| {
        !entry.starts_with(mount) && !entry.as_os_str().is_empty() && !is_added(*at, entry)
    });
    join_paths(kept.map(|(_, entry)| entry)).ok().filter(|list| !list.is_empty())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_the_mounts_entries_go() {
        let cases = [
            ("LD_LIBRARY_PATH", "/m/usr/lib/:/m/lib/:", None),
            ("LD_LIBRARY_PATH", "/m/usr/lib/:/opt/b:/opt/a/", Some("/opt/b:/opt/a/")),
            ("PATH", "/m/usr/bin/:/mine/bin:/usr/bin", Some("/mine/bin:/usr/bin")),
            ("PYTHONHOME", "/m/usr/", None),
            ("GTK_PATH", "/m//usr/lib/gtk-3.0", None),
            ("XDG_DATA_DIRS", "/m/usr/share/:/m/usr/share:/usr/share:", None),
            ("XDG_DATA_DIRS", "/m/usr/share:/usr/share:/a:/usr/share", Some("/a:/usr/share")),
            ("MANPATH", ":/a::/b", Some(":/a::/b")),
            ("PROXY", "http://localhost:1/m", Some("http://localhost:1/m")),
            ("EMPTY", "", Some("")),
            ("GTK_THEME", "Adwaita:light", None),
        ];
        for (name, value, expected) in cases {
            let left = without_mount(Path::new("/m"), [(name.into(), value.into())].into_iter());
            assert_eq!(left.first().and_then(|(_, it)| it.to_str()), expected, "{name}={value}");
        }
    }
}
