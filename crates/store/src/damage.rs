//! A database that has shown damage is only read from then on, since a write could spread it.

use std::fs;
use std::path::{Path, PathBuf};

use hermes_protocol::{LogError, Problem};
use rusqlite::Connection;

use crate::failure::{damaged, explain};
use crate::{Store, file};

impl Drop for Store {
    fn drop(&mut self) {
        if self.damage.get().is_some() {
            for connection in
                [&*self.connection.get_mut()].into_iter().chain(&*self.search_connection.get_mut())
            {
                file::write_on_close(connection, false).log_error("protect a damaged database");
            }
        }
    }
}

/// The damage that another process has marked, unless the file was repaired or replaced since.
pub fn remaining(connection: &Connection, path: &Path) -> Result<Option<Problem>, Problem> {
    let note = marker_path(path);
    if !note.exists() {
        return Ok(None);
    }
    match first_corruption(connection).map_err(|error| explain(path, error)) {
        Ok(None) => {
            fs::remove_file(note).log_error("remove the damage marker");
            Ok(None)
        }
        Ok(Some(fault)) => Ok(Some(damaged(path, fault))),
        Err(problem @ Problem::DatabaseDamaged { .. }) => Ok(Some(problem)),
        Err(problem) => Err(problem),
    }
}

pub fn first_corruption(db: &Connection) -> rusqlite::Result<Option<String>> {
    let report: String = db.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
    // A first line only names the schema.
    Ok(report.lines().last().filter(|line| *line != "ok").map(str::to_owned))
}

pub fn marker_path(database: &Path) -> PathBuf {
    database.with_file_name("locks").join("database.damaged")
}
