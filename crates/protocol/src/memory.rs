//! What the agent keeps from one chat to the next.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum MemoryTarget {
    /// `MEMORY.md`: the agent's notes on its work.
    Memory,
    /// `USER.md`: who the user is.
    User,
}

impl MemoryTarget {
    pub const ALL: [Self; 2] = [Self::Memory, Self::User];
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct MemoryView {
    pub target: MemoryTarget,
    pub path: String,
    /// Whether a model gets it.
    pub enabled: bool,
    /// With secrets masked.
    pub entries: Vec<String>,
    /// `used` and `limit` count characters.
    pub used: u32,
    pub limit: u32,
    /// Why the file cannot be read.
    pub problem: Option<crate::Problem>,
}

/// `old_text` is a whole entry, or a part that only one entry has.
#[derive(Debug, Clone, PartialEq, Deserialize, TS)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum MemoryChange {
    Add { content: String },
    Replace { old_text: String, content: String },
    Remove { old_text: String },
}
