//! What a turn has changed on disk, and taking that back.

use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::FileDiff;

/// Why the working folder cannot be recorded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum NoCheckpoint {
    /// `checkpoints.enabled` is false.
    SwitchedOff,
    TooLarge,
    /// The store cannot be written, as on a full disk.
    Unwritable,
}

/// The line that follows a turn which changed files.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct TurnChanges {
    pub files: u32,
    pub added: u32,
    pub removed: u32,
}

/// What `/diff` shows.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct TurnDiff {
    pub files: Vec<FileDiff>,
}

/// What a rollback has done.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Rollback {
    pub restored: Vec<String>,
}

impl fmt::Display for NoCheckpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::SwitchedOff => "checkpoints are switched off",
            Self::TooLarge => "the working folder is too large for a checkpoint",
            Self::Unwritable => "no checkpoint can be saved, and the disk may be full",
        })
    }
}

impl fmt::Display for TurnChanges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { files, added, removed } = self;
        let noun = if *files == 1 { "file" } else { "files" };
        write!(f, "{files} {noun} changed, +{added} −{removed}")
    }
}

impl fmt::Display for Rollback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rolled back: {}", self.restored.join(", "))
    }
}
