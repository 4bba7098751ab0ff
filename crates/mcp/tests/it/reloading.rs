use hermes_protocol::*;
use serde_json::{Value, json};

use crate::fixture::{Fixture, call, offered, tools_named, until, with};

fn names(list: &[&str]) -> Vec<String> {
    list.iter().map(|name| (*name).to_owned()).collect()
}

#[tokio::test]
async fn only_the_servers_whose_launch_changed_restart() {
    let fixture = Fixture::new();
    let entry = |name| fixture.entry(name, json!({}));
    let same = entry("same");
    let edited = entry("edited");
    let policy = entry("policy");
    fixture
        .settle(json!({"same": same, "edited": edited, "policy": policy, "gone": entry("gone")}))
        .await;
    let report = fixture
        .settle(json!({
            "new": entry("new"),
            "same": same,
            "edited": with(edited, json!({"env": {"A": "1"}})),
            "policy": with(policy, json!({"timeout": 5, "trust": "untrusted", "tools": {"include": "echo"}})),
        }))
        .await;

    let added = names(&["new"]);
    let removed = names(&["gone"]);
    let reconnected = names(&["edited"]);
    assert_eq!(report, ReloadReport { added, removed, reconnected });
    let alive = ["same", "policy", "new", "edited", "gone"].map(|name| fixture.alive(name));
    assert_eq!(alive, [vec![true], vec![true], vec![true], vec![false, true], vec![false]]);
}

#[tokio::test]
async fn switching_off_reloading_and_quitting_leave_no_process_even_of_a_stubborn_server() {
    let fixture = Fixture::new();
    let entry = fixture.entry("s", json!({"child": true, "stubborn": true}));
    fixture.settle(json!({"s": entry})).await;
    assert_eq!(fixture.alive("s"), [true, true]);

    fixture.settle(json!({"s": with(entry.clone(), json!({"enabled": false}))})).await;
    assert_eq!(
        (fixture.view("s").status, fixture.alive("s")),
        (ServerStatus::Disabled, vec![false; 2])
    );
    assert!(offered(&fixture.tools().await).is_empty());

    fixture.settle(json!({"s": entry})).await;
    fixture.supervisor.restart("s").unwrap();
    fixture.supervisor.settled().await;
    assert_eq!(fixture.alive("s"), [false, false, false, false, true, true]);

    fixture.supervisor.shutdown().await;
    assert_eq!(fixture.alive("s"), [false; 6]);
}

#[tokio::test]
async fn a_running_turn_keeps_a_removed_server_until_it_ends() {
    let fixture = Fixture::with_server(json!({})).await;
    let turn = fixture.tools().await;
    fixture.settle(json!({})).await;

    let view = fixture.view("s");
    assert_eq!((view.in_config, view.after_turn), (false, Some(PendingChange::Stops)));
    assert_eq!(turn.policy(&turn.find("mcp__s__echo").unwrap()).permission, Permission::Allow);
    assert_eq!(call(&turn, "mcp__s__echo", json!({"a": 1})).await.outcome, ToolOutcome::Done);
    assert!(offered(&fixture.tools().await).is_empty());

    drop(turn);
    fixture.supervisor.settled().await;
    assert_eq!(fixture.alive("s"), [false]);
    assert_eq!(fixture.supervisor.list(&[]).servers, []);
}

#[tokio::test]
async fn a_changed_server_restarts_after_its_turn_and_never_beside_its_old_process() {
    let fixture = Fixture::with_server(json!({})).await;
    let turn = fixture.tools().await;
    fixture
        .settle(json!({"s": fixture.entry("s", json!({"tools": tools_named(&["fresh"])}))}))
        .await;
    assert_eq!(
        (fixture.view("s").after_turn, fixture.alive("s")),
        (Some(PendingChange::Restarts), vec![true])
    );

    drop(turn);
    fixture.supervisor.settled().await;
    assert_eq!(fixture.alive("s"), [false, true]);
    assert_eq!(offered(&fixture.tools().await), ["mcp__s__fresh"]);
}

#[tokio::test]
async fn off_and_on_again_within_a_turn_restarts_nothing() {
    let fixture = Fixture::with_server(json!({})).await;
    let turn = fixture.tools().await;
    fixture
        .settle(json!({"s": with(fixture.entry("s", json!({})), json!({"enabled": false}))}))
        .await;
    fixture.settle(json!({"s": fixture.entry("s", json!({}))})).await;
    drop(turn);
    fixture.supervisor.settled().await;
    assert_eq!((fixture.view("s").after_turn, fixture.alive("s")), (None, vec![true]));
}

#[tokio::test]
async fn stop_now_ends_the_process_and_fails_the_call_in_flight() {
    let fixture = Fixture::with_server(json!({})).await;
    let turn = fixture.tools().await;
    let stop = async {
        until(|| fixture.journal("s", "tools/call").len() == 1).await;
        fixture.apply(json!({"s": with(fixture.entry("s", json!({})), json!({"enabled": false}))}));
        fixture.supervisor.stop_now("s").unwrap();
        fixture.supervisor.settled().await;
    };
    let (output, ()) = tokio::join!(call(&turn, "mcp__s__wait", json!({"until": "never"})), stop);
    assert_eq!((output.outcome, fixture.alive("s")), (ToolOutcome::Failed, vec![false]));
    assert!(output.text.contains("is not connected"), "{}", output.text);
}

#[tokio::test]
async fn a_turn_keeps_its_tools_but_goes_by_the_policy_of_the_moment() {
    let fixture = Fixture::with_server(json!({})).await;
    let turn = fixture.tools().await;
    let echo = turn.find("mcp__s__echo").unwrap();
    let entry = fixture.entry("s", json!({}));
    fixture.apply(json!({"s": with(entry.clone(), json!({"tools": {"exclude": ["e*"]}}))}));
    assert!(offered(&turn).contains(&"mcp__s__echo".into()));
    assert_eq!(turn.policy(&echo).permission, Permission::Off);
    assert_eq!(fixture.tools().await.find("mcp__s__echo"), None);

    fixture.apply(json!({"s": with(entry, json!({"tools": "broken"}))}));
    assert_eq!(turn.policy(&echo).trust, Trust::Untrusted);
}

#[tokio::test]
async fn only_a_manual_reload_retries_a_failed_server() {
    let fixture = Fixture::new();
    let servers = json!({"s": fixture.entry("s", json!({"exit": {"code": 1}}))});
    fixture.settle(servers.clone()).await;
    assert_eq!(fixture.settle(servers).await, ReloadReport::default());
    assert_eq!(fixture.alive("s").len(), 1);

    let report = fixture.supervisor.reload(&fixture.config().servers, &fixture.folder);
    fixture.supervisor.settled().await;
    assert_eq!((report.reconnected, fixture.alive("s").len()), (names(&["s"]), 2));
}

#[tokio::test]
async fn a_server_that_names_the_working_folder_gets_a_process_for_each() {
    let fixture = Fixture::new();
    let mut entry = fixture.entry("s", json!({}));
    entry["args"].as_array_mut().unwrap().push(json!("${workspaceFolderBasename}"));
    fixture.settle(json!({"s": entry})).await;
    assert_eq!((fixture.view("s").status, fixture.alive("s")), (ServerStatus::Idle, vec![]));

    for name in ["one", "two", "one"] {
        let folder = fixture.write(&format!("{name}/file"), "").parent().unwrap().to_owned();
        fixture.supervisor.prepare(&folder);
        fixture.supervisor.settled().await;
        let turn = fixture.supervisor.tools_for_turn(&folder).await;
        let seen = call(&turn, "mcp__s__inspect", json!({})).await.text;
        let seen: Value = serde_json::from_str(&seen).unwrap();
        assert_eq!((&seen["argv"], &seen["cwd"]), (&json!([name]), &json!(folder)));
    }
    assert_eq!(fixture.alive("s"), [true, true]);
}

#[tokio::test]
async fn a_changed_remote_server_reaches_other_chats_while_a_turn_holds_the_old_one() {
    let fixture = Fixture::new();
    let (_old, old) = fixture.http_server(json!({})).await;
    let (_new, new) = fixture.http_server(json!({"tools": tools_named(&["fresh"])})).await;
    fixture.settle(json!({"s": {"url": old}})).await;
    let turn = fixture.tools().await;
    fixture.settle(json!({"s": {"url": new}})).await;

    assert_eq!(offered(&fixture.tools().await), ["mcp__s__fresh"]);
    assert_eq!(call(&turn, "mcp__s__echo", json!({"a": 1})).await.outcome, ToolOutcome::Done);
}
