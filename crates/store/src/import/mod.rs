//! Copies the chats of Hermes Agent, the Python program, from its `state.db`.

mod compaction;
mod snapshot;
mod source;
mod transcript;

use std::path::Path;

use hermes_protocol::{ChatImportState, ImportedChat, Message, Problem, Role, SessionId, Usage};
use rusqlite::{Connection, params};

use self::snapshot::Snapshot;
use self::source::SourceSession;
use self::transcript::{DatedMessage, fingerprint};
use crate::sessions::new_id;
use crate::{Json, Store, file, messages};

/// What an import needs of the engine.
pub struct Importer<'a> {
    /// False for a preview.
    pub saves: bool,
    /// The working folder for a chat whose own no longer exists.
    pub folder: &'a str,
    pub mask: &'a dyn Fn(Message) -> Message,
    /// Answers the calls that a crash left open. It is called under the chat's lock.
    pub repair: &'a dyn Fn(&SessionId) -> Result<(), Problem>,
}

impl Store {
    /// Each chat is saved whole or not at all. `source` is only read, as plain bytes.
    pub fn import_chats(
        &self,
        source: &Path,
        importer: &Importer<'_>,
    ) -> Result<Vec<ImportedChat>, Problem> {
        let path = source.display().to_string();
        let unreadable = |detail: String| Problem::FileUnreadable { path: path.clone(), detail };
        let nothing = || Problem::ImportNothingFound {
            program: "Hermes Agent".into(),
            looked_in: vec![path.clone()],
        };
        // Closing a second handle to our own file would release SQLite's locks on it.
        let real = source.canonicalize().map_err(|_| nothing())?;
        if self.path.canonicalize().is_ok_and(|ours| ours == real)
            || !file::is_foreign(&real).map_err(|error| unreadable(error.to_string()))?
        {
            return Err(nothing());
        }
        let snapshot =
            Snapshot::take(&real, self.home()).map_err(|it| unreadable(it.to_string()))?;
        let damaged = |error: rusqlite::Error| {
            unreadable(format!("it is damaged, or is no database of Hermes Agent ({error})"))
        };
        let db = Connection::open(snapshot.path()).map_err(damaged)?;
        let mut chats = Vec::new();
        for chain in source::conversations(&db).map_err(damaged)? {
            let messages = transcript::messages_of(source::rows(&db, &chain).map_err(damaged)?);
            if !messages.is_empty() {
                chats.push(self.import_chat(&chain, messages, importer)?);
            }
        }
        if chats.is_empty() { Err(nothing()) } else { Ok(chats) }
    }

    fn import_chat(
        &self,
        chain: &[SourceSession],
        mut messages: Vec<DatedMessage>,
        importer: &Importer<'_>,
    ) -> Result<ImportedChat, Problem> {
        let source_id = &chain[0].id;
        let named = chain.iter().map(|it| it.title.clone()).find(|it| !it.trim().is_empty());
        let title = self.clean_title(&named.unwrap_or_else(|| messages[0].message.text()));
        let query = "SELECT session_id, copied FROM imported_chats WHERE source_id = ?1";
        let earlier: Option<(String, Json<Vec<u64>>)> =
            self.row(query, [source_id], |row| row.try_into())?;
        let (id, mut copied, mut state) = match earlier {
            None => (self.free_id(source_id)?, Vec::new(), ChatImportState::New),
            Some((id, Json(copied))) => {
                keep_uncopied(&mut messages, &copied);
                let has_grown = !messages.is_empty();
                let state =
                    if has_grown { ChatImportState::Grown } else { ChatImportState::Present };
                (SessionId(id), copied, state)
            }
        };
        let mut lock = None;
        if state == ChatImportState::Grown && importer.saves {
            match self.lock(&self.session(&id)?.id) {
                Err(Problem::ChatBusy) => state = ChatImportState::Busy,
                locked => lock = Some(locked?),
            }
        }
        let count = messages.len() as u32;
        if importer.saves && (state == ChatImportState::New || lock.is_some()) {
            if lock.is_some() {
                (importer.repair)(&id)?;
            }
            copied.extend(messages.iter().filter_map(|it| fingerprint(&it.message)));
            self.write(|db| {
                if state == ChatImportState::New {
                    insert_session(db, &id, &title, chain, importer.folder)?;
                }
                let last_at = messages.iter().map(|it| it.at).max();
                for DatedMessage { at, message } in messages {
                    messages::insert(db, &id, &(importer.mask)(message), at)?;
                }
                db.execute(
                    "UPDATE sessions SET updated_at = max(updated_at, ?2) WHERE id = ?1",
                    params![id.0, last_at],
                )?;
                db.execute(
                    "REPLACE INTO imported_chats (source_id, session_id, copied) VALUES (?1, ?2, ?3)",
                    params![source_id, id.0, Json(copied)],
                )
            })?;
        }
        Ok(ImportedChat { id, title, state, messages: count })
    }

    /// The chat keeps its id if that is unused and has our format, since ids also name files.
    fn free_id(&self, theirs: &str) -> Result<SessionId, Problem> {
        let is_like_ours = theirs.len() <= 64
            && theirs.starts_with(|it: char| it.is_ascii_digit())
            && theirs.chars().all(|it| matches!(it, '0'..='9' | 'a'..='f' | '_' | '-'));
        let query = "SELECT 1 FROM sessions WHERE id = ?1 OR budget_id = ?1";
        let is_free =
            is_like_ours && !self.read(|db| db.prepare_cached(query)?.exists([theirs]))?;
        Ok(SessionId(if is_free { theirs.to_owned() } else { new_id() }))
    }
}

/// `copied` may hold more than the source does now, since messages can be undone there.
fn keep_uncopied(messages: &mut Vec<DatedMessage>, copied: &[u64]) {
    let mut copied = copied.iter();
    let is_new = |it: &DatedMessage| {
        fingerprint(&it.message).is_some_and(|ours| !copied.any(|it| *it == ours))
    };
    let first_new = messages.iter().position(is_new).unwrap_or(messages.len());
    messages.drain(..first_new);
    // An imported summary would not cover what has been said here since.
    messages.retain(|it| it.message.role() != Role::Note);
}

fn insert_session(
    db: &Connection,
    id: &SessionId,
    title: &str,
    chain: &[SourceSession],
    usual_folder: &str,
) -> rusqlite::Result<()> {
    let is_there = |folder: &&str| Path::new(folder).is_absolute() && Path::new(folder).is_dir();
    let folder = chain.iter().rev().map(|it| it.folder.as_str()).find(is_there);
    let pinned = chain.iter().any(|it| it.pinned);
    let started_at = chain[0].started_at;
    db.execute(
        "INSERT INTO sessions (id, conversation_id, budget_id, title, folder, model, effort, usage,
                               created_at, updated_at, pinned, is_named)
         VALUES (?1, ?1, ?1, ?2, ?3, 'null', 'null', ?4, ?5, ?5, ?6, 1)",
        params![
            id.0,
            title,
            folder.unwrap_or(usual_folder),
            Json(Usage::default()),
            started_at,
            pinned
        ],
    )
    .map(drop)
}
