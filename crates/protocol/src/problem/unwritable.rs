use std::io::{Error, ErrorKind};
use std::path::Path;

use super::Problem;

impl Problem {
    /// A failed write. The causes that have a way out of their own are told apart.
    pub fn unwritable(path: &Path, error: &Error) -> Self {
        let path = path.display().to_string();
        match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Self::DiskFull { path },
            ErrorKind::ReadOnlyFilesystem => Self::DiskReadOnly { path },
            _ => Self::FileUnwritable { path, detail: error.to_string() },
        }
    }
}
