//! The MCP servers. Each change edits `config.yaml`, and the supervisor follows the file.

mod catalog;
mod checkouts;
mod permissions;
mod readiness;
mod review;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use derive_new::new;
use futures::future::try_join_all;
use hermes_config::{Launch, ServerConfig};
use hermes_library::{Catalog, Installed};
use hermes_mcp::Supervisor;
use hermes_platform::process::SearchPath;
use hermes_protocol::{
    ChatEvent, Completable, LogError, LogLine, Problem, PromptCommand, ServerCheck, ServerDraft,
    ServerInput, ServerList,
};
use hermes_secrets::Redactor;
use parking_lot::Mutex;

use crate::{Approvals, Budgets, Database, LiveConfig, LiveTurns, Tasks};

/// Removing a server does not wait longer for its token to be revoked.
const SIGN_OUT_TIMEOUT: Duration = Duration::from_secs(15);

pub(crate) use self::catalog::own_tools;

#[derive(new)]
#[allow(clippy::too_many_arguments)]
pub struct Servers {
    approvals: Arc<Approvals>,
    budgets: Arc<Budgets>,
    config: Arc<LiveConfig>,
    database: Arc<Database>,
    live: Arc<LiveTurns>,
    redactor: Redactor,
    supervisor: Supervisor,
    tasks: Tasks,
    #[new(default)]
    catalog: OnceLock<Catalog>,
    /// When failed servers were last started again.
    #[new(default)]
    retried_at: Mutex<Option<Instant>>,
}

impl Servers {
    /// Local servers start, and can be tested, once this is known.
    pub fn set_search_path(&self, path: SearchPath) {
        self.supervisor.set_search_path(path);
    }

    /// Starts every enabled server in the background.
    pub fn start_all(&self) {
        self.supervisor.start();
    }

    /// Starts this server alone, for a command that needs no other.
    pub fn start(&self, name: &str) -> Result<(), Problem> {
        self.config.server(name)?;
        self.config.prepare_servers(&self.config.default_folder());
        self.supervisor.start_only(name);
        Ok(())
    }

    /// Waits until every server has connected, failed or passed its `connect_timeout`.
    pub async fn settled(&self) {
        self.supervisor.settled().await;
    }

    /// Waits for what the message `text` needs. A turn begins with the tools that a server had last
    /// time, and checks them before it ends. A slash command needs the servers themselves.
    pub async fn ready_for(&self, text: &str) {
        match text.trim_start().starts_with('/') {
            true => self.settled().await,
            false => self.supervisor.offers_known().await,
        }
    }

    pub fn list(&self) -> ServerList {
        let config = self.config.current();
        let mut list = self.supervisor.list(&config.servers);
        for summary in list.servers.iter_mut().flat_map(|server| &mut server.trust_summary) {
            summary.is_waived = config.approvals_are_off();
        }
        list
    }

    /// All but the servers of other projects.
    pub fn names_for(&self, folder: &Path) -> Vec<String> {
        self.config.servers_serving(folder, true)
    }

    pub fn draft(&self, name: &str) -> Result<ServerDraft, Problem> {
        self.config.editor.server_draft(name)
    }

    pub fn text(&self, name: &str) -> Result<String, Problem> {
        self.config.editor.server_text(name)
    }

    /// Adds servers, or changes the one named `replacing`. Returns the saved names.
    pub fn save(
        &self,
        input: &ServerInput,
        replacing: Option<&str>,
    ) -> Result<Vec<String>, Problem> {
        let names = self.config.editor.save_servers(input, replacing)?;
        let renamed = replacing.filter(|old| names.iter().all(|name| name != old));
        // This comes before the reload, which would otherwise treat the new name as an unseen
        // server.
        let moved = renamed.map(|old| {
            let new = names.first().map(String::as_str);
            let pins = self.supervisor.move_pins(old, new);
            pins.and(new.map_or(Ok(()), |new| self.copy_chat_switches(old, new)))
        });
        self.config.reread();
        if let (Some(old), Some(new)) = (renamed, names.first()) {
            self.approvals.forget_waivers(|tool| tool.server == old);
            self.supervisor.clear_sandbox(old);
            self.supervisor.remove_log(old);
            if self.config.server(new)?.entry.is_ok_and(|entry| entry.budget.is_paid()) {
                self.budgets.move_spending(old, new)?;
            }
        }
        moved.transpose().map(|_| names)
    }

    fn copy_chat_switches(&self, old: &str, new: &str) -> Result<(), Problem> {
        for chat in self.database.store()?.copy_server_switch(old, new)? {
            self.live.emit(&chat, ChatEvent::Changed);
        }
        Ok(())
    }

    /// Its token is erased too, unless another entry signs in to the same address.
    pub async fn remove(&self, name: &str) -> Result<(), Problem> {
        let removed = self.config.server(name);
        let folder = self.config.default_folder();
        let manifest = self.manifest_of(name);
        let is_packaged = Installed::all(&self.config.current()).any(|it| it.server == name);
        let checkout = (manifest.is_some() || is_packaged).then(|| self.old_checkout(name));
        self.config.edit(|editor| hermes_library::remove_server(editor, name, manifest))?;
        drop(checkout);
        self.approvals.forget_waivers(|tool| tool.server == name);
        self.supervisor.clear_sandbox(name);
        self.supervisor.remove_log(name);
        // If this fails, a later server of the same name only has its tools held for a review.
        self.supervisor.move_pins(name, None).log_error("remove a server's pins");
        let address = |server: &ServerConfig| match server.entry.as_ref().ok()?.launch(&folder) {
            Ok(Launch::Http(remote)) if remote.oauth.is_some() => {
                Some((remote.url, remote.oauth_if_asked.account))
            }
            _ => None,
        };
        if let Ok(removed) = removed
            && let Some(url) = address(&removed)
            && !self
                .config
                .current()
                .servers
                .iter()
                .any(|other| address(other).as_ref() == Some(&url))
        {
            let sign_out = self.supervisor.sign_out(&removed, &folder);
            let signed_out = tokio::time::timeout(SIGN_OUT_TIMEOUT, sign_out).await;
            if let Some(result) = signed_out.log_error("sign out of a removed server in time") {
                result.log_error("sign out of a removed server");
            }
        }
        Ok(())
    }

    pub fn set_enabled(&self, name: &str, enabled: bool) -> Result<(), Problem> {
        self.config.edit(|editor| editor.set_server_enabled(name, enabled))
    }

    /// Connects to a saved server, enabled or not. Drop the future to cancel.
    pub async fn check(&self, name: &str) -> Result<ServerCheck, Problem> {
        self.supervisor.check(&self.config.server(name)?, &self.config.default_folder()).await
    }

    /// Connects to what [`Self::save`] would save, and saves nothing.
    pub async fn check_input(
        &self,
        input: &ServerInput,
        replacing: Option<&str>,
    ) -> Result<Vec<ServerCheck>, Problem> {
        let (servers, secrets) = self.config.editor.preview_servers(input, replacing)?;
        self.redactor.learn(secrets);
        let folder = self.config.default_folder();
        try_join_all(servers.iter().map(|server| self.supervisor.check(server, &folder))).await
    }

    pub fn restart(&self, name: &str) -> Result<(), Problem> {
        self.supervisor.restart(name)
    }

    pub fn keep_waiting(&self, name: &str) -> Result<(), Problem> {
        self.supervisor.keep_waiting(name)
    }

    pub fn stop_now(&self, name: &str) -> Result<(), Problem> {
        self.supervisor.stop_now(name)
    }

    /// Empty for a server that has never been started.
    pub fn log(&self, name: &str) -> Vec<LogLine> {
        self.supervisor.log(name).unwrap_or_default()
    }

    /// The prompts of the servers that a chat in `folder` uses.
    pub async fn prompts(&self, folder: &Path) -> Vec<PromptCommand> {
        self.supervisor.prompts(folder).await
    }

    pub async fn complete(
        &self,
        form: &Completable,
        field: &str,
        values: BTreeMap<String, String>,
        folder: Option<PathBuf>,
    ) -> Result<Vec<String>, Problem> {
        let folder = folder.unwrap_or_else(|| self.shown_folder());
        self.supervisor.complete(form, field, values, &folder).await
    }

    /// The folder whose connection the MCP tab shows, for a server that has one per folder.
    pub(crate) fn shown_folder(&self) -> PathBuf {
        self.supervisor.recent_folder().unwrap_or_else(|| self.config.default_folder())
    }

    /// Connects again with the token that is saved now, and waits for the result.
    pub async fn reconnect(&self, name: &str) {
        self.supervisor.token_changed(name);
        self.supervisor.server_settled(name).await;
    }
}
