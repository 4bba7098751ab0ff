//! Which built-in toolsets are switched on, by our key and by those of Hermes Agent.

use std::collections::HashSet;

use hermes_protocol::{Expected, Problem};

use crate::server::read_names;
use crate::snapshot::Snapshot;
use crate::{Config, Result, ServerConfig, invalid};

pub(crate) const DISABLED: [&str; 2] = ["agent", "disabled_toolsets"];
pub(crate) const CHOSEN: &str = "toolsets";
pub(crate) const CHOSEN_BY_PLATFORM: &str = "platform_toolsets";
/// The platform of the window and the terminal.
pub const DESKTOP_PLATFORM: &str = "cli";
/// The platforms of jobs' runs, and of those that a route or a subscription starts.
pub const CRON_PLATFORM: &str = "cron";
pub const WEBHOOK_PLATFORM: &str = "webhook";
pub(crate) const USUAL_BUNDLE: &str = "hermes-cli";

/// Only their own name in a list switches these on. No bundle does.
const OFF_BY_DEFAULT: &[&str] = &["computer_use"];

/// Hermes Agent's names for several toolsets. Any other `hermes-…` holds them all.
#[rustfmt::skip]
const BUNDLES: &[(&str, &[&str])] = &[
    ("safe", &["web", "vision", "image_gen"]),
    ("debugging", &["terminal", "file", "web"]),
    ("coding", &["terminal", "file", "web", "browser", "vision", "todo", "delegation", "clarify",
                 "memory", "session_search", "skills"]),
    ("hermes-webhook", &["web", "vision", "clarify"]),
];

impl Config {
    /// A list that cannot be read switches everything off: it was there to leave something out.
    pub fn is_toolset_on(&self, platform: &str, toolset: &str) -> bool {
        Switches::read(&self.snapshot, platform).is_ok_and(|switches| switches.is_on(toolset))
    }

    /// Whether a platform of the gateway keeps a toolset that is on in the window. Text from
    /// outside steers a webhook's run, so by default that reaches no file, shell or memory.
    pub fn keeps_toolset(&self, platform: &str, toolset: &str) -> bool {
        match self.snapshot.root.at(&[CHOSEN_BY_PLATFORM, platform]) {
            Some(_) => self.is_toolset_on(platform, toolset),
            None if platform != WEBHOOK_PLATFORM => true,
            None => ["web", "skills"].contains(&toolset),
        }
    }

    /// As written, with bundles and names that we do not know.
    pub fn disabled_toolsets(&self) -> Vec<String> {
        names_at(&self.snapshot, &DISABLED).ok().flatten().unwrap_or_default()
    }

    /// Why every toolset is off on this platform.
    pub fn toolset_problem(&self, platform: &str) -> Option<Problem> {
        Switches::read(&self.snapshot, platform).err()
    }
}

pub(crate) struct Switches<'a> {
    pub disabled: Vec<String>,
    /// The list of all that is on, and where it stands.
    pub chosen: Option<(Vec<&'a str>, Vec<String>)>,
}

impl<'a> Switches<'a> {
    pub fn read(snapshot: &Snapshot, platform: &'a str) -> Result<Self> {
        let mut chosen = None;
        for path in [vec![CHOSEN_BY_PLATFORM, platform], vec![CHOSEN]] {
            if let Some(names) = names_at(snapshot, &path)? {
                chosen = Some((path, names));
                break;
            }
        }
        Ok(Self { disabled: names_at(snapshot, &DISABLED)?.unwrap_or_default(), chosen })
    }

    pub fn is_on(&self, toolset: &str) -> bool {
        self.is_chosen(toolset) && !self.disabled.iter().any(|name| names(name, toolset))
    }

    pub fn is_chosen(&self, toolset: &str) -> bool {
        let is_usual = !OFF_BY_DEFAULT.contains(&toolset);
        let holds = |name: &String| match bundle(name) {
            Some(members) => members.contains(&toolset),
            None if name.starts_with("hermes-") || name == "all" || name == "*" => is_usual,
            None => name == toolset,
        };
        self.chosen.as_ref().map_or(is_usual, |(_, names)| names.iter().any(holds))
    }
}

/// Whether `name` is that toolset, or a bundle with it.
pub(crate) fn names(name: &str, toolset: &str) -> bool {
    bundle(name).map_or(name == toolset, |members| members.contains(&toolset))
}

pub(crate) fn bundle(name: &str) -> Option<&'static [&'static str]> {
    BUNDLES.iter().find(|(bundle, _)| *bundle == name).map(|(_, members)| *members)
}

/// A server has its own switch here, so one that these lists leave out gets a warning on its row.
pub(crate) fn check(snapshot: &Snapshot, servers: &mut [ServerConfig]) -> Result<()> {
    let switches = Switches::read(snapshot, DESKTOP_PLATFORM)?;
    let disabled = as_servers(&switches.disabled);
    let (path, chosen) = switches.chosen.unwrap_or_default();
    let listed = as_servers(&chosen);
    let lists_one = servers.iter().any(|server| listed.contains(server.name.as_str()));
    for server in servers {
        let name = server.name.as_str();
        let key = if disabled.contains(name) {
            Some(DISABLED.join("."))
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

fn names_at(snapshot: &Snapshot, path: &[&str]) -> Result<Option<Vec<String>>> {
    let Some(written) = snapshot.root.at(path) else { return Ok(None) };
    let names = read_names(&snapshot.variables.resolve_all(written)?);
    let names = names.ok_or_else(|| invalid(path.join("."), Expected::List))?;
    Ok(Some(names.iter().filter(|it| !it.is_empty()).cloned().collect()))
}
