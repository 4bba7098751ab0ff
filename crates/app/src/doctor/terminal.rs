use hermes_terminal::Workplace;

use super::{Finding, Health, Subject};
use crate::App;

const FIX: &str =
    "See docs/terminal-backends.md, or run `hermes config set terminal.backend local`.";

impl App {
    /// `None` when no tool that uses the backend is switched on.
    pub(super) async fn examine_terminal(&self, offline: bool) -> Option<Finding> {
        if self.usable_config().is_err() || !self.uses_backend() {
            return None;
        }
        let backend = Subject("terminal", "backend");
        let terminal = match self.terminal().await {
            Ok(terminal) => terminal,
            Err(need) => return Some(backend.is(Health::Failed, need, FIX)),
        };
        let name = terminal.name();
        if offline && !terminal.is_local() {
            return Some(backend.offline());
        }
        Some(match terminal.check().await {
            Ok(()) => backend.ok(format!("{name} is ready for commands")),
            Err(reason) => backend.is(Health::Failed, format!("{name}: {reason}"), FIX),
        })
    }
}
