use hermes_protocol::{ApiMode::*, *};
use serde_json::{Value, json};

use crate::chat::*;
use crate::mock::{Answer, Server, Then};

const USAGE: Usage = Usage {
    input_tokens: 100,
    output_tokens: 20,
    cache_read_tokens: 60,
    cache_write_tokens: 30,
    reasoning_tokens: 5,
    cost: None,
};

#[tokio::test]
async fn each_api_streams_reasoning_text_a_call_and_usage() {
    for (mode, path) in MODES.into_iter().zip(["chat/completions", "responses", "messages"]) {
        let server = Server::giving([calling(mode)]).await;
        let mut chat = Chat::at(server.endpoint(mode));
        let mut attempt = chat.send().await;
        attempt.reply.blocks.retain(|block| !matches!(block, Block::Opaque(_)));

        let mut blocks = vec![text("Checking."), call("call_1", TOOL, r#"{"n":9007199254740993}"#)];
        let mut events = vec![ModelEvent::Text("Checking.".into()), ModelEvent::CallBegun];
        if mode != ChatCompletions {
            blocks.insert(0, Block::Reasoning { text: "I should echo.".into() });
            events.insert(0, ModelEvent::Reasoning("I should echo.".into()));
        }
        let model = Some(ModelChoice { provider: "custom".into(), model: "m".into() });
        let reply = Reply { blocks, ending: Ending::Complete, usage: USAGE, model };
        assert_eq!(attempt, ModelAttempt { reply, retry: Retry::No });
        assert_eq!(chat.events, events);
        assert_eq!(server.last().target, format!("/v1/{path}"));
    }
}

#[tokio::test]
async fn text_survives_split_characters_comment_lines_and_a_last_chunk_with_no_choices() {
    for mode in MODES {
        let mut events = stream(mode, "answer");
        events.push(json!({"id": "no choices"}).to_string());
        let framed = events.iter().map(|e| format!(": busy\r\n\r\ndata: ping\n\ndata:{e}\r\n\r\n"));
        let body = format!("\u{feff}{}", framed.collect::<String>());
        let reply = reply_to(mode, Answer { chunk_bytes: 1, ..Answer::new(200, body) }).await.reply;
        assert_eq!(
            (reply.text().as_str(), reply.ending, reply.usage),
            ("The echo is 語.", Ending::Complete, USAGE)
        );
    }
}

#[tokio::test]
async fn a_cut_in_mid_stream_keeps_the_text_and_drops_the_calls() {
    for mode in MODES {
        for (then, tail) in [(Then::Cut, ""), (Then::End, ""), (Then::End, "data: {\"cho")] {
            let mut events = stream(mode, "call");
            events.truncate(events.iter().position(|e| e.contains("54740993")).unwrap() + 1);
            let mut answer = Answer::events(events).then(then);
            answer.body.extend(tail.bytes());
            let attempt = reply_to(mode, answer).await;
            assert!(matches!(problem(&attempt), Problem::StreamCut { .. }), "{attempt:?}");
            assert_eq!(attempt.retry, Retry::WithBackoff);
            let unseen = |block: &&Block| !matches!(block, Block::Reasoning { .. });
            let kept: Vec<_> = attempt.reply.blocks.iter().filter(unseen).collect();
            assert_eq!(kept, [&text("Checking.")]);
        }
    }
}

#[tokio::test]
async fn an_error_in_mid_stream_keeps_the_text() {
    let error = json!({"type": "overloaded_error", "message": "Busy"});
    for (mode, event) in [
        (ChatCompletions, json!({"error": error})),
        (ChatCompletions, json!({"choices": [{"error": error, "finish_reason": "error"}]})),
        (Responses, json!({"type": "error", "code": "server_error", "message": "Busy"})),
        (Responses, json!({"type": "response.failed", "response": {"error": error}})),
        (AnthropicMessages, json!({"type": "error", "error": error})),
    ] {
        let events = opening(mode).into_iter().chain([event.to_string(), "[DONE]".into()]);
        let attempt = reply_to(mode, Answer::events(events)).await;
        assert_eq!(problem(&attempt), Problem::ModelFailed { status: None, detail: "Busy".into() });
        assert_eq!(
            (attempt.reply.blocks, attempt.retry),
            (vec![text("The echo ")], Retry::WithBackoff)
        );
    }
}

#[tokio::test]
async fn a_finished_reply_counts_however_its_stream_ends() {
    let chat = stream(ChatCompletions, "answer");
    let done = || ["[DONE]".to_owned()];
    for (mode, answer) in [
        (ChatCompletions, Answer::events(&chat[..4]).then(Then::Cut)),
        (ChatCompletions, Answer::events(chat[..3].iter().cloned().chain(done())).then(Then::Hang)),
        (Responses, answering(Responses).then(Then::Hang)),
        (AnthropicMessages, answering(AnthropicMessages).then(Then::Hang)),
    ] {
        let reply = reply_to(mode, answer).await.reply;
        assert_eq!((reply.text().as_str(), reply.ending), ("The echo is 語.", Ending::Complete));
    }
}

#[tokio::test]
async fn a_filtered_reply_fails_for_good() {
    let filtered = json!({"incomplete_details": {"reason": "content_filter"}});
    for (mode, event) in [
        (ChatCompletions, json!({"choices": [{"finish_reason": "content_filter"}]})),
        (Responses, json!({"type": "response.incomplete", "response": filtered})),
        (AnthropicMessages, json!({"type": "message_delta", "delta": {"stop_reason": "refusal"}})),
    ] {
        let events = opening(mode).into_iter().chain([event.to_string()]);
        let attempt = reply_to(mode, Answer::events(events)).await;
        assert!(matches!(problem(&attempt), Problem::ModelFailed { status: None, .. }));
        assert_eq!((attempt.reply.text().as_str(), attempt.retry), ("The echo ", Retry::No));
    }
}

#[tokio::test]
async fn a_plain_json_reply_is_read_with_its_digits_intact() {
    let arguments = r#"{"n": 123456789012345678901234567890, "x": 1.10}"#;
    let function = json!({"id": "a", "function": {"name": TOOL, "arguments": "?"}});
    for (mode, body) in [
        (
            ChatCompletions,
            json!({"choices": [{"message": {"content": "Hi", "tool_calls": [function]}}]}),
        ),
        (
            Responses,
            json!({"error": null, "status": "completed", "output": [
                {"type": "message", "content": [{"type": "output_text", "text": "Hi"}]},
                {"type": "function_call", "call_id": "a", "name": TOOL, "arguments": "?"},
            ]}),
        ),
        (
            AnthropicMessages,
            json!({"stop_reason": "tool_use", "content": [
                {"type": "text", "text": "Hi"},
                {"type": "tool_use", "id": "a", "name": TOOL, "input": "?"},
            ]}),
        ),
    ] {
        let body = format!("\n {body:#}").replace("\"?\"", arguments);
        let reply = reply_to(mode, Answer::new(200, body)).await.reply;
        assert_eq!(reply.blocks, [text("Hi"), call("a", TOOL, arguments)]);
        assert_eq!(reply.ending, Ending::Complete);
    }
}

#[tokio::test]
async fn a_200_that_is_no_reply_points_at_the_base_url() {
    for mode in MODES {
        for body in ["<!doctype html><p>Sign in", r#"{"status": "ok"}"#, "Ollama is running"] {
            let attempt = reply_to(mode, Answer::new(200, body)).await;
            assert!(problem(&attempt).to_string().ends_with("check the base URL"), "{attempt:?}");
            assert_eq!(attempt.retry, Retry::No);
        }
    }
}

#[tokio::test]
async fn each_dialect_of_usage_is_read() {
    for (chunk, output_tokens, cache_read_tokens) in [
        (
            json!({"usage": {"prompt_tokens": 9, "completion_tokens": 2, "prompt_cache_hit_tokens": 4}}),
            2,
            4,
        ),
        (
            json!({"choices": [{"usage": {"prompt_tokens": 9, "completion_tokens": 2, "cached_tokens": 3}}]}),
            2,
            3,
        ),
        (json!({"usage": {"prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 50}}), 41, 0),
    ] {
        let answer = Answer::events([chunk.to_string(), "[DONE]".into()]);
        let usage = Usage { input_tokens: 9, output_tokens, cache_read_tokens, ..Usage::default() };
        assert_eq!(reply_to(ChatCompletions, answer).await.reply.usage, usage);
    }
}

#[tokio::test]
async fn output_past_a_limit_is_refused_without_waiting_for_its_end() {
    let megabyte = || json!({"content": "x".repeat(1 << 20)});
    let details = || json!({"reasoning_details": [{"data": "x".repeat(1 << 20)}]});
    let calls = (0..600).map(|n| json!({"tool_calls": [{"index": n, "function": {"name": "a"}}]}));
    for (answer, detail) in [
        (
            Answer::new(200, format!("data: {}", "x".repeat(11 << 20))),
            "one event is larger than the limit of 10 MiB",
        ),
        (deltas((0..9).map(|_| megabyte()), ""), "the reply is larger than the limit of 8 MiB"),
        (deltas((0..9).map(|_| details()), ""), "the reply is larger than the limit of 8 MiB"),
        (deltas(calls, ""), "the reply has more than the limit of 512 tool calls"),
    ] {
        let attempt = reply_to(ChatCompletions, answer.then(Then::Hang)).await;
        assert_eq!(problem(&attempt), Problem::ModelFailed { status: None, detail: detail.into() });
    }
}

/// Replaces about one value in eight with one of another type.
fn mangle(value: &mut Value, random: &mut fastrand::Rng) {
    match value {
        _ if random.u8(..8) == 0 => {
            let odd = [json!(null), json!(-1), json!(u64::MAX), json!("{"), json!([[]]), json!({})];
            *value = odd[random.usize(..odd.len())].clone();
        }
        Value::Array(items) => items.iter_mut().for_each(|item| mangle(item, random)),
        Value::Object(fields) => fields.values_mut().for_each(|field| mangle(field, random)),
        _ => {}
    }
}

#[tokio::test]
async fn whatever_a_mangled_stream_yields_can_be_sent_again() {
    for (seed, mode) in (0..150).zip(MODES.into_iter().cycle()) {
        let mut random = fastrand::Rng::with_seed(seed);
        let events = stream(mode, "call").into_iter().map(|event| {
            let mut event: Value = event.parse().unwrap();
            mangle(&mut event, &mut random);
            event
        });
        let server = Server::giving([Answer::events(events), answering(mode)]).await;
        let mut chat = Chat::at(server.endpoint(mode));
        let reply = chat.send().await.reply;
        let failed = matches!(reply.ending, Ending::Failed { .. });
        assert!(reply.calls().all(|call| !failed && !call.id.0.is_empty()), "seed {seed}");
        chat.messages.push(Message::Assistant(reply));
        assert_eq!(chat.advance().await.text(), "The echo is 語.");
        assert_eq!(server.last().json()["model"], "m");
    }
}
