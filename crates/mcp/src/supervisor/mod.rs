//! Compares the config with what runs, and touches only what differs.

mod argument_texts;
mod check;
mod events;
mod features;
mod logs;
mod offer_cache;
mod remembered;
mod review;
mod run;
mod server;
mod sign_in;
mod sleep;
mod trial;
mod turn_tools;
mod view;

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use hermes_config::ServerConfig;
use hermes_oauth::Vault;
use hermes_platform::process::SearchPath;
use hermes_protocol::{LogError, LogLine, Problem, ReloadReport, Secret, TrafficEntry};
use hermes_secrets::Redactor;
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::{SetOnce, watch};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::review::Revoker;
use self::run::{Run, RunId};
use self::server::{Requirements, Scope, Server};
pub use self::sign_in::SignInAttempt;
pub use self::trial::Trial;
pub use self::turn_tools::{TOOL_HAS_CHANGED, TurnTools};
use crate::connection::Host;
use crate::log::ServerLog;
use crate::pins::Pins;

/// Servers that name `${workspaceFolder}` keep a connection for this many recent folders.
const RECENT_FOLDERS: usize = 8;

#[derive(Debug, Clone, PartialEq)]
pub enum Change {
    Servers,
    Log { server: String },
    Traffic { server: String },
}

pub type OnChange = Arc<dyn Fn(Change) + Send + Sync>;

#[derive(Clone)]
pub struct Supervisor(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    /// Ticks after every change of state, for those who wait for one.
    changed: watch::Sender<()>,
    on_change: OnChange,
    revoker: OnceLock<Revoker>,
    pins_watcher: Mutex<Option<notify::RecommendedWatcher>>,
    redactor: Arc<Redactor>,
    home: PathBuf,
    vault: Vault,
    search_path: Arc<SetOnce<SearchPath>>,
    runtime: Handle,
    tasks: TaskTracker,
    ending: CancellationToken,
    /// See [`Supervisor::offers_known`].
    confirms_offers: AtomicBool,
}

#[derive(Default)]
struct State {
    servers: Vec<Server>,
    requirements: Requirements,
}

impl State {
    fn server(&self, name: &str) -> Result<&Server, Problem> {
        self.servers.iter().find(|server| server.config.name == name).ok_or_else(|| unknown(name))
    }

    fn server_mut(&mut self, name: &str) -> Result<&mut Server, Problem> {
        let found = self.servers.iter_mut().find(|server| server.config.name == name);
        found.ok_or_else(|| unknown(name))
    }

    fn run(&self, id: RunId) -> Option<(&Server, &Run)> {
        self.servers.iter().find_map(|it| Some((it, it.runs.iter().find(|run| run.id == id)?)))
    }

    fn run_mut(&mut self, id: RunId) -> Option<&mut Run> {
        self.servers.iter_mut().flat_map(|server| &mut server.runs).find(|run| run.id == id)
    }

    fn names(&self) -> Vec<&str> {
        self.servers.iter().map(|server| server.config.name.as_str()).collect()
    }
}

fn unknown(name: &str) -> Problem {
    Problem::ServerUnknown { name: name.to_owned() }
}

impl Supervisor {
    /// Must be called inside a tokio runtime. Nothing starts before [`Self::start`].
    /// `on_secret` is told each token as it appears, for `redactor` to learn.
    pub fn new(
        home: &Path,
        redactor: Arc<Redactor>,
        on_secret: impl Fn(Secret) + Send + Sync + 'static,
        on_change: impl Fn(Change) + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(Shared {
            state: Mutex::default(),
            ending: CancellationToken::new(),
            confirms_offers: AtomicBool::new(false),
            changed: watch::Sender::new(()),
            on_change: Arc::new(on_change),
            revoker: OnceLock::new(),
            pins_watcher: Mutex::default(),
            redactor,
            home: home.to_owned(),
            vault: Vault::new(home, on_secret),
            search_path: Arc::default(),
            runtime: Handle::current(),
            tasks: TaskTracker::new(),
        }))
    }

    /// Local servers wait for this, since a login shell may take seconds to tell its `PATH`.
    pub fn set_search_path(&self, path: SearchPath) {
        let _ = self.0.search_path.set(path);
    }

    /// Starts every enabled server at once, in the background.
    pub fn start(&self) {
        self.update(|state| state.requirements.scope = Scope::All);
    }

    /// Starts this server alone, if it is enabled, and even if it is lazy.
    pub fn start_only(&self, name: &str) {
        self.update(|state| {
            state.requirements.scope = Scope::Only(name.to_owned());
            let _ = state.server_mut(name).map(|server| server.skips_cache = true);
        });
    }

    /// Ends every server, and returns when no process is left.
    pub async fn shutdown(&self) {
        self.update(|state| {
            state.requirements.scope = Scope::Nothing;
            state.servers.iter_mut().flat_map(|server| &mut server.runs).for_each(Run::stop);
        });
        self.0.tasks.close();
        self.0.tasks.wait().await;
    }

    /// Makes `configs` the desired state. Shared servers run in `home_folder`.
    pub fn apply(&self, configs: &[ServerConfig], home_folder: &Path) -> ReloadReport {
        self.update(|state| self.apply_to(state, configs, home_folder))
    }

    /// Applies one entry, and leaves the others as they are.
    pub fn apply_one(&self, config: &ServerConfig) {
        self.update(|state| match state.server_mut(&config.name) {
            Ok(server) => server.configure(config.clone()),
            Err(_new) => {
                let mut server = Server::unconfigured(config.clone(), self.host_for(&config.name));
                server.configure(config.clone());
                state.servers.push(server);
            }
        });
    }

    /// Applies only an entry's permissions and prices, which restarts nothing.
    pub fn apply_policy(&self, config: &ServerConfig) {
        self.update(|state| drop(state.server_mut(&config.name).map(|it| it.set_policy(config))));
    }

    /// Like [`Self::apply`], but also reads tokens and tool lists again, and retries failed
    /// servers.
    pub fn reload(&self, configs: &[ServerConfig], home_folder: &Path) -> ReloadReport {
        self.0.vault.retry();
        self.update(|state| {
            state.servers.iter_mut().for_each(Server::refresh);
            state.servers.iter_mut().for_each(Server::wake);
            self.apply_to(state, configs, home_folder)
        })
    }

    /// Reads the tool lists again, and retries the servers that have failed.
    pub fn refresh(&self) {
        self.update(|state| state.servers.iter_mut().for_each(Server::refresh));
    }

    fn apply_to(&self, state: &mut State, configs: &[ServerConfig], home: &Path) -> ReloadReport {
        state.requirements.home_folder = home.to_owned();
        let mut report = ReloadReport::default();
        let mut earlier = std::mem::take(&mut state.servers);
        for config in configs {
            let known = earlier.iter().position(|server| server.config.name == config.name);
            let mut server = match known {
                Some(index) => earlier.remove(index),
                None => Server::unconfigured(config.clone(), self.host_for(&config.name)),
            };
            let was_wanted = server.is_wanted();
            server.configure(config.clone());
            match (was_wanted, server.is_wanted()) {
                (false, true) => report.added.push(config.name.clone()),
                (true, false) => report.removed.push(config.name.clone()),
                (true, true) if server.outdated(&state.requirements).next().is_some() => {
                    report.reconnected.push(config.name.clone());
                }
                _ => {}
            }
            state.servers.push(server);
        }
        for mut server in earlier {
            if server.is_wanted() {
                report.removed.push(server.config.name.clone());
            }
            server.in_config = false;
            state.servers.push(server);
        }
        report
    }

    /// Starts the servers that need a connection of their own for `folder`.
    pub fn prepare(&self, folder: &Path) {
        if self.0.state.lock().requirements.folders.last().is_none_or(|last| last != folder) {
            self.update(|state| remember(&mut state.requirements.folders, folder));
        }
    }

    pub fn recent_folders(&self) -> Vec<PathBuf> {
        self.0.state.lock().requirements.folders.clone()
    }

    /// The folder of the chat that was used last.
    pub fn recent_folder(&self) -> Option<PathBuf> {
        self.0.state.lock().requirements.folders.last().cloned()
    }

    /// Starts a server afresh, once no turn holds it. One that sleeps is woken to list its tools.
    pub fn restart(&self, name: &str) -> Result<(), Problem> {
        self.0.vault.retry();
        self.update(|state| state.server_mut(name).map(Server::restart))
    }

    /// Restarts each of the `wanted` servers that is connected and answers nothing.
    pub async fn restart_frozen(&self, wanted: impl Fn(&str) -> bool) {
        let mut connections = Vec::new();
        for server in self.0.state.lock().servers.iter().filter(|it| wanted(&it.config.name)) {
            connections.extend(server.runs.iter().filter_map(Run::connection).cloned());
        }
        let answers = futures::future::join_all(connections.iter().map(|it| it.is_frozen())).await;
        for (connection, _) in connections.iter().zip(answers).filter(|(_, is_frozen)| *is_frozen) {
            let name = &connection.host.name;
            connection.host.log.note("It answers nothing, and is restarted.");
            self.restart(name).and_then(|()| self.stop_now(name)).log_error("restart a server");
        }
    }

    /// Ends the connections that only running turns keep alive.
    pub fn stop_now(&self, name: &str) -> Result<(), Problem> {
        self.update(|state| {
            let requirements = state.requirements.clone();
            state.server_mut(name).map(|server| server.stop_outdated(&requirements))
        })
    }

    /// Gives an overdue server another `connect_timeout`.
    pub fn keep_waiting(&self, name: &str) -> Result<(), Problem> {
        self.update(|state| state.server_mut(name).map(Server::keep_waiting))
    }

    pub fn log(&self, name: &str) -> Result<Vec<LogLine>, Problem> {
        Ok(self.0.state.lock().server(name)?.host.log.lines.read())
    }

    pub fn traffic(&self, name: &str) -> Result<Vec<TrafficEntry>, Problem> {
        Ok(self.0.state.lock().server(name)?.host.log.traffic.read())
    }

    /// Waits until every server has connected, failed or passed its `connect_timeout`.
    pub async fn settled(&self) {
        self.0.state.lock().servers.iter().flat_map(|server| &server.runs).for_each(Run::hurry);
        self.wait_until(|state| !state.servers.iter().any(Server::is_busy)).await;
    }

    async fn wait_until(&self, condition: impl Fn(&State) -> bool) {
        let mut changes = self.0.changed.subscribe();
        while !condition(&self.0.state.lock()) {
            let _ = changes.changed().await;
        }
    }

    /// Every change of state goes through here, so that what runs always follows it.
    fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        self.update_servers(|_| true, change)
    }

    /// For a change that touches only some servers. Each server makes a few as it starts and ends,
    /// and going through all servers each time would take the square of their number.
    fn update_servers<T>(
        &self,
        is_touched: impl Fn(&str) -> bool,
        change: impl FnOnce(&mut State) -> T,
    ) -> T {
        let result = {
            let state = &mut *self.0.state.lock();
            let result = change(state);
            for server in state.servers.iter_mut().filter(|it| is_touched(&it.config.name)) {
                server.reconcile(&state.requirements, self);
            }
            state.servers.retain(|server| server.in_config || !server.runs.is_empty());
            result
        };
        self.0.changed.send_replace(());
        (self.0.on_change)(Change::Servers);
        result
    }

    /// From now on a call that is stopped leaves its task to a remote server, to be resumed later.
    pub fn leave_tasks_running(&self) {
        self.0.ending.cancel();
    }

    fn host_for(&self, name: &str) -> Host {
        let Shared { home, redactor, on_change, .. } = &*self.0;
        Host {
            name: name.to_owned(),
            log: Arc::new(ServerLog::new(home, name, redactor.clone(), on_change)),
            home: home.clone(),
            vault: self.0.vault.clone(),
            search_path: self.0.search_path.clone(),
            pins: Arc::new(Pins::new(home, name)),
            ending: self.0.ending.clone(),
            on_listed: self.observer(name),
            on_change: on_change.clone(),
        }
    }

    /// A known server's own context is reused, so that a trial shows in its log.
    fn host_to_try(&self, name: &str) -> Host {
        let known = self.0.state.lock().server(name).map(|server| server.host.clone());
        known.unwrap_or_else(|_| self.host_for(name))
    }
}

fn remember(folders: &mut Vec<PathBuf>, folder: &Path) {
    folders.retain(|known| known != folder);
    folders.push(folder.to_owned());
    if folders.len() > RECENT_FOLDERS {
        folders.remove(0);
    }
}
