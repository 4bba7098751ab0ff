//! Changes and rollbacks as text. It is here because the model is sent it as part of a chat.

use std::fmt;

use super::{NoCheckpointReason, Rollback, RollbackOutcome, RolledBackFile, TurnChanges};
use crate::{count, tr, visible};

impl fmt::Display for NoCheckpointReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::SwitchedOff => tr!("checkpoints are switched off"),
            Self::TooLarge => tr!("the working folder is too large for a checkpoint"),
            Self::ReachesOutside => tr!("it may change files that no checkpoint holds"),
            Self::Unwritable => tr!("no checkpoint can be saved, and the disk may be full"),
        })
    }
}

impl fmt::Display for TurnChanges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { added, removed, .. } = self;
        let files = count(self.files as usize, "file");
        f.write_str(&tr!("{files} changed, +{added} −{removed}", files, added, removed))
    }
}

impl Rollback {
    pub fn heading(&self) -> String {
        let changed = count(self.changed(), "file");
        let left = self.files.len() - self.changed();
        let left = if left == 0 { String::new() } else { tr!(", and left {left}", left) };
        match self.is_undo {
            _ if self.files.is_empty() => {
                tr!("The files were already as they had been.").to_owned()
            }
            true => tr!("Undid the rollback of {changed}{left}.", changed, left),
            false => tr!("Rolled back {changed}{left}.", changed, left),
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
        f.write_str(&match &self.outcome {
            RollbackOutcome::Restored => tr!("restored {name}", name),
            RollbackOutcome::Removed => tr!("removed {name}", name),
            RollbackOutcome::Merged => tr!("merged {name}: the later edits are kept", name),
            RollbackOutcome::PartlyRestored => {
                tr!("partly restored {name}: the rest conflicts with a later edit", name)
            }
            RollbackOutcome::EditedSince => tr!("left {name}: it has been changed since", name),
            RollbackOutcome::Uncertain => tr!("left {name}: the change may not be the agent's; /rollback with its path takes it back", name),
            RollbackOutcome::NotRecorded => tr!("left {name}: its content was not recorded", name),
            RollbackOutcome::NotEmpty => tr!("left {name}: the folder holds other files", name),
            RollbackOutcome::Failed { detail } => tr!("left {name}: {detail}", name, detail = visible(detail)),
        })
    }
}
