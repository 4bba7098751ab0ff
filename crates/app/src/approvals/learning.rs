//! What smart mode learns from the answers about commands.

use std::collections::BTreeMap;

use hermes_policy::APPROVALS_TO_LEARN;
use hermes_protocol::{Answer, ApprovalMode, AskReason, Concern, Event, Problem};

use super::Approvals;

impl Approvals {
    /// Only answers given in the window or the terminal count. A denial counts in every mode.
    pub(crate) fn learn_from(&self, concern: &Concern, answer: &Answer) -> Result<(), Problem> {
        let counts = match answer {
            Answer::Deny { .. } => true,
            // "Always" is a rule of its own, and revoking that must not leave a learned one.
            Answer::AllowOnce | Answer::AllowForChat => self.is_smart(),
            _ => false,
        };
        if counts && concern.reason == AskReason::Command && self.contexts.has_own_user() {
            self.count_answer(&concern.scopes, !matches!(answer, Answer::Deny { .. }))?;
        }
        Ok(())
    }

    pub(crate) fn count_answer(&self, kinds: &[String], is_yes: bool) -> Result<(), Problem> {
        self.database.store()?.count_answer(kinds, is_yes)?;
        self.events.send(Event::RulesChanged);
        Ok(())
    }

    pub(crate) fn learned_commands(&self) -> Vec<String> {
        let all = self.command_approvals().into_iter();
        all.filter(|(_, count)| *count >= Some(APPROVALS_TO_LEARN)).map(|(kind, _)| kind).collect()
    }

    /// Empty outside smart mode, and when they cannot be read: then nothing has been learned.
    pub(crate) fn command_approvals(&self) -> BTreeMap<String, Option<u32>> {
        let read = || self.database.store().ok()?.command_approvals().ok();
        self.is_smart().then(read).flatten().unwrap_or_default()
    }

    fn is_smart(&self) -> bool {
        self.config.current().settings.preferences.approval_mode == ApprovalMode::Smart
    }
}
