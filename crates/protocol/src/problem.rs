mod expected;
mod next_step;

use std::io::{self, ErrorKind};
use std::path::Path;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use self::expected::Expected;
use crate::{Amount, FieldRule, LocalModelHost, SandboxPathError, SandboxUnavailableReason};

/// Everything that can go wrong, or that a user is warned of.
///
/// `Display` gives the cause in English, and [`Problem::next_step`] says how to fix it; the window
/// translates both itself. A `detail` is text from another program or library. Failed replies store
/// their problem, so a variant is never renamed or removed.
#[derive(Debug, Clone, PartialEq, thiserror::Error, Serialize, Deserialize, TS)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum Problem {
    // Files and config
    #[error("{path} could not be read: {detail}")]
    FileUnreadable { path: String, detail: String },
    #[error("{path} could not be written: {detail}")]
    FileUnwritable { path: String, detail: String },
    #[error("the disk is full, so {path} could not be written")]
    DiskFull { path: String },
    #[error("the disk is read-only, so {path} could not be written")]
    DiskReadOnly { path: String },
    #[error("{path} is larger than the limit of {limit_kib} KiB")]
    FileTooLarge { path: String, limit_kib: u64 },
    #[error("{path} has an error at line {line}, column {column}: {detail}")]
    FileSyntax { path: String, line: u64, column: u64, detail: String },
    #[error("`{key}` could not be changed without disturbing the rest of config.yaml")]
    EditUnsafe { key: String },
    #[error("`{key}` must be {expected}")]
    InvalidValue { key: String, expected: Expected },
    #[error("`{key}` is not a known key; did you mean `{suggestion}`?")]
    MisspelledKey { key: String, suggestion: String },
    #[error("`{key}` is not supported, so it has no effect")]
    IgnoredKey { key: String },
    #[error("`{key}` restricts Hermes Agent, but restricts nothing here")]
    RestrictionIgnored { key: String },
    #[error("`{key}` is not a known key, so it restricts nothing; did you mean `{suggestion}`?")]
    RestrictionMisspelled { key: String, suggestion: String },
    #[error("`{key}` cannot be read, so no tool runs")]
    DenyRulesUnreadable { key: String },
    #[error("`{key}` holds the mark of a hidden secret, not the secret itself")]
    MaskedValue { key: String },
    #[error("`{key}` is not set")]
    KeyUnset { key: String },
    #[error("the variable {name} is not set")]
    VariableUnset { name: String },
    #[error("there is no profile named '{name}'")]
    ProfileUnknown { name: String },
    #[error("the folder {path} does not exist")]
    FolderMissing { path: String },

    // Servers
    #[error("the entry needs a `command` or a `url`")]
    EntryIncomplete,
    #[error("the text is not a server entry: {detail}")]
    EntryUnreadable { detail: String },
    #[error("a server named '{name}' exists already")]
    ServerExists { name: String },
    #[error("there is no server named '{name}'")]
    ServerUnknown { name: String },
    #[error("the server '{server}' has no tool named '{tool}'")]
    ToolUnknown { server: String, tool: String },
    #[error("the program `{program}` was not found")]
    ProgramMissing { program: String, comes_with: Option<ProgramSource> },
    #[error("the program `{program}` could not be started: {detail}")]
    ProgramFailed { program: String, detail: String },
    #[error("the server exited{}{}", exit_words(*exit_code), indented(stderr))]
    ServerExited { exit_code: Option<i32>, stderr: String },
    #[error("the server has not answered in {seconds} s")]
    ServerSlow { seconds: u64 },
    #[error("the server has not answered in {seconds} s; `{program}` may still be installing it")]
    ServerInstalling { seconds: u64, program: String },
    #[error("the server '{name}' is not ready yet, so this turn goes without its tools")]
    ServerNotReady { name: String },
    #[error("{url} could not be reached: {detail}")]
    Unreachable { url: String, detail: String },
    #[error("the server refused our credentials")]
    ServerUnauthorized,
    #[error("the server did not follow the protocol: {detail}")]
    ServerProtocol { detail: String },
    #[error("the tool '{tool}' was left out: {detail}")]
    ToolSkipped { tool: String, detail: String },
    #[error("{url} is not an MCP endpoint: {detail}")]
    NotMcpEndpoint { url: String, detail: String },
    #[error("a message from the server is over the limit of {limit_mib} MiB")]
    ServerMessageTooLarge { limit_mib: u64 },
    #[error("the server '{name}' is not connected")]
    ServerNotConnected { name: String },
    #[error("no connected server has the prompt {command}")]
    PromptUnknown { command: String },
    #[error("the server closed the connection")]
    ServerClosed,
    #[error("the server answered with an error: {detail}")]
    ServerRefused { detail: String },
    #[error("`ssl_verify` is false, so anyone on the network can pose as this server")]
    TlsUnchecked,
    #[error("the certificate in {path} cannot be used: {detail}")]
    CertificateInvalid { path: String, detail: String },
    #[error("`{field}` {rule}")]
    FieldInvalid { field: String, rule: FieldRule },

    // Pins and sandboxes
    #[error("new or changed tools of '{server}' are withheld until they are reviewed: {}", tools.join(", "))]
    ToolsWithheld { server: String, tools: Vec<String> },
    #[error(
        "the tools of '{server}' have changed again since that was shown, so nothing was accepted"
    )]
    ReviewOutdated { server: String },
    #[error("the server was not started, because its sandbox cannot be enforced: {lack}")]
    SandboxUnavailable { lack: SandboxUnavailableReason },
    #[error("the server was not started, because its sandbox could not be set up: {detail}")]
    SandboxFailed { detail: String },
    #[error("the sandbox cannot be given {path}: {fault}")]
    SandboxPath { path: String, fault: SandboxPathError },
    #[error("the sandbox of '{server}' hides {path}, which its command names")]
    SandboxHidesPath { server: String, path: String },

    // Signing in
    #[error("the server '{name}' needs you to sign in")]
    SignInNeeded { name: String },
    #[error("the server does not say how to sign in: {detail}")]
    OAuthUnavailable { detail: String },
    #[error("the service wants an app that you have registered with it: {detail}")]
    ClientIdNeeded { redirect_uri: String, detail: String },
    #[error("port {port}, which the sign-in returns to, is in use")]
    RedirectPortTaken { port: u16 },
    #[error("the sign-in was refused: {detail}")]
    SignInRefused { detail: String },
    #[error("the sign-in was stopped, because it cannot be trusted: {detail}")]
    SignInUnsafe { detail: String },
    #[error("the sign-in was not finished in {seconds} s")]
    SignInTimedOut { seconds: u64 },
    #[error("that is not the address that this sign-in returned to")]
    RedirectMismatch,
    #[error("the keychain is locked or refused access: {detail}")]
    KeychainLocked { detail: String },
    #[error("this needs a sign-in to {provider}")]
    ProviderSignInNeeded { provider: String, scopes: Vec<String> },
    #[error("there is no sign-in provider named '{provider}'")]
    AuthProviderUnknown { provider: String, known: Vec<String> },

    // Adding servers
    #[error("the catalog has no entry named '{name}'")]
    CatalogUnknown { name: String, suggestion: Option<String> },
    #[error("'{name}' requires a newer Hermes")]
    ManifestNewer { name: String },
    #[error("the catalog entry '{name}' cannot be used: {detail}")]
    ManifestInvalid { name: String, detail: String },
    #[error("the install link cannot be used: {detail}")]
    LinkUnreadable { detail: String },
    #[error("`{command}` failed{}{}", exit_words(*exit_code), indented(output))]
    InstallFailed { command: String, exit_code: Option<i32>, output: String },
    #[error("{name} needs a value")]
    ValueNeeded { name: String },
    #[error("{name} must be an address that ends in {ending}; this one is another page")]
    AddressEnding { name: String, ending: String, suggestion: String },
    #[error("the link would hand over saved secrets, and that has not been allowed")]
    SecretUseNotAllowed,
    #[error("the server connected, but gave no list of tools: {detail}")]
    ToolsUnlisted { detail: String },
    #[error("the setup card is closed, or has moved on")]
    SetupGone,

    // Imports and skills
    #[error("nothing was found to import from {program}")]
    ImportNothingFound { program: String, looked_in: Vec<String> },
    #[error("{path} exists already, with other content")]
    FileExists { path: String },
    #[error("`{key}` has no counterpart in Hermes, and was left behind")]
    KeyNotImported { key: String },
    #[error(
        "it comes switched off, since it is off, restricted or not approved where it comes from"
    )]
    ImportedSwitchedOff,
    #[error("the skill in {path} cannot be used: {detail}")]
    SkillInvalid { path: String, detail: String },
    #[error("a skill named '{name}' exists already")]
    SkillExists { name: String },
    #[error("there is no skill named '{name}'")]
    SkillUnknown { name: String },
    #[error("{path} is long, so the model gets its first {characters} characters")]
    InstructionsCut { path: String, characters: u64 },

    // Toolsets and memory
    #[error("there is no toolset named '{name}'{}", did_you_mean(suggestion))]
    ToolsetUnknown { name: String, suggestion: Option<String> },
    #[error("`{key}` leaves this server out in Hermes Agent, but not here")]
    ServerNotLeftOut { key: String },
    #[error("the memory would hold {characters} characters, and its limit is {limit}")]
    MemoryFull { characters: u32, limit: u32 },
    #[error("the entry seems to hold a secret, and memory is sent to the model in every chat")]
    MemoryHoldsSecret,
    #[error("the entry is empty")]
    MemoryEntryEmpty,
    #[error("{matches} entries have that text, and it must be one")]
    MemoryEntryUnclear { matches: u32 },

    // Money and approvals
    #[error("`{key}` is not a known key")]
    UnknownKey { key: String },
    #[error("`{key}` names '{tool}', which the server does not offer{}", did_you_mean(suggestion))]
    ToolNotOffered { key: String, tool: String, suggestion: Option<String> },
    #[error("`{key}` has no effect until `tool_costs` gives a price")]
    LimitWithoutPrices { key: String },
    #[error("this chat has used about ${used} of the model, and its limit is ${limit}")]
    ModelLimitReached { used: Amount, limit: Amount },
    #[error("the price of '{model}' is not known, so `agent.chat_cost_limit` cannot count it")]
    ModelUnpriced { model: String },
    #[error("this question does not take that answer")]
    AnswerNotOffered,

    // The gateway and its jobs
    #[error("a gateway is running for this home already, as process {pid}")]
    GatewayRunning { pid: u32 },
    #[error("the gateway did not start{}", indented(detail))]
    GatewayFailed { detail: String },
    #[error("the gateway, process {pid}, has not stopped in {seconds} s")]
    GatewayStuck { pid: u32, seconds: u64 },
    #[error("webhooks cannot listen on {address}: {detail}")]
    ListenFailed { address: String, detail: String },
    #[error("webhooks are switched off")]
    WebhooksOff,
    #[error("`{key}` must be from {least} to {most}")]
    NumberOutOfRange { key: String, least: u32, most: u32 },
    #[error("'{target}' is not a place to deliver to")]
    DeliveryTargetInvalid { target: String },
    #[error("'{text}' is not a schedule{}", detail.as_ref().map(|it| format!(": {it}")).unwrap_or_default())]
    ScheduleInvalid { text: String, detail: Option<String> },
    #[error("an interval must be a whole number of minutes")]
    IntervalNotInMinutes,
    #[error("this schedule has no time left to come")]
    ScheduleOver,
    #[error("`timezone` names '{name}', which is not a known time zone, so no job runs")]
    TimeZoneUnknown { name: String },
    #[error("a job needs a prompt")]
    JobPromptEmpty,
    #[error("there is no job with the id or name '{id}'")]
    JobUnknown { id: String },
    #[error("several jobs have that name: {}", ids.join(", "))]
    JobAmbiguous { ids: Vec<String> },
    #[error("this job has a run queued or under way")]
    JobBusy,
    #[error("there can be {limit} jobs at most")]
    TooManyJobs { limit: u32 },
    #[error("the run was stopped at its limit of {seconds} s")]
    RunTimedOut { seconds: u32 },

    // Attachments and pictures
    #[error("{name} could not be read, so the model gets only its path: {detail}")]
    AttachmentUnread { name: String, detail: String },
    #[error("{name} looks scanned: {pages} of its pages have no text")]
    AttachmentScanned { name: String, pages: u64 },
    #[error("{name} is long, so the model gets its first {characters} characters")]
    AttachmentCut { name: String, characters: u64 },
    #[error("a message takes {limit} attachments at most")]
    TooManyAttachments { limit: u64 },
    #[error("the model '{model}' is not shown pictures, so it gets only their paths")]
    ModelSeesNoImages { model: String },
    #[error("the file is no longer in the cache")]
    MediaMissing,

    // Chat apps and MCP Events
    #[error("{platform} is not set up, or is switched off")]
    ChatAppUnset { platform: String, variable: String },
    #[error("{platform} has no listed user, so nobody would be heard")]
    ChatAppNoUsers { platform: String, variable: String },
    #[error("{platform} refused the token in {variable}")]
    ChatAppTokenRefused { platform: String, variable: String },
    #[error("{platform} is limiting requests, and asks for a pause of {seconds} s")]
    ChatAppLimiting { platform: String, seconds: u64 },
    #[error("a request to {platform} failed: {detail}")]
    ChatAppFailed { platform: String, detail: String },
    #[error("'{target}' is not a chat that the config names")]
    ChatNotConfigured { target: String },
    #[error("the server '{server}' does not have `events: true`")]
    EventsOff { server: String },
    #[error("events by webhook need an HTTPS address in `platforms.webhook.extra.public_url`")]
    PublicUrlNeeded,
    #[error("the server could not deliver to {url}: {detail}")]
    CallbackFailed { url: String, detail: String },
    #[error("the server has skipped some events")]
    EventsMissed,
    #[error("the server has ended the subscription: {detail}")]
    SubscriptionEnded { detail: String },

    // Models
    #[error("no model is set up")]
    NoModel,
    #[error("the provider '{provider}' is not set up or not supported")]
    ProviderUnknown { provider: String },
    #[error("the provider '{provider}' needs a key in {variable}")]
    ApiKeyMissing { provider: String, variable: String },
    #[error("the provider refused the key: {detail}")]
    ApiKeyRefused { detail: String },
    #[error("the provider does not serve the model '{model}': {detail}")]
    ModelUnknown { model: String, detail: String },
    #[error("the provider is limiting requests: {detail}")]
    RateLimited { detail: String },
    #[error("the account has no credit left: {detail}")]
    OutOfCredit { detail: String },
    #[error("the chat is too long for this model: {detail}")]
    ContextExceeded { detail: String },
    #[error("the message alone is longer than the model's context window of {window} tokens")]
    MessageExceedsWindow { window: u64 },
    #[error("the provider reported an error{}: {detail}", status_words(*status))]
    ModelFailed { status: Option<u16>, detail: String },
    #[error("the reply was cut off: {detail}")]
    StreamCut { detail: String },
    #[error("the model sent nothing for {seconds} s")]
    ModelSilent { seconds: u64 },
    #[error("the model sent an empty reply")]
    ReplyEmpty,
    #[error("the model '{model}' takes no tools, so it can chat but not use your servers")]
    ModelTakesNoTools { model: String },
    #[error("the model is served with a context of only {tokens} tokens")]
    ContextSmall { tokens: u64, host: Option<LocalModelHost> },

    // Chats
    #[error("there is no chat with the id or title {id}")]
    ChatUnknown { id: String },
    #[error("several chats have a title like that:{}", indented(&candidates.join("\n")))]
    ChatAmbiguous { candidates: Vec<String> },
    #[error("this chat has no messages to do that with")]
    ChatEmpty,
    #[error("write it as `{usage}`")]
    SlashUsage { usage: String },
    #[error("the chat is too short to compress")]
    NothingToCompress,
    #[error("the chat could not be summarized, and is as it was: {detail}")]
    CompressionFailed { detail: String },
    #[error("this chat has no goal")]
    NoGoal,
    #[error("the goal is paused, since it could not be judged: {detail}")]
    GoalUnjudged { detail: String },
    #[error("there is no earlier chat to continue")]
    NoEarlierChat,
    #[error("this chat has a turn running")]
    ChatBusy,
    #[error("no change to files is recorded for this chat")]
    NoChanges,
    #[error("no recorded turn of this chat has changed {path}")]
    PathUnchanged { path: String },
    #[error("the checkpoints could not be used: {detail}")]
    CheckpointFailed { detail: String },
    #[error("no held change has the number {id}")]
    HeldUnknown { id: i64 },
    #[error("the held change no longer fits: {detail}")]
    HeldOutdated { detail: String },
    #[error("'{name}' is neither a file nor a masked value of this project's .env files")]
    NothingToReveal { name: String },
    #[error("'{name}' belongs to Hermes itself, and its own keys are never revealed")]
    OwnKeyNotRevealed { name: String },
    #[error("only a person can reveal a secret to a chat")]
    RevealNeedsPerson,
    #[error("the message is empty")]
    MessageEmpty,
    #[error("the message is larger than the limit of {limit_kib} KiB")]
    MessageTooLarge { limit_kib: u64 },
    #[error("the turn reached its limit of {limit} requests to the model")]
    IterationLimit { limit: u32 },
    #[error("{path} was written by a newer Hermes")]
    DatabaseNewer { path: String },
    #[error("the chat database {path} is damaged: {detail}")]
    DatabaseDamaged { path: String, detail: String },
    #[error("the chat database {path} failed: {detail}")]
    DatabaseFailed { path: String, detail: String },

    // The desktop
    #[error("{target} could not be opened: {detail}")]
    OpenFailed { target: String, detail: String },
}

impl Problem {
    pub fn unreadable(path: &Path, error: &io::Error) -> Self {
        Self::FileUnreadable { path: path.display().to_string(), detail: error.to_string() }
    }

    /// The problem for a failed write. A full disk and a read-only disk each get their own advice.
    pub fn unwritable(path: &Path, error: &io::Error) -> Self {
        let path = path.display().to_string();
        match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Self::DiskFull { path },
            ErrorKind::ReadOnlyFilesystem => Self::DiskReadOnly { path },
            _ => Self::FileUnwritable { path, detail: error.to_string() },
        }
    }

    /// The problem for a program that could not be started.
    pub fn not_started(program: &str, error: &io::Error) -> Self {
        let program = program.to_owned();
        match error.kind() {
            ErrorKind::NotFound => Self::ProgramMissing { program, comes_with: None },
            _ => Self::ProgramFailed { program, detail: error.to_string() },
        }
    }

    /// Whether a restriction in the config has no effect. Every face shows these, since the user
    /// believes that something is forbidden.
    pub fn is_lost_restriction(&self) -> bool {
        matches!(self, Self::RestrictionIgnored { .. } | Self::RestrictionMisspelled { .. })
    }
}

/// Where a missing program comes from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ProgramSource {
    pub product: String,
    pub url: String,
}

fn exit_words(code: Option<i32>) -> String {
    code.map(|code| format!(" with code {code}")).unwrap_or_default()
}

fn did_you_mean(name: &Option<String>) -> String {
    name.as_ref().map(|name| format!("; did you mean '{name}'?")).unwrap_or_default()
}

fn status_words(status: Option<u16>) -> String {
    status.map(|status| format!(" (HTTP {status})")).unwrap_or_default()
}

fn indented(lines: &str) -> String {
    lines.lines().map(|line| format!("\n    {line}")).collect()
}
