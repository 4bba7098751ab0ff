//! The config in force, and how a change of the files reaches the rest of the engine.

use std::path::PathBuf;
use std::sync::Arc;

use hermes_config::{Config, Editor};
use hermes_protocol::{Event, Preference, Problem, ReloadReport, Secret, SettingsView};
use serde_json::Value;

use crate::App;

#[derive(Default)]
pub struct ConfigState {
    /// The last config that could be read. `None` only before the first read.
    good: Option<Arc<Config>>,
    /// Why the file on disk is not that config.
    problem: Option<Problem>,
    /// Why edits from outside go unnoticed until a reload.
    pub unwatched: Option<Problem>,
    /// Why a save that was cut short could not be undone at the start.
    pub unsettled: Option<Problem>,
}

impl App {
    pub fn settings(&self) -> SettingsView {
        let config = self.config();
        let home = &self.0.options.home;
        let database = self.0.store.lock().as_ref().map(|store| store.path().display().to_string());
        let state = self.0.config.lock();
        SettingsView {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            profile: home.profile().map(str::to_owned),
            config_path: home.config_path().display().to_string(),
            database_path: database.unwrap_or_default(),
            config_problem: state.problem.clone(),
            config_warnings: config
                .warnings
                .iter()
                .chain(&state.unwatched)
                .chain(&state.unsettled)
                .cloned()
                .chain(crate::toolsets::misspelled_toolsets(&config))
                .collect(),
            default_model: config.default_model(),
            providers: config.providers(),
            preferences: config.settings.preferences.clone(),
            model_prices: config.settings.model_prices.clone(),
        }
    }

    pub fn set_preference(&self, preference: &Preference) -> Result<(), Problem> {
        self.edit(|editor| editor.set_preference(preference))
    }

    pub fn set_secret(&self, name: &str, value: &Secret) -> Result<(), Problem> {
        self.edit(|editor| editor.set_variable(name, value))
    }

    /// The value under a dotted key, with secrets masked.
    pub fn config_value(&self, key: &str) -> Result<Value, Problem> {
        self.0.editor.get(key)
    }

    pub fn set_config_value(&self, key: &str, value: &str) -> Result<(), Problem> {
        self.edit(|editor| editor.set(key, value))
    }

    /// The path of `config.yaml`, which is created if there is none, so that it can be opened.
    pub fn config_file(&self) -> Result<PathBuf, Problem> {
        let home = &self.0.options.home;
        home.ensure()?;
        let path = home.config_path();
        if !path.exists() {
            std::fs::File::create_new(&path).map_err(|error| Problem::unwritable(&path, &error))?;
        }
        Ok(path)
    }

    /// Whether a terminal asks before `/reload-mcp`.
    pub fn reload_needs_confirming(&self) -> bool {
        self.config().settings.mcp_reload_confirm
    }

    /// Rereads both files and applies them, automatic reload or not, and retries failed servers.
    pub fn reload_servers(&self) -> Result<ReloadReport, Problem> {
        let mut state = self.0.config.lock();
        let config = self.load_into(&mut state)?;
        Ok(self.0.supervisor.reload(&config.servers, &self.folder_by(&config)))
    }

    pub(crate) fn reread_config(&self) {
        // The lock is held to the end, so that an older read is never applied after a newer one.
        let mut state = self.0.config.lock();
        let is_first = state.good.is_none();
        match self.load_into(&mut state) {
            Ok(config) if is_first || config.settings.preferences.auto_reload => {
                self.0.supervisor.apply(&config.servers, &self.folder_by(&config));
            }
            Ok(_) => self.0.events.send(Event::ServersChanged),
            Err(_shown_in_settings) => {}
        }
    }

    fn load_into(&self, state: &mut ConfigState) -> Result<Arc<Config>, Problem> {
        let loaded = Config::load(&self.0.options.home).map(Arc::new);
        state.problem = loaded.as_ref().err().cloned();
        if let Ok(config) = &loaded {
            self.0.redactor.learn(config.secrets());
            state.good = Some(config.clone());
            self.forget_probes();
        }
        self.0.events.send(Event::SettingsChanged);
        loaded
    }

    pub fn config(&self) -> Arc<Config> {
        self.0.config.lock().good.clone().unwrap_or_default()
    }

    /// Fails when no config has ever been readable, so that the error names the real cause.
    pub(crate) fn usable_config(&self) -> Result<Arc<Config>, Problem> {
        match &*self.0.config.lock() {
            ConfigState { good: None, problem: Some(problem), .. } => Err(problem.clone()),
            ConfigState { good, .. } => Ok(good.clone().unwrap_or_default()),
        }
    }

    /// The change is in force when this returns, without waiting for the watcher.
    pub(crate) fn edit<T>(
        &self,
        change: impl FnOnce(&Editor) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        let result = change(&self.0.editor)?;
        self.reread_config();
        Ok(result)
    }

    /// For a change of a server's permissions or prices. A person who sets a limit or takes back
    /// a yes means now, so it is in force even while automatic reload is off.
    pub(crate) fn edit_policy(
        &self,
        server: &str,
        change: impl FnOnce(&Editor) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        self.edit(change)?;
        self.0.supervisor.apply_policy(&self.server_config(server)?);
        Ok(())
    }

    pub(crate) fn default_folder(&self) -> PathBuf {
        self.folder_by(&self.config())
    }

    fn folder_by(&self, config: &Config) -> PathBuf {
        let own = &self.0.options.folder;
        config.settings.default_folder.as_ref().map_or(own.clone(), |folder| own.join(folder))
    }
}
