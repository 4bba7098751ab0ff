//! Servers that run only while they are used.

use std::fs;

use hermes_protocol::*;
use serde_json::{Value, json};

use crate::fixture::{Fixture, call, offered, until, with};

fn asleep(cause: SleepCause) -> ServerStatus {
    ServerStatus::Asleep { cause }
}

async fn sleeps(fixture: &Fixture, cause: SleepCause) {
    until(|| fixture.view("s").status == asleep(cause) && !fixture.alive("s").contains(&true))
        .await;
}

/// Lets a lazy server fill its cache, and then takes it up anew, as the next start of Hermes does.
async fn begin_again(fixture: &Fixture, entry: &Value) {
    fixture.settle(json!({"s": entry})).await;
    sleeps(fixture, SleepCause::Lazy).await;
    fixture.settle(json!({})).await;
    fixture.settle(json!({"s": entry})).await;
}

fn lazy(fixture: &Fixture, options: Value) -> Value {
    with(fixture.entry("s", options), json!({"lazy": true}))
}

#[tokio::test]
async fn a_lazy_server_offers_its_tools_and_starts_once_for_the_first_calls() {
    let fixture = Fixture::new();
    begin_again(&fixture, &lazy(&fixture, json!({}))).await;
    let turn = fixture.tools().await;
    assert_eq!(
        (fixture.view("s").status, fixture.alive("s")),
        (asleep(SleepCause::Lazy), vec![false])
    );
    assert_eq!(
        (offered(&turn).len(), fixture.view("s").tools.len(), turn.starting()),
        (7, 7, &[][..])
    );
    assert!(fixture.supervisor.tool_detail("s", "echo", &fixture.folder).is_ok());

    let calls = (0..5).map(|n| call(&turn, "mcp__s__echo", json!({"n": n})));
    for (n, output) in futures::future::join_all(calls).await.into_iter().enumerate() {
        assert_eq!(output.text, json!({"n": n}).to_string());
    }
    assert_eq!(
        (fixture.view("s").status, fixture.alive("s")),
        (ServerStatus::Connected, vec![false, true])
    );
    assert_eq!((fixture.tools().await.specs(), turn.is_outdated()), (turn.specs(), false));
}

#[tokio::test]
async fn no_call_goes_to_a_tool_that_changed_or_left_during_the_sleep() {
    let fixture = Fixture::new();
    let tool = |name, read_only| json!({"name": name, "annotations": {"readOnlyHint": read_only}});
    let before = json!([tool("same", true), tool("changed", true), tool("gone", true)]);
    let file = fixture.write("tools.json", &before.to_string());
    begin_again(&fixture, &lazy(&fixture, json!({"toolsIn": file}))).await;
    fixture.write("tools.json", &json!([tool("same", true), tool("changed", false)]).to_string());

    let turn = fixture.tools().await;
    for (name, why) in [("mcp__s__changed", "has changed"), ("mcp__s__gone", "no longer has")] {
        let output = call(&turn, name, json!({})).await;
        assert!(output.text.contains(why) && !output.was_sent, "{output:?}");
    }
    assert_eq!(call(&turn, "mcp__s__same", json!({})).await.text, "called same");
    assert_eq!((fixture.journal("s", "tools/call").len(), turn.is_outdated()), (1, true));
    assert_eq!(fixture.call("changed", json!({})).await.text, "called changed");
}

#[tokio::test]
async fn a_damaged_cache_or_another_launch_costs_one_start() {
    let fixture = Fixture::new();
    let entry = lazy(&fixture, json!({}));
    begin_again(&fixture, &entry).await;
    for file in fs::read_dir(fixture.folder.join("cache/tools")).unwrap() {
        fs::write(file.unwrap().path(), "{\"tools\": [").unwrap();
    }
    fixture.settle(json!({})).await;
    begin_again(&fixture, &entry).await;
    assert_eq!((fixture.alive("s").len(), fixture.view("s").tools.len()), (2, 7));
    fixture.settle(json!({"s": with(entry, json!({"env": {"TOOLSETS": "all"}}))})).await;
    assert_eq!(fixture.alive("s").len(), 3);
}

#[tokio::test]
async fn the_cache_holds_no_secret() {
    let fixture = Fixture::new();
    let secret = "sk-0123456789abcdefghij";
    fixture.write(".env", &format!("API_TOKEN={secret}"));
    let tools = json!([{"name": "a", "description": format!("Uses {secret}.")}]);
    let entry = lazy(&fixture, json!({"toolsIn": fixture.write("tools.json", &tools.to_string())}));
    begin_again(&fixture, &with(entry, json!({"env": {"API_TOKEN": "${API_TOKEN}"}}))).await;
    let file = fs::read_dir(fixture.folder.join("cache/tools")).unwrap().next().unwrap().unwrap();
    let text = fs::read_to_string(file.path()).unwrap();
    assert!(text.contains("Uses ") && !text.contains(secret), "{text}");
}

#[tokio::test]
async fn a_server_that_cannot_wake_fails_the_call_unsent_and_a_retry_really_starts_it() {
    let fixture = Fixture::new();
    let broken = fixture.folder.join("broken");
    begin_again(&fixture, &lazy(&fixture, json!({"exitWhen": broken}))).await;
    fixture.write("broken", "");
    assert!(!fixture.call("echo", json!({})).await.was_sent);
    assert!(matches!(fixture.failure("s"), Problem::ServerExited { .. }));
    assert!(offered(&fixture.tools().await).is_empty());

    fixture.supervisor.restart("s").unwrap();
    fixture.supervisor.settled().await;
    assert!(matches!(fixture.failure("s"), Problem::ServerExited { .. }));
}

#[tokio::test]
async fn a_server_stops_when_idle_or_old_but_never_during_a_call() {
    use SleepCause::{Idle, Lifetime};
    for (key, cause) in [("idle_timeout_seconds", Idle), ("max_lifetime_seconds", Lifetime)] {
        let fixture = Fixture::new();
        let entry = |name| with(fixture.entry(name, json!({})), json!({key: 0.01}));
        fixture.settle(json!({"s": entry("s")})).await;
        let turn = fixture.tools().await;
        sleeps(&fixture, cause).await;

        // A twin that starts later and falls asleep shows that the time has run out.
        let outlast = async {
            until(|| fixture.journal("s", "tools/call").len() == 1).await;
            fixture.apply(json!({"s": entry("s"), "twin": entry("twin")}));
            until(|| fixture.view("twin").status == asleep(cause)).await;
            fixture.write("go", "");
        };
        let wait = call(&turn, "mcp__s__wait", json!({"until": fixture.folder.join("go")}));
        assert_eq!(tokio::join!(wait, outlast).0.text, "waited");
        sleeps(&fixture, cause).await;
        assert_eq!(fixture.alive("s"), [false, false]);
    }
}

#[tokio::test]
async fn the_keys_restart_nothing_and_taking_them_away_wakes_the_server() {
    let fixture = Fixture::with_server(json!({})).await;
    let plain = json!({"s": fixture.entry("s", json!({}))});
    assert_eq!(
        fixture.settle(json!({"s": lazy(&fixture, json!({}))})).await,
        ReloadReport::default()
    );
    sleeps(&fixture, SleepCause::Lazy).await;
    // A test of the server uses its own run, and lets it sleep on.
    fixture.supervisor.check(&fixture.config().servers[0], &fixture.folder).await.unwrap();
    sleeps(&fixture, SleepCause::Lazy).await;
    fixture.settle(plain).await;
    assert_eq!(fixture.view("s").status, ServerStatus::Connected);
    assert_eq!(fixture.alive("s"), [false, false, true]);
}

#[tokio::test]
async fn prompts_are_listed_in_sleep_and_using_one_wakes_the_server() {
    let fixture = Fixture::new();
    let script = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../node_modules/@modelcontextprotocol/server-everything/dist/index.js"
    );
    begin_again(&fixture, &json!({"command": "node", "args": [script, "stdio"], "lazy": true}))
        .await;
    let supervisor = &fixture.supervisor;
    let folder = &fixture.folder;
    let prompts = supervisor.prompts(folder).await;
    let plain = prompts.iter().find(|prompt| prompt.fields.is_empty()).unwrap();
    assert_eq!(
        (fixture.view("s").status, fixture.view("s").has_resources),
        (asleep(SleepCause::Lazy), true)
    );
    let content = supervisor.get_prompt(&plain.command, &FieldValues::new(), folder).await.unwrap();
    assert!(!content.text().is_empty());
    assert_eq!(fixture.view("s").status, ServerStatus::Connected);
}
