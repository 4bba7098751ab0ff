//! Work that runs while nobody watches. Times are milliseconds since the Unix epoch.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{ImportOutcome, ModelChoice, Platform, Problem, SessionId};

/// The target of results that go to no chat app.
pub const LOG_TARGET: &str = "log";
/// The runs that a route or a subscription may start in a day, unless it says otherwise.
pub const DEFAULT_DAILY_RUNS: u32 = 100;

/// It is stored as JSON, so fields may be added but never renamed or removed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Job {
    pub id: String,
    pub name: String,
    pub prompt: String,
    pub schedule: Schedule,
    pub deliver: String,
    /// `None` means the default folder for runs.
    pub folder: Option<String>,
    /// `None` follows the config's default.
    pub model: Option<ModelChoice>,
    /// It ends after so many scheduled runs.
    pub repeat: Option<u32>,
    pub completed: u32,
    /// Whether the schedule queued its last run, which then counts in `completed`.
    #[serde(default)]
    #[ts(skip)]
    pub was_due: bool,
    pub is_paused: bool,
    /// Scheduled times up to this one have been handled. The next one is computed from it.
    pub since: i64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Schedule {
    Once { at: i64 },
    Interval { minutes: u32 },
    Cron { expression: String },
}

/// A job as it is typed. A blank field has its default.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct JobDraft {
    pub name: String,
    pub prompt: String,
    pub schedule: String,
    pub deliver: String,
    pub folder: String,
    /// A model of the default provider.
    pub model: String,
    pub repeat: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct JobView {
    #[serde(flatten)]
    pub job: Job,
    /// The schedule as it would be typed.
    pub schedule_text: String,
    /// `None` while it is paused, and when it has no time left.
    pub next_run_at: Option<i64>,
    pub last_run: Option<Run>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ImportedJob {
    pub name: String,
    pub outcome: ImportOutcome,
    /// The parts of it that are not imported.
    pub notes: Vec<Problem>,
}

/// What starts a run. Stored as JSON.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum RunOrigin {
    Job { id: String },
    Route { name: String },
    Subscription { id: String },
}

#[derive(Debug, Clone, PartialEq)]
pub struct NewRun {
    pub origin: RunOrigin,
    /// Runs with the same origin and key are duplicates, and only the first is queued.
    pub key: String,
    pub title: String,
    pub prompt: String,
    pub deliver: String,
    pub daily_cap: Option<u32>,
    /// `prompt` itself is delivered, and no model is asked.
    pub deliver_only: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EnqueueResult {
    Queued,
    Repeated,
    CapReached,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Run {
    pub id: i64,
    pub origin: RunOrigin,
    /// The id of the delivery or the event.
    pub key: Option<String>,
    pub title: String,
    pub deliver: String,
    pub state: RunState,
    /// Its chat, unless it has none or that was deleted.
    pub session: Option<SessionId>,
    /// The start of its last reply, which is kept only in that chat.
    pub reply: String,
    /// How many calls were denied because they needed approval.
    pub denied_calls: u32,
    /// Why its result did not reach the target.
    pub undelivered: Option<Problem>,
    pub queued_at: i64,
    pub started_at: Option<i64>,
    pub ended_at: Option<i64>,
}

/// Stored as JSON.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum RunState {
    Queued,
    Running,
    Done,
    Failed {
        problem: Problem,
    },
    /// The gateway ended during it. It is not run again, since its calls may have had effects.
    CutShort,
    /// One entry for all the runs that the daily cap refused its origin that day.
    Capped {
        limit: u32,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct GatewayState {
    /// `None` while it is down.
    pub pid: Option<u32>,
    pub started_at: Option<i64>,
    pub services: BTreeMap<String, ServiceState>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ServiceState {
    Starting,
    Up { detail: String },
    Failed { problem: Problem },
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct RouteView {
    pub name: String,
    pub url: String,
    pub deliver: String,
    /// Why it takes no deliveries.
    pub problem: Option<Problem>,
    pub runs_today: u32,
    pub daily_cap: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct SubscriptionView {
    pub id: String,
    pub server: String,
    pub event: String,
    /// JSON.
    pub arguments: String,
    pub instructions: String,
    pub deliver: String,
    pub is_polled: bool,
    /// False while it waits for the gateway.
    pub is_active: bool,
    pub problem: Option<Problem>,
    pub runs_today: u32,
    pub daily_cap: u32,
}

/// The Automations page, and `hermes gateway status`.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Automations {
    pub gateway: GatewayState,
    /// The IANA name of the zone that schedules go by, if it has one.
    pub time_zone: Option<String>,
    pub jobs: Vec<JobView>,
    pub subscriptions: Vec<SubscriptionView>,
    pub routes: Vec<RouteView>,
    /// The runs that have started, newest first.
    pub runs: Vec<Run>,
    pub queued_runs: u32,
    pub warnings: Vec<Problem>,
}

/// `log`, `telegram:CHAT_ID` or `slack:CHANNEL`. A platform alone means its home channel.
pub fn check_target(target: &str) -> Result<(), Problem> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_@#.:".contains(c);
    let is_app = |key: &str| Platform::ALL.iter().any(|it| it.key() == key);
    let is_chat = |chat: &str| (1..=128).contains(&chat.len()) && chat.chars().all(is_plain);
    match target.split_once(':') {
        None if target == LOG_TARGET || is_app(target) => Ok(()),
        Some((app, chat)) if is_app(app) && is_chat(chat) => Ok(()),
        _ => Err(Problem::DeliveryTargetInvalid { target: target.chars().take(80).collect() }),
    }
}
