use hermes_platform::process::SearchPath;
use hermes_protocol::*;
use serde_json::{Value, json};

use crate::fixture::{Fixture, SCRIPT, offered, tools_named, until, with};

#[cfg(unix)]
fn program(path: &std::path::Path, script: &str) {
    use std::os::unix::fs::PermissionsExt;
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    // Written by another process: a file that we hold open while a test forks cannot be run.
    let text = format!("#!/bin/sh\n{script}\n");
    let write = ["-c", r#"printf %s "$1" > "$0""#, path.to_str().unwrap(), &text];
    assert!(std::process::Command::new("sh").args(write).status().unwrap().success());
    std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o755)).unwrap();
}

#[cfg(unix)]
#[tokio::test]
async fn a_program_on_the_login_shells_path_only_or_in_a_folder_with_spaces_is_found() {
    let tools = tempfile::tempdir().unwrap();
    let folder = tools.path().join("My Tools");
    program(&folder.join("only-here"), &format!("exec node '{SCRIPT}'"));
    let fixture =
        Fixture::with_path(SearchPath::inherited().with_login_shell(folder.to_str().unwrap()));
    let servers =
        json!({"s": {"command": "only-here"}, "t": {"command": folder.join("only-here")}});
    fixture.settle(servers).await;

    assert_eq!(fixture.view("t").status, ServerStatus::Connected);
    let seen: Value = serde_json::from_str(&fixture.call("inspect", json!({})).await.text).unwrap();
    assert!(seen["env"]["PATH"].as_str().unwrap().starts_with(folder.to_str().unwrap()));
}

#[tokio::test]
async fn a_missing_program_is_named_with_where_to_get_it() {
    let fixture = Fixture::new();
    fixture
        .settle(json!({"s": {"command": "npx -y some-server", "env": {"PATH": fixture.folder}}}))
        .await;
    let source = ProgramSource { product: "Node.js".into(), url: "https://nodejs.org".into() };
    let expected = Problem::ProgramMissing { program: "npx".into(), comes_with: Some(source) };
    assert_eq!(fixture.failure("s"), expected);
}

#[test]
fn npx_is_known_under_its_windows_name_too() {
    let commands = ["npx.cmd", "NPX.CMD", "tools/uvx.exe", "my-server.exe"];
    assert_eq!(commands.map(hermes_platform::process::may_download), [true, true, true, false]);
}

#[tokio::test]
async fn a_file_that_cannot_be_run_and_a_missing_cwd_each_say_so() {
    let fixture = Fixture::new();
    let file = fixture.write("server.txt", "");
    fixture
        .settle(json!({"file": {"command": file}, "cwd": {"command": "node", "cwd": "gone"}}))
        .await;
    assert!(matches!(fixture.failure("file"), Problem::ProgramFailed { .. }));
    let path = fixture.folder.join("gone").display().to_string();
    assert_eq!(fixture.failure("cwd"), Problem::FolderMissing { path });
}

#[tokio::test]
async fn a_server_that_exits_at_start_fails_with_its_code_and_last_words_masked() {
    let fixture = Fixture::new();
    fixture.write(".env", "SERVICE_TOKEN=tok-1234567890abcdef\n");
    let exit =
        json!({"code": 3, "stderr": "\u{1b}[31mError:\u{1b}[0m bad token\n\ntok-1234567890abcdef"});
    fixture.settle(json!({"s": fixture.entry("s", json!({"exit": exit, "child": true}))})).await;

    let stderr = format!("Error: bad token\n{MASK}");
    assert_eq!(fixture.failure("s"), Problem::ServerExited { exit_code: Some(3), stderr });
    assert_eq!(fixture.alive("s"), [false, false]);
    assert!(fixture.view("s").enabled);
}

#[tokio::test]
async fn megabytes_on_stderr_block_nothing_and_the_tail_is_in_the_log() {
    let fixture =
        Fixture::with_server(json!({"stderrBytes": 3_000_000, "stderr": "the end\n"})).await;
    assert_eq!(fixture.call("echo", json!({"a": 1})).await.text, r#"{"a":1}"#);
    until(|| fixture.log("s", LogSource::Stderr).last().is_some_and(|line| line == "the end"))
        .await;
    assert_eq!(fixture.supervisor.log("s").unwrap().len(), 1000);
}

#[tokio::test]
async fn noise_on_stdout_is_skipped_and_logged() {
    let noise = "\u{feff}Welcome!\r\n\n  \n{\"level\":\"info\"}\nLoading... ";
    let fixture = Fixture::with_server(json!({"stdoutNoise": noise})).await;
    assert_eq!(fixture.view("s").status, ServerStatus::Connected);
    assert_eq!(
        fixture.log("s", LogSource::Stdout),
        ["Welcome!", r#"{"level":"info"}"#, "Loading..."]
    );

    let fixture = Fixture::with_server(json!({"stdoutNoise": "\u{feff}"})).await;
    assert_eq!(fixture.view("s").status, ServerStatus::Connected);
}

#[tokio::test]
async fn a_server_that_hangs_holds_up_nobody_and_joins_the_turn_after_it_answers() {
    let fixture = Fixture::new();
    let go = fixture.folder.join("go");
    fixture.apply(json!({
        "late": fixture.entry("late", json!({"startWhen": go, "tools": tools_named(&["b"])})),
        "quick": fixture.entry("quick", json!({"tools": tools_named(&["a"])})),
    }));
    until(|| fixture.view("quick").status == ServerStatus::Connected).await;
    let first = fixture.tools().await;
    assert_eq!(
        (offered(&first), first.starting()),
        (vec!["mcp__quick__a".to_owned()], &["late".into()][..])
    );

    fixture.write("go", "");
    fixture.supervisor.settled().await;
    assert_eq!(offered(&first), ["mcp__quick__a"]);
    assert_eq!(offered(&fixture.tools().await), ["mcp__late__b", "mcp__quick__a"]);
}

#[cfg(unix)]
#[tokio::test]
async fn a_download_that_outlasts_the_connect_timeout_is_never_killed() {
    let fixture = Fixture::new();
    let npx = fixture.folder.join("bin/npx");
    program(&npx, r#"exec node "$@""#);
    let entry = fixture.entry("s", json!({"startWhen": fixture.folder.join("installed")}));
    fixture.settle(json!({"s": with(entry, json!({"command": npx, "connect_timeout": 1}))})).await;
    let installing = |seconds| ServerStatus::Overdue {
        problem: Problem::ServerInstalling { seconds, program: npx.display().to_string() },
    };
    assert_eq!(fixture.view("s").status, installing(1));

    fixture.supervisor.keep_waiting("s").unwrap();
    assert_eq!(fixture.view("s").status, ServerStatus::Connecting);
    fixture.supervisor.settled().await;
    assert_eq!(fixture.view("s").status, installing(2));

    fixture.write("installed", "");
    until(|| fixture.view("s").status == ServerStatus::Connected).await;
    assert_eq!(fixture.alive("s"), [true]);
}

#[tokio::test]
async fn one_malformed_entry_or_unset_variable_stops_only_its_own_server() {
    let fixture = Fixture::new();
    let good = |name| fixture.entry(name, json!({}));
    fixture
        .settle(json!({
            "a": good("a"),
            "malformed": with(good("malformed"), json!({"timeout": "soon"})),
            "unset": with(good("unset"), json!({"env": {"KEY": "${NO_SUCH_TOKEN}"}})),
            "off": with(good("off"), json!({"enabled": false})),
            "b": good("b"),
        }))
        .await;
    assert!(
        matches!(fixture.failure("malformed"), Problem::InvalidValue { key, .. } if key.ends_with("timeout"))
    );
    assert_eq!(fixture.failure("unset"), Problem::VariableUnset { name: "NO_SUCH_TOKEN".into() });
    assert_eq!(fixture.view("off").status, ServerStatus::Disabled);
    let starts = ["a", "malformed", "unset", "off", "b"].map(|name| fixture.alive(name));
    assert_eq!(starts, [vec![true], vec![], vec![], vec![], vec![true]]);
}

#[tokio::test]
async fn an_http_server_gets_its_headers_and_a_refusal_or_an_outage_is_named() {
    let fixture = Fixture::new();
    fixture.write(".env", "DOCS_TOKEN=right-1234567890\n");
    let (mut server, url) = fixture.http_server(json!({"token": "right-1234567890"})).await;
    let entry =
        |token| json!({"url": url, "headers": {"Authorization": format!("Bearer {token}")}});
    fixture.settle(json!({"s": entry("${DOCS_TOKEN}"), "wrong": entry("wrong")})).await;
    assert_eq!(fixture.call("echo", json!({"a": 1})).await.text, r#"{"a":1}"#);
    assert_eq!(fixture.failure("wrong"), Problem::ServerUnauthorized);

    server.kill().await.unwrap();
    fixture.settle(json!({"down": {"url": format!("{url}?key=abc")}})).await;
    let origin = url.trim_end_matches("/mcp");
    assert!(matches!(fixture.failure("down"), Problem::Unreachable { url, .. } if url == origin));
}

#[tokio::test]
async fn a_test_uses_the_running_process_and_leaves_none_of_its_own() {
    let fixture = Fixture::new();
    let off = with(fixture.entry("off", json!({})), json!({"enabled": false}));
    fixture.settle(json!({"s": fixture.entry("s", json!({})), "off": off})).await;
    for server in &fixture.config().servers {
        let check = fixture.supervisor.check(server, &fixture.folder).await.unwrap();
        assert_eq!((check.implementation.as_str(), check.tools.len()), ("scripted 1.0.0", 7));
    }
    until(|| fixture.alive("off") == [false]).await;
    assert_eq!(fixture.alive("s"), [true]);
}
