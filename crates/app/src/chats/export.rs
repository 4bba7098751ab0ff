//! Exporting chats, and clearing out old ones.

use hermes_protocol::{Event, ExportFormat, MessageId, Problem, SavedMessage, SessionId};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;

use super::Chats;
use crate::Masking;

const DAY_MILLISECONDS: i64 = 24 * 60 * 60 * 1000;

/// A part of the chat that Retry or Edit has replaced.
#[derive(Serialize)]
pub(super) struct OtherVersion {
    /// `None` for another beginning of the chat.
    pub follows: Option<MessageId>,
    pub messages: Vec<SavedMessage>,
}

impl Chats {
    /// The whole chat, with other versions and summarized messages, but without undone messages.
    pub fn export(&self, id: &SessionId, format: ExportFormat) -> Result<String, Problem> {
        let store = self.database.store()?;
        let mut session = store.session(id)?;
        // A secret may have become known since the chat was saved.
        self.redactor.mask(&mut session.title);
        let masked = |it: SavedMessage| SavedMessage {
            message: self.redactor.masked_message(it.message),
            ..it
        };
        let messages: Vec<_> = store.transcript(id)?.into_iter().map(masked).collect();
        let versions = store.hidden_versions(id)?.into_iter().map(|it| OtherVersion {
            follows: it.follows,
            messages: it.messages.into_iter().map(masked).collect(),
        });
        let versions: Vec<_> = versions.collect();
        Ok(match format {
            ExportFormat::Markdown => super::markdown::document(&session, &messages, &versions),
            ExportFormat::Json => {
                let chat = json!({"session": session, "messages": messages, "versions": versions});
                format!("{chat:#}\n")
            }
        })
    }

    /// A file name made of its title.
    pub fn export_name(&self, id: &SessionId, format: ExportFormat) -> Result<String, Problem> {
        let mut title = self.database.session(id)?.title;
        self.redactor.mask(&mut title);
        let words = title.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
        let stem = Some(Vec::from_iter(words).join("-")).filter(|it| !it.is_empty());
        let extension = if format == ExportFormat::Json { "json" } else { "md" };
        Ok(hermes_media::cleaned_file_name(&format!(
            "{}.{extension}",
            stem.unwrap_or(id.0.clone())
        )))
    }

    /// The chats that have been unused for that long, and are neither pinned nor running.
    pub fn prunable(&self, days: u32) -> Result<Vec<SessionId>, Problem> {
        let now = Timestamp::now().as_millisecond();
        self.database.store()?.idle_since(now - i64::from(days) * DAY_MILLISECONDS)
    }

    /// Skips a chat that has become busy, pinned or gone. Returns how many were deleted.
    pub fn prune(&self, chats: &[SessionId]) -> Result<u32, Problem> {
        let deleted = self.database.store()?.prune_sessions(chats, |it| self.remove_files_of(it));
        // Some may be gone even if the rest could not be deleted.
        let deleted = deleted.inspect_err(|_| self.events.send(Event::ChatsChanged))?;
        self.clean_up_after(&deleted);
        Ok(deleted.len() as u32)
    }
}
