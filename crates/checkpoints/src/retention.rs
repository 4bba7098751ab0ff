//! Keeps the store within its limits, and forgets deleted chats.

use std::collections::HashSet;
use std::time::Duration;

use crate::index::Index;
use crate::state::Digest;
use crate::store::{Db, now, open_private, remove_if_there};
use crate::turns::marker;
use crate::{Result, State, Store};

/// How often content that nothing refers to is looked for, while the store is within its size.
const COLLECTION_INTERVAL: Duration = Duration::from_secs(60 * 60);
const STAMP: &str = "tidied";

#[derive(Debug, Clone, Copy)]
pub struct Retention {
    /// How many turns with changes are kept for each chat. The same number of rollbacks is kept
    /// too.
    pub max_turns: u32,
    pub max_bytes: u64,
    pub max_age: Duration,
}

impl Store {
    /// How long ago space was last freed. It opens nothing.
    pub fn time_since_tidy(&self) -> Option<Duration> {
        self.folder.join(STAMP).metadata().ok()?.modified().ok()?.elapsed().ok()
    }

    /// Drops what is past the limits, and all of each chat for which `exists` is false.
    pub fn tidy(&self, limits: &Retention, exists: impl Fn(&str) -> bool) -> Result<()> {
        self.locked(|db| {
            let has_forgotten = db.atomically(|| {
                drop_surplus_turns(db, limits)?;
                Ok(forget_chats(db, exists)? | drop_expired(db, limits)?)
            })?;
            let is_due = self.time_since_tidy().is_none_or(|it| it > COLLECTION_INTERVAL);
            if !has_forgotten && !is_due && used_bytes(db)? <= limits.max_bytes {
                return db.rows("PRAGMA wal_checkpoint(PASSIVE)", [], |_| Ok(())).map(drop);
            }
            db.atomically(|| collect(db))?;
            while used_bytes(db)? > limits.max_bytes && drop_oldest(db)? {
                db.atomically(|| collect(db))?;
            }
            db.rows("PRAGMA incremental_vacuum", [], |_| Ok(()))?;
            // The write-ahead log still holds the deleted content.
            db.rows("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))?;
            Ok(open_private(&db.folder.join(STAMP))?.set_modified(std::time::SystemTime::now())?)
        })
    }
}

fn forget_chats(db: Db<'_>, exists: impl Fn(&str) -> bool) -> Result<bool> {
    let sql = "SELECT chat FROM turns UNION SELECT chat FROM folder_chats";
    let mut gone: Vec<String> = db.rows(sql, [], |row| row.get(0))?;
    gone.retain(|chat| !exists(chat));
    for chat in &gone {
        db.run("DELETE FROM turns WHERE chat = ?1", [chat])?;
        db.run("DELETE FROM folder_chats WHERE chat = ?1", [chat])?;
        remove_if_there(&marker(db.folder, chat))?;
    }
    db.run("DELETE FROM folders WHERE id NOT IN (SELECT folder FROM folder_chats)", [])?;
    Ok(!gone.is_empty())
}

fn drop_surplus_turns(db: Db<'_>, limits: &Retention) -> Result<()> {
    let sql = "DELETE FROM turns WHERE is_reported AND id NOT IN (SELECT turn FROM calls)
        AND NOT EXISTS (SELECT 1 FROM changes WHERE turn = turns.id)";
    db.run(sql, [])?;
    let sql = "DELETE FROM turns WHERE id IN (SELECT id FROM
        (SELECT id, row_number() OVER (PARTITION BY chat, message IS NULL ORDER BY id DESC) AS age
         FROM turns WHERE is_reported) WHERE age > ?1)";
    db.run(sql, [limits.max_turns]).map(drop)
}

fn drop_expired(db: Db<'_>, limits: &Retention) -> Result<bool> {
    let oldest = now().saturating_sub(limits.max_age.as_micros().try_into().unwrap_or(i64::MAX));
    let turns = db.run("DELETE FROM turns WHERE id < ?1 AND NOT is_pending", [oldest])?;
    Ok(turns + db.run("DELETE FROM folders WHERE used_at < ?1", [oldest])? > 0)
}

/// An index can be made again and a turn cannot, so indexes go first. What is in use stays, and
/// so does the newest turn. Returns whether anything was dropped.
fn drop_oldest(db: Db<'_>) -> Result<bool> {
    let idle = "DELETE FROM folders WHERE id = (SELECT id FROM folders
        WHERE id NOT IN (SELECT folder FROM calls WHERE folder IS NOT NULL)
          AND used_at < (SELECT max(used_at) FROM folders) ORDER BY used_at LIMIT 1)";
    let old = "DELETE FROM turns WHERE id IN (SELECT id FROM turns
        WHERE is_reported AND id < (SELECT max(id) FROM turns)
        ORDER BY id LIMIT 1 + (SELECT count(*) FROM turns) / 8)";
    Ok(db.run(idle, [])? > 0 || db.run(old, [])? > 0)
}

fn used_bytes(db: Db<'_>) -> Result<u64> {
    let sql = "SELECT (page_count - freelist_count) * page_size
        FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
    Ok(db.sql.query_row(sql, [], |row| row.get::<_, i64>(0))? as u64)
}

/// Deletes the content that nothing refers to.
fn collect(db: Db<'_>) -> Result<()> {
    let sql = "SELECT before FROM changes UNION ALL SELECT after FROM changes
        UNION ALL SELECT before FROM watched";
    let states: Vec<State> = db.rows(sql, [], |row| row.get(0))?;
    let mut used: HashSet<Digest> = states.iter().filter_map(State::digest).copied().collect();
    for folder in db.rows("SELECT id FROM folders", [], |row| row.get(0))? {
        used.extend(Index::load(db, folder)?.states().filter_map(|it| it.digest().copied()));
    }
    let stored: Vec<(i64, Digest)> =
        db.rows("SELECT rowid, digest FROM contents", [], |row| row.try_into())?;
    for (row, _) in stored.iter().filter(|(_, digest)| !used.contains(digest)) {
        db.run("DELETE FROM contents WHERE rowid = ?1", [row])?;
    }
    Ok(())
}
