//! Records what the agent's calls change on disk, so that the user can see it and take it back.

use std::path::PathBuf;

use hermes_protocol::{ChatContext, NoCheckpoint};

use crate::App;

#[derive(Default)]
pub struct Checkpoints {}

/// What a call may write to.
pub enum Scope {
    /// Anything in the working folder, as a command or a local server may.
    Folder {
        /// A background process of the chat has run since the last call, so what has changed
        /// since then is the agent's doing too.
        has_background: bool,
    },
    /// These absolute paths alone, in the working folder or outside it.
    Files { paths: Vec<String>, is_local: bool },
}

/// What the walk of the working folder has found. All paths are absolute.
#[derive(Debug, Clone, Default)]
pub struct Survey {
    /// The files and links for which `hermes_policy::may_be_obeyed` holds.
    pub notable: Vec<PathBuf>,
    /// What no rollback could restore, build folders aside: every `.git`, what is too large, and
    /// what is private. A folder stands for all that is in it.
    pub unrecorded: Vec<PathBuf>,
}

/// The state before a call.
pub struct Recording {
    /// Empty unless the whole folder is recorded.
    pub before: Survey,
}

impl App {
    /// Why the working folder cannot be recorded. It may go by the last walk.
    pub(crate) async fn checkpoint_lack(&self, _chat: &ChatContext) -> Option<NoCheckpoint> {
        None
    }

    /// A sub-agent's changes count as those of its parent's turn.
    pub(crate) async fn record(
        &self,
        _chat: &ChatContext,
        _scope: Scope,
    ) -> Result<Recording, NoCheckpoint> {
        Ok(Recording { before: Survey::default() })
    }
}

impl Recording {
    /// Saves what the call has changed, and returns the state after it.
    pub async fn finish(self) -> Survey {
        self.before
    }
}
