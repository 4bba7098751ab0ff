//! Changes and rollbacks in English, for the model and for every face but the window.

use std::fmt;

use super::{
    ChangeKind, ChangedFile, ContentKind, NoCheckpoint, Rollback, RollbackOutcome, RolledBackFile,
    TurnChanges,
};
use crate::visible;

const MAX_OFFERED_NAMES: usize = 5;

fn files(count: usize) -> String {
    format!("{count} {}", if count == 1 { "file" } else { "files" })
}

/// What `/undo` adds when the exchanges have changed files.
pub fn rollback_offer(names: &[String]) -> String {
    let mut shown: Vec<String> =
        names.iter().take(MAX_OFFERED_NAMES).map(|it| visible(it)).collect();
    shown.extend((names.len() > MAX_OFFERED_NAMES).then(|| "…".to_owned()));
    let (files, shown) = (files(names.len()), shown.join(", "));
    format!("The changes to {files} are still there ({shown}). /rollback takes them back too.")
}

impl fmt::Display for NoCheckpoint {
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

impl ChangedFile {
    /// What its hunks do not say.
    pub fn remark(&self) -> Option<String> {
        let change = match (self.change, &self.old_name) {
            (_, Some(old)) => Some(format!("renamed from {}", visible(old))),
            (ChangeKind::Added, _) => Some("new".to_owned()),
            (ChangeKind::Deleted, _) => Some("deleted".to_owned()),
            _ => None,
        };
        let content = match self.content {
            ContentKind::Text => None,
            ContentKind::Binary => Some("binary"),
            ContentKind::Link => Some("link"),
            ContentKind::Folder => Some("folder"),
            ContentKind::Unrecorded => Some("content not recorded"),
        };
        let flags = [
            content,
            self.is_uncertain.then_some("may not be the agent's change"),
            self.is_reverted.then_some("rolled back"),
        ];
        let modes = self.modes.map(|(old, new)| format!("mode {old:o} → {new:o}"));
        let flags = flags.into_iter().flatten().map(str::to_owned);
        change.into_iter().chain(modes).chain(flags).reduce(|all, it| format!("{all}, {it}"))
    }
}

impl Rollback {
    pub fn heading(&self) -> String {
        let (changed, left) = (files(self.changed()), self.files.len() - self.changed());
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
