use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{MessageId, Role, SessionId};

/// The name of the agent's tool for searching past chats.
pub const SESSION_SEARCH: &str = "session_search";

/// Newer hits come in earlier pages, and a page has its best first.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct SearchPage {
    pub hits: Vec<SearchHit>,
    /// Asks for the next page. Following it reaches every match, however old.
    pub next: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct SearchHit {
    pub session: SessionId,
    pub title: String,
    pub message: MessageId,
    pub role: Role,
    /// Milliseconds since the Unix epoch.
    pub created_at: i64,
    /// One line of plain text around the match, with `…` where it is cut.
    pub snippet: Vec<SnippetPart>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct SnippetPart {
    pub text: String,
    pub is_match: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    Markdown,
    Json,
}

/// The chats of Hermes Agent: what an import would do with them, or did.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ChatImport {
    pub from: String,
    pub chats: Vec<ImportedChat>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ImportedChat {
    pub id: SessionId,
    pub title: String,
    pub state: ChatImportState,
    /// How many of its messages are new here.
    pub messages: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChatImportState {
    New,
    /// It was imported before, and has gained messages since.
    Grown,
    Present,
    /// It has grown, but has a turn running here, and so is left for the next import.
    Busy,
}
