use std::path::Path;

use hermes_protocol::Problem;
use rusqlite::{Connection, TransactionBehavior};

use crate::damage;
use crate::failure::explain;
use crate::search::{index, parts};

/// "Hrms", which marks a database as ours.
pub const APPLICATION_ID: i32 = 0x4872_6d73;

/// `PRAGMA user_version` counts the steps that have run. Add to the end; never change a step.
const MIGRATIONS: &[&str] = &[
    include_str!("migrations/001_chats.sql"),
    include_str!("migrations/002_bookings.sql"),
    include_str!("migrations/003_history.sql"),
    include_str!("migrations/004_search.sql"),
    include_str!("migrations/005_deleted_usage.sql"),
    include_str!("migrations/006_chat_memory.sql"),
    include_str!("migrations/007_servers_off.sql"),
    include_str!("migrations/008_chat_apps.sql"),
    include_str!("migrations/009_built_in_tools.sql"),
    include_str!("migrations/010_automations.sql"),
    include_str!("migrations/011_policy.sql"),
    include_str!("migrations/012_file_reads.sql"),
    include_str!("migrations/013_versions.sql"),
    include_str!("migrations/014_reveals.sql"),
    include_str!("migrations/015_outbox.sql"),
    include_str!("migrations/016_costs.sql"),
    include_str!("migrations/017_draft_files.sql"),
    include_str!("migrations/018_server_tasks.sql"),
    include_str!("migrations/019_index_parts.sql"),
    include_str!("migrations/020_subtotals.sql"),
    include_str!("migrations/021_older_writers.sql"),
    include_str!("migrations/022_inbound.sql"),
    include_str!("migrations/023_limits.sql"),
];
/// A database below this version has messages that are not in the index.
const INDEXED_SINCE: u32 = 4;
/// A database below this version has its words, but no parts that are sure to match them.
const INDEX_PARTS_SINCE: u32 = 21;

/// Whether a newer Hermes has migrated the database since this process opened it.
pub fn is_newer(db: &Connection) -> rusqlite::Result<bool> {
    let version: u32 = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    Ok(version as usize > MIGRATIONS.len())
}

/// Returns the damage of a database that can still be read.
pub fn prepare(connection: &mut Connection, path: &Path) -> Result<Option<Problem>, Problem> {
    let failed = |error| explain(path, error);
    let version: u32 =
        connection.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(failed)?;
    let Some(pending) = MIGRATIONS.get(version as usize..) else {
        return Err(Problem::DatabaseNewer { path: path.display().to_string() });
    };
    if let Some(problem) = damage::remaining(connection, path)? {
        return if pending.is_empty() { Ok(Some(problem)) } else { Err(problem) };
    }
    connection.pragma_update(None, "secure_delete", true).map_err(failed)?;
    if !pending.is_empty() {
        migrate(connection, version, pending).map_err(failed)?;
    }
    // WAL comes after the first migration, so that the application id is in the main file.
    connection
        .execute_batch(
            "PRAGMA journal_mode = WAL;
             PRAGMA synchronous = FULL;
             PRAGMA foreign_keys = ON;",
        )
        .map_err(failed)?;
    Ok(None)
}

fn migrate(connection: &mut Connection, version: u32, steps: &[&str]) -> rusqlite::Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    for step in steps {
        transaction.execute_batch(step)?;
    }
    if version < INDEXED_SINCE {
        index::add_all(&transaction)?;
    } else if version < INDEX_PARTS_SINCE {
        parts::build_all(&transaction)?;
    }
    transaction.pragma_update(None, "user_version", MIGRATIONS.len() as u32)?;
    transaction.commit()
}
