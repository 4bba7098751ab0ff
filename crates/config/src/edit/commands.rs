//! `command_allowlist` and the deny rules.

use hermes_protocol::DenyRules;

use crate::deny;
use crate::keys::settings::{COMMAND_ALLOWLIST, DENIED_COMMANDS};
use crate::{Editor, Result};

impl Editor {
    pub fn set_deny_rules(&self, rules: &DenyRules) -> Result<()> {
        self.change(DENIED_COMMANDS.name(), |snapshot, _| {
            deny::write_rules(snapshot, rules);
            Ok(())
        })
    }

    pub fn set_commands_allowed(&self, patterns: &[String], is_allowed: bool) -> Result<()> {
        self.change(COMMAND_ALLOWLIST.name(), |snapshot, _| {
            let mut listed = COMMAND_ALLOWLIST.read_in(&snapshot.root)?;
            listed.retain(|it| !patterns.contains(it));
            listed.extend(patterns.iter().filter(|_| is_allowed).cloned());
            snapshot.set_list(&COMMAND_ALLOWLIST.path(), &listed)
        })
    }
}
