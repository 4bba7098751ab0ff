//! Changes and rollbacks as text. It is here because the model is sent it as part of a chat.

use std::fmt;

use super::{NoCheckpointReason, Rollback, RollbackOutcome, RolledBackFile, TurnChanges};
use crate::visible;

fn files(count: usize) -> String {
    format!("{count} {}", if count == 1 { "file" } else { "files" })
}

impl fmt::Display for NoCheckpointReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::SwitchedOff => "checkpoints are switched off",
            Self::TooLarge => "the working folder is too large for a checkpoint",
            Self::ReachesOutside => "it may change files that no checkpoint holds",
            Self::Unwritable => "no checkpoint can be saved, and the disk may be full",
        })
    }
}

impl fmt::Display for TurnChanges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} changed, +{} −{}", files(self.files as usize), self.added, self.removed)
    }
}

impl Rollback {
    pub fn heading(&self) -> String {
        let changed = files(self.changed());
        let left = self.files.len() - self.changed();
        let left = if left == 0 { String::new() } else { format!(", and left {left}") };
        match self.is_undo {
            _ if self.files.is_empty() => "The files were already as they had been.".to_owned(),
            true => format!("Undid the rollback of {changed}{left}."),
            false => format!("Rolled back {changed}{left}."),
        }
    }

    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.files.iter().map(ToString::to_string)
    }
}

impl fmt::Display for Rollback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.heading())?;
        self.files.iter().try_for_each(|file| write!(f, "\n{file}"))
    }
}

impl fmt::Display for RolledBackFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = visible(&self.name);
        match &self.outcome {
            RollbackOutcome::Restored => write!(f, "restored {name}"),
            RollbackOutcome::Removed => write!(f, "removed {name}"),
            RollbackOutcome::Merged => write!(f, "merged {name}: the later edits are kept"),
            RollbackOutcome::PartlyRestored => {
                write!(f, "partly restored {name}: the rest conflicts with a later edit")
            }
            RollbackOutcome::EditedSince => write!(f, "left {name}: it has been changed since"),
            RollbackOutcome::Uncertain => write!(
                f,
                "left {name}: the change may not be the agent's; /rollback with its path takes it back"
            ),
            RollbackOutcome::NotRecorded => write!(f, "left {name}: its content was not recorded"),
            RollbackOutcome::NotEmpty => write!(f, "left {name}: the folder holds other files"),
            RollbackOutcome::Failed { detail } => write!(f, "left {name}: {}", visible(detail)),
        }
    }
}
