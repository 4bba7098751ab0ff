//! `command_allowlist` and the deny rules.

use hermes_protocol::DenyRules;

use crate::deny;
use crate::hands::{ALLOWLIST, allowlist};
use crate::yaml::Value;
use crate::{Editor, Result};

impl Editor {
    pub fn set_deny_rules(&self, rules: &DenyRules) -> Result<()> {
        self.change(&deny::COMMANDS.join("."), |snapshot, _| {
            deny::write_rules(snapshot, rules);
            Ok(())
        })
    }

    pub fn set_commands_allowed(&self, patterns: &[String], is_allowed: bool) -> Result<()> {
        self.change(ALLOWLIST, |snapshot, _| {
            let mut listed = allowlist(&snapshot.root)?;
            listed.retain(|it| !patterns.contains(it));
            listed.extend(patterns.iter().filter(|_| is_allowed).cloned());
            *snapshot.root.slot(ALLOWLIST) = Value::texts(&listed);
            Ok(())
        })
    }
}
