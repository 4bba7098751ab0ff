use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Amount, ApiMode, ApprovalMode, Effort, ModelChoice, ModelPrice, Problem, Secret};

/// What the window remembers from one start to the next.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct WindowState {
    pub open_chat: Option<crate::SessionId>,
    pub sidebar_width: Option<u32>,
    pub is_sidebar_hidden: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct SettingsView {
    pub version: String,
    pub profile: Option<String>,
    pub config_path: String,
    pub database_path: String,
    /// Why the file on disk is not the config in force.
    pub config_problem: Option<Problem>,
    pub config_warnings: Vec<Problem>,
    /// `None` until a model is set up.
    pub default_model: Option<ModelChoice>,
    /// The presets, then the user's own endpoints.
    pub providers: Vec<ProviderView>,
    pub preferences: Preferences,
    pub model_prices: Vec<ModelPrice>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Preferences {
    /// `display.language`; `None` follows the system.
    pub language: Option<Language>,
    /// `display.theme`; `None` follows the system.
    pub theme: Option<Theme>,
    /// `mcp.auto_reload_on_config_change`
    pub auto_reload: bool,
    /// `agent.max_turns`: requests to the model in one turn.
    pub max_turns: u32,
    /// `agent.reasoning_effort`, for new chats.
    pub effort: Option<Effort>,
    /// `approvals.mode`
    pub approval_mode: ApprovalMode,
    /// `approvals.timeout`, in seconds. Zero means no timeout.
    pub approval_timeout: u32,
    /// `agent.chat_cost_limit`, in US dollars. Zero means no limit.
    pub chat_cost_limit: Amount,
    /// `agent.daily_cost_limit`, likewise.
    pub daily_cost_limit: Amount,
    /// `agent.monthly_cost_limit`, likewise.
    pub monthly_cost_limit: Amount,
    /// `display.tool_progress`
    pub verbosity: Verbosity,
    /// `updates.check_automatically`
    pub check_for_updates: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "key", content = "value", rename_all = "snake_case")]
pub enum Preference {
    Language(Option<Language>),
    Theme(Option<Theme>),
    AutoReload(bool),
    MaxTurns(u32),
    Effort(Option<Effort>),
    ApprovalMode(ApprovalMode),
    ApprovalTimeout(u32),
    /// As typed, like the next two.
    ChatCostLimit(String),
    DailyCostLimit(String),
    MonthlyCostLimit(String),
    Verbosity(Verbosity),
    CheckForUpdates(bool),
}

/// How much of tool runs is shown. Questions and failures always are.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Verbosity {
    Off,
    /// One row for each call.
    #[default]
    Normal,
    /// With arguments and results.
    Full,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Language {
    En,
    Zh,
    Ja,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Theme {
    Light,
    Dark,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ProviderView {
    /// As `model.provider` spells it.
    pub id: String,
    pub label: String,
    pub preset: bool,
    /// The user has set it up: a preset with a key, or an endpoint of their own.
    pub configured: bool,
    pub needs_key: bool,
    pub has_key: bool,
    /// The variable in `.env` that holds or would hold its key.
    pub key_variable: Option<String>,
    pub base_url: String,
    pub api_mode: ApiMode,
    /// Model ids that the config names for it.
    pub models: Vec<String>,
}

/// A provider as a form holds it, saved or not.
#[derive(Debug, Clone, PartialEq, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ProviderDraft {
    /// A provider from `SettingsView::providers`. With no `api_key`, the saved one stays.
    Known { id: String, api_key: Option<Secret> },
    /// An endpoint of the user's own, saved as `custom:NAME`. A saved key stays only while the
    /// address keeps its origin, so that it cannot be sent elsewhere unseen.
    Custom { name: String, base_url: String, api_mode: ApiMode, api_key: Option<Secret> },
}

/// The `compression` block.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Compression {
    /// Whether it runs automatically. `/compress` works either way.
    pub enabled: bool,
    /// The share of the context window at which it runs.
    pub threshold: f64,
    /// The share of that threshold which the latest messages may keep.
    pub target_ratio: f64,
    /// This many of the latest messages are kept beyond that share, as far as they fit.
    pub protect_last_n: u32,
}
