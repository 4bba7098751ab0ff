//! Servers, skills and instructions from other programs' files.

mod claude_code;
pub mod machine;
mod rules;
mod switches;

use std::fs;

use hermes_protocol::ImportSource::{ClaudeCode, ClaudeDesktop, Codex, Cursor, Vscode};
use proptest::prelude::*;
use serde_json::json;

use self::machine::{Machine, TOKEN, savings, write};
use crate::scratch::Scratch;

#[test]
fn vscode_inputs_become_variables_and_a_sandboxed_or_project_server_comes_off() {
    let machine = Machine::new();
    let user = json!({
        "inputs": [{"id": "api-key", "password": true, "default": TOKEN}, {"id": "zone", "default": "eu"}],
        "servers": {
            "s": {"command": "x", "args": ["${input:zone}"], "env": {"K": "${input:api-key}"}, "envFile": "e"},
            "boxed": {"command": "x", "args": ["${command:pick}"], "sandboxEnabled": true},
        },
    });
    machine.json(".config/Code/User/mcp.json", user);
    machine.json(
        ".config/Code/User/settings.json",
        json!({"mcp": {"servers": {"old": {"command": "y"}}}}),
    );
    let project = json!({"command": "z", "args": ["${workspaceFolder}"], "cwd": "sub"});
    machine.json("work/.vscode/mcp.json", json!({"servers": {"s": project}}));
    assert_eq!(
        machine.import(Vscode).join(","),
        "+s, left envFile, needs MCP_S_API_KEY,+boxed, off, left sandboxEnabled, left ${command:…},\
         +old,+s-work, off"
    );
    assert_eq!(machine.launch("s-work"), "z | ~/work | cwd ~/work/sub");
    write(&machine.ours.home.env_path(), "MCP_S_API_KEY=typed\n");
    assert_eq!(machine.launch("s"), "x | eu | env K=typed");
    assert_eq!(machine.import(Vscode)[0], "=s");
}

#[test]
fn codex_keys_become_ours_however_the_file_is_saved() {
    let text = format!(
        r#"model = "x"
[mcp_servers.local]
command = 'C:\tools\café.exe'
env_vars = ["OUTER", {{ name = "FAR", source = "local" }}]
startup_timeout_ms = 2_500
tool_timeout_sec = 45.5
enabled_tools = ["read", "write"]
disabled_tools = ["write"]
default_tools_approval_mode = "writes"
required = true
env = {{ API_KEY = "{TOKEN}" }}
tools.read.approval_mode = "prompt"
[mcp_servers."far"]
url = "http://localhost/mcp"
enabled = false
enabled_tools = []
scopes = ["a", "b"]
bearer_token_env_var = "FAR"
http_headers = {{ X-Zone = "eu", x-org = "old" }}
env_http_headers = {{ X-Org = "OUTER" }}
[mcp_servers.slip]
url = "http://localhost/mcp"
bearer_token_env_var = "{TOKEN}"
"#
    );
    let copied = text.replace("_tools = ", "_tools\u{a0}=\u{a0}").replace('\n', "\r");
    for saved in savings(&text).into_iter().chain([copied.into()]) {
        let mut machine = Machine::new();
        machine.ours = Scratch::empty().with_env("OUTER=o\nFAR=f\n");
        machine.places.environment.insert("CODEX_HOME".into(), machine.path("cx"));
        assert_eq!(
            machine.write("cx/config.toml", saved).import(Codex).join(","),
            "+local MCP_LOCAL_API_KEY, left required,+far, off,\
             -slip: `bearer_token_env_var` must be a variable name, with no `=` in it"
        );
        let words = format!(r"C:\tools\café.exe | env API_KEY={TOKEN} | env OUTER=o | env FAR=f");
        assert_eq!(machine.launch("local"), words);
        let local = machine.ours.entry("local");
        let limits = (local.connect_timeout.as_millis(), local.timeout.as_millis());
        assert_eq!(limits, (2500, 45500));
        assert!(local.filter.allows("read") && !local.filter.allows("write"));
        assert_eq!(machine.get("local.tools.ask"), json!(["read"]));
        assert_eq!(
            machine.launch("far"),
            "http://localhost/mcp | X-Zone: eu | X-Org: o | Authorization: Bearer f"
        );
        assert!(machine.ours.entry("far").filter.allows_nothing());
        assert_eq!(machine.ours.remote("far").oauth_if_asked.scope.unwrap(), "a b");
    }
}

#[test]
fn json_reads_the_same_on_every_system_however_it_is_saved() {
    let text = "// mine\n{\n\t\"mcpServers\": { /* one */\n\u{a0}\"s\": {\"command\": \"café\",\n\
        \"args\": [\"//a,]\", 1.10, \"\\ud83d\\ude00\",], \"disabled\": false// no\n,},\n},\n}\n";
    let places = [
        (Cursor, "linux", ".cursor/mcp.json"),
        (ClaudeDesktop, "linux", ".config/Claude/claude_desktop_config.json"),
        (ClaudeDesktop, "macos", "Library/Application Support/Claude/claude_desktop_config.json"),
        (Vscode, "windows", "AppData/Roaming/Code - Insiders/User/profiles/1a/mcp.json"),
        (ClaudeCode, "windows", ".claude.json"),
        (
            ClaudeDesktop,
            "windows",
            "AppData/Local/Packages/Claude_x/LocalCache/Roaming/Claude/claude_desktop_config.json",
        ),
    ];
    let saved = savings(text).into_iter().chain([text.replace('\n', "\r").into()]);
    for ((source, system, path), saved) in places.into_iter().zip(saved) {
        let mut machine = Machine::new();
        machine.places.system = system;
        let nothing = machine.write(path, "\n").preview(source).unwrap_err();
        assert!(nothing.next_step().unwrap().contains(&machine.path(path)), "{nothing:?}");
        assert_eq!(machine.write(path, saved).import(source), ["+s"], "{path}");
        assert_eq!(machine.launch("s"), "café | //a,] | 1.10 | 😀");
    }
}

#[test]
fn a_broken_file_is_named_with_its_line_and_never_quoted() {
    let machine = Machine::new();
    for (text, end) in [
        (format!("\"{TOKEN}\""), "the file must be one JSON object, between { and }"),
        (format!("{{\n\"é\": {TOKEN}}}"), "line 2, column 6: expected value"),
        (format!("{{“{TOKEN}”: 1}}"), "line 1, column 2: it has curly quotes; use straight ones"),
        (r#"{"a": "C:\Users"}"#.into(), "a backslash must be written twice"),
        (format!("{{\"mcpServers\": [\"{TOKEN}\"]}}"), "`mcpServers` must map names to servers"),
        ("```json\n{}\n```".into(), "remove the ``` lines around the text"),
        (" ".repeat(2 << 20), "is larger than the limit of 1024 KiB"),
    ] {
        let lines = machine.write(".cursor/mcp.json", text).import(Cursor);
        assert!(lines.len() == 1 && lines[0].ends_with(end), "{lines:?}");
    }
    let legacy = b"{\"mcpServers\": {\"a\": {\"command\": \"caf\xe9\"}, \"b\": {\"command\": \"x\"}}} // \xe9";
    let lines = machine.write(".cursor/mcp.json", legacy).import(Cursor);
    assert!(lines[0].ends_with("save the file as UTF-8") && lines[1] == "+b", "{lines:?}");
    let lines = machine.write(".codex/config.toml", format!("a = 1\nkey = {TOKEN}")).import(Codex);
    assert!(lines[0].starts_with("~/.codex/config.toml has an error at line 2"), "{lines:?}");

    let state = json!({"history": "x".repeat(2 << 20), "mcpServers": {"s": {"command": "x"}}});
    assert_eq!(machine.json(".claude.json", state).import(ClaudeCode), ["+s"]);
    let file = fs::File::options().write(true).open(machine.path(".claude.json")).unwrap();
    file.set_len(129 << 20).unwrap();
    assert_eq!(
        machine.import(ClaudeCode),
        ["~/.claude.json is larger than the limit of 131072 KiB"]
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: prop::test_runner::RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_arguments_arrive_as_written(args in prop::collection::vec("[ -#%-}é中\n\t\u{85}]{0,12}", 1..4)) {
        let machine = Machine::new();
        let list: String = args.iter().map(|arg| format!("{}, /* \" */", json!(arg))).collect();
        let text = format!(r#"{{"mcpServers": {{"s": {{"command": "x", "args": [{list}]}}}}}}"#);
        prop_assert!(machine.write(".cursor/mcp.json", text).import(Cursor)[0].starts_with("+s"));
        prop_assert_eq!(&machine.ours.launch("s")[1..], args);
    }
}
