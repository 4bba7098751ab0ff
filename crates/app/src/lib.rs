//! The engine: every use case of Hermes, as services that own their state. A face calls a service
//! of [`App`] and draws the result; it holds no rules of its own.

mod approvals;
mod attachments;
mod budgets;
mod chat_apps;
mod chat_contexts;
mod chat_secrets;
mod chats;
mod checkpoints;
mod database;
mod doctor;
mod edit_previews;
mod events;
mod gate;
mod held;
mod imports;
mod inspector;
mod live_config;
mod live_turns;
mod masking;
mod media;
mod memory;
mod mentions;
mod model_picker;
mod model_trial;
mod models;
mod projects;
mod registry;
mod running_chat;
mod runtimes;
mod servers;
mod services;
mod setup;
mod sign_ins;
mod skills;
mod slash;
mod tasks;
mod terminal_backend;
mod text_limit;
mod toolbox;
mod toolsets;
mod transcripts;
mod turns;
mod window_state;

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;

use hermes_protocol::{Attendance, Event, Problem, SettingsView};
use tokio::sync::mpsc::UnboundedReceiver;

pub use hermes_config::{Home, expand_tilde, user_home};
pub use hermes_library::{is_bundle, is_install_link};
pub use hermes_mcp::{SignInAttempt, app_html, form};
pub use hermes_platform::process::SearchPath;

pub use self::approvals::Approvals;
pub use self::attachments::Attachments;
pub use self::budgets::{Budgets, periods_at, start_of};
pub use self::chat_apps::{ChatAddress, ChatApps};
pub use self::chat_contexts::ChatContexts;
pub use self::chat_secrets::ChatSecrets;
pub use self::chats::Chats;
pub use self::checkpoints::Checkpoints;
pub use self::database::Database;
pub use self::doctor::{Doctor, Finding, Health};
pub use self::edit_previews::EditPreviews;
pub use self::events::Events;
pub use self::gate::Gatekeeper;
pub use self::held::HeldChanges;
pub use self::imports::Imports;
pub use self::inspector::Inspector;
pub use self::live_config::LiveConfig;
pub use self::live_turns::LiveTurns;
pub use self::masking::Masking;
pub use self::media::ChatMedia;
pub use self::memory::{Memory, TOOLSET as MEMORY_TOOLSET};
pub use self::mentions::Mentions;
pub use self::model_picker::ModelPicker;
pub use self::model_trial::ModelTrial;
pub use self::models::Models;
pub use self::projects::Projects;
pub use self::registry::Registry;
pub use self::running_chat::RunningChats;
pub use self::runtimes::Runtimes;
pub use self::servers::Servers;
pub use self::services::Services;
pub use self::setup::{Card, Setups};
pub use self::sign_ins::SignIns;
pub use self::skills::{SkillLibrary, TOOLSET as SKILLS_TOOLSET};
pub use self::slash::mistyped;
pub use self::tasks::Tasks;
pub use self::terminal_backend::ActiveBackend;
pub use self::text_limit::check_size;
pub use self::toolbox::Toolboxes;
pub use self::toolsets::{ToolCache, Toolset, Toolsets};
pub use self::transcripts::{Transcripts, checklist_text};
pub use self::turns::{Task, Turns};
pub use self::window_state::WindowMemory;

pub struct Options {
    pub home: Home,
    pub attendance: Attendance,
    /// The working folder of servers and of new chats, unless `terminal.cwd` names one. The window
    /// makes one for each chat instead.
    pub folder: PathBuf,
    /// Makes the table of built-in tools. The programs pass the one of the `tools` crate.
    pub toolsets: fn() -> Vec<Toolset>,
}

/// A handle to the engine's [`Services`].
#[derive(Clone)]
pub struct App(Arc<Services>);

impl Deref for App {
    type Target = Services;

    fn deref(&self) -> &Services {
        &self.0
    }
}

impl App {
    /// Reads the config, and starts nothing. Must be called inside a tokio runtime.
    pub fn open(options: Options) -> Self {
        hermes_platform::process::raise_open_file_limit();
        let app = Self(Arc::new_cyclic(|services| Services::new(&options, services)));
        app.servers.watch_tools();
        app.config.load();
        // The log starts only now that the redactor knows the secrets in the config.
        hermes_platform::log::start(options.home.path(), Arc::new(app.redactor.clone()));
        app.servers.tidy_in_background();
        app
    }

    /// Every event from now on, in order, until the receiver is dropped.
    pub fn subscribe(&self) -> UnboundedReceiver<Event> {
        self.events.subscribe()
    }

    pub fn settings_view(&self) -> SettingsView {
        let config = self.config.current();
        SettingsView {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            profile: self.config.home.profile().map(str::to_owned),
            config_path: self.config.home.config_path().display().to_string(),
            database_path: self.database.path().unwrap_or_default(),
            config_problem: self.config.problem(),
            config_warnings: self.toolsets.config_warnings(),
            default_model: config.default_model(),
            providers: config.providers(),
            preferences: config.settings.preferences.clone(),
            model_prices: config.settings.model_prices.clone(),
        }
    }

    /// The problems of the config and of each server, each with the server's name.
    pub fn problems(&self) -> Vec<(String, Problem)> {
        let general = self.config.problem().into_iter().chain(self.toolsets.config_warnings());
        let mut all: Vec<_> = general.map(|problem| (String::new(), problem)).collect();
        let here = self.servers.names_for(&self.servers.shown_folder());
        let servers = self.servers.list().servers.into_iter();
        for server in servers.filter(|it| it.project.is_none() || here.contains(&it.name)) {
            let own = server.problem().into_iter().chain(server.warnings);
            all.extend(own.map(|problem| (server.name.clone(), problem)));
        }
        all
    }

    /// Stops the turns, saving what they have, and then ends every server and command.
    pub async fn shutdown(&self) {
        self.supervisor.leave_tasks_running();
        self.turns.stop_all();
        self.setups.close_all();
        self.tasks.shutdown().await;
        tokio::join!(
            self.toolsets.shutdown(),
            self.supervisor.shutdown(),
            self.terminals.shutdown()
        );
        self.held.end_watches().await;
    }
}
