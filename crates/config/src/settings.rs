//! The general settings, read once for each load of the file.

use std::path::PathBuf;

use hermes_protocol::{Compression, Expected, ModelPrice, Preferences, Problem};

use crate::keys::Fields;
use crate::keys::settings::{self as key, AUTO, GENERAL};
use crate::keys::tools::{self, SERVICES, TERMINAL, TOOL_SEARCH};
use crate::server::{BUDGET_KEYS, Budget};
use crate::snapshot::Snapshot;
use crate::spelling::{misspelled, misspellings};
use crate::yaml::Value;
use crate::{built_in_prices, deny, expand_tilde, invalid, model_prices, terminal};

/// The sections whose keys are declared in tables of their own.
#[rustfmt::skip]
const OTHER_SECTIONS: [&str; 9] = [
    "mcp_servers", "model", "providers", "custom_providers", "platforms", "platform_toolsets",
    "model_prices", "auth_providers", built_in_prices::SECTION,
];

/// Only values that are made from several keys. [`crate::Config::get`] reads a single key.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub preferences: Preferences,
    pub default_folder: Option<PathBuf>,
    /// `auxiliary.vision` names a provider other than `auto`, a model or an address.
    pub has_vision_model: bool,
    pub tool_search: ToolSearch,
    pub web: WebSettings,
    pub model_prices: Vec<ModelPrice>,
    /// While it cannot be read, the tools that it might price are off.
    pub built_in_budget: Result<Budget, Problem>,
    pub compression: Compression,
}

#[derive(Clone, Debug, PartialEq)]
pub struct WebSettings {
    pub allows_private: bool,
    /// Each is `host` or `host:port`.
    pub private_hosts: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ToolSearch {
    pub mode: SearchMode,
    /// `None` also lets a short list stay in a small window.
    pub threshold_pct: Option<f64>,
    /// `None` goes by the provider's API, and zero is no limit.
    pub max_tools: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SearchMode {
    #[default]
    Auto,
    On,
    /// Searches only where the provider would refuse the whole list.
    Off,
}

impl Settings {
    /// A setting that cannot be read gives a warning, and has its default.
    pub(crate) fn read(snapshot: &Snapshot) -> (Self, Vec<Problem>) {
        let root = Fields::root(snapshot);
        let mut warnings = layout_warnings(&snapshot.root);
        warnings.extend(root.problems(GENERAL));
        let folder = root.get(key::TERMINAL_CWD).filter(|it| ![".", "./", AUTO].contains(&&**it));
        let settings = Self {
            preferences: Preferences {
                verbosity: root.get(key::TOOL_PROGRESS),
                language: root.get(key::LANGUAGE),
                theme: root.get(key::THEME),
                auto_reload: root.get(key::AUTO_RELOAD),
                check_for_updates: root.get(key::CHECK_FOR_UPDATES),
                max_turns: root.get(key::MAX_TURNS),
                effort: root.get(key::REASONING_EFFORT),
                approval_mode: root.get(key::APPROVAL_MODE),
                approval_timeout: root.get(key::APPROVAL_TIMEOUT),
                chat_cost_limit: root.get(key::CHAT_COST_LIMIT),
                daily_cost_limit: root.get(key::DAILY_COST_LIMIT),
                monthly_cost_limit: root.get(key::MONTHLY_COST_LIMIT),
            },
            default_folder: folder
                .map(|folder| expand_tilde(&folder))
                .filter(|folder| terminal::is_local_folder(snapshot, folder)),
            has_vision_model: has_vision_model(snapshot),
            tool_search: read_tool_search(snapshot, &mut warnings),
            web: WebSettings {
                allows_private: root.get(key::ALLOW_PRIVATE_URLS)
                    || root.get(key::BROWSER_ALLOW_PRIVATE_URLS),
                private_hosts: root.get(key::ALLOWED_PRIVATE_HOSTS),
            },
            model_prices: model_prices::read(&snapshot.root, &mut warnings),
            built_in_budget: built_in_prices::read(snapshot),
            compression: Compression {
                enabled: root.get(key::COMPRESSION_ENABLED),
                threshold: root.get(key::COMPRESSION_THRESHOLD),
                target_ratio: root.get(key::COMPRESSION_TARGET),
                protect_last_n: root.get(key::COMPRESSION_PROTECTED),
            },
        };
        warnings.extend(deny::written_rules(snapshot).err());
        match &settings.built_in_budget {
            Ok(budget) => warnings.extend(budget.warnings()),
            Err(problem) => warnings.push(problem.clone()),
        }
        (settings, warnings)
    }
}

fn read_tool_search(snapshot: &Snapshot, warnings: &mut Vec<Problem>) -> ToolSearch {
    let mut block = snapshot.root.at(&["tools", "tool_search"]).cloned().unwrap_or_default();
    if block.as_map().is_none() {
        // `tool_search: off` is short for its switch.
        block = Value::Map([(tools::TOOL_SEARCH_MODE.name().to_owned(), block)].into());
    }
    let fields = Fields::named(&block, &snapshot.variables, TOOL_SEARCH.blocks[0].to_owned());
    let names = Vec::from_iter(TOOL_SEARCH.names());
    warnings.extend(misspellings(&block, &fields.full_name(""), &names, &[]));
    warnings.extend(fields.problems(TOOL_SEARCH));
    ToolSearch {
        mode: fields.get(tools::TOOL_SEARCH_MODE),
        threshold_pct: block
            .get(tools::TOOL_SEARCH_THRESHOLD.name())
            .and_then(|_| fields.read(tools::TOOL_SEARCH_THRESHOLD).ok()),
        max_tools: fields.read(tools::MAX_TOOLS).ok(),
    }
}

/// Warns of sections and keys that are misspelled, misplaced or not maps.
fn layout_warnings(root: &Value) -> Vec<Problem> {
    let names = || GENERAL.names().chain(TERMINAL.names());
    let mut sections = OTHER_SECTIONS.to_vec();
    for (section, _) in names().chain(SERVICES.names()).filter_map(|name| name.split_once('.')) {
        if !sections.contains(&section) {
            sections.push(section);
        }
    }
    let mut warnings = misspellings(root, "", &sections, &["provider"]);
    for path in [&["servers"][..], &["mcp", "servers"], &["mcp", "mcp_servers"]] {
        if root.at(path).is_some() {
            warnings.push(misspelled(path.join("."), "mcp_servers"));
        }
    }
    // These are a server's prices and limits that have lost their indentation.
    for key in BUDGET_KEYS.into_iter().filter(|key| root.get(key).is_some()) {
        warnings.push(misspelled(key, format!("mcp_servers.NAME.{key}")));
    }
    for name in sections.iter().filter(|name| !["model", "custom_providers"].contains(name)) {
        let Some(section) = root.get(name) else { continue };
        if section.as_map().is_none() && *section != Value::List(Vec::new()) {
            warnings.push(invalid(*name, Expected::Map));
        }
        let prefix = format!("{name}.");
        let keys: Vec<&str> = names().filter_map(|key| key.strip_prefix(&prefix)).collect();
        warnings.extend(misspellings(section, &prefix, &keys, &[]));
    }
    warnings
}

/// An unset variable counts too: the user wants a vision model, so the main one gets no picture.
fn has_vision_model(snapshot: &Snapshot) -> bool {
    let Some(vision) = snapshot.root.at(&["auxiliary", "vision"]) else { return false };
    let mut written =
        ["provider", "model", "base_url"].into_iter().filter_map(|key| vision.get(key));
    written.any(|value| match snapshot.variables.resolve_all(value) {
        Ok(value) => !value.is_word("") && !value.is_word(AUTO),
        Err(_) => true,
    })
}
