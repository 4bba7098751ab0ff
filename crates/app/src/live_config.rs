//! The config in force, and how a change of the files reaches the rest of the engine.

use std::path::PathBuf;
use std::sync::Arc;

use derive_new::new;
use hermes_config::{Config, DESKTOP_PLATFORM, Editor, Home, Overrides, ServerConfig, Watcher};
use hermes_library::ProjectFile;
use hermes_mcp::Supervisor;
use hermes_platform::process::SearchPath;
use hermes_platform::time::system_zone;
use hermes_protocol::{
    ChatMode, ChatOptions, DenyRules, Endpoint, Event, Language, ModelChoice, Preference, Problem,
    ReloadReport, Secret,
};
use hermes_secrets::Redactor;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use parking_lot::Mutex;
use serde_json::Value;

use crate::{Events, ToolCache};

#[derive(Default)]
struct ConfigState {
    /// The last config that could be read. `None` only before the first read.
    good: Option<Arc<Config>>,
    /// Why the file on disk is not that config.
    problem: Option<Problem>,
    /// Why edits from outside go unnoticed until a reload.
    unwatched: Option<Problem>,
    /// Why a save that was cut short could not be undone at the start.
    unsettled: Option<Problem>,
    /// The projects' servers that are kept from running, since their entries have changed.
    outdated: Vec<String>,
}

#[derive(new)]
pub struct LiveConfig {
    #[new(value = "Editor::new(home.clone())")]
    pub(crate) editor: Editor,
    pub home: Home,
    /// The folder in which the program was started, which relative paths go by.
    pub start_folder: PathBuf,
    redactor: Redactor,
    events: Events,
    supervisor: Supervisor,
    tool_cache: Arc<ToolCache>,
    #[new(default)]
    state: Mutex<ConfigState>,
    #[new(default)]
    overrides: Mutex<Overrides>,
    #[new(default)]
    watcher: Mutex<Option<Watcher>>,
}

impl LiveConfig {
    /// Finishes or undoes a save that was cut short, and reads the files for the first time.
    pub(crate) fn load(&self) {
        self.state.lock().unsettled = self.editor.recover().err();
        self.reread();
    }

    /// Follows edits of `config.yaml` and `.env` from now on. If it cannot, that is a warning.
    pub fn follow(self: &Arc<Self>) {
        let config = Arc::downgrade(self);
        let on_change = move || config.upgrade().iter().for_each(|config| config.reread());
        match self.home.ensure().and_then(|()| Watcher::start(&self.home, on_change)) {
            Ok(watcher) => *self.watcher.lock() = Some(watcher),
            Err(problem) => self.state.lock().unwatched = Some(problem),
        }
        // An edit may have come between the first read and the watcher's start.
        self.reread();
    }

    /// Changes the settings that hold for this process alone. They are in force when this returns.
    pub fn change_overrides(&self, change: impl FnOnce(&mut Overrides)) {
        change(&mut self.overrides.lock());
        self.apply_now();
    }

    /// No watcher follows the projects' `.mcp.json`, so they are compared before their servers are used.
    pub(crate) fn follow_project_files(&self) {
        let outdated = ProjectFile::outdated_copies(&self.current());
        if self.state.lock().outdated != outdated {
            self.apply_now();
        }
    }

    /// Starts the servers that a chat in `folder` needs for itself.
    pub(crate) fn prepare_servers(&self, folder: &std::path::Path) {
        self.follow_project_files();
        self.supervisor.prepare(folder);
    }

    fn apply_now(&self) {
        self.reread();
        let config = self.current();
        self.supervisor.apply(&config.servers, &self.folder_by(&config));
    }

    /// Why the file on disk is not the config in force.
    pub fn problem(&self) -> Option<Problem> {
        self.state.lock().problem.clone()
    }

    pub(crate) fn warnings(&self) -> Vec<Problem> {
        let state = self.state.lock();
        let of_config = state.good.iter().flat_map(|config| &config.warnings);
        of_config.chain(&state.unwatched).chain(&state.unsettled).cloned().collect()
    }

    pub fn set_preference(&self, preference: &Preference) -> Result<(), Problem> {
        self.edit(|editor| editor.set_preference(preference))
    }

    pub fn set_secret(&self, name: &str, value: &Secret) -> Result<(), Problem> {
        self.edit(|editor| editor.set_variable(name, value))
    }

    /// The value under a dotted key, with secrets masked.
    pub fn get(&self, key: &str) -> Result<Value, Problem> {
        self.editor.get(key)
    }

    pub fn set(&self, key: &str, value: &str) -> Result<(), Problem> {
        self.edit(|editor| editor.set(key, value))
    }

    /// The path of `config.yaml`, which is created if there is none, so that it can be opened.
    pub fn file(&self) -> Result<PathBuf, Problem> {
        let home = &self.home;
        home.ensure()?;
        let path = home.config_path();
        if !path.exists() {
            std::fs::File::create_new(&path).map_err(|error| Problem::unwritable(&path, &error))?;
        }
        Ok(path)
    }

    /// Rereads both files and applies them, automatic reload or not, and retries failed servers.
    pub fn reload_servers(&self) -> Result<ReloadReport, Problem> {
        let mut state = self.state.lock();
        let config = self.load_into(&mut state)?;
        Ok(self.supervisor.reload(&config.servers, &self.folder_by(&config)))
    }

    pub(crate) fn reread(&self) {
        // The lock is held to the end, so that an older read is never applied after a newer one.
        let mut state = self.state.lock();
        let is_first = state.good.is_none();
        match self.load_into(&mut state) {
            Ok(config) if is_first || config.settings.preferences.auto_reload => {
                self.supervisor.apply(&config.servers, &self.folder_by(&config));
            }
            Ok(_) => self.events.send(Event::ServersChanged),
            // The problem is not logged, since it may quote a secret that is not known yet.
            Err(_) => tracing::warn!("The config could not be read; `hermes doctor` says why"),
        }
    }

    fn load_into(&self, state: &mut ConfigState) -> Result<Arc<Config>, Problem> {
        let loaded = Config::load(&self.home).map(|config| {
            let mut config = config.with(&self.overrides.lock());
            state.outdated = ProjectFile::outdated_copies(&config);
            for server in config.servers.iter_mut().filter(|it| state.outdated.contains(&it.name)) {
                server.entry = Err(Problem::ProjectEntryChanged);
            }
            Arc::new(config)
        });
        state.problem = loaded.as_ref().err().cloned();
        if let Ok(config) = &loaded {
            self.redactor.learn(config.secrets());
            state.good = Some(config.clone());
            self.tool_cache.clear();
        } else {
            self.redactor.learn(hermes_config::env_secrets(&self.home));
        }
        self.events.send(Event::SettingsChanged);
        loaded
    }

    pub fn current(&self) -> Arc<Config> {
        self.state.lock().good.clone().unwrap_or_default()
    }

    /// Fails when no config has ever been readable, so that the error names the real cause.
    pub(crate) fn usable(&self) -> Result<Arc<Config>, Problem> {
        match &*self.state.lock() {
            ConfigState { good: None, problem: Some(problem), .. } => Err(problem.clone()),
            ConfigState { good, .. } => Ok(good.clone().unwrap_or_default()),
        }
    }

    /// The change is in force when this returns, without waiting for the watcher.
    pub fn edit<T>(
        &self,
        change: impl FnOnce(&Editor) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        let result = change(&self.editor)?;
        self.reread();
        Ok(result)
    }

    /// For a change of a server's permissions or prices. A new limit or a revoked approval must
    /// hold at once, so it is applied even while automatic reload is off.
    pub(crate) fn edit_policy(
        &self,
        server: &str,
        change: impl FnOnce(&Editor) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        self.edit(change)?;
        self.supervisor.apply_policy(&self.server(server)?);
        Ok(())
    }

    pub fn default_folder(&self) -> PathBuf {
        self.folder_by(&self.current())
    }

    /// A path as the user has typed it, with `~` filled in and relative to the start folder.
    pub fn resolve(&self, typed: &str) -> PathBuf {
        self.start_folder.join(hermes_config::expand_tilde(typed))
    }

    pub fn language(&self) -> Language {
        let of_system = || sys_locale::get_locales().find_map(|tag| Language::named(&tag));
        self.current().settings.preferences.language.or_else(of_system).unwrap_or(Language::En)
    }

    /// In the configured time zone.
    pub fn now(&self) -> ZonedDateTime {
        Timestamp::now().to_zoned_datetime(self.time_zone())
    }

    pub fn today(&self) -> Date {
        self.now().date()
    }

    fn folder_by(&self, config: &Config) -> PathBuf {
        let own = &self.start_folder;
        config.settings.default_folder.as_ref().map_or(own.clone(), |folder| own.join(folder))
    }

    /// What a new chat starts with.
    pub fn default_options(&self) -> ChatOptions {
        let config = self.current();
        ChatOptions {
            folder: self.default_folder().display().to_string(),
            model: config.default_model(),
            effort: config.settings.preferences.effort,
            servers_off: Vec::new(),
            mode: ChatMode::default(),
        }
    }

    /// The zone that schedules, daily limits and the model's date go by.
    pub fn time_zone(&self) -> TimeZone {
        self.configured_zone().unwrap_or_else(|_| system_zone())
    }

    pub fn configured_zone(&self) -> Result<TimeZone, Problem> {
        match self.current().time_zone()? {
            Some(name) => TimeZone::get(&name).map_err(|_| Problem::TimeZoneUnknown { name }),
            None => Ok(system_zone()),
        }
    }

    pub async fn search_path(&self) -> &SearchPath {
        self.supervisor.search_path().await
    }

    pub fn server(&self, name: &str) -> Result<ServerConfig, Problem> {
        let server = self.usable()?.server(name).cloned();
        server.ok_or_else(|| Problem::ServerUnknown { name: name.to_owned() })
    }

    /// The names of the servers that a chat in `folder` may have, or of those that it may not.
    pub(crate) fn servers_serving(&self, folder: &std::path::Path, serves: bool) -> Vec<String> {
        let config = self.current();
        let found = config.servers.iter().filter(|it| it.serves(folder) == serves);
        found.map(|it| it.name.clone()).collect()
    }

    /// Why every toolset is off, whatever its switch.
    pub fn toolset_problem(&self) -> Option<Problem> {
        self.current().toolset_problem(DESKTOP_PLATFORM)
    }

    pub(crate) fn is_toolset_on(&self, toolset: &str) -> bool {
        self.current().is_toolset_on(DESKTOP_PLATFORM, toolset)
    }

    /// `chosen`, or else the default model.
    pub fn model_for(
        &self,
        chosen: Option<ModelChoice>,
    ) -> Result<(ModelChoice, Endpoint), Problem> {
        let config = self.usable()?;
        let choice = chosen.or_else(|| config.default_model()).ok_or(Problem::NoModel)?;
        let endpoint = config.endpoint(&choice.provider)?;
        Ok((choice, endpoint))
    }

    pub fn deny_rules(&self) -> Result<DenyRules, Problem> {
        self.current().deny_rules()
    }

    pub fn set_deny_rules(&self, rules: &DenyRules) -> Result<(), Problem> {
        self.edit(|editor| editor.set_deny_rules(rules))
    }
}
