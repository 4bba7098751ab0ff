//! Puts a turn right that began with the tools that its servers had last time.

use hermes_agent::Toolbox;
use hermes_mcp::TurnTools;
use hermes_protocol::Problem;

use super::ChatTools;

impl ChatTools {
    /// Takes the real lists of the servers that have started by now. A face that waits for its
    /// servers waits here for all of them.
    pub(crate) async fn confirm_remembered(&self) {
        let servers = self.servers();
        if servers.tools.must_confirm() {
            servers.tools.confirm(|server| self.offers(server)).await;
        }
        if !servers.tools.misremembered().is_empty() {
            self.renew().await;
        }
    }

    /// A request is about to offer the tools as they are now.
    pub(crate) fn note_request(&self) {
        self.changed_since_request.lock().clear();
    }

    /// `Some` if anything that was remembered has been replaced since the last call, with a problem
    /// for each server whose tools are not those that the model has seen.
    pub(crate) fn take_corrections(&self) -> Option<Vec<Problem>> {
        self.corrections.lock().take()
    }

    pub(super) fn note_corrections(&self, old: &TurnTools, new: &TurnTools) {
        for name in old.misremembered().into_iter().filter(|it| self.offers(it)) {
            let problem = (!old.offers_same_as(new, &name)).then(|| match new.holds(&name) {
                true => Problem::ServerToolsChanged { name },
                false => Problem::ServerNotConnected { name },
            });
            self.corrections.lock().get_or_insert_default().extend(problem);
        }
    }
}
