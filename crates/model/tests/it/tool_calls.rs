use std::collections::HashSet;

use hermes_protocol::{ApiMode::*, *};
use serde_json::json;

use crate::chat::*;
use crate::mock::{Answer, Server};

/// Index, id, name and arguments; -1 and "" are left out.
type Piece = (i32, &'static str, &'static str, &'static str);

async fn check(pieces: &[Piece], expected: &[(&str, &str)]) {
    let present = |text: &'static str| (!text.is_empty()).then_some(text);
    let chunks = pieces.iter().map(|&(index, id, name, arguments)| {
        let function = json!({"name": present(name), "arguments": arguments});
        let index = (index >= 0).then_some(index);
        json!({"tool_calls": [{"index": index, "id": present(id), "function": function}]})
    });
    let reply = reply_to(ChatCompletions, deltas(chunks, "stop")).await.reply;
    let calls: Vec<_> = reply.calls().map(|call| (&*call.name, &*call.arguments)).collect();
    assert_eq!(calls, expected, "{pieces:?}");
    let ids: HashSet<_> =
        reply.calls().map(|call| &call.id.0).filter(|id| !id.is_empty()).collect();
    assert_eq!((ids.len(), &reply.ending), (expected.len(), &Ending::Complete));
}

const ONE: &str = r#"{"n":1}"#;
const TWO: &str = r#"{"n":2}"#;
const HEAD: &str = r#"{"n":"#;

#[tokio::test]
async fn calls_with_no_index_no_id_or_all_at_index_0_each_come_once() {
    for (i, j) in [(0, 1), (0, 0), (-1, -1)] {
        for (a, b) in [("a", "b"), ("", "")] {
            for g in ["f", "g"] {
                let both = [("f", ONE), (g, TWO)];
                check(&[(i, a, "f", ONE), (j, b, g, TWO)], &both).await;
                check(&[(i, a, "f", ONE), (j, b, g, ONE)], &[("f", ONE), (g, ONE)]).await;
                let first = [(i, a, "f", ""), (i, "", "", HEAD), (i, "", "", "1}")];
                let second = [(j, b, g, ""), (j, "", "", HEAD), (j, "", "", "2}")];
                check(&[first, second].concat(), &both).await;
            }
        }
    }
}

#[tokio::test]
async fn interleaved_calls_stay_apart() {
    let both = [("f", ONE), ("g", TWO)];
    check(&[(0, "a", "f", HEAD), (1, "b", "g", HEAD), (0, "", "", "1}"), (1, "", "", "2}")], &both)
        .await;
    check(
        &[(-1, "a", "f", HEAD), (-1, "b", "g", HEAD), (-1, "a", "", "1}"), (-1, "b", "", "2}")],
        &both,
    )
    .await;
    check(&[(0, "a", "f", ONE), (1, "a", "g", TWO)], &both).await;
}

#[tokio::test]
async fn repeated_fields_make_no_second_call() {
    for pieces in [
        &[(0, "a", "f", HEAD), (0, "a", "f", "1}"), (0, "a", "f", "")][..],
        &[(0, "", "f", HEAD), (0, "", "f", "1}"), (0, "", "f", "")],
        &[(0, "a", "f", HEAD), (0, "b", "", "1}")],
        &[(0, "a", "f", HEAD), (0, "", "", "1}"), (0, "a", "f", ONE)],
        &[(0, "a", "f", "{}"), (0, "", "", HEAD), (0, "", "", "1}")],
        &[(0, "a", "", ""), (0, "", "f", ONE), (1, "", "", "")],
    ] {
        check(pieces, &[("f", ONE)]).await;
    }
    let nested = [(0, "a", "f", HEAD), (0, "a", "f", ONE), (0, "a", "f", "}")];
    check(&nested, &[("f", r#"{"n":{"n":1}}"#)]).await;
}

#[tokio::test]
async fn a_call_with_empty_arguments_is_kept() {
    check(&[(0, "a", "f", ""), (0, "b", "f", "")], &[("f", ""), ("f", "")]).await;
    let events =
        stream(AnthropicMessages, "call").into_iter().filter(|e| !e.contains("partial_json"));
    let reply = reply_to(AnthropicMessages, Answer::events(events)).await.reply;
    assert_eq!(reply.blocks.last(), Some(&call("call_1", TOOL, "{}")));
}

#[tokio::test]
async fn arguments_cut_off_by_the_token_limit_come_in_a_truncated_reply() {
    let incomplete = json!({"incomplete_details": {"reason": "max_output_tokens"}, "output": []});
    let finish = |reason| json!({"choices": [{"finish_reason": reason}]});
    for (mode, ending) in [
        (ChatCompletions, vec![finish("length"), finish("stop")]),
        (Responses, vec![json!({"type": "response.incomplete", "response": incomplete})]),
        (
            AnthropicMessages,
            vec![json!({"type": "message_delta", "delta": {"stop_reason": "max_tokens"}})],
        ),
    ] {
        let events = stream(mode, "call").into_iter().take_while(|e| !e.contains("54740993"));
        let events = events.chain(ending.iter().map(ToString::to_string));
        let reply = reply_to(mode, Answer::events(events)).await.reply;
        assert_eq!(reply.blocks.last(), Some(&call("call_1", TOOL, r#"{"n":90071992"#)));
        assert_eq!(reply.ending, Ending::Truncated);
    }
}

#[tokio::test]
async fn a_responses_reply_that_has_used_up_its_tokens_is_cut_off_whatever_it_says() {
    let local = Some(LocalModelHost::LlamaCpp);
    // The reply has 100 tokens of input and 20 of output.
    for (max_output_tokens, host, context_length, ending) in [
        (Some(20), None, None, Ending::Truncated),
        (Some(21), local, Some(122), Ending::Complete),
        (None, local, Some(120), Ending::Truncated),
        (None, None, Some(120), Ending::Complete),
    ] {
        let server = Server::giving([answering(Responses)]).await;
        let facts = ModelCapabilities { host, context_length, ..ModelCapabilities::default() };
        let mut chat = Chat { max_output_tokens, facts, ..Chat::at(server.endpoint(Responses)) };
        assert_eq!(chat.send().await.reply.ending, ending);
    }
}

#[tokio::test]
async fn a_responses_item_comes_once_whichever_of_its_events_are_sent() {
    let events = stream(Responses, "call");
    let without = |words: &[&str]| -> Vec<String> {
        events
            .iter()
            .filter(|event| !words.iter().any(|word| event.contains(word)))
            .cloned()
            .collect()
    };
    let unindexed = events.iter().map(|event| event.replace("output_index", "other")).collect();
    let renamed =
        events.iter().enumerate().map(|(n, e)| e.replace("fc_1", &format!("fc{n}"))).collect();
    for variant in [
        without(&[".delta"]),
        without(&["output_item.done"]),
        without(&["output_item.added"]),
        without(&["output_index"]),
        unindexed,
        renamed,
    ] {
        let reply = reply_to(Responses, Answer::events(&variant)).await.reply;
        let calls: Vec<_> = reply.calls().cloned().map(Block::ToolCall).collect();
        assert_eq!(calls, [call("call_1", TOOL, r#"{"n":9007199254740993}"#)], "{variant:#?}");
        assert_eq!(reply.text(), "Checking.");
    }
}

#[tokio::test]
async fn responses_calls_stay_apart_and_single_when_indexes_and_ids_cannot_be_trusted() {
    let item = |id, call, arguments| json!({"type": "function_call", "id": id, "call_id": call, "name": "f", "arguments": arguments});
    let events = [("a", ONE), ("b", TWO)].into_iter().flat_map(|(call, arguments)| {
        [
            json!({"type": "response.output_item.added", "output_index": 0, "item": item(call, call, "")}),
            json!({"type": "response.function_call_arguments.delta", "output_index": 0, "delta": arguments}),
            json!({"type": "response.output_item.done", "output_index": 0, "item": item(call, call, arguments)}),
        ]
    });
    let output = json!([{"type": "reasoning"}, item("x", "a", ONE), item("y", "b", TWO)]);
    let end = json!({"type": "response.completed", "response": {"output": output}});
    let reply = reply_to(Responses, Answer::events(events.chain([end]))).await.reply;
    assert_eq!(reply.blocks, [call("a", "f", ONE), call("b", "f", TWO)]);
}
