//! The two eras of the protocol, changing tool lists, and connections that drop.

use hermes_protocol::*;
use serde_json::{Value, json};

use crate::fixture::{Fixture, call, offered, tools_named, until, with};

/// The handshakes that the server has been sent, first start and second.
async fn handshakes(options: Value, keys: Value) -> [(usize, usize); 2] {
    let fixture = Fixture::new();
    fixture.settle(json!({"s": with(fixture.entry("s", options), keys)})).await;
    let counts = || {
        (fixture.journal("s", "initialize").len(), fixture.journal("s", "server/discover").len())
    };
    assert_eq!(fixture.call("echo", json!({"a": 1})).await.outcome, ToolOutcome::Done);
    let first = counts();
    fixture.supervisor.restart("s").unwrap();
    fixture.supervisor.settled().await;
    assert_eq!(fixture.view("s").status, ServerStatus::Connected);
    assert_eq!(fixture.alive("s").iter().filter(|alive| **alive).count(), 1);
    [first, (counts().0 - first.0, counts().1 - first.1)]
}

#[tokio::test]
async fn a_newer_server_that_refuses_initialize_connects_and_is_not_sent_it_again() {
    assert_eq!(handshakes(json!({"stateless": true}), json!({})).await, [(1, 1), (0, 1)]);
}

#[tokio::test]
async fn an_older_server_that_exits_or_is_silent_at_discover_connects_and_is_not_sent_it_again() {
    let stateless_first =
        |reaction| handshakes(json!({"onDiscover": reaction}), json!({"protocol": "stateless"}));
    let all =
        tokio::join!(stateless_first("exit"), stateless_first("silence"), stateless_first("error"));
    assert_eq!(<[_; 3]>::from(all), [[(1, 1), (1, 0)]; 3]);
    assert_eq!(handshakes(json!({"onDiscover": "exit"}), json!({})).await, [(1, 0), (1, 0)]);
}

#[tokio::test]
async fn a_hundred_notices_make_one_refresh_and_the_next_turn_has_the_new_tool() {
    for stateless in [false, true] {
        let fixture = Fixture::with_server(
            json!({"stateless": stateless, "tools": tools_named(&["announce"])}),
        )
        .await;
        until(|| !stateless || fixture.journal("s", "subscriptions/listen").len() == 1).await;
        let turn = fixture.tools().await;
        call(&turn, "mcp__s__announce", json!({"add": "fresh", "times": 100})).await;
        until(|| fixture.view("s").tools.len() == 2).await;

        assert_eq!(offered(&turn), ["mcp__s__announce"]);
        assert_eq!(offered(&fixture.tools().await), ["mcp__s__announce", "mcp__s__fresh"]);
        assert_eq!(fixture.journal("s", "tools/list").len(), 2, "stateless: {stateless}");
    }
}

#[tokio::test]
async fn a_server_that_died_comes_back_and_the_running_turn_can_use_it() {
    let fixture = Fixture::with_server(json!({})).await;
    let turn = fixture.tools().await;
    assert!(call(&turn, "mcp__s__crash", json!({})).await.text.contains("outcome is unknown"));
    assert_eq!(call(&turn, "mcp__s__echo", json!({"a": 1})).await.text, r#"{"a":1}"#);
    assert_eq!(
        (fixture.alive("s"), fixture.journal("s", "tools/call").len()),
        (vec![false, true], 2)
    );
}

#[tokio::test]
async fn a_server_that_dies_in_a_loop_backs_off_and_then_waits_for_a_retry() {
    let fixture = Fixture::new();
    let broken = fixture.folder.join("broken");
    fixture.settle(json!({"s": fixture.entry("s", json!({"exitWhen": broken}))})).await;
    fixture.write("broken", "");
    fixture.call("crash", json!({})).await;
    until(|| {
        matches!(fixture.view("s").status, ServerStatus::Reconnecting { attempt: 4, of: 5, .. })
    })
    .await;
    until(|| matches!(fixture.view("s").status, ServerStatus::Failed { .. })).await;
    assert_eq!(fixture.alive("s"), [false; 6]);

    std::fs::remove_file(broken).unwrap();
    fixture.supervisor.restart("s").unwrap();
    fixture.supervisor.settled().await;
    assert_eq!(fixture.view("s").status, ServerStatus::Connected);
}

#[tokio::test]
async fn a_line_over_ten_mebibytes_fails_its_own_call_alone() {
    let fixture = Fixture::with_server(json!({"tools": tools_named(&["big"])})).await;
    let over = fixture.call("big", json!({"bytes": 10 << 20})).await;
    assert!(over.text.contains("over the limit of 10 MiB"), "{}", over.text.len());
    let under = fixture.call("big", json!({"bytes": (10 << 20) - 200})).await;
    assert_eq!((under.outcome, fixture.alive("s")), (ToolOutcome::Done, vec![true]));
}

#[tokio::test]
async fn the_traffic_shows_both_directions_with_secrets_masked() {
    let fixture = Fixture::new();
    fixture.write(".env", "API_TOKEN=tok-1234567890abcdef\n");
    fixture.settle(json!({"s": fixture.entry("s", json!({}))})).await;
    fixture.call("echo", json!({"key": "tok-1234567890abcdef"})).await;

    let traffic = fixture.supervisor.traffic("s").unwrap();
    let last: Vec<_> = traffic[traffic.len() - 2..]
        .iter()
        .map(|it| (it.direction, it.summary.as_str(), it.json.contains(MASK)))
        .collect();
    assert_eq!(
        last,
        [(Direction::Sent, "tools/call #2", true), (Direction::Received, "result #2", true)]
    );
    assert!(traffic.iter().all(|entry| !entry.json.contains("tok-123")));
}

#[tokio::test]
async fn a_changed_list_that_is_slow_to_come_is_not_lost_with_the_turn_that_gave_up_on_it() {
    let fixture = Fixture::new();
    let options =
        json!({"tools": tools_named(&["announce"]), "listWhen": fixture.folder.join("go")});
    fixture.settle(json!({"s": fixture.entry("s", options)})).await;
    fixture.call("announce", json!({"add": "fresh", "times": 1})).await;
    assert_eq!(offered(&fixture.tools().await), ["mcp__s__announce"]);

    fixture.write("go", "");
    until(|| fixture.view("s").tools.len() == 2).await;
}
