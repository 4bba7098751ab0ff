//! Finds the cause behind an error of SQLite's.

use std::io::{self, Write};
use std::path::Path;

use hermes_protocol::Problem;
use rusqlite::ErrorCode;

/// More than SQLite needs for the files that it keeps beside a database.
const PROBE_BYTES: usize = 64 * 1024;

pub fn explain(path: &Path, error: rusqlite::Error) -> Problem {
    let shown = path.display().to_string();
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => damaged(path, error),
        Some(
            ErrorCode::DatabaseBusy
            | ErrorCode::DatabaseLocked
            | ErrorCode::FileLockingProtocolFailed,
        ) => Problem::DatabaseBusy { path: shown },
        Some(ErrorCode::DiskFull) => Problem::DiskFull { path: shown },
        // A full disk is often only "disk I/O error" to SQLite, so the system is asked.
        Some(code @ (ErrorCode::SystemIoFailure | ErrorCode::CannotOpen | ErrorCode::ReadOnly)) => {
            match write_beside(path) {
                Err(cause) => Problem::unwritable(path, &cause),
                Ok(()) if code == ErrorCode::ReadOnly => {
                    Problem::FileUnwritable { path: shown, detail: error.to_string() }
                }
                Ok(()) => failure(path, error),
            }
        }
        _ => failure(path, error),
    }
}

pub fn damaged(path: &Path, detail: impl ToString) -> Problem {
    Problem::DatabaseDamaged { path: path.display().to_string(), detail: detail.to_string() }
}

pub fn failure(path: &Path, detail: impl ToString) -> Problem {
    Problem::DatabaseFailed { path: path.display().to_string(), detail: detail.to_string() }
}

fn write_beside(path: &Path) -> io::Result<()> {
    tempfile::tempfile_in(path.parent().unwrap_or(path))?.write_all(&vec![0; PROBE_BYTES])
}
