//! The types of the inspector, which shows a server's tools, resources, prompts and traffic.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Field, FieldValues, LiveTurn, SessionId};

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ToolDetail {
    /// Indented JSON.
    pub input_schema: String,
    pub fields: Vec<Field>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ToolInput {
    Form { values: FieldValues },
    Json { text: String },
}

/// A server's inspector behaves as a chat that saves nothing: its progress and its questions
/// arrive as chat events of `session`, and it is stopped and answered in the same way.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct InspectorView {
    pub session: SessionId,
    pub turn: Option<LiveTurn>,
    pub seq: u64,
}

/// One JSON-RPC message, with secrets masked.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct TrafficEntry {
    /// Counts the server's messages from 1.
    pub number: u64,
    /// Milliseconds since the Unix epoch.
    pub at: i64,
    pub direction: Direction,
    /// The method and the id, such as `tools/call #4` or `result #4`.
    pub summary: String,
    /// A long message is cut, and then ends in `…`.
    pub json: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Sent,
    Received,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Resource {
    pub uri: String,
    pub name: String,
    pub description: String,
    pub mime_type: String,
    /// Whether `uri` has `{placeholders}` that the user fills in.
    pub is_template: bool,
}

/// A server's prompt, as a slash command.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct PromptCommand {
    /// `/<server>:<prompt>`
    pub command: String,
    pub description: String,
    pub fields: Vec<Field>,
}
