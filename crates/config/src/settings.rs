//! The settings outside `mcp_servers` and the providers.

use std::path::PathBuf;

use hermes_protocol::{
    Amount, ApprovalMode, Compression, Effort, Expected, ImageInputMode, Language, ModelPrice,
    Preferences, Problem, Theme, Verbosity,
};

use crate::checkpoints::{self, CheckpointSettings};
use crate::hands::{self, Hands};
use crate::memory::{self, MemorySettings};
use crate::server::BUDGET_KEYS;
use crate::snapshot::Snapshot;
use crate::spelling::misspellings;
use crate::web::{self, WebSettings};
use crate::yaml::Value;
use crate::{ToolSearch, expand_tilde, invalid, model_prices};

pub(crate) const LANGUAGE: [&str; 2] = ["display", "language"];
pub(crate) const THEME: [&str; 2] = ["display", "theme"];
pub(crate) const AUTO_RELOAD: [&str; 2] = ["mcp", "auto_reload_on_config_change"];
pub(crate) const MAX_TURNS: [&str; 2] = ["agent", "max_turns"];
pub(crate) const EFFORT: [&str; 2] = ["agent", "reasoning_effort"];
pub(crate) const APPROVAL_MODE: [&str; 2] = ["approvals", "mode"];
pub(crate) const APPROVAL_TIMEOUT: [&str; 2] = ["approvals", "timeout"];
pub(crate) const COST_LIMIT: [&str; 2] = ["agent", "chat_cost_limit"];
pub(crate) const VERBOSITY: [&str; 2] = ["display", "tool_progress"];
const COMPRESS: [&str; 2] = ["compression", "enabled"];
const THRESHOLD: [&str; 2] = ["compression", "threshold"];
const TARGET_RATIO: [&str; 2] = ["compression", "target_ratio"];
const PROTECTED: [&str; 2] = ["compression", "protect_last_n"];
const GOAL_TURNS: [&str; 2] = ["goals", "max_turns"];
const CLARIFY_TIMEOUT: [&str; 2] = ["agent", "clarify_timeout"];
const CONCURRENT_RUNS: [&str; 2] = ["gateway", "max_concurrent_runs"];
const RUN_TIMEOUT: [&str; 2] = ["gateway", "run_timeout"];
const MAX_RETRIES: [&str; 2] = ["agent", "api_max_retries"];
const RELOAD_CONFIRM: [&str; 2] = ["approvals", "mcp_reload_confirm"];
const FOLDER: [&str; 2] = ["terminal", "cwd"];
const IMAGE_MODE: [&str; 2] = ["agent", "image_input_mode"];
const EMBED_BYTES: [&str; 2] = ["vision", "embed_target_bytes"];

const FEWEST_EMBED_BYTES: f64 = 64.0 * 1024.0;
const MOST_EMBED_BYTES: f64 = 4.0 * 1024.0 * 1024.0;

/// The choice that leaves a setting to the system or the provider.
pub(crate) const AUTO: &str = "auto";

const DEFAULTS: &[([&str; 2], &str)] = &[
    (VERBOSITY, "normal"),
    (COMPRESS, "true"),
    (THRESHOLD, "0.5"),
    (TARGET_RATIO, "0.2"),
    (PROTECTED, "20"),
    (GOAL_TURNS, "20"),
    (CLARIFY_TIMEOUT, "3600"),
    (memory::NOTES_ON, "true"),
    (memory::PROFILE_ON, "true"),
    (memory::NOTES_LIMIT, "2200"),
    (memory::PROFILE_LIMIT, "1375"),
    (hands::CHILDREN, "3"),
    (hands::CHILD_REQUESTS, "50"),
    (hands::CHILD_SECONDS, "3600"),
    (CONCURRENT_RUNS, "4"),
    (RUN_TIMEOUT, "3600"),
    (LANGUAGE, AUTO),
    (THEME, AUTO),
    (AUTO_RELOAD, "true"),
    (MAX_TURNS, "90"),
    (EFFORT, AUTO),
    (APPROVAL_MODE, "smart"),
    (APPROVAL_TIMEOUT, "0"),
    (COST_LIMIT, "0"),
    (MAX_RETRIES, "3"),
    (RELOAD_CONFIRM, "true"),
    (FOLDER, "."),
    (IMAGE_MODE, AUTO),
    (EMBED_BYTES, "262144"),
];
pub(crate) const SECTIONS: &[&str] = &[
    "mcp_servers",
    "model",
    "providers",
    "custom_providers",
    "agent",
    "display",
    "approvals",
    "terminal",
    "mcp",
    "vision",
    "web",
    "browser",
    "security",
    "image_gen",
    "tts",
    "auxiliary",
    "compression",
    "checkpoints",
    "goals",
    "platforms",
    "memory",
    crate::toolsets::CHOSEN_BY_PLATFORM,
    "delegation",
    "gateway",
    model_prices::SECTION,
    "auth_providers",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub preferences: Preferences,
    pub api_max_retries: u32,
    pub mcp_reload_confirm: bool,
    pub default_folder: Option<PathBuf>,
    pub image_input_mode: ImageInputMode,
    /// `auxiliary.vision` names a provider other than `auto`, a model or an address.
    pub has_vision_model: bool,
    pub tool_search: ToolSearch,
    /// The size that a picture is scaled to for a model.
    pub embed_target_bytes: usize,
    pub web: WebSettings,
    pub model_prices: Vec<ModelPrice>,
    /// `agent.clarify_timeout`, in seconds. Zero waits for good.
    pub clarify_timeout: u32,
    pub(crate) memory: MemorySettings,
    pub compression: Compression,
    pub hands: Hands,
    pub checkpoints: CheckpointSettings,
    /// `goals.max_turns`
    pub goal_turns: u32,
    pub max_concurrent_runs: u32,
    /// Seconds.
    pub run_timeout: u32,
}

impl Settings {
    /// A setting that cannot be read is a warning, and has its default.
    pub(crate) fn read(snapshot: &Snapshot) -> (Self, Vec<Problem>) {
        let mut reader = Reader { snapshot, warnings: layout_warnings(&snapshot.root) };
        let turns = |value: &Value| whole_number(value).filter(|turns| *turns > 0);
        let amount = |value: &Value| value.as_str().and_then(Amount::written);
        let share = |value: &Value| value.as_number().filter(|it| *it > 0.0 && *it < 1.0);
        let settings = Self {
            compression: Compression {
                enabled: reader.read(COMPRESS, Expected::Boolean, Value::as_bool),
                threshold: reader.read(THRESHOLD, Expected::Share, share),
                target_ratio: reader.read(TARGET_RATIO, Expected::Share, share),
                protect_last_n: reader.read(PROTECTED, Expected::WholeNumber, whole_number),
            },
            hands: Hands::read(&mut reader),
            checkpoints: CheckpointSettings::read(&mut reader),
            goal_turns: reader.read(GOAL_TURNS, Expected::WholeNumber, turns),
            max_concurrent_runs: reader.read(CONCURRENT_RUNS, Expected::WholeNumber, turns),
            run_timeout: reader.read(RUN_TIMEOUT, Expected::Seconds, turns),
            preferences: Preferences {
                verbosity: reader.read(VERBOSITY, Expected::Choice, verbosity),
                language: reader.read(LANGUAGE, Expected::Choice, language),
                theme: reader.read(THEME, Expected::Choice, theme),
                auto_reload: reader.read(AUTO_RELOAD, Expected::Boolean, Value::as_bool),
                max_turns: reader.read(MAX_TURNS, Expected::WholeNumber, turns),
                effort: reader.read(EFFORT, Expected::Choice, effort),
                approval_mode: reader
                    .read_or_none(APPROVAL_MODE, Expected::Choice, approval_mode)
                    .unwrap_or(ApprovalMode::Manual),
                approval_timeout: reader.read(
                    APPROVAL_TIMEOUT,
                    Expected::WholeNumber,
                    whole_number,
                ),
                // Falling back to no limit would spend what the user meant to save.
                chat_cost_limit: reader
                    .read_or_none(COST_LIMIT, Expected::Amount, amount)
                    .unwrap_or(Amount::SMALLEST),
            },
            api_max_retries: reader.read(MAX_RETRIES, Expected::WholeNumber, whole_number),
            mcp_reload_confirm: reader.read(RELOAD_CONFIRM, Expected::Boolean, Value::as_bool),
            default_folder: reader
                .read(FOLDER, Expected::Text, folder)
                .filter(|folder| crate::terminal::is_folder_here(snapshot, folder)),
            image_input_mode: reader.read(IMAGE_MODE, Expected::Choice, image_mode),
            has_vision_model: has_vision_model(snapshot),
            tool_search: ToolSearch::read(snapshot, &mut reader.warnings),
            embed_target_bytes: reader.read(EMBED_BYTES, Expected::WholeNumber, embed_bytes),
            web: WebSettings::read(&mut reader),
            model_prices: model_prices::read(&snapshot.root, &mut reader.warnings),
            clarify_timeout: reader.read(CLARIFY_TIMEOUT, Expected::WholeNumber, whole_number),
            memory: MemorySettings::read(&mut reader),
        };
        reader.warnings.extend(crate::deny::written_rules(snapshot).err());
        (settings, reader.warnings)
    }
}

fn defaults() -> impl Iterator<Item = &'static ([&'static str; 2], &'static str)> {
    DEFAULTS
        .iter()
        .chain(crate::terminal::DEFAULTS)
        .chain(web::DEFAULTS)
        .chain(checkpoints::DEFAULTS)
}

pub(crate) fn default_value(path: &[&str]) -> Option<Value> {
    defaults().find(|(key, _)| key == path).map(|(_, text)| Value::unquoted(text))
}

pub(crate) struct Reader<'a> {
    pub snapshot: &'a Snapshot,
    pub warnings: Vec<Problem>,
}

impl Reader<'_> {
    pub fn read<T: Default>(
        &mut self,
        path: [&str; 2],
        expected: Expected,
        convert: impl Fn(&Value) -> Option<T>,
    ) -> T {
        let default = || convert(&default_value(&path)?);
        self.read_or_none(path, expected, &convert).or_else(default).unwrap_or_default()
    }

    /// `None` for what cannot be read, where the default would not be the safe choice.
    pub fn read_or_none<T>(
        &mut self,
        path: [&str; 2],
        expected: Expected,
        convert: impl Fn(&Value) -> Option<T>,
    ) -> Option<T> {
        let Some(written) = self.snapshot.root.at(&path) else {
            return convert(&default_value(&path)?);
        };
        let value = self.snapshot.variables.resolve_all(written);
        let read =
            value.and_then(|it| convert(&it).ok_or_else(|| invalid(path.join("."), expected)));
        read.map_err(|problem| self.warnings.push(problem)).ok()
    }
}

fn layout_warnings(root: &Value) -> Vec<Problem> {
    let mut warnings = misspellings(root, "", SECTIONS, &["provider"]);
    for path in [&["servers"][..], &["mcp", "servers"], &["mcp", "mcp_servers"]] {
        if root.at(path).is_some() {
            let suggestion = "mcp_servers".to_owned();
            warnings.push(Problem::MisspelledKey { key: path.join("."), suggestion });
        }
    }
    // A server's prices and limits that have slipped out of its entry.
    for key in BUDGET_KEYS.into_iter().filter(|key| root.get(key).is_some()) {
        let suggestion = format!("mcp_servers.NAME.{key}");
        warnings.push(Problem::MisspelledKey { key: key.to_owned(), suggestion });
    }
    for name in SECTIONS.iter().filter(|name| !["model", "custom_providers"].contains(name)) {
        let Some(section) = root.get(name) else { continue };
        if section.as_map().is_none() && *section != Value::List(Vec::new()) {
            warnings.push(invalid(*name, Expected::Map));
        }
        let paths = defaults().map(|(path, _)| path).filter(|path| path[0] == *name);
        let keys: Vec<&str> = paths.map(|path| path[1]).collect();
        warnings.extend(misspellings(section, &format!("{name}."), &keys, &[]));
    }
    warnings
}

pub(crate) fn whole_number(value: &Value) -> Option<u32> {
    let fits = |n: &f64| n.fract() == 0.0 && (0.0..=f64::from(u32::MAX)).contains(n);
    value.as_number().filter(fits).map(|n| n as u32)
}

/// The outer `None` is an unknown word; the inner one leaves the choice open.
fn choice<T>(value: &Value, pick: impl Fn(&str) -> Option<T>) -> Option<Option<T>> {
    match value.as_str()?.trim().to_lowercase().as_str() {
        "" | AUTO | "system" | "default" => Some(None),
        word => pick(word).map(Some),
    }
}

fn language(value: &Value) -> Option<Option<Language>> {
    choice(value, |word| match word.split(['-', '_']).next()? {
        "en" | "english" => Some(Language::En),
        "zh" | "chinese" => Some(Language::Zh),
        "ja" | "jp" | "japanese" => Some(Language::Ja),
        _ => None,
    })
}

fn theme(value: &Value) -> Option<Option<Theme>> {
    choice(value, |word| match word {
        "light" => Some(Theme::Light),
        "dark" => Some(Theme::Dark),
        _ => None,
    })
}

fn effort(value: &Value) -> Option<Option<Effort>> {
    if value.as_bool() == Some(true) {
        return Some(None);
    }
    choice(value, |word| match word {
        "none" | "off" | "no" | "false" | "disabled" => Some(Effort::None),
        "minimal" | "low" => Some(Effort::Low),
        "medium" => Some(Effort::Medium),
        "high" | "xhigh" | "max" | "ultra" => Some(Effort::High),
        _ => None,
    })
}

/// With Hermes Agent's words too.
fn verbosity(value: &Value) -> Option<Verbosity> {
    let level = choice(value, |word| match word {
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
    let mode = choice(value, |word| match word {
        "native" => Some(ImageInputMode::Native),
        "text" => Some(ImageInputMode::Text),
        _ => None,
    });
    mode.map(Option::unwrap_or_default)
}

fn embed_bytes(value: &Value) -> Option<usize> {
    let bytes = value.as_number().filter(|bytes| bytes.fract() == 0.0 && *bytes >= 0.0)?;
    Some(bytes.clamp(FEWEST_EMBED_BYTES, MOST_EMBED_BYTES) as usize)
}

/// A variable that is not set still shows the wish for one, so no picture goes to the main model.
fn has_vision_model(snapshot: &Snapshot) -> bool {
    let Some(vision) = snapshot.root.at(&["auxiliary", "vision"]) else { return false };
    let mut written =
        ["provider", "model", "base_url"].into_iter().filter_map(|key| vision.get(key));
    written.any(|value| match snapshot.variables.resolve_all(value) {
        Ok(value) => !value.is_word("") && !value.is_word(AUTO),
        Err(_) => true,
    })
}

fn folder(value: &Value) -> Option<Option<PathBuf>> {
    let text = value.as_str()?.trim();
    Some((!["", ".", "./", AUTO].contains(&text)).then(|| expand_tilde(text)))
}
