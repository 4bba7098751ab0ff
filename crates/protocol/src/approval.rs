use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{AskReason, SessionId, ToolRef};

/// What happens when a tool is called. Spend limits apply on top of this.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Permission {
    Allow,
    Ask,
    Off,
}

/// `approvals.mode`. `Smart` runs commands in a sandbox without asking, and learns from answers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ApprovalMode {
    Manual,
    #[default]
    Smart,
    /// Nothing asks, except what asks in every mode.
    Off,
}

/// A remembered approval. No rule lifts a spend limit.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Rule {
    /// `tools.always_allow`
    Always { tool: ToolRef },
    /// Lasts until the program ends. `chat` is `None` for the inspector.
    ForChat { tool: ToolRef, chat: Option<ChatRef> },
    /// `/yolo`. `chat` is `None` for the next new chat.
    Yolo { chat: Option<ChatRef> },
    /// An item of `command_allowlist`.
    Command { pattern: String },
    /// A kind of command that smart mode no longer asks about.
    Learned { command: String },
    /// One of a `Concern`'s scopes. Lasts until the program ends.
    Scope { reason: AskReason, scope: String, chat: ChatRef },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ChatRef {
    pub id: SessionId,
    pub title: String,
}

/// What is refused in every mode and face.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct DenyRules {
    /// `approvals.deny`: globs, such as `git push*`.
    pub commands: Vec<String>,
    /// `approvals.deny_paths`: globs, such as `~/taxes` or `*.pem`.
    pub paths: Vec<String>,
    /// `security.website_blocklist`: each covers its subdomains.
    pub sites: Vec<String>,
}
