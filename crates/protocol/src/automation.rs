//! Work that runs while nobody watches. Times are milliseconds since the Unix epoch.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Amount, ImportOutcome, ModelChoice, Platform, Problem, SessionId};

/// The target of results that go only to the gateway's log.
pub const LOG_TARGET: &str = "log";
/// The target of results that the window shows.
pub const INBOX_TARGET: &str = "inbox";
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
    #[serde(default)]
    pub rules: RunRules,
}

/// What a run may use, where that differs from the config. It is stored with a job.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct RunRules {
    /// `None` is every server that is switched on.
    pub servers: Option<Vec<String>>,
    /// These add to `command_allowlist`.
    pub allowed_commands: Vec<String>,
    /// In place of each server's `spend_limit`. Zero allows no paid call.
    pub spend_limit: Option<Amount>,
    /// In place of `agent.chat_cost_limit`, in US dollars.
    pub cost_limit: Option<Amount>,
}

impl RunRules {
    pub fn with_servers(servers: Vec<String>) -> Self {
        Self { servers: Some(servers), ..Self::default() }
    }

    pub fn allows_server(&self, name: &str) -> bool {
        self.servers.as_ref().is_none_or(|servers| servers.iter().any(|it| it == name))
    }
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
    pub rules: RunRules,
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
    /// The id that the sender gave, if no signature covers it.
    pub unsigned_id: Option<String>,
    /// Its signature covers no time, so its key is never forgotten.
    pub is_undated: bool,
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
    Dropped(DropReason),
}

/// Why a delivery started no run. It is stored as JSON, and `Display` is what the sender is told.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, thiserror::Error, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum DropReason {
    #[error("there is no such route")]
    UnknownRoute,
    #[error("the route is not set up")]
    RouteBroken,
    #[error("the signature or token is missing or wrong")]
    BadSignature,
    #[error("the timestamp is more than 5 minutes off")]
    Stale,
    #[error("the body is over the limit")]
    TooLarge,
    #[error("the request did not arrive whole")]
    Incomplete,
    #[error("the event cannot be used")]
    InvalidEvent,
    #[error("the route does not want this event")]
    Unwanted,
    #[error("this delivery came before")]
    Duplicate,
    #[error(
        "this body came before under another id, and GitHub's signature does not cover the id; \
         put a time or an id in the body, or send a bearer token"
    )]
    Replay,
    #[error("the daily cap on runs is reached")]
    DailyCap,
    #[error("the route's queue is full")]
    QueueFull,
    #[error("it could not be saved")]
    NotSaved,
}

/// The deliveries of one source that were dropped for one reason.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Drops {
    /// A route's name or a subscription's title. It is empty where neither is known.
    pub source: String,
    pub reason: DropReason,
    pub count: u32,
    pub last_at: i64,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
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
    /// Its last reply, which is kept only in that chat. A list of runs has just the start.
    pub reply: String,
    /// How many calls were denied because they needed approval.
    pub denied_calls: u32,
    /// How many calls failed, or have no known result.
    pub failed_calls: u32,
    /// The servers that it should have had, and went without.
    pub servers_down: Vec<String>,
    /// How often an outage or the gateway's end has interrupted it.
    pub interruptions: u32,
    /// Why its result has not reached the target.
    pub undelivered: Option<Problem>,
    /// Its result is in the outbox, and the gateway keeps trying.
    pub is_sending: bool,
    pub is_unread: bool,
    /// It failed and can go on, or its result was refused and can be sent again.
    pub can_run_again: bool,
    pub queued_at: i64,
    pub started_at: Option<i64>,
    pub ended_at: Option<i64>,
}

/// For the mark in the sidebar, and for notifications.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct InboxSummary {
    pub unread: u32,
    pub newest: Option<Run>,
}

/// Stored as JSON.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum RunState {
    Queued,
    Running,
    /// It met an outage, and goes on from where it stood at `until`.
    Waiting {
        problem: Problem,
        until: i64,
    },
    Done,
    /// It came to its end, but calls were denied or failed, or a server was down.
    DoneWithProblems,
    Failed {
        problem: Problem,
    },
    /// The gateway ended during a call, which may have had effects. Only a person can let it go on.
    CutShort,
    /// One entry for all the runs that the daily cap refused its origin that day.
    Capped {
        limit: u32,
    },
}

impl RunState {
    /// Whether running it again would only fail in the same way.
    pub fn is_final_failure(&self) -> bool {
        use Problem::{JobUnknown, RunNotRepeatable, RunTakenOver};
        matches!(
            self,
            Self::Failed { problem: JobUnknown { .. } | RunNotRepeatable | RunTakenOver }
        )
    }

    pub fn is_failure(&self) -> bool {
        matches!(self, Self::Failed { .. } | Self::CutShort)
    }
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
    /// Those that wait out an outage count too.
    pub queued_runs: u32,
    /// The results that have yet to reach a chat app.
    pub outbox: u32,
    /// Newest first.
    pub drops: Vec<Drops>,
    /// The chats that the config names, as targets.
    pub chats: Vec<String>,
    pub warnings: Vec<Problem>,
}

/// Whether results for `target` go to a chat app.
pub fn is_chat_target(target: &str) -> bool {
    ![LOG_TARGET, INBOX_TARGET].contains(&target)
}

/// `log`, `inbox`, `telegram:CHAT_ID` or `slack:CHANNEL`. A platform alone means its home channel.
pub fn check_target(target: &str) -> Result<(), Problem> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_@#.:".contains(c);
    let is_app = |key: &str| Platform::ALL.iter().any(|it| it.key() == key);
    let is_chat = |chat: &str| (1..=128).contains(&chat.len()) && chat.chars().all(is_plain);
    match target.split_once(':') {
        None if !is_chat_target(target) || is_app(target) => Ok(()),
        Some((app, chat)) if is_app(app) && is_chat(chat) => Ok(()),
        _ => Err(Problem::DeliveryTargetInvalid { target: target.chars().take(80).collect() }),
    }
}
