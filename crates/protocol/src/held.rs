//! Lasting changes that an unattended run proposed, and that wait for the user's approval.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{CallView, ChatRef};

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct HeldChange {
    pub id: i64,
    pub kind: HeldKind,
    /// The files that it would change.
    pub paths: Vec<String>,
    /// `None` for a file that is not text.
    pub preview: Option<CallView>,
    /// The chat that asked for it, unless that has been deleted.
    pub chat: Option<ChatRef>,
    /// Milliseconds since the Unix epoch.
    pub held_at: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum HeldKind {
    Memory,
    /// A skill, instructions, or another file that programs or later chats obey.
    File,
}
