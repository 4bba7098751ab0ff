//! Which built-in toolsets are switched on, by our key and by those of Hermes Agent.

use std::collections::HashSet;

use hermes_protocol::Problem;

use crate::keys::Fields;
use crate::keys::settings::{DISABLED_TOOLSETS, PLATFORM_TOOLSETS, TOOLSETS};
use crate::snapshot::Snapshot;
use crate::{Config, Result, ServerConfig};

pub(crate) const CHOSEN_BY_PLATFORM: &str = "platform_toolsets";
/// The platform of the window and the terminal.
pub const DESKTOP_PLATFORM: &str = "cli";
/// The platform of runs that a scheduled job starts.
pub const CRON_PLATFORM: &str = "cron";
/// The platform of runs that a webhook or a subscription starts.
pub const WEBHOOK_PLATFORM: &str = "webhook";
pub(crate) const DEFAULT_BUNDLE: &str = "hermes-cli";

/// These are on only if a list names them directly. No bundle includes them.
const OFF_BY_DEFAULT: &[&str] = &["computer_use"];

/// Hermes Agent's names for several toolsets. Any other `hermes-…` holds them all.
#[rustfmt::skip]
const BUNDLES: &[(&str, &[&str])] = &[
    ("safe", &["web", "vision", "image_gen"]),
    ("debugging", &["terminal", "file", "web"]),
    ("coding", &["terminal", "file", "web", "browser", "vision", "todo", "delegation", "clarify",
                 "memory", "session_search", "skills", "code_execution"]),
    ("hermes-webhook", &["web", "vision", "clarify"]),
];

impl Config {
    /// An unreadable list switches every toolset off, since it was written to leave something out.
    pub fn is_toolset_on(&self, platform: &str, toolset: &str) -> bool {
        Switches::read(&self.snapshot, platform).is_ok_and(|switches| switches.is_on(toolset))
    }

    /// Whether a gateway platform may use a toolset that is on in the window. Outside text steers a
    /// webhook's run, so by default that run gets no files, shell or memory.
    pub fn keeps_toolset(&self, platform: &str, toolset: &str) -> bool {
        match self.snapshot.root.at(&[CHOSEN_BY_PLATFORM, platform]) {
            Some(_) => self.is_toolset_on(platform, toolset),
            None if platform != WEBHOOK_PLATFORM => true,
            None => ["web", "skills"].contains(&toolset),
        }
    }

    /// The list as it is written, including bundles and unknown names.
    pub fn disabled_toolsets(&self) -> Vec<String> {
        self.get(DISABLED_TOOLSETS)
    }

    /// Why every toolset is off on this platform.
    pub fn toolset_problem(&self, platform: &str) -> Option<Problem> {
        Switches::read(&self.snapshot, platform).err()
    }
}

pub(crate) struct Switches<'a> {
    pub disabled: Vec<String>,
    /// The path and the contents of the list of toolsets that are on, if the file has one.
    pub chosen: Option<(Vec<&'a str>, Vec<String>)>,
}

impl<'a> Switches<'a> {
    pub fn read(snapshot: &Snapshot, platform: &'a str) -> Result<Self> {
        let root = Fields::root(snapshot);
        let own = vec![CHOSEN_BY_PLATFORM, platform];
        let chosen = match snapshot.root.at(&own) {
            Some(_) => Some((own.clone(), root.read_as(PLATFORM_TOOLSETS, &own.join("."))?)),
            None => root.optional(TOOLSETS)?.map(|names| (TOOLSETS.path(), names)),
        };
        Ok(Self { disabled: root.read(DISABLED_TOOLSETS)?, chosen })
    }

    pub fn is_on(&self, toolset: &str) -> bool {
        self.is_chosen(toolset) && !self.disabled.iter().any(|name| names(name, toolset))
    }

    pub fn is_chosen(&self, toolset: &str) -> bool {
        let is_on_by_default = !OFF_BY_DEFAULT.contains(&toolset);
        let holds = |name: &String| match bundle(name) {
            Some(members) => members.contains(&toolset),
            None if name.starts_with("hermes-") || name == "all" || name == "*" => is_on_by_default,
            None => name == toolset,
        };
        self.chosen.as_ref().map_or(is_on_by_default, |(_, names)| names.iter().any(holds))
    }
}

/// Whether `name` is that toolset, or a bundle with it.
pub(crate) fn names(name: &str, toolset: &str) -> bool {
    bundle(name).map_or(name == toolset, |members| members.contains(&toolset))
}

pub(crate) fn bundle(name: &str) -> Option<&'static [&'static str]> {
    BUNDLES.iter().find(|(bundle, _)| *bundle == name).map(|(_, members)| *members)
}

/// These lists do not switch servers off here, so a server that they exclude gets a warning.
pub(crate) fn check(snapshot: &Snapshot, servers: &mut [ServerConfig]) -> Result<()> {
    let switches = Switches::read(snapshot, DESKTOP_PLATFORM)?;
    let disabled = as_servers(&switches.disabled);
    let (path, chosen) = switches.chosen.unwrap_or_default();
    let listed = as_servers(&chosen);
    let lists_one = servers.iter().any(|server| listed.contains(server.name.as_str()));
    for server in servers {
        let name = server.name.as_str();
        let key = if disabled.contains(name) {
            Some(DISABLED_TOOLSETS.name().to_owned())
        } else {
            let is_left_out = listed.contains("no_mcp") || (lists_one && !listed.contains(name));
            is_left_out.then(|| path.join("."))
        };
        server.warnings.extend(key.map(|key| Problem::ServerNotLeftOut { key }));
    }
    Ok(())
}

/// Hermes Agent takes a server by its name, with or without `mcp-`.
fn as_servers(names: &[String]) -> HashSet<&str> {
    names.iter().map(|name| name.strip_prefix("mcp-").unwrap_or(name)).collect()
}
