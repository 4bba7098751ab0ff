//! Lasting changes that an unattended run proposed, and that wait for the user's approval.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{CallView, RuleChat, visible};

pub const NOTHING_HELD: &str = "No change waits for your yes.";
pub const HELD_HINT: &str = "`/held apply N` makes a change, and `/held discard N` drops it.";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct HeldChange {
    pub id: i64,
    pub kind: HeldKind,
    /// The files that it would change.
    pub paths: Vec<String>,
    /// `None` for a file that is not text.
    pub preview: Option<CallView>,
    /// The chat that asked for it, unless that has been deleted.
    pub chat: Option<RuleChat>,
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

impl HeldChange {
    /// In English, for every face but the window.
    pub fn heading(&self) -> String {
        let from = self.chat.as_ref().map(|chat| format!(", from \"{}\"", chat.title));
        visible(&format!("{}. {}{}", self.id, self.paths.join(", "), from.unwrap_or_default()))
    }
}
