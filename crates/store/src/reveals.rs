//! The files and values that the user has revealed to each chat.

use hermes_protocol::{ConversationId, Problem};

use crate::Store;

#[derive(Clone, Debug, PartialEq)]
pub struct Reveal {
    pub path: String,
    /// The variable in that file. Empty for the whole file.
    pub name: String,
}

impl Store {
    pub fn add_reveals(&self, chat: &ConversationId, reveals: &[Reveal]) -> Result<(), Problem> {
        self.write(|db| {
            let mut insert = db.prepare("INSERT OR IGNORE INTO reveals VALUES (?1, ?2, ?3)")?;
            reveals
                .iter()
                .try_for_each(|it| insert.execute((&chat.0, &it.path, &it.name)).map(drop))
        })
    }

    /// Oldest first.
    pub fn reveals(&self, chat: &ConversationId) -> Result<Vec<Reveal>, Problem> {
        self.read(|db| {
            db.prepare("SELECT path, name FROM reveals WHERE conversation_id = ?1 ORDER BY rowid")?
                .query_map([&chat.0], |row| Ok(Reveal { path: row.get(0)?, name: row.get(1)? }))?
                .collect()
        })
    }
}
