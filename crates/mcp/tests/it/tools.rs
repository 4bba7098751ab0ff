use hermes_protocol::*;
use serde_json::{Value, json};

use crate::fixture::{Fixture, Person, call, offered, tools_named, until, with};

/// The same server over stdio and over HTTP.
async fn on_both_transports(options: Value, check: impl AsyncFn(&Fixture)) {
    check(&Fixture::with_server(options.clone()).await).await;
    let fixture = Fixture::new();
    let (_server, url) = fixture.http_server(options).await;
    fixture.settle(json!({"s": {"url": url}})).await;
    check(&fixture).await;
}

#[tokio::test]
async fn a_paged_list_gives_every_tool_once_and_ends() {
    let page =
        |names: &[&str], next: Value| json!({"tools": tools_named(names), "nextCursor": next});
    for last_cursor in [json!("1"), json!(""), Value::Null] {
        let pages =
            [page(&["c"], json!("1")), page(&["b", "c"], json!("2")), page(&["a"], last_cursor)];
        let fixture = Fixture::with_server(json!({"pages": pages})).await;
        assert_eq!(offered(&fixture.tools().await), ["mcp__s__a", "mcp__s__b", "mcp__s__c"]);
        assert_eq!(fixture.journal("s", "tools/list").len(), 3);
    }
}

#[tokio::test]
async fn long_chinese_and_clashing_names_each_reach_their_own_tool() {
    let long_a = "x".repeat(80) + "a";
    let long_b = "x".repeat(80) + "b";
    let names = [&long_a, &long_b, "查询", "删除", "get-user", "get.user"];
    let fixture = Fixture::with_server(json!({"tools": tools_named(&names)})).await;
    let turn = fixture.tools().await;
    let shown = fixture.view("s").tools;
    assert_eq!(shown.len(), names.len());
    for tool in shown {
        let output = call(&turn, &tool.model_name, json!({})).await;
        assert_eq!(output.text, format!("called {}", tool.name));
    }
}

#[tokio::test]
async fn one_broken_tool_costs_no_other() {
    let tools = json!([
        {"name": "good", "inputSchema": {"type": "object", "properties": {"a": {"type": "string"}}}},
        {"name": "no_schema"},
        {"name": "bad_schema", "inputSchema": "object"},
        {"description": "no name"},
        7,
        // In the config's lists, these would stand for other tools.
        {"name": "*"},
        {"name": "${1}"},
        {"name": " good"},
    ]);
    let pages = json!([{"tools": tools, "_meta": {"note": 1}}]);
    on_both_transports(json!({"pages": pages}), async |fixture| {
        let turn = fixture.tools().await;
        assert_eq!(offered(&turn), ["mcp__s__good", "mcp__s__no_schema"]);
        assert_eq!(turn.specs()[1].input_schema, json!({"type": "object", "properties": {}}));
        assert_eq!(fixture.call("no_schema", json!({})).await.text, "called no_schema");
        assert_eq!(fixture.view("s").warnings.len(), 6);
    })
    .await;
}

#[tokio::test]
async fn ten_errors_running_reach_the_model_and_the_server_stays_connected() {
    let fixture = Fixture::with_server(json!({})).await;
    for _ in 0..10 {
        let expected = ToolOutput::text(ToolOutcome::Failed, "it went wrong");
        assert_eq!(fixture.call("fail", json!({})).await, expected);
    }
    assert_eq!(
        (fixture.view("s").status, fixture.alive("s")),
        (ServerStatus::Connected, vec![true])
    );
}

#[tokio::test]
async fn results_reach_the_model_once_and_with_their_digits() {
    let text = |text: &str| json!([{"type": "text", "text": text}]);
    let big = r#"{"id":9007199254740993}"#;
    let cases = [
        (format!(r#"{{"content":[],"structuredContent":{big}}}"#), big),
        (format!(r#"{{"structuredContent":{big}}}"#), big),
        (json!({"content": text("{\"b\": 2,\n\"a\": 1}"), "structuredContent": {"a": 1, "b": 2}}).to_string(), "{\"b\": 2,\n\"a\": 1}"),
        (json!({"content": text("plain"), "structuredContent": {"result": "plain"}}).to_string(), "plain"),
        (json!({"content": text("Found 1"), "structuredContent": {"ids": [4]}}).to_string(), "Found 1\n{\"ids\":[4]}"),
        ("{}".to_owned(), "(no output)"),
    ];
    on_both_transports(json!({}), async |fixture| {
        assert_eq!(fixture.call("echo", serde_json::from_str(big).unwrap()).await.text, big);
        for (result, expected) in &cases {
            assert_eq!(fixture.call("reply", json!({"result": result})).await.text, *expected);
        }
    })
    .await;
}

#[tokio::test]
async fn an_answer_that_cannot_be_parsed_fails_its_own_call_alone() {
    let fixture = Fixture::with_server(json!({})).await;
    let pythons_nan = r#"{"structuredContent":{"mean":NaN}}"#;
    let output = fixture.call("reply", json!({"result": pythons_nan})).await;
    assert!(output.text.contains("answer is not valid"), "{}", output.text);
    assert_eq!(fixture.call("echo", json!({"a": 1})).await.outcome, ToolOutcome::Done);
}

#[tokio::test]
async fn a_timeout_or_a_stop_ends_the_call_and_tells_the_server() {
    let fixture = Fixture::with_server(json!({})).await;
    let turn = fixture.tools().await;
    let person = Person::in_chat("chat");
    let stop = async {
        until(|| fixture.journal("s", "tools/call").len() == 1).await;
        person.cancel.cancel();
    };
    let waiting = person.call(&turn, "mcp__s__wait", json!({"until": "never"}));
    assert_eq!(tokio::join!(waiting, stop).0.outcome, ToolOutcome::Stopped);

    fixture.apply(json!({"s": with(fixture.entry("s", json!({})), json!({"timeout": 0.2}))}));
    let output = fixture.call("wait", json!({"until": "never"})).await;
    assert!(output.text.starts_with("No answer came in 0.2 s."), "{}", output.text);
    until(|| fixture.journal("s", "notifications/cancelled").len() == 2).await;
}

#[tokio::test]
async fn a_server_that_dies_in_a_call_fails_it_with_the_cause() {
    let fixture = Fixture::with_server(json!({"child": true})).await;
    let output = fixture.call("crash", json!({})).await;
    assert!(output.text.contains("exited with code 9\n    out of memory"), "{}", output.text);
    assert_eq!(fixture.alive("s")[..2], [false, false]);
}

#[tokio::test]
async fn every_kind_of_block_is_passed_on_or_described_and_the_rest_survives() {
    let content = json!([
        {"type": "hologram", "depth": 3},
        {"type": "resource_link", "uri": "file:///a.txt", "name": "a.txt"},
        {"type": "resource", "resource": {"uri": "note://1", "text": "inside"}},
        {"type": "resource", "resource": {"uri": "note://2", "mimeType": "application/zip", "blob": "UEs="}},
        {"type": "audio", "mimeType": "audio/wav", "data": "data:audio/wav;base64,Ukl\nGRg"},
        {"type": "image", "mimeType": "image/png", "data": "not base64!"},
        {"type": "text", "text": "the end"},
    ]);
    on_both_transports(json!({}), async |fixture| {
        let output =
            fixture.call("reply", json!({"result": json!({"content": content}).to_string()})).await;
        let text = [
            "[a block of type hologram, which cannot be shown]",
            "[link to the resource file:///a.txt - a.txt]",
            "[resource note://1]\ninside",
            "[resource note://2]",
            "[image/png data that could not be decoded]",
            "the end",
        ];
        let blob = |mime_type: &str, bytes: &[u8]| Blob {
            mime_type: mime_type.into(),
            bytes: bytes.into(),
        };
        let blobs = vec![blob("application/zip", b"PK"), blob("audio/wav", b"RIFF")];
        assert_eq!(
            output,
            ToolOutput { blobs, ..ToolOutput::text(ToolOutcome::Done, text.join("\n")) }
        );
    })
    .await;
}

#[tokio::test]
async fn half_an_emoji_costs_one_character() {
    let result = r#"{"content":[{"type":"text","text":"\ud83d\ude00 \\ud83d 部\ud83d"}]}"#;
    on_both_transports(json!({}), async |fixture| {
        let output = fixture.call("reply", json!({"result": result})).await;
        assert_eq!(output.text, "😀 \\ud83d 部\u{fffd}");
    })
    .await;
}

#[tokio::test]
async fn answers_may_come_in_a_batch() {
    on_both_transports(json!({"batches": true}), async |fixture| {
        assert_eq!(fixture.call("echo", json!({"a": 1})).await.text, r#"{"a":1}"#);
    })
    .await;
}
