//! Changes that wait for the user's approval, and the answers given about kinds of command.

use std::collections::BTreeMap;

use hermes_protocol::{CallView, ChatRef, HeldChange, HeldKind, Problem, SessionId};
use jiff::Timestamp;
use rusqlite::params;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Json, Store};

/// This is stored as JSON, so fields may be added but never removed or renamed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct HeldBody {
    pub kind: HeldKind,
    pub paths: Vec<String>,
    pub preview: Option<CallView>,
    pub action: HeldAction,
}

/// How the change is made.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum HeldAction {
    /// A call of a built-in tool, in the chat that made it.
    Call { tool: String, arguments: Map<String, Value>, session: SessionId, folder: String },
    /// The files of `paths` wait in this folder, each named by its place in that list.
    Files { folder: String },
}

impl Store {
    /// Returns its id. The same change is held once, however often a job asks for it.
    pub fn hold_change(&self, session: &SessionId, body: &HeldBody) -> Result<i64, Problem> {
        self.write(|db| {
            db.execute(
                "DELETE FROM held_changes WHERE body ->> '$.action.kind' = 'call'
                 AND json_remove(body, '$.action.session') = json_remove(?1, '$.action.session')",
                [Json(body)],
            )?;
            db.execute(
                "INSERT INTO held_changes (session_id, body, held_at)
                 VALUES ((SELECT id FROM sessions WHERE id = ?1), ?2, ?3)",
                params![session.0, Json(body), Timestamp::now().as_millisecond()],
            )?;
            Ok(db.last_insert_rowid())
        })
    }

    /// Oldest first. With a `session`, only those that it has asked for.
    pub fn held_changes(&self, session: Option<&SessionId>) -> Result<Vec<HeldChange>, Problem> {
        let query = "SELECT held.id, body, held_at, sessions.id, title FROM held_changes AS held
                     LEFT JOIN sessions ON sessions.id = session_id
                     WHERE ?1 IS NULL OR session_id = ?1 ORDER BY held.id";
        self.rows(query, [session.map(|it| &it.0)], |row| {
            let Json(HeldBody { kind, paths, preview, .. }) = row.get(1)?;
            let chat = Option::zip(row.get(3)?, row.get(4)?);
            let chat = chat.map(|(id, title)| ChatRef { id: SessionId(id), title });
            Ok(HeldChange { id: row.get(0)?, kind, paths, preview, chat, held_at: row.get(2)? })
        })
    }

    pub fn held_body(&self, id: i64) -> Result<HeldBody, Problem> {
        let select = "SELECT body FROM held_changes WHERE id = ?1";
        let body = self.row(select, [id], |row| row.get(0))?;
        body.map(|Json(body)| body).ok_or(Problem::HeldUnknown { id })
    }

    pub fn forget_held(&self, id: i64) -> Result<(), Problem> {
        self.execute("DELETE FROM held_changes WHERE id = ?1", [id])
    }

    pub fn count_answer(&self, kinds: &[String], is_yes: bool) -> Result<(), Problem> {
        self.write(|db| {
            let mut count = db.prepare(
                "INSERT INTO command_answers VALUES (?1, ?2, 1 - ?2) ON CONFLICT DO UPDATE
                 SET approvals = approvals + ?2, denials = denials + 1 - ?2",
            )?;
            kinds.iter().try_for_each(|kind| count.execute((kind, is_yes)).map(drop))
        })
    }

    /// The approvals of each kind that has an answer. `None` for one that was ever denied.
    pub fn command_approvals(&self) -> Result<BTreeMap<String, Option<u32>>, Problem> {
        let query = "SELECT kind, iif(denials = 0, approvals, NULL) FROM command_answers";
        self.rows(query, [], |row| Ok((row.get(0)?, row.get(1)?))).map(BTreeMap::from_iter)
    }
}
