//! The deny rules, as Settings edits them.

use hermes_protocol::{DenyRules, Problem};

use crate::App;

impl App {
    pub fn deny_rules(&self) -> Result<DenyRules, Problem> {
        self.config().deny_rules()
    }

    pub fn set_deny_rules(&self, rules: &DenyRules) -> Result<(), Problem> {
        self.edit(|editor| editor.set_deny_rules(rules))
    }
}
