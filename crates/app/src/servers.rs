//! The MCP tab and `hermes mcp`. Each change edits the file; the supervisor follows the file.

use std::time::Duration;

use futures::future::try_join_all;
use hermes_config::{Launch, ServerConfig};
use hermes_mcp::Utility;
use hermes_process::SearchPath;
use hermes_protocol::{
    ChatEvent, LogLine, Permission, Problem, ServerCheck, ServerDraft, ServerInput, ServerList,
    ToolView,
};

use crate::App;

/// Removing a server does not wait longer for its token to be revoked.
const SIGN_OUT_WAIT: Duration = Duration::from_secs(15);

impl App {
    /// Local servers start, and can be tested, once this is known.
    pub fn set_search_path(&self, path: SearchPath) {
        self.0.supervisor.set_search_path(path);
    }

    /// Starts every enabled server in the background.
    pub fn start_servers(&self) {
        self.0.supervisor.start();
    }

    /// Starts this server alone, for a command that needs no other.
    pub fn start_server(&self, name: &str) -> Result<(), Problem> {
        self.server_config(name)?;
        self.0.supervisor.prepare(&self.default_folder());
        self.0.supervisor.start_only(name);
        Ok(())
    }

    /// Waits until every server has connected, failed or passed its `connect_timeout`.
    pub async fn servers_settled(&self) {
        self.0.supervisor.settled().await;
    }

    pub fn servers(&self) -> ServerList {
        let config = self.config();
        let mut list = self.0.supervisor.list(&config.servers);
        for summary in list.servers.iter_mut().flat_map(|server| &mut server.trust_summary) {
            summary.is_waived = config.approvals_are_off();
        }
        list
    }

    pub fn server_draft(&self, name: &str) -> Result<ServerDraft, Problem> {
        self.0.editor.server_draft(name)
    }

    pub fn server_text(&self, name: &str) -> Result<String, Problem> {
        self.0.editor.server_text(name)
    }

    /// Adds servers, or changes the one named `replacing`. Returns the saved names.
    pub fn save_servers(
        &self,
        input: &ServerInput,
        replacing: Option<&str>,
    ) -> Result<Vec<String>, Problem> {
        let names = self.0.editor.save_servers(input, replacing)?;
        let renamed = replacing.filter(|old| names.iter().all(|name| name != old));
        // Before it starts under its new name, when it would count as a server never seen before.
        let moved = renamed.map(|old| {
            let new = names.first().map(String::as_str);
            let pins = self.0.supervisor.move_pins(old, new);
            pins.and(new.map_or(Ok(()), |new| self.copy_chat_switches(old, new)))
        });
        self.reread_config();
        if let (Some(old), Some(new)) = (renamed, names.first()) {
            self.forget_waivers(|tool| tool.server == old);
            self.0.supervisor.clear_sandbox(old);
            if self.server_config(new)?.entry.is_ok_and(|entry| entry.budget.is_paid()) {
                self.move_spending(old, new)?;
            }
        }
        moved.transpose().map(|_| names)
    }

    fn copy_chat_switches(&self, old: &str, new: &str) -> Result<(), Problem> {
        for chat in self.store()?.copy_server_switch(old, new)? {
            self.0.live.emit(&chat, ChatEvent::Changed);
        }
        Ok(())
    }

    /// Its token is erased too, unless another entry signs in to the same address.
    pub async fn remove_server(&self, name: &str) -> Result<(), Problem> {
        let (removed, folder) = (self.server_config(name), self.default_folder());
        let (manifest, checkout) =
            (self.manifest_of(name), self.config().checkout_of(name, &self.0.options.home));
        self.edit(|editor| editor.remove_server(name, manifest))?;
        self.remove_unused_checkout(checkout.filter(|_| manifest.is_some()));
        self.forget_waivers(|tool| tool.server == name);
        self.0.supervisor.clear_sandbox(name);
        // Pins that stay behind only make a namesake's tools wait for a review.
        let _ = self.0.supervisor.move_pins(name, None);
        let address = |server: &ServerConfig| match server.entry.as_ref().ok()?.launch(&folder) {
            Ok(Launch::Http(remote)) if remote.oauth.is_some() => Some(remote.url),
            _ => None,
        };
        if let Ok(removed) = removed
            && let Some(url) = address(&removed)
            && !self.config().servers.iter().any(|other| address(other).as_ref() == Some(&url))
        {
            let sign_out = self.0.supervisor.sign_out(&removed, &folder);
            let _ = tokio::time::timeout(SIGN_OUT_WAIT, sign_out).await;
        }
        Ok(())
    }

    pub fn set_server_enabled(&self, name: &str, enabled: bool) -> Result<(), Problem> {
        self.edit(|editor| editor.set_server_enabled(name, enabled))
    }

    /// Allow, Ask or Off, for tools of a connected server.
    pub fn set_permission(
        &self,
        name: &str,
        tools: &[String],
        permission: Permission,
    ) -> Result<(), Problem> {
        if permission != Permission::Off {
            let (offered, asks) = (self.offered_tools(name, tools)?, permission == Permission::Ask);
            self.edit_policy(name, |editor| editor.set_tools_asking(name, tools, asks, &offered))?;
            self.forget_waivers(|tool| tool.server == name && tools.contains(&tool.name));
        }
        self.set_tools_enabled(name, tools, permission != Permission::Off)
    }

    /// All the tools of a connected server, which must have those that are `named`.
    fn offered_tools(&self, name: &str, named: &[String]) -> Result<Vec<ToolView>, Problem> {
        let view = self.servers().servers.into_iter().find(|server| server.name == name);
        let view = view.ok_or_else(|| Problem::ServerUnknown { name: name.to_owned() })?;
        match named.iter().find(|tool| view.tools.iter().all(|it| it.name != **tool)) {
            Some(tool) => Err(Problem::ToolUnknown { server: name.to_owned(), tool: tool.clone() }),
            None => Ok(view.tools),
        }
    }

    /// Switches tools of a connected server.
    pub fn set_tools_enabled(
        &self,
        name: &str,
        tools: &[String],
        enabled: bool,
    ) -> Result<(), Problem> {
        let own = self.offered_tools(name, tools)?.into_iter().filter(|tool| !tool.utility);
        let own: Vec<String> = own.map(|tool| tool.name).collect();
        let (filtered, utilities): (Vec<_>, Vec<_>) =
            tools.iter().cloned().partition(|it| own.contains(it));
        self.edit_policy(name, |editor| {
            if !filtered.is_empty() {
                editor.set_tools_enabled(name, &filtered, enabled, &own)?;
            }
            for utility in utilities.iter().filter_map(|name| Utility::named(name)) {
                editor.set(
                    &format!("mcp_servers.{name}.tools.{}", utility.switch()),
                    &enabled.to_string(),
                )?;
            }
            Ok(())
        })
    }

    /// Replaces `tools.include` and `tools.exclude`; `None` removes the key.
    pub fn set_tool_filter(
        &self,
        name: &str,
        include: Option<&[String]>,
        exclude: Option<&[String]>,
    ) -> Result<(), Problem> {
        self.edit(|editor| editor.set_tool_filter(name, include, exclude))
    }

    /// Connects to a saved server, enabled or not. Drop the future to cancel.
    pub async fn check_server(&self, name: &str) -> Result<ServerCheck, Problem> {
        self.0.supervisor.check(&self.server_config(name)?, &self.default_folder()).await
    }

    pub(crate) fn server_config(&self, name: &str) -> Result<ServerConfig, Problem> {
        let server = self.usable_config()?.server(name).cloned();
        server.ok_or_else(|| Problem::ServerUnknown { name: name.to_owned() })
    }

    /// Connects to what [`Self::save_servers`] would save, and saves nothing.
    pub async fn check_input(
        &self,
        input: &ServerInput,
        replacing: Option<&str>,
    ) -> Result<Vec<ServerCheck>, Problem> {
        let (servers, secrets) = self.0.editor.preview_servers(input, replacing)?;
        self.0.redactor.learn(secrets);
        let folder = self.default_folder();
        try_join_all(servers.iter().map(|server| self.0.supervisor.check(server, &folder))).await
    }

    pub fn restart_server(&self, name: &str) -> Result<(), Problem> {
        self.0.supervisor.restart(name)
    }

    pub fn keep_waiting_for(&self, name: &str) -> Result<(), Problem> {
        self.0.supervisor.keep_waiting(name)
    }

    pub fn stop_server_now(&self, name: &str) -> Result<(), Problem> {
        self.0.supervisor.stop_now(name)
    }

    /// Empty for a server that has never been started.
    pub fn server_log(&self, name: &str) -> Vec<LogLine> {
        self.0.supervisor.log(name).unwrap_or_default()
    }
}
