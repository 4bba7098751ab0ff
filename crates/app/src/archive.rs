//! Exporting chats, and clearing out old ones.

mod markdown;

use std::path::Path;

use hermes_protocol::{Event, ExportFormat, MessageId, Problem, SavedMessage, SessionId};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;

use crate::App;

const DAY_MILLISECONDS: i64 = 24 * 60 * 60 * 1000;

/// What Retry or Edit has replaced.
#[derive(Serialize)]
struct OtherVersion {
    /// `None` for another beginning of the chat.
    follows: Option<MessageId>,
    messages: Vec<SavedMessage>,
}

impl App {
    /// The whole chat, with its other versions and what a summary stands for, but nothing undone.
    pub fn export_chat(&self, id: &SessionId, format: ExportFormat) -> Result<String, Problem> {
        let mut session = self.session(id)?;
        // A secret may have become known since the chat was saved.
        self.mask(&mut session.title);
        let masked =
            |it: SavedMessage| SavedMessage { message: self.masked_message(it.message), ..it };
        let messages: Vec<_> = self.store()?.transcript(id)?.into_iter().map(masked).collect();
        let versions = self.store()?.hidden_versions(id)?.into_iter().map(|it| OtherVersion {
            follows: it.follows,
            messages: it.messages.into_iter().map(masked).collect(),
        });
        let versions: Vec<_> = versions.collect();
        Ok(match format {
            ExportFormat::Markdown => markdown::document(&session, &messages, &versions),
            ExportFormat::Json => {
                let chat = json!({"session": session, "messages": messages, "versions": versions});
                format!("{chat:#}\n")
            }
        })
    }

    /// Those that have been unused for that long, and are neither pinned nor running.
    pub fn prunable_chats(&self, days: u32) -> Result<Vec<SessionId>, Problem> {
        let now = Timestamp::now().as_millisecond();
        self.store()?.idle_since(now - i64::from(days) * DAY_MILLISECONDS)
    }

    /// Passes over a chat that has become busy, pinned or gone. Returns how many were deleted.
    pub fn prune_chats(&self, chats: &[SessionId]) -> Result<u32, Problem> {
        let store = self.store()?;
        let deleted = store.prune_sessions(chats);
        self.0.events.send(Event::ChatsChanged);
        let deleted = deleted?;
        self.tidy_checkpoints();
        for session in &deleted {
            self.change_stage(Some(&session.id), Vec::clear);
            self.remove_chat_folder_if_empty(Path::new(&session.options.folder));
            if !store.has_budget(&session.budget_id)? {
                self.0.cache.delete(&session.budget_id.0)?;
            }
        }
        Ok(deleted.len() as u32)
    }
}
