//! Checks that commands can run on the terminal backend.

use hermes_terminal::ScriptRunner;

use super::{Doctor, Finding, Health, Subject};

const FIX: &str =
    "See docs/terminal-backends.md, or run `hermes config set terminal.backend local`.";

impl Doctor {
    /// `None` when no tool that uses the backend is switched on.
    pub(super) async fn check_terminal(&self, offline: bool) -> Option<Finding> {
        if self.config.usable().is_err() || !self.toolsets.uses_backend() {
            return None;
        }
        let backend = Subject("terminal", "backend");
        let terminal = match self.backend.current().await {
            Ok(terminal) => terminal,
            Err(need) => return Some(backend.is(Health::Failed, need, FIX)),
        };
        let name = terminal.name();
        if offline && !terminal.is_local() {
            return Some(backend.offline());
        }
        Some(match terminal.check().await {
            Ok(()) if terminal.is_local() => match self.backend.confinement_problem().await {
                None => backend.ok("local is ready for commands, which run confined"),
                Some(problem) => {
                    let message = format!("commands ask, since they cannot be confined: {problem}");
                    backend.is(Health::Warning, message, "See docs/security.md.")
                }
            },
            Ok(()) => backend.ok(format!("{name} is ready for commands")),
            Err(reason) => backend.is(Health::Failed, format!("{name}: {reason}"), FIX),
        })
    }
}
