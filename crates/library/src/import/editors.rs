//! Claude Desktop, Cursor and VS Code.

use std::path::Path;

use hermes_config::yaml::Value;
use hermes_secrets::{find_secrets, is_secret_name};

use super::editor_switches::Switches;
use super::formats::read_json;
use super::locations::{below, children};
use super::permissions::{self, Source};
use super::{Findings, ForeignServer, ImportLocations};

/// These settings only say what needs approval. They forbid nothing, so they are not imported.
const VSCODE_RULES: [&str; 3] = [
    "chat.tools.terminal.autoApprove",
    "chat.tools.edits.autoApprove",
    "chat.tools.urls.autoApprove",
];

/// Either of these settings can switch off all servers.
const VSCODE_ACCESS: &str = "chat.mcp.access";
const VSCODE_SWITCH: &str = "chat.mcp.enabled";

pub(super) fn read_claude_desktop(found: &mut Findings, places: &ImportLocations) {
    let file = ["Claude", "claude_desktop_config.json"];
    let packaged = places.packaged_settings("Claude_").into_iter();
    for settings in packaged.chain([places.settings()]) {
        read_file(found, &below(&settings, &file), None);
    }
}

pub(super) fn read_cursor(found: &mut Findings, places: &ImportLocations) {
    let file = [".cursor", "mcp.json"];
    read_file(found, &below(&places.user_home, &file), None);
    read_file(found, &below(&places.folder, &file), Some(&places.folder));
    let mut switches = Switches::default();
    switches.read_editor(found, &below(&places.settings(), &["Cursor", "User"]));
    switches.read_cursor_command(found, &places.user_home.join(".cursor"));
    switches.apply(found, 0);
    for (folder, name, project) in [
        (&places.user_home, "cli-config.json", None),
        (&places.folder, "cli.json", Some(places.folder.as_path())),
    ] {
        let path = below(folder, &[".cursor", name]);
        let hooks = below(folder, &[".cursor", "hooks.json"]);
        let settings = found.load(&path, |path| read_json(path, &["permissions"]));
        let rules = settings.get("permissions").unwrap_or(&Value::Null);
        permissions::read_cursor(found, rules, &Source { path: &path, project, places });
        let settings = found.load(&hooks, |path| read_json(path, &["hooks"]));
        found.skip_each("hooks", settings.get("hooks").unwrap_or(&Value::Null), &hooks);
    }
    if places.folder.join(".cursorignore").is_file() {
        found.skip(".cursorignore", &places.folder);
    }
}

pub(super) fn read_vscode(found: &mut Findings, places: &ImportLocations) {
    let mut all_switches = Vec::new();
    for edition in ["Code", "Code - Insiders", "VSCodium"] {
        let user = below(&places.settings(), &[edition, "User"]);
        if edition == "Code" || user.is_dir() {
            let first = found.servers.len();
            let mut switches = Switches::default();
            let profiles = children(&user.join("profiles")).into_iter().filter(|it| it.is_dir());
            for profile in [user.clone()].into_iter().chain(profiles) {
                read_vscode_folder(found, &profile, None);
            }
            switches.read_editor(found, &user);
            switches.apply(found, first);
            all_switches.push(switches);
        }
    }
    let first = found.servers.len();
    read_vscode_folder(found, &places.folder.join(".vscode"), Some(&places.folder));
    read_file(found, &below(&places.user_home, &[".copilot", "mcp-config.json"]), None);
    read_file(found, &places.folder.join(".mcp.json"), Some(&places.folder));
    all_switches.iter().for_each(|switches| switches.apply(found, first));
}

fn read_vscode_folder(found: &mut Findings, folder: &Path, project: Option<&Path>) {
    let first = found.servers.len();
    read_file(found, &folder.join("mcp.json"), project);
    let settings = read_file(found, &folder.join("settings.json"), project);
    if settings.word(VSCODE_ACCESS) == Some("none")
        || settings.get(VSCODE_SWITCH).and_then(Value::as_bool) == Some(false)
    {
        let servers = found.servers.iter_mut().skip(first);
        servers.filter(|it| it.refusal.is_none()).for_each(ForeignServer::switch_off);
    }
}

/// These programs keep their approvals where we cannot read them, so a project's servers come
/// switched off. It returns what it has read.
fn read_file(found: &mut Findings, path: &Path, project: Option<&Path>) -> Value {
    let keys = ["mcpServers", "servers", "inputs", "mcp", "mcp.servers", "mcp.inputs"];
    let keys = [&keys[..], &VSCODE_RULES, &[VSCODE_ACCESS, VSCODE_SWITCH]].concat();
    let file = found.load(path, |path| read_json(path, &keys));
    VSCODE_RULES.iter().filter(|key| file.get(key).is_some()).for_each(|key| found.skip(key, path));
    let block = file.get("mcp").unwrap_or(&Value::Null);
    let inputs = file.get("inputs").or(block.get("inputs")).or(file.get("mcp.inputs"));
    let input_defaults = inputs.map(input_defaults).unwrap_or_default();
    let sections =
        [(&file, "mcpServers"), (&file, "servers"), (block, "servers"), (&file, "mcp.servers")];
    for section in sections {
        for mut server in found.servers_under(section, path, project, ForeignServer::convert_json) {
            server.input_defaults.clone_from(&input_defaults);
            if project.is_some() {
                server.switch_off();
            }
            found.servers.push(server);
        }
    }
    file
}

/// A default is written into the config, so one that may be a secret is not taken.
fn input_defaults(inputs: &Value) -> Vec<(String, String)> {
    let Value::List(inputs) = inputs else { return Vec::new() };
    let default_of = |input: &Value| {
        let id = input.word("id")?;
        let default = input.word("default")?;
        let is_secret = input.get("password").and_then(Value::as_bool) == Some(true)
            || is_secret_name(id)
            || !find_secrets(id, default).is_empty();
        (!is_secret && !default.contains(['{', '}'])).then(|| (id.to_owned(), default.to_owned()))
    };
    inputs.iter().filter_map(default_of).collect()
}
