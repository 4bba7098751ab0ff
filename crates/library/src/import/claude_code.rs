//! Claude Code: its servers of every scope, its deny rules, its skills and its instructions.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hermes_config::Result;
use hermes_config::server::Patterns;
use hermes_config::text_file::TextFile;
use hermes_config::yaml::Value;

use super::formats::{ANY, read_json, read_json_parts};
use super::locations::{below, children};
use super::permissions::Source;
use super::{Findings, ForeignServer, ImportLocations, permissions};
use crate::skills::Skills;

/// `.claude.json` also holds the history of every project.
const STATE_LIMIT_KIB: u64 = 128 * 1024;
const SERVERS: &str = "mcpServers";
const TRUSTED: &str = "hasTrustDialogAccepted";
/// Both `.claude.json` and the settings files may have these.
const RULE_KEYS: [&str; 8] = [
    "permissions",
    "disabledMcpServers",
    "deniedMcpServers",
    "allowedMcpServers",
    "enableAllProjectMcpServers",
    "enabledMcpjsonServers",
    "disabledMcpjsonServers",
    "skillOverrides",
];

pub(super) fn read(found: &mut Findings, places: &ImportLocations) {
    let given = places.given("CLAUDE_CONFIG_DIR");
    let state_path = given.as_ref().unwrap_or(&places.user_home).join(".claude.json");
    let folder = given.unwrap_or_else(|| places.user_home.join(".claude"));
    let state = found.load(&state_path, read_state);
    let mut user = Rules { holders: vec![state.clone()], is_incomplete: false };
    user.add_file(found, &folder.join("settings.json"));
    let convert = ForeignServer::convert_json;
    let mut own = found.servers_under((&state, SERVERS), &state_path, None, convert);
    own.iter_mut().for_each(|server| user.restrict(server));

    let mut projects = BTreeMap::from([(places.folder.clone(), &Value::Null)]);
    let listed = state.get("projects").into_iter().flat_map(Value::entries);
    projects.extend(listed.map(|(path, project)| (PathBuf::from(path), project)));
    let mut settings = Vec::new();
    for (project, record) in projects {
        let mut rules = Rules { holders: vec![record.clone()], is_incomplete: false };
        let mut servers =
            found.servers_under((record, SERVERS), &state_path, Some(&project), convert);
        if project.is_absolute() && project.is_dir() {
            for name in ["settings.json", "settings.local.json"] {
                let path = below(&project, &[".claude", name]);
                rules.add_file(found, &path);
                // The home folder is often a project too.
                if path != folder.join("settings.json") {
                    settings.push((path, Some(project.clone())));
                }
            }
            servers.extend(checked_in_servers(found, &project, &user, &rules));
        }
        for server in &mut servers {
            user.restrict(server);
            rules.restrict(server);
        }
        // In Hermes a server has one switch and one filter, so a restriction from any project
        // applies everywhere.
        rules.is_incomplete = false;
        own.iter_mut().for_each(|server| rules.restrict(server));
        found.servers.extend(servers);
    }
    found.servers.splice(..0, own);
    let managed = PathBuf::from(match places.system {
        "windows" => r"C:\Program Files\ClaudeCode",
        "macos" => "/Library/Application Support/ClaudeCode",
        _ => "/etc/claude-code",
    });
    let drop_ins = children(&managed.join("managed-settings.d")).into_iter();
    let drop_ins = drop_ins.filter(|path| path.extension().is_some_and(|it| it == "json"));
    settings.splice(..0, drop_ins.map(|path| (path, None)));
    settings.insert(0, (managed.join("managed-settings.json"), None));
    settings.insert(0, (folder.join("settings.json"), None));
    for (path, project) in settings {
        let source = Source { path: &path, project: project.as_deref(), places };
        read_settings(found, &source);
    }
    for name in ["agents", "commands", "plugins", "rules"] {
        if folder.join(name).is_dir() {
            found.skip(&format!("{name}/"), &folder);
        }
    }

    let skills = Skills::under(&[folder.join("skills")]);
    found.problems.extend(skills.problems);
    for skill in skills.found {
        let is_on = !user.hides_skill(&skill.name);
        found.skills.push((skill, is_on));
    }
    found.instructions = Some(folder.join("CLAUDE.md")).filter(|path| path.exists());
    found.looked_in.push(folder);
}

/// Imports the deny rules of a settings file, and lists its other settings as not imported.
fn read_settings(found: &mut Findings, source: &Source) {
    let settings = read_json(source.path, &[ANY]).unwrap_or_else(|problem| {
        found.report(problem);
        Value::Null
    });
    let is_with_server = |found: &Findings, rule: &str| {
        found.servers.iter().any(|server| tool_in_rule(rule, &server.name).is_some())
    };
    for (key, value) in settings.entries() {
        match key.as_str() {
            "permissions" => permissions::read(found, value, source, is_with_server),
            "sandbox" => permissions::read_sandbox(found, value, source),
            "hooks" => found.skip_each(key, value, source.path),
            "$schema" => {}
            key if RULE_KEYS.contains(&key) => {}
            key => found.skip(key, source.path),
        }
    }
}

fn read_state(path: &Path) -> Result<Value> {
    let keys = RULE_KEYS.into_iter().chain([SERVERS, TRUSTED]);
    let wanted: Vec<_> = keys.flat_map(|key| [vec![key], vec!["projects", ANY, key]]).collect();
    read_json_parts(&TextFile::read_up_to(path, STATE_LIMIT_KIB)?, &wanted)
}

/// Anyone who can commit to a project can write its `.mcp.json` and its settings, so those
/// approve a server only in a folder that the user has trusted.
fn checked_in_servers(
    found: &mut Findings,
    project: &Path,
    user: &Rules,
    rules: &Rules,
) -> Vec<ForeignServer> {
    let path = project.join(".mcp.json");
    if !path.exists() {
        return Vec::new();
    }
    let file = found.load(&path, |path| read_json(path, &[SERVERS]));
    let is_trusted = rules.holders[0].get(TRUSTED).and_then(Value::as_bool) == Some(true);
    let convert = ForeignServer::convert_json;
    let mut servers = found.servers_under((&file, SERVERS), &path, Some(project), convert);
    for server in &mut servers {
        let is_approved = is_trusted && [user, rules].iter().any(|it| it.approves(&server.name));
        let is_rejected =
            [user, rules].iter().any(|it| it.lists("disabledMcpjsonServers", &server.name));
        if !is_approved || is_rejected {
            server.switch_off();
        }
    }
    servers
}

/// What the settings of the user, or of one project, say about servers and skills.
struct Rules {
    holders: Vec<Value>,
    /// A file could not be read, and may have held a restriction.
    is_incomplete: bool,
}

impl Rules {
    fn add_file(&mut self, found: &mut Findings, path: &Path) {
        match read_json(path, &RULE_KEYS) {
            Ok(settings) => self.holders.push(settings),
            Err(problem) => {
                self.is_incomplete = true;
                found.report(problem);
            }
        }
    }

    fn texts(&self, path: &[&str]) -> impl Iterator<Item = &str> {
        self.holders.iter().filter_map(move |holder| holder.at(path)).flat_map(Value::scalars)
    }

    fn lists(&self, key: &str, name: &str) -> bool {
        self.texts(&[key]).any(|listed| listed == name || listed == plain_name(name))
    }

    fn approves(&self, name: &str) -> bool {
        self.lists("enabledMcpjsonServers", name)
            || self.texts(&["enableAllProjectMcpServers"]).last() == Some("true")
    }

    fn hides_skill(&self, name: &str) -> bool {
        self.texts(&["skillOverrides", name]).any(|it| it == "off" || it == "user-invocable-only")
    }

    fn restrict(&self, server: &mut ForeignServer) {
        let is_named_in = |key: &str| {
            let mut lists = self.holders.iter().filter_map(|holder| holder.get(key)).peekable();
            lists.peek()?;
            let mut rules = lists.flat_map(|list| (0..).map_while(|at| list.get(&format!("{at}"))));
            Some(rules.any(|rule| names_server(rule, server)))
        };
        if self.is_incomplete
            || self.lists("disabledMcpServers", &server.name)
            || is_named_in("deniedMcpServers") == Some(true)
            || is_named_in("allowedMcpServers") == Some(false)
        {
            server.switch_off();
        }
        server.exclude(self.tools("deny", &server.name));
        server.ask_before(self.tools("ask", &server.name));
    }

    /// The tools of `server` that rules such as `mcp__server__tool` name in `permissions`.
    fn tools(&self, list: &str, server: &str) -> Vec<String> {
        self.texts(&["permissions", list]).filter_map(|rule| tool_in_rule(rule, server)).collect()
    }
}

fn tool_in_rule(rule: &str, server: &str) -> Option<String> {
    let rule = rule.strip_prefix("mcp__")?.split('(').next()?;
    let plain = plain_name(server);
    if let Some(tool) = rule.strip_prefix(&format!("{plain}__")) {
        return Some(tool.to_owned());
    }
    let (servers, tool) = rule.split_once("__").unwrap_or((rule, "*"));
    Patterns::new(vec![servers.to_owned()]).matches(&plain).then(|| tool.to_owned())
}

/// Whether an item of `allowedMcpServers` or `deniedMcpServers` means this server.
fn names_server(rule: &Value, server: &ForeignServer) -> bool {
    let words = ["command", "args"].into_iter().filter_map(|key| server.entry.get(key));
    let words: Vec<_> = words.flat_map(Value::scalars).collect();
    let address = rule.word("serverUrl").zip(server.entry.word("url"));
    rule.word("serverName") == Some(&server.name)
        || rule.get("serverCommand").is_some_and(|command| command.scalars() == words)
        || address.is_some_and(|(pattern, url)| Patterns::new(vec![pattern.into()]).matches(url))
}

/// A server's name as it stands in the names of its tools.
fn plain_name(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}
