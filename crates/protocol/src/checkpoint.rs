//! What a turn has changed on disk, and taking that back.

mod display;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::FileDiff;

/// Why the working folder cannot be recorded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum NoCheckpointReason {
    /// `checkpoints.enabled` is false.
    SwitchedOff,
    TooLarge,
    /// The store cannot be written, as on a full disk.
    Unwritable,
    /// The folder is recorded, but the command may change more than that.
    ReachesOutside,
}

/// A recorded turn, or a rollback.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct CheckpointId(pub i64);

/// The summary that is shown after a turn which changed files.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct TurnChanges {
    pub id: CheckpointId,
    pub files: u32,
    pub added: u32,
    pub removed: u32,
}

/// What `/diff` and the review panel show.
#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct TurnDiff {
    /// The turns that it covers, newest first.
    pub turns: Vec<CheckpointId>,
    pub files: Vec<ChangedFile>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ChangedFile {
    /// Absolute.
    pub path: String,
    /// False for a file on another terminal backend.
    pub is_local: bool,
    /// Its `path` is the name to show. Secrets are masked in its hunks.
    pub diff: FileDiff,
    pub change: ChangeKind,
    pub content: ContentKind,
    /// The name that a renamed file had.
    pub old_name: Option<String>,
    /// The old permissions and the new, if they differ.
    pub modes: Option<(u32, u32)>,
    /// Something else may have made this change while the agent worked. Only a rollback that names
    /// this file reverts it.
    pub is_uncertain: bool,
    pub is_reverted: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Added,
    Modified,
    Deleted,
    Renamed,
}

/// Only text and links have hunks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ContentKind {
    Text,
    Binary,
    Link,
    Folder,
    /// Too large, or unreadable.
    Unrecorded,
}

/// What a rollback has done.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Rollback {
    pub id: CheckpointId,
    /// Whether it undid an earlier rollback.
    pub is_undo: bool,
    /// Files that need the user's attention come first.
    pub files: Vec<RolledBackFile>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct RolledBackFile {
    pub name: String,
    pub outcome: RollbackOutcome,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum RollbackOutcome {
    Restored,
    Removed,
    /// The change was reverted, and later edits were kept.
    Merged,
    /// The latest changes were reverted. An earlier one conflicts with a later edit.
    PartlyRestored,
    /// The file was edited since. For this outcome and those below, the file is left as it is.
    EditedSince,
    /// See `ChangedFile::is_uncertain`.
    Uncertain,
    NotRecorded,
    /// A folder that now holds other files.
    NotEmpty,
    Failed {
        detail: String,
    },
}

impl RollbackOutcome {
    /// Whether all of the change has been taken back.
    pub fn is_whole(&self) -> bool {
        matches!(self, Self::Restored | Self::Removed | Self::Merged)
    }
}

impl Rollback {
    pub fn can_be_undone(&self) -> bool {
        !self.is_undo && self.changed() > 0
    }

    /// How many files it has changed.
    pub fn changed(&self) -> usize {
        let is_changed =
            |it: &RollbackOutcome| it.is_whole() || *it == RollbackOutcome::PartlyRestored;
        self.files.iter().filter(|file| is_changed(&file.outcome)).count()
    }
}
