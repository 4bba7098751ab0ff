//! Saves conversations in SQLite. Several processes may use one database at once.

mod approvals;
mod bookings;
mod chat_state;
mod damage;
mod deletion;
mod draft_files;
mod erasure;
mod failure;
mod file;
mod gateway;
mod import;
mod inbound;
mod jobs;
mod json;
mod lock;
mod messages;
mod model_costs;
mod outbox;
mod payees;
mod queue;
mod runs;
mod schema;
mod search;
mod server_tasks;
mod sessions;
mod stamp;
mod totals;
mod versions;
mod wal;

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use hermes_protocol::{LogError, Problem, Redact, SessionId};
use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension, Params, Row, Transaction, TransactionBehavior};

pub use self::draft_files::DraftFile;
pub use approvals::{HeldAction, HeldBody};
pub use bookings::{Booked, BookingId, Periods, Purchase};
pub use chat_state::Reveal;
pub use gateway::{Subscription, SubscriptionState};
pub use import::Importer;
pub use inbound::{InboundId, Unanswered};
pub use jobs::{Queueing, new_job_id};
use json::Json;
pub use lock::TurnLock;
pub use model_costs::{CostEstimate, CostMargin, Payer, ReservationId, Reserved};
pub use outbox::OutboxItem;
pub use payees::Payee;
pub use queue::{DueRun, Work};
pub use runs::RunDelivery;
pub use search::Searchable;
pub use search::words::{Shape, Word, words};
pub use stamp::StampWatcher;

const SET_META: &str = "REPLACE INTO state_meta (key, value) VALUES (?1, ?2)";

pub struct Store {
    connection: Mutex<Connection>,
    /// A second connection for searches, which must not hold up a turn that is saving.
    search_connection: Mutex<Option<Connection>>,
    path: PathBuf,
    /// Once damage is recorded here, every write fails with it.
    damage: OnceLock<Problem>,
    /// This process is the gateway, so a user's message that it saves may be from a chat app.
    is_gateway: AtomicBool,
    redactor: Arc<dyn Redact>,
    wal: Arc<wal::WalCleaner>,
}

impl Store {
    /// Opens or creates the database in `home`. Titles and drafts pass through `redactor`;
    /// messages must have done so already, since the model is sent the same text.
    pub fn open(home: &Path, redactor: Arc<dyn Redact>) -> Result<Self, Problem> {
        let file::Opened { path, connection, damage } = file::open(home)?;
        let damage = damage.map(OnceLock::from).unwrap_or_default();
        let connection = Mutex::new(connection);
        let wal = Arc::new(wal::WalCleaner::new(&path));
        let (search_connection, is_gateway) = Default::default();
        let store = Self { connection, search_connection, path, damage, is_gateway, redactor, wal };
        store.wal.finish();
        store.resume_erasure().log_error("finish deleting a chat");
        Ok(store)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    fn home(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// Fails with `ChatBusy` while any process runs a turn in the chat.
    pub fn lock(&self, chat: &SessionId) -> Result<TurnLock, Problem> {
        lock::try_take(self.home(), &chat.0)
    }

    /// Calls `on_commit` after commits, including this process's own.
    pub fn watch(&self, on_commit: impl Fn() + Send + 'static) -> Result<StampWatcher, Problem> {
        let wal = self.wal.clone();
        stamp::watch(&self.path, move || {
            wal.finish_in_background();
            on_commit();
        })
    }

    /// Reads the whole database, which is slow for a large one.
    pub fn check(&self) -> Result<(), Problem> {
        match self.read_snapshot(damage::first_corruption)? {
            Some(fault) => Err(self.record_damage(failure::damaged(&self.path, fault))),
            None => Ok(()),
        }
    }

    fn failed(&self, error: rusqlite::Error) -> Problem {
        self.record_damage(failure::explain(&self.path, error))
    }

    fn record_damage(&self, problem: Problem) -> Problem {
        if matches!(problem, Problem::DatabaseDamaged { .. })
            && self.damage.set(problem.clone()).is_ok()
        {
            tracing::error!("{problem}");
            // Without the marker, the next process would write until it met the damage itself.
            std::fs::File::create(damage::marker_path(&self.path))
                .log_error("mark the database as damaged");
        }
        problem
    }

    /// A value from `state_meta`.
    pub fn meta(&self, key: &str) -> Result<Option<String>, Problem> {
        self.row("SELECT value FROM state_meta WHERE key = ?1", [key], |row| row.get(0))
    }

    pub fn set_meta(&self, key: &str, value: &str) -> Result<(), Problem> {
        let value = self.redactor.redact(value);
        self.write_without_notice(|db| db.execute(SET_META, [key, &value])).map(drop)
    }

    fn rows<T>(
        &self,
        query: &str,
        params: impl Params,
        convert: fn(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, Problem> {
        self.read(|db| db.prepare_cached(query)?.query_map(params, convert)?.collect())
    }

    /// The query's first row, if it has one.
    fn row<T>(
        &self,
        query: &str,
        params: impl Params,
        convert: fn(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Option<T>, Problem> {
        self.read(|db| db.query_row(query, params, convert).optional())
    }

    /// Commits one statement, and tells the other processes.
    fn execute(&self, statement: &str, params: impl Params) -> Result<(), Problem> {
        self.write(|db| db.execute(statement, params)).map(drop)
    }

    fn read<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, Problem> {
        work(&self.connection.lock()).map_err(|error| self.failed(error))
    }

    /// `work` sees the database as it was at one moment.
    fn read_snapshot<T>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Problem> {
        let mut slot = self.search_connection.lock();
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
        let value = self.write_without_notice(work)?;
        stamp::touch(&self.path);
        self.wal.finish_in_background();
        Ok(value)
    }

    fn write_without_notice<T>(
        &self,
        work: impl FnOnce(&Transaction<'_>) -> rusqlite::Result<T>,
    ) -> Result<T, Problem> {
        let _waiting = lock::announce_writer(self.home());
        let mut connection = self.connection.lock();
        if self.damage.get().is_none()
            && let Some(problem) = damage::remaining(&connection, &self.path)?
        {
            let _ = self.damage.set(problem);
        }
        if let Some(problem) = self.damage.get() {
            return Err(problem.clone());
        }
        // The write lock is taken at once, because SQLite does not wait when a reader upgrades to
        // it.
        let commit = connection.transaction_with_behavior(TransactionBehavior::Immediate).and_then(
            |transaction| {
                if schema::is_newer(&transaction)? {
                    return Ok(None);
                }
                let value = work(&transaction)?;
                transaction.commit()?;
                Ok(Some(value))
            },
        );
        let newer = || Problem::DatabaseNewer { path: self.path.display().to_string() };
        commit.map_err(|error| self.failed(error))?.ok_or_else(newer)
    }
}
