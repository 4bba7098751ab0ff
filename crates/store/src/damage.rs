//! A database that has shown damage is only read from then on, since a write could spread it.

use std::fs;
use std::path::{Path, PathBuf};

use hermes_protocol::Problem;
use rusqlite::Connection;

use crate::failure::{damaged, explain};
use crate::{Store, file};

impl Store {
    /// Reads the whole database, which is slow for a large one.
    pub fn check(&self) -> Result<(), Problem> {
        match self.read_aside(first_fault)? {
            Some(fault) => Err(self.noting_damage(damaged(&self.path, fault))),
            None => Ok(()),
        }
    }

    pub(crate) fn failed(&self, error: rusqlite::Error) -> Problem {
        self.noting_damage(explain(&self.path, error))
    }

    fn noting_damage(&self, problem: Problem) -> Problem {
        if matches!(problem, Problem::DatabaseDamaged { .. })
            && self.damage.set(problem.clone()).is_ok()
        {
            // Without the note, the next process writes until it meets the damage itself.
            let _ = fs::File::create(note_of(&self.path));
        }
        problem
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        if self.damage.get().is_some() {
            for connection in
                [&*self.connection.get_mut()].into_iter().chain(&*self.aside.get_mut())
            {
                let _ = file::write_on_close(connection, false);
            }
        }
    }
}

/// What another process has found, unless the file has been mended or replaced since.
pub fn remaining(connection: &Connection, path: &Path) -> Result<Option<Problem>, Problem> {
    let note = note_of(path);
    if !note.exists() {
        return Ok(None);
    }
    match first_fault(connection).map_err(|error| explain(path, error)) {
        Ok(None) => {
            let _ = fs::remove_file(note);
            Ok(None)
        }
        Ok(Some(fault)) => Ok(Some(damaged(path, fault))),
        Err(problem @ Problem::DatabaseDamaged { .. }) => Ok(Some(problem)),
        Err(problem) => Err(problem),
    }
}

fn first_fault(db: &Connection) -> rusqlite::Result<Option<String>> {
    let report: String = db.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
    // A first line only names the schema.
    Ok(report.lines().last().filter(|line| *line != "ok").map(str::to_owned))
}

fn note_of(database: &Path) -> PathBuf {
    database.with_file_name("locks").join("database.damaged")
}
