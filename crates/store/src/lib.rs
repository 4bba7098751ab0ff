//! Saves conversations in SQLite. Several processes may use one database at once.

mod bookings;
mod chat_links;
mod command_answers;
mod damage;
mod deletion;
mod failure;
mod file;
mod file_reads;
mod gateway;
mod held;
mod import;
mod jobs;
mod json;
mod lock;
mod memory;
mod messages;
mod reveals;
mod runs;
mod schema;
mod search;
mod sessions;
mod stamp;
mod subscriptions;
mod versions;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use hermes_protocol::{Problem, Redact};
use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior};

pub use bookings::{Booked, BookingId, Periods, Purchase};
pub use held::{HeldAction, HeldBody};
pub use import::Importer;
pub use jobs::{Queueing, new_job_id};
use json::Json;
pub use lock::TurnLock;
pub use reveals::Reveal;
pub use runs::Work;
pub use search::Searchable;
pub use search::words::{Shape, Word, words};
pub use stamp::StampWatcher;
pub use subscriptions::{Standing, Subscription};

pub struct Store {
    connection: Mutex<Connection>,
    /// For searches, which must not hold up a turn that is saving.
    aside: Mutex<Option<Connection>>,
    path: PathBuf,
    /// Once it is set, every write fails with it.
    damage: OnceLock<Problem>,
    redactor: Arc<dyn Redact>,
}

impl Store {
    /// Opens or creates the database in `home`. Titles and drafts pass through `redactor`;
    /// messages must have done so already, since the model is sent the same text.
    pub fn open(home: &Path, redactor: Arc<dyn Redact>) -> Result<Self, Problem> {
        let file::Opened { path, connection, damage } = file::open(home)?;
        let damage = damage.map(OnceLock::from).unwrap_or_default();
        let connection = Mutex::new(connection);
        Ok(Self { connection, aside: Mutex::default(), path, damage, redactor })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A value from `state_meta`.
    pub fn meta(&self, key: &str) -> Result<Option<String>, Problem> {
        self.read(|db| {
            db.query_row("SELECT value FROM state_meta WHERE key = ?1", [key], |row| row.get(0))
                .optional()
        })
    }

    pub fn set_meta(&self, key: &str, value: &str) -> Result<(), Problem> {
        let value = self.redactor.redact(value);
        self.write_quietly(|db| {
            db.execute("REPLACE INTO state_meta (key, value) VALUES (?1, ?2)", [key, &value])
        })
        .map(drop)
    }

    fn read<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, Problem> {
        work(&self.connection.lock()).map_err(|error| self.failed(error))
    }

    /// `work` sees the database as it was at one moment.
    fn read_aside<T>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Problem> {
        let mut slot = self.aside.lock();
        let read = || {
            let connection = match slot.take() {
                Some(connection) => connection,
                None => file::connect(&self.path)?,
            };
            let snapshot = slot.insert(connection).transaction()?;
            work(&snapshot)
        };
        read().map_err(|error| self.failed(error))
    }

    /// Commits `work`, and tells the other processes.
    fn write<T>(
        &self,
        work: impl FnOnce(&Transaction<'_>) -> rusqlite::Result<T>,
    ) -> Result<T, Problem> {
        let value = self.write_quietly(work)?;
        stamp::touch(&self.path);
        Ok(value)
    }

    fn write_quietly<T>(
        &self,
        work: impl FnOnce(&Transaction<'_>) -> rusqlite::Result<T>,
    ) -> Result<T, Problem> {
        let mut connection = self.connection.lock();
        if self.damage.get().is_none()
            && let Some(problem) = damage::remaining(&connection, &self.path)?
        {
            let _ = self.damage.set(problem);
        }
        if let Some(problem) = self.damage.get() {
            return Err(problem.clone());
        }
        // Immediate, because SQLite does not wait for a lock that a reader asks for later.
        let commit = connection.transaction_with_behavior(TransactionBehavior::Immediate).and_then(
            |transaction| {
                let value = work(&transaction)?;
                transaction.commit()?;
                Ok(value)
            },
        );
        commit.map_err(|error| self.failed(error))
    }
}
