//! The general settings, and the lists that restrict the agent.

use std::time::Duration;

use hermes_protocol::{
    Amount, ApprovalMode, Effort, Expected, ImageInputMode, Language, Theme, Verbosity,
};

use super::kind::*;
use super::{Key, Table};
use crate::expand_tilde;
use crate::yaml::Value;

/// The word that leaves a setting to the system or the provider.
pub(crate) const AUTO: &str = "auto";

keys! {
    // A value that cannot be read is a warning when the file is loaded.
    GENERAL = Table::under(&[""]);

    /// The [models to go on with](models.md) while a provider is down
    FALLBACK_PROVIDERS: () = "fallback_providers" | "fallback_model",
        Kind::new(Expected::List, maps).allowing("a list, each with `provider` and `model`");
    /// Retries of a failed request to the model
    API_MAX_RETRIES: u32 = "agent.api_max_retries", COUNT, default "3";
    /// US dollars for models in one chat; `0` is no limit
    CHAT_COST_LIMIT: Amount = "agent.chat_cost_limit", AMOUNT, default "0", fallback "0.000000001";
    /// Seconds that the agent's question waits; `0` is no limit
    CLARIFY_TIMEOUT: u32 = "agent.clarify_timeout", COUNT, default "3600";
    /// US dollars for models in a day, over all chats; `0` is no limit
    DAILY_COST_LIMIT: Amount = "agent.daily_cost_limit", AMOUNT, default "0",
        fallback "0.000000001";
    /// Whether the chat's model gets [pictures](attachments.md#pictures)
    IMAGE_INPUT_MODE: ImageInputMode = "agent.image_input_mode",
        Kind::choice("auto, native or text", image_mode), default "auto";
    /// Requests to the model in one turn
    MAX_TURNS: u32 = "agent.max_turns", POSITIVE, default "90";
    /// US dollars for models in a month, over all chats; `0` is no limit
    MONTHLY_COST_LIMIT: Amount = "agent.monthly_cost_limit", AMOUNT, default "0",
        fallback "0.000000001";
    /// For new chats. `minimal` counts as `low`; `xhigh` as `high`, and `ultra` as `max`
    REASONING_EFFORT: Option<Effort> = "agent.reasoning_effort",
        Kind::choice("auto, none, low, medium, high or max", effort), default "auto";
    /// Lets an [MCP client's model](server-mode.md#what-a-client-may-do) allow a call
    CLIENT_MAY_ANSWER: bool = "approvals.client_may_answer", SWITCH.raw(), default "false";
    /// `/reload-mcp` asks first in the terminal
    MCP_RELOAD_CONFIRM: bool = "approvals.mcp_reload_confirm", SWITCH, default "true";
    /// How often the agent [asks](files-and-commands.md#modes)
    APPROVAL_MODE: ApprovalMode = "approvals.mode",
        Kind::choice("smart, manual or off", approval_mode), default "smart", fallback "manual";
    /// Seconds after which an approval is denied; `0` is never
    APPROVAL_TIMEOUT: u32 = "approvals.timeout", COUNT, default "0";
    /// Hermes Agent's older place for `security.allow_private_urls`
    BROWSER_ALLOW_PRIVATE_URLS: bool = "browser.allow_private_urls", SWITCH, default "false";
    /// Seconds for one call of a browser tool
    BROWSER_COMMAND_TIMEOUT: Duration = "browser.command_timeout", WHOLE_DURATION, default "30";
    /// Shows the browser's window
    BROWSER_HEADED: bool = "browser.headed", SWITCH, default "false";
    /// Seconds after which an idle browser is closed
    BROWSER_IDLE_TIMEOUT: Duration = "browser.inactivity_timeout", WHOLE_DURATION, default "120";
    /// The browser's name or path
    BROWSER_PROGRAM: Option<String> = "browser.program",
        Kind::new(Expected::Text, program), default "";
    /// Resets a chat's `spend_limit` total when Hermes restarts, except in gateway runs
    RESET_ON_RESTART: bool = "budgets.reset_on_restart", SWITCH, default "false";
    /// Records changes so that you can [undo](undo.md) them
    CHECKPOINTS_ENABLED: bool = "checkpoints.enabled", SWITCH, default "true";
    /// The largest file that a checkpoint copies
    CHECKPOINT_FILE_BYTES: u64 = "checkpoints.max_file_size_mb", MEGABYTES, default "10";
    /// The turns that are kept for each chat
    MAX_CHECKPOINTS: u32 = "checkpoints.max_snapshots", POSITIVE, default "20";
    /// The size of all checkpoints together
    CHECKPOINT_TOTAL_BYTES: u64 = "checkpoints.max_total_size_mb", MEGABYTES, default "500";
    /// Days that checkpoints are kept
    CHECKPOINT_DAYS: u32 = "checkpoints.retention_days", POSITIVE, default "30";
    /// The calls that one [script](run-script.md) may make
    MAX_SCRIPT_CALLS: u32 = "code_execution.max_tool_calls", POSITIVE, default "500";
    /// Seconds that a script's own code may run, without waiting for a tool or for you
    SCRIPT_TIMEOUT: Duration = "code_execution.timeout", WHOLE_DURATION, default "30";
    /// Commands that [run without asking](files-and-commands.md#allowing-commands)
    COMMAND_ALLOWLIST: Vec<String> = "command_allowlist", ITEMS, default "[]";
    /// Summarizes [long chats](chats.md#long-chats) automatically
    COMPRESSION_ENABLED: bool = "compression.enabled", SWITCH, default "true";
    /// The latest messages that compression keeps, as far as there is room
    COMPRESSION_PROTECTED: u32 = "compression.protect_last_n", COUNT, default "20";
    /// The share of the threshold that the latest messages keep
    COMPRESSION_TARGET: f64 = "compression.target_ratio", SHARE, default "0.2";
    /// The share of the context at which compression runs
    COMPRESSION_THRESHOLD: f64 = "compression.threshold", SHARE, default "0.5";
    /// Seconds for one sub-agent; `0` is no limit
    SUBAGENT_TIMEOUT: u32 = "delegation.child_timeout_seconds",
        Kind::new(Expected::WholeNumber, zero_as_unlimited), default "3600";
    /// Sub-agents that run at once in a chat
    MAX_SUBAGENTS: u32 = "delegation.max_concurrent_children", POSITIVE, default "3";
    /// Requests to the model, for each sub-agent
    SUBAGENT_MAX_REQUESTS: u32 = "delegation.max_iterations", POSITIVE, default "50";
    /// The language of the window and of chat apps
    LANGUAGE: Option<Language> = "display.language",
        Kind::choice("auto, en, zh or ja", language), default "auto";
    /// The colours of the window
    THEME: Option<Theme> = "display.theme",
        Kind::choice("auto, light or dark", theme), default "auto";
    /// How much of a tool call shows. `new` and `all` count as `normal`, and `verbose` as `full`
    TOOL_PROGRESS: Verbosity = "display.tool_progress",
        Kind::choice("off, normal or full", verbosity), default "normal";
    /// The window looks for a newer version at its start and once a day, if it was built with a release address
    CHECK_FOR_UPDATES: bool = "updates.check_automatically", SWITCH, default "true";
    /// Characters that one `read_file` call returns
    FILE_READ_MAX_CHARS: u32 = "file_read_max_chars", POSITIVE, default "100000";
    /// Jobs and webhooks that run at once
    MAX_CONCURRENT_RUNS: u32 = "gateway.max_concurrent_runs", POSITIVE, default "4";
    /// Seconds after which one attempt at a run fails
    RUN_TIMEOUT: u32 = "gateway.run_timeout", WHOLE_SECONDS, default "3600";
    /// Turns after which a `/goal` pauses
    GOAL_MAX_TURNS: u32 = "goals.max_turns", POSITIVE, default "20";
    /// A saved change to a server applies without a reload
    AUTO_RELOAD: bool = "mcp.auto_reload_on_config_change", SWITCH, default "true";
    /// The base address of the [registry](registry.md) that is searched
    REGISTRY_URL: Option<String> = "mcp.registry_url", URL,
        default "https://registry.modelcontextprotocol.io";
    /// Where a [missing Node.js](registry.md#a-missing-runtime) is downloaded from
    NODE_MIRROR: Option<String> = "runtimes.node_mirror", URL, default "https://nodejs.org/dist";
    /// The SHA-256 of a mirror's own build, in place of the pinned one
    NODE_CHECKSUM: Option<String> = "runtimes.node_sha256", TEXT;
    /// Where a missing uv is downloaded from
    UV_MIRROR: Option<String> = "runtimes.uv_mirror", URL,
        default "https://github.com/astral-sh/uv/releases/download";
    /// The SHA-256 of a mirror's own build, in place of the pinned one
    UV_CHECKSUM: Option<String> = "runtimes.uv_sha256", TEXT;
    /// The characters that `MEMORY.md` holds
    MEMORY_LIMIT: u32 = "memory.memory_char_limit", COUNT, default "2200";
    /// Uses `MEMORY.md`
    MEMORY_ENABLED: bool = "memory.memory_enabled", SWITCH, default "true", fallback "false";
    /// The characters that `USER.md` holds
    USER_PROFILE_LIMIT: u32 = "memory.user_char_limit", COUNT, default "1375";
    /// Uses `USER.md`
    USER_PROFILE_ENABLED: bool = "memory.user_profile_enabled", SWITCH, default "true",
        fallback "false";
    /// Lets the web tools reach private addresses
    ALLOW_PRIVATE_URLS: bool = "security.allow_private_urls", SWITCH, default "false";
    /// The private hosts that they may reach anyway, each as `host` or `host:port`
    ALLOWED_PRIVATE_HOSTS: Vec<String> = "security.allowed_private_hosts", NAMES, default "";
    /// The working folder of new chats; with `.` the window [makes one for each chat](chats.md#the-working-folder)
    TERMINAL_CWD: Option<String> = "terminal.cwd", TEXT, default ".";
    /// Variables that every command gets
    ENV_PASSTHROUGH: Vec<String> = "terminal.env_passthrough", NAMES, default "";
    /// The folder and variables carry over from one command to the next
    PERSISTENT_SHELL: bool = "terminal.persistent_shell", SWITCH, default "true";
    /// Seconds for a command that names no limit
    TERMINAL_TIMEOUT: Duration = "terminal.timeout", WHOLE_DURATION, default "180";
    /// Bytes that a picture is scaled down to
    EMBED_TARGET_BYTES: usize = "vision.embed_target_bytes",
        Kind::new(Expected::WholeNumber, embed_bytes), default "262144";
    /// Characters that `web_extract` returns for each URL
    EXTRACT_CHAR_LIMIT: u32 = "web.extract_char_limit", POSITIVE, default "15000";
}

keys! {
    // A list that cannot be read switches off all that it might have named.
    RULES = Table::under(&[""]);

    /// Toolsets that are off, whatever the other keys say
    DISABLED_TOOLSETS: Vec<String> = "agent.disabled_toolsets", NAMES, default "[]";
    /// If it is there, only these toolsets are on. `PLATFORM` is `cli`, `cron`, `webhook` or a chat app
    PLATFORM_TOOLSETS: Vec<String> = "platform_toolsets.PLATFORM", NAMES;
    /// The same, for a platform that has no list of its own
    TOOLSETS: Vec<String> = "toolsets", NAMES;
    /// Commands that never run. See [Deny rules](security.md#deny-rules)
    DENIED_COMMANDS: Vec<String> = "approvals.deny", NAMES.raw(), default "[]";
    /// Paths that are never read or written
    DENIED_PATHS: Vec<String> = "approvals.deny_paths", NAMES.raw(), default "[]";
    /// Sites that are never visited
    BLOCKED_SITES: Vec<String> = "security.website_blocklist.domains", NAMES.raw(), default "[]";
    /// Files that list more such sites, one on each line
    BLOCKED_SITE_FILES: Vec<String> = "security.website_blocklist.shared_files", NAMES.raw(),
        default "[]";
    /// `false` switches those two lists off
    BLOCKLIST_ENABLED: bool = "security.website_blocklist.enabled", SWITCH.raw(), default "true";
    /// Skills that are off
    DISABLED_SKILLS: Vec<String> = "skills.disabled", ITEMS, default "[]";
    /// More folders to search for skills
    SKILL_FOLDERS: Vec<String> = "skills.external_dirs", ITEMS, default "[]";
}

const MEGABYTES: Kind<u64> =
    Kind::new(Expected::WholeNumber, |value| Some(u64::from(positive(value)?) << 20))
        .allowing("a whole number above 0");
const SHARE: Kind<f64> =
    Kind::new(Expected::Share, |value| value.as_number().filter(|it| *it > 0.0 && *it < 1.0));

/// The outer `None` is an unknown word; the inner one leaves the choice open.
fn auto_or<T>(value: &Value, pick: impl Fn(&str) -> Option<T>) -> Option<Option<T>> {
    match value.as_str()?.trim().to_lowercase().as_str() {
        "" | AUTO | "system" | "default" => Some(None),
        word => pick(word).map(Some),
    }
}

fn language(value: &Value) -> Option<Option<Language>> {
    auto_or(value, Language::named)
}

fn theme(value: &Value) -> Option<Option<Theme>> {
    auto_or(value, |word| match word {
        "light" => Some(Theme::Light),
        "dark" => Some(Theme::Dark),
        _ => None,
    })
}

fn effort(value: &Value) -> Option<Option<Effort>> {
    if value.as_bool() == Some(true) {
        return Some(None);
    }
    auto_or(value, |word| match word {
        "none" | "off" | "no" | "false" | "disabled" => Some(Effort::None),
        "minimal" | "low" => Some(Effort::Low),
        "medium" => Some(Effort::Medium),
        "high" | "xhigh" => Some(Effort::High),
        "max" | "ultra" => Some(Effort::Max),
        _ => None,
    })
}

/// Also takes the words of Hermes Agent.
fn verbosity(value: &Value) -> Option<Verbosity> {
    let level = auto_or(value, |word| match word {
        "off" | "false" | "no" => Some(Verbosity::Off),
        "normal" | "new" | "all" | "true" | "on" => Some(Verbosity::Normal),
        "full" | "verbose" => Some(Verbosity::Full),
        _ => None,
    });
    level.map(Option::unwrap_or_default)
}

fn approval_mode(value: &Value) -> Option<ApprovalMode> {
    match value.as_bool() {
        Some(false) => Some(ApprovalMode::Off),
        _ if value.is_word("smart") => Some(ApprovalMode::Smart),
        _ => value.is_word("manual").then_some(ApprovalMode::Manual),
    }
}

fn image_mode(value: &Value) -> Option<ImageInputMode> {
    let mode = auto_or(value, |word| match word {
        "native" => Some(ImageInputMode::Native),
        "text" => Some(ImageInputMode::Text),
        _ => None,
    });
    mode.map(Option::unwrap_or_default)
}

fn program(value: &Value) -> Option<Option<String>> {
    Some(text(value)?.map(|program| expand_tilde(&program).display().to_string()))
}

fn zero_as_unlimited(value: &Value) -> Option<u32> {
    value.as_whole_number().map(|limit| if limit == 0 { u32::MAX } else { limit })
}

fn embed_bytes(value: &Value) -> Option<usize> {
    let bytes = value.as_number().filter(|bytes| bytes.fract() == 0.0 && *bytes >= 0.0)?;
    Some(bytes.clamp(64.0 * 1024.0, 4.0 * 1024.0 * 1024.0) as usize)
}

/// One map, or a list of them. Their keys are checked where they are read.
fn maps(value: &Value) -> Option<()> {
    value.items().iter().all(|it| it.is_null() || it.as_map().is_some()).then_some(())
}
