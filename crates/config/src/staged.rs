//! A file's new content, written beside it and then put in its place in one step.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::Result;
use crate::text_file::unwritable;

pub(crate) const LINK_LIMIT: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Unchanged,
    OwnerOnly,
}

pub(crate) struct Staged {
    file: tempfile::NamedTempFile,
    target: PathBuf,
}

impl Staged {
    pub fn of(path: &Path, bytes: &[u8], access: Access) -> Result<Self> {
        Self::new(path, bytes, access).map_err(|error| unwritable(path, error))
    }

    /// Removes what a killed process had staged for `path`, which may hold secrets.
    pub fn remove_leftovers(path: &Path) {
        let Ok(target) = follow_links(path) else { return };
        let beside =
            fs::read_dir(target.parent().unwrap_or(&target)).into_iter().flatten().flatten();
        let prefix = staged_prefix(&target);
        for left in beside.filter(|it| it.file_name().to_string_lossy().starts_with(&prefix)) {
            let _ = fs::remove_file(left.path());
        }
    }

    fn new(path: &Path, bytes: &[u8], access: Access) -> io::Result<Self> {
        let target = follow_links(path)?;
        let permissions = fs::metadata(&target).ok().map(|metadata| metadata.permissions());
        if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
            return Err(io::Error::other("the file is read-only"));
        }
        // A temporary file starts out readable by its owner alone.
        let mut file = tempfile::NamedTempFile::with_prefix_in(
            staged_prefix(&target),
            target.parent().unwrap_or(Path::new(".")),
        )?;
        file.write_all(bytes)?;
        if let Some(permissions) = permissions.filter(|_| access == Access::Unchanged) {
            file.as_file().set_permissions(permissions)?;
        }
        file.as_file().sync_all()?;
        Ok(Self { file, target })
    }

    pub fn commit(self) -> Result<()> {
        self.file.persist(&self.target).map(drop).map_err(|e| unwritable(&self.target, e.error))
    }
}

fn staged_prefix(target: &Path) -> String {
    format!(".{}.hermes-", target.file_name().unwrap_or_default().display())
}

/// Unlike `canonicalize`, this also follows a link to a file that is not there yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..LINK_LIMIT {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its links form a loop"))
}
