use hermes_protocol::{ApiMode::*, *};
use serde_json::{Value, json};

use crate::chat::*;
use crate::mock::{Answer, Server};

/// The first request is refused. The retry, and the next turn's only request, hold `then`.
async fn check(mode: ApiMode, effort: Option<Effort>, complaint: &str, then: Value) {
    let server = Server::giving([refusing(400, complaint), answering(mode)]).await;
    let mut chat =
        Chat { effort, max_output_tokens: Some(16_000), ..Chat::at(server.endpoint(mode)) };
    chat.advance().await;
    chat.advance().await;
    let holds =
        |body: Value| then.as_object().unwrap().iter().all(|(key, value)| body[key] == *value);
    let held: Vec<_> = server.requests().iter().map(|request| holds(request.json())).collect();
    assert_eq!(held, [false, true, true], "{complaint}");
    assert_eq!(chat.facts.takes_tools, None);
}

#[tokio::test]
async fn a_refused_max_tokens_is_retried_once_in_the_other_field_and_remembered() {
    let complaint = "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.";
    let then = json!({"max_tokens": null, "max_completion_tokens": 16_000});
    check(ChatCompletions, None, complaint, then).await;
}

#[tokio::test]
async fn other_refused_fields_are_retried_once_and_remembered() {
    let high = Some(Effort::High);
    let none = Some(Effort::None);
    let budget = json!({"type": "enabled", "budget_tokens": 12_000});
    for (mode, effort, complaint, then) in [
        (
            ChatCompletions,
            high,
            "Unknown field: stream_options",
            json!({"stream_options": null, "reasoning_effort": "high"}),
        ),
        (
            ChatCompletions,
            high,
            "\"m\" does not support thinking",
            json!({"reasoning_effort": null}),
        ),
        (
            ChatCompletions,
            high,
            "Function tools with reasoning_effort are not supported for m",
            json!({"reasoning_effort": null}),
        ),
        (
            ChatCompletions,
            none,
            "Unsupported value: 'reasoning_effort' does not support 'none'",
            json!({"reasoning_effort": "low"}),
        ),
        (
            ChatCompletions,
            None,
            "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]",
            json!({"max_tokens": 8192}),
        ),
        (
            Responses,
            high,
            "Encrypted content is not supported with this model.",
            json!({"include": null}),
        ),
        (
            Responses,
            high,
            "Your organization must be verified to generate reasoning summaries.",
            json!({"reasoning": {"effort": "high"}}),
        ),
        (Responses, high, "Unsupported parameter: 'reasoning.effort'", json!({"reasoning": null})),
        (
            Responses,
            None,
            "Unsupported parameter: max_output_tokens",
            json!({"max_output_tokens": null}),
        ),
        (
            AnthropicMessages,
            high,
            "adaptive thinking is not supported on this model",
            json!({"thinking": budget, "output_config": null}),
        ),
        (
            AnthropicMessages,
            none,
            "\"thinking.type.disabled\" is not supported for this model.",
            json!({"output_config": {"effort": "low"}}),
        ),
        (
            AnthropicMessages,
            None,
            "max_tokens: 16000 > 4096, which is the maximum allowed for m-2024",
            json!({"max_tokens": 4096}),
        ),
        (
            AnthropicMessages,
            None,
            "system.0.cache_control: Extra inputs are not permitted",
            json!({"system": [{"type": "text", "text": "Be brief."}]}),
        ),
    ] {
        check(mode, effort, complaint, then).await;
    }
}

#[tokio::test]
async fn a_server_can_ask_for_past_reasoning_or_refuse_it() {
    for (first, complaint, then) in [
        (
            json!({"content": "Hi"}),
            "The `reasoning_content` in the thinking mode must be passed back to the API.",
            json!(" "),
        ),
        (
            json!({"content": "Hi", "reasoning_content": "Hm."}),
            "messages.2: property 'reasoning_content' is unsupported",
            Value::Null,
        ),
    ] {
        let answers =
            [deltas([first], "stop"), refusing(400, complaint), answering(ChatCompletions)];
        let server = Server::giving(answers).await;
        let mut chat =
            Chat { effort: Some(Effort::Low), ..Chat::at(server.endpoint(ChatCompletions)) };
        chat.advance().await;
        chat.advance().await;
        let last = server.last().json();
        assert_eq!(last["messages"][2]["reasoning_content"], then);
        assert_eq!(last["reasoning_effort"], "low");
    }
}

#[tokio::test]
async fn a_model_that_refuses_tools_still_chats_and_the_user_is_told() {
    for refusal in [
        refusing(400, "registry.example/library/m does not support tools"),
        refusing(404, "No endpoints found that support tool use."),
        refusing(500, "tools param requires --jinja flag"),
        Answer::events([json!({"error": {"message": "Function calling is not enabled for m"}})]),
    ] {
        let server = Server::giving([refusal, answering(ChatCompletions)]).await;
        let mut chat = Chat::at(server.endpoint(ChatCompletions));
        for _ in 0..2 {
            chat.advance().await;
            let notice = ModelEvent::Notice(Problem::ModelTakesNoTools { model: "m".into() });
            assert_eq!(chat.events.iter().filter(|event| **event == notice).count(), 1);
        }
        let offered: Vec<_> =
            server.requests().iter().map(|r| r.json()["tools"].is_array()).collect();
        assert_eq!((offered, chat.facts.takes_tools), (vec![true, false, false], Some(false)));
    }
}

#[tokio::test]
async fn an_error_that_dropping_a_field_does_not_mend_teaches_nothing() {
    for (complaint, requests) in [
        ("m does not support tools", 2),
        ("Unsupported: max_tokens, max_completion_tokens", 3),
        ("Invalid schema for function 'f': 'anyOf' is not supported in tools[0]", 2),
        ("max_tokens is too large: the maximum context length is 4096", 2),
    ] {
        let server = Server::giving([refusing(400, complaint)]).await;
        let mut chat =
            Chat { max_output_tokens: Some(8000), ..Chat::at(server.endpoint(ChatCompletions)) };
        assert!(problem(&chat.send().await).to_string().ends_with(complaint));
        assert_eq!((server.requests().len(), chat.facts), (requests, ModelCapabilities::default()));
    }
}
