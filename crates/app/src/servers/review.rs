//! Reviewing a server's changed tools, and treating a server with more care.

use std::sync::Arc;

use hermes_protocol::{CautionLevel, Problem, ToolReview};

use super::Servers;
use crate::Masking;

impl Servers {
    /// Reads the server's tools afresh. Drop the future to cancel.
    pub async fn review_tools(&self, name: &str) -> Result<ToolReview, Problem> {
        self.config.server(name)?;
        self.supervisor.check_saved(name, &self.shown_folder()).await?;
        let mut review = self.supervisor.review(name)?;
        let lines =
            review.changes.iter_mut().flat_map(|it| &mut it.parts).flat_map(|it| &mut it.lines);
        // A pin may have been saved before a secret in it became known.
        lines.flat_map(|line| &mut line.pieces).for_each(|text| self.redactor.mask(text));
        Ok(review)
    }

    /// `ids` are those of a [`Self::review_tools`]. If one of those tools has changed again,
    /// nothing is accepted.
    pub fn accept_tools(&self, name: &str, ids: &[String]) -> Result<(), Problem> {
        self.supervisor.accept_changes(name, ids)
    }

    pub fn add_caution(&self, name: &str, caution: CautionLevel) -> Result<(), Problem> {
        self.config.edit_policy(name, |editor| editor.add_caution(name, caution))
    }

    /// Lets a confined server read the folder, and starts it again.
    pub fn add_sandbox_folder(&self, name: &str, folder: &str) -> Result<(), Problem> {
        self.config.edit(|editor| editor.add_sandbox_folder(name, folder))?;
        self.config.reload_servers().map(drop)
    }

    /// From now on a tool that changes loses "always allow" and "allow in this chat".
    pub(crate) fn watch_tools(self: &Arc<Self>) {
        let servers = Arc::downgrade(self);
        self.supervisor.on_tools_changed(Box::new(move |server, tools| {
            let gone = || Problem::ServerNotConnected { name: server.to_owned() };
            servers.upgrade().ok_or_else(gone)?.revoke_approvals(server, tools)
        }));
    }

    fn revoke_approvals(&self, server: &str, tools: &[String]) -> Result<(), Problem> {
        self.approvals.forget_waivers(|tool| tool.server == server && tools.contains(&tool.name));
        self.config.edit_policy(server, |editor| editor.forget_always_allowed(server, tools))
    }
}
