//! Reads, edits and watches `config.yaml` and `.env`. Everything here is synchronous.

mod auth_providers;
mod automation;
mod candidate;
mod catalog;
mod chat_apps;
mod checkpoints;
mod commented_json;
mod config;
mod deny;
mod dotenv;
mod edit;
mod hands;
mod home;
mod ignored;
mod import;
mod instructions;
mod memory;
mod model_prices;
#[doc(hidden)]
pub mod parsers;
mod placeholder;
mod prose;
mod provider;
mod restrictions;
mod secrets;
mod server;
mod services;
mod settings;
mod skills;
mod snapshot;
mod spelling;
mod staged;
mod terminal;
mod text_file;
mod tool_search;
mod toolsets;
mod watcher;
mod web;
mod yaml;

pub use automation::{WebhookRoute, WebhookSettings};
pub use candidate::{Candidate, INSTALLS, InstallCommand, Values, is_install_link};
pub use catalog::{Catalog, Install, Manifest};
pub use chat_apps::{Bot, ChatAppSettings, Platform};
pub use checkpoints::CheckpointSettings;
pub use config::Config;
pub use edit::{Checklist, Editor, Replacement};
pub use hands::Hands;
pub use hermes_protocol::is_loopback;
use hermes_protocol::{Expected, Problem};
pub use home::{Home, expand_tilde, user_home};
pub use import::Places;
pub use instructions::{Instructions, instruction_files};
pub use memory::{MEMORY_SEPARATOR, MemoryFile};
pub use secrets::{FileSecret, MaskedStream, Redactor, ResultMask, SecretFile};
pub use server::{
    Asking, Budget, ClientCert, Elicitation, Grants, Hints, Launch, Lifecycle, Protocol, Remote,
    Sampling, ServerConfig, ServerEntry, Tls, ToolFilter, Verify,
};
pub use services::{EspeakVoice, ImageService, PiperVoice, SearchEngine, Service, Speech};
pub use settings::Settings;
pub use skills::{SkillFolder, Skills};
pub use spelling::{is_near, nearest};
pub use terminal::{
    Container, DaytonaAccount, DockerOptions, SshHost, TerminalBackend, TerminalSettings,
};
pub use text_file::read_named_file;
pub use tool_search::{SearchMode, ToolSearch};
pub use toolsets::{CRON_PLATFORM, DESKTOP_PLATFORM, WEBHOOK_PLATFORM};
pub use watcher::Watcher;
pub use web::{BrowserSettings, WebSettings};

pub type Result<T, E = Problem> = std::result::Result<T, E>;

fn invalid(key: impl Into<String>, expected: Expected) -> Problem {
    Problem::InvalidValue { key: key.into(), expected }
}
