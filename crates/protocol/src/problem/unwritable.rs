use std::io::{Error, ErrorKind};
use std::path::Path;

use super::Problem;

impl Problem {
    /// The problem for a failed write. A full disk and a read-only disk each get their own advice.
    pub fn unwritable(path: &Path, error: &Error) -> Self {
        let path = path.display().to_string();
        match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Self::DiskFull { path },
            ErrorKind::ReadOnlyFilesystem => Self::DiskReadOnly { path },
            _ => Self::FileUnwritable { path, detail: error.to_string() },
        }
    }
}
