//! A file that every writer touches after a commit, so that other processes need not poll.

use std::fs;
use std::path::{Path, PathBuf};

use hermes_protocol::{LogError, Problem};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use crate::failure::failure;

/// Stops watching when dropped.
pub struct StampWatcher {
    _watcher: RecommendedWatcher,
}

pub fn watch(
    database: &Path,
    on_commit: impl Fn() + Send + 'static,
) -> Result<StampWatcher, Problem> {
    let stamp = stamp_of(database);
    touch(database);
    let failed = |error: notify::Error| failure(&stamp, error);
    let handler = move |event: notify::Result<notify::Event>| {
        if event.is_ok_and(|event| matches!(event.kind, EventKind::Modify(_))) {
            on_commit();
        }
    };
    let mut watcher = notify::recommended_watcher(handler).map_err(failed)?;
    watcher.watch(&stamp, RecursiveMode::NonRecursive).map_err(failed)?;
    Ok(StampWatcher { _watcher: watcher })
}

/// A failure is only logged: the commit stands, and other processes see it with the next one.
pub fn touch(database: &Path) {
    let mut options = fs::OpenOptions::new();
    let file = options.write(true).create(true).truncate(false).open(stamp_of(database));
    file.and_then(|mut file| std::io::Write::write_all(&mut file, b"\n"))
        .log_error("tell other processes of a commit");
}

/// Whether we have ever saved to this database, which its own bytes may no longer tell.
pub fn is_touched(database: &Path) -> bool {
    fs::metadata(stamp_of(database)).is_ok_and(|stamp| stamp.len() > 0)
}

/// Empties the stamp for a new database. The file stays, since another process may be watching it.
pub fn clear(database: &Path) {
    let _usually_absent =
        fs::OpenOptions::new().write(true).truncate(true).open(stamp_of(database));
}

fn stamp_of(database: &Path) -> PathBuf {
    database.with_extension("stamp")
}
