//! What models and servers send.

use std::sync::LazyLock;

use hermes_model::parsers::{self, Dialect};
use hermes_protocol::{ApiMode, Block};
use serde_json::Value;
use tokio::runtime::{Builder, Runtime};

use crate::lines::Outline;
use crate::{content, form};

static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_current_thread().enable_time().build().expect("a runtime"));

pub fn chat(body: &str) -> bool {
    stream(Some(ApiMode::ChatCompletions), body)
}

pub fn responses(body: &str) -> bool {
    stream(Some(ApiMode::Responses), body)
}

pub fn messages(body: &str) -> bool {
    stream(Some(ApiMode::AnthropicMessages), body)
}

pub fn ollama(body: &str) -> bool {
    stream(None, body)
}

/// A reply is the same however the network cuts it up.
fn stream(mode: Option<ApiMode>, body: &str) -> bool {
    let decode = |step: usize| {
        let chunks = body.as_bytes().chunks(step).map(|it| Ok::<_, std::io::Error>(it.to_vec()));
        let chunks = futures::stream::iter(chunks.collect::<Vec<_>>());
        let response = http::Response::new(reqwest::Body::wrap_stream(chunks));
        let (mut blocks, ending) = RUNTIME.block_on(parsers::decode(mode, response.into()));
        let mut ids = std::collections::HashSet::new();
        for block in &mut blocks {
            if let Block::ToolCall(call) = block {
                // One that was missing or repeated is random.
                let id = std::mem::take(&mut call.id.0);
                assert!(ending.is_some() && !id.is_empty() && ids.insert(id));
            }
        }
        (blocks, ending)
    };
    let whole = decode(usize::MAX);
    assert_eq!(decode(body.len() / 16 + 1), whole);
    whole.1.is_some()
}

pub fn schema(input: &str) -> bool {
    use Dialect::{Anthropic, Gemini, Kimi, LlamaCpp, Minimal, Ollama, OpenAi, Xai};
    let Ok(schema @ Value::Object(_)) = serde_json::from_str(input) else { return false };
    for dialect in [OpenAi, Anthropic, Gemini, Kimi, Xai, LlamaCpp, Ollama, Minimal] {
        let sent = parsers::rewrite_schema(&schema, dialect);
        assert!(sent["type"] == "object", "{dialect:?}: {sent}");
        assert!(sent.to_string().len() < 1 << 20, "{dialect:?}");
    }
    let _ = form::json_of(&form::fields_of(&schema), &Default::default());
    true
}

pub fn mcp_result(input: &str) -> bool {
    let id = Outline::of(input.as_bytes()).response_id();
    let Ok(message) = serde_json::from_str::<Value>(input) else { return false };
    let _ = content::output_of(&message["result"]);
    assert!(id.as_ref().is_none_or(|id| !id.is_number() || *id == message["id"]));
    id.is_some()
}
