//! The turns and rollbacks of each chat.

use std::path::{Path, PathBuf};

use hermes_platform::fs::create_private_folder;

use crate::state::digest;
use crate::store::{Db, now, open_private, remove_if_there};
use crate::{Result, Store};

/// The time at which the turn first wrote, in microseconds since the Unix epoch.
pub type TurnId = i64;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Turn {
    pub id: TurnId,
    /// A message of the turn. A rollback has none.
    pub message: Option<i64>,
    /// The rollback that this rollback takes back.
    pub undoes: Option<TurnId>,
    /// Whether it has been taken back as a whole, as far as that was possible.
    pub is_reverted: bool,
    /// Whether its chat has been told of it.
    pub is_reported: bool,
    /// Whether the next plain rollback is to take it.
    pub is_offered: bool,
    pub is_pending: bool,
}

impl Store {
    /// The chat's turn that has not been reported yet. If there is none, one begins.
    pub fn current_turn(&self, chat: &str, message: i64) -> Result<TurnId> {
        self.write(|db| {
            let sql = "SELECT id FROM turns
                WHERE chat = ?1 AND NOT is_reported AND message IS NOT NULL ORDER BY id";
            if let Some(running) = db.rows(sql, [chat], |row| row.get(0))?.pop() {
                return Ok(running);
            }
            db.run("UPDATE turns SET is_offered = 0 WHERE chat = ?1 AND is_offered", [chat])?;
            insert_turn(db, chat, Some(message), None)
        })
    }

    /// Newest first.
    pub fn turns(&self, chat: &str) -> Result<Vec<Turn>> {
        let sql = "SELECT id, message, undoes, reverted_by IS NOT NULL, is_reported, is_offered,
            is_pending FROM turns WHERE chat = ?1 ORDER BY id DESC";
        self.locked(|db| {
            db.rows(sql, [chat], |row| {
                let (id, message, undoes, is_reverted, is_reported, is_offered, is_pending) =
                    row.try_into()?;
                Ok(Turn { id, message, undoes, is_reverted, is_reported, is_offered, is_pending })
            })
        })
    }

    pub fn chat_of(&self, turn: TurnId) -> Result<Option<String>> {
        let sql = "SELECT chat FROM turns WHERE id = ?1";
        self.locked(|db| Ok(db.rows(sql, [turn], |row| row.get(0))?.pop()))
    }

    /// Marks the turns from `message` on as those that the next plain rollback takes.
    pub fn offer(&self, chat: &str, message: i64) -> Result<()> {
        let sql = "UPDATE turns SET is_offered = 1 WHERE chat = ?1 AND message >= ?2";
        self.write(|db| db.run(sql, (chat, message)).map(drop))
    }

    /// Whether the chat may have a turn that it was not told of. It opens nothing.
    pub fn has_unreported(&self, chat: &str) -> bool {
        marker(&self.folder, chat).exists()
    }

    /// With no turn, it only brings `has_unreported` up to date.
    pub fn mark_reported(&self, chat: &str, turn: Option<TurnId>) -> Result<()> {
        self.locked(|db| {
            db.run("UPDATE turns SET is_reported = 1 WHERE id = ?1", [turn])?;
            let sql = "SELECT 1 FROM turns WHERE chat = ?1 AND NOT is_reported";
            if db.rows(sql, [chat], |_| Ok(()))?.is_empty() {
                remove_if_there(&marker(db.folder, chat))?;
            }
            Ok(())
        })
    }
}

pub(crate) fn insert_turn(
    db: Db<'_>,
    chat: &str,
    message: Option<i64>,
    undoes: Option<TurnId>,
) -> Result<TurnId> {
    create_private_folder(&db.folder.join("unreported"))?;
    open_private(&marker(db.folder, chat))?;
    let sql = "INSERT INTO turns (id, chat, message, undoes, is_pending)
        SELECT max(?1, coalesce(max(id), 0) + 1), ?2, ?3, ?4, ?3 IS NULL FROM turns";
    db.run(sql, (now(), chat, message, undoes))?;
    Ok(db.sql.last_insert_rowid())
}

/// The id is hashed, because it may not be a valid file name.
pub(crate) fn marker(store: &Path, chat: &str) -> PathBuf {
    store.join("unreported").join(blake3::Hash::from(digest(chat.as_bytes())).to_hex())
}
