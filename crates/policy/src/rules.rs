//! What the user has allowed and forbidden, as of one call.

use std::collections::BTreeMap;

use hermes_protocol::{ApprovalMode, AskReason, ChatMode, DenyRules, NoCheckpointReason, Problem};

#[derive(Debug, Clone, Default)]
pub struct Rules {
    pub approval_mode: ApprovalMode,
    pub chat_mode: ChatMode,
    pub deny: DenyRules,
    /// `command_allowlist`
    pub allowlist: Vec<String>,
    /// How often each kind of command has been allowed. `None` once it has been denied.
    pub approvals: BTreeMap<String, Option<u32>>,
    /// What this chat has said yes to: kinds of command, folders, hosts and the screen.
    pub scopes: Vec<(AskReason, String)>,
    /// Hermes' own `PATH`, which is the user's to judge.
    pub search_path: String,
    /// Why commands cannot be confined on this machine.
    pub no_confinement: Option<Problem>,
    /// Why the working folder cannot be recorded.
    pub no_checkpoint: Option<NoCheckpointReason>,
}

impl Rules {
    pub(crate) fn allowed(&self, reason: AskReason) -> impl Iterator<Item = &String> {
        self.scopes.iter().filter(move |(its, _)| *its == reason).map(|(_, scope)| scope)
    }

    pub(crate) fn asks_before_edits(&self) -> bool {
        self.approval_mode == ApprovalMode::Manual || self.chat_mode == ChatMode::Ask
    }
}
