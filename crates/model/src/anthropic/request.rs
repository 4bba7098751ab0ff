use hermes_protocol::{Effort, EncodedImage};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::body::{Body, RequestPlan};
use crate::history::{self, AssistantPart, CallResult, Turn, UserPart};
use crate::refusal::Feature;
use crate::schema::OfferedTool;

/// The API requires a limit. If a model reports a lower maximum, that is used from then on.
pub const DEFAULT_OUTPUT_TOKENS: u64 = 32_000;
const MIN_THINKING_BUDGET: u64 = 1024;

#[derive(Serialize)]
struct Message<'a> {
    role: &'static str,
    content: Vec<Content<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Plain(Value),
    ToolUse { r#type: &'static str, id: &'a str, name: &'a str, input: &'a RawValue },
}

pub fn body(plan: &RequestPlan<'_>) -> Body {
    let caches = plan.takes(Feature::CacheControl);
    let breakpoint = |block: &mut Value| {
        if caches {
            block["cache_control"] = json!({"type": "ephemeral"});
        }
    };
    // Four breakpoints are allowed: tools, system, and two that move. The older of those sits
    // where the last request ended, since the cache looks only 20 blocks back from each.
    let mut messages = messages(&plan.turns);
    for message in messages.iter_mut().rev().filter(|message| message.role == "user").take(2) {
        if let Some(Content::Plain(block)) = message.content.last_mut() {
            breakpoint(block);
        }
    }
    let mut body = Body::new(plan, "messages", &messages);
    body.features.extend(caches.then_some(Feature::CacheControl));

    let max_tokens = plan.max_output_tokens.unwrap_or_else(|| {
        let ceilings = [plan.facts.max_output_tokens, plan.facts.context_length.map(|n| n / 2)];
        ceilings.into_iter().flatten().fold(DEFAULT_OUTPUT_TOKENS, u64::min)
    });
    body.set("max_tokens", max_tokens);
    set_thinking(&mut body, plan, max_tokens);

    let tools = plan.tools.iter().map(|OfferedTool { tool, parameters, .. }| {
        json!({"name": tool.name, "description": tool.description, "input_schema": parameters})
    });
    let system = plan.system.map(text_block);
    for (key, mut blocks) in [("tools", Vec::from_iter(tools)), ("system", Vec::from_iter(system))]
    {
        if let Some(last) = blocks.last_mut() {
            breakpoint(last);
            body.set(key, blocks);
        }
    }
    body
}

fn set_thinking(body: &mut Body, plan: &RequestPlan<'_>, max_tokens: u64) {
    let Some(effort) = plan.effort_up_to(Effort::Max) else { return };
    let budget = match effort {
        Effort::None => {
            let thinking = json!({"type": "disabled"});
            return body.set_feature(Feature::Effort(effort), "thinking", thinking);
        }
        Effort::Low => 2048,
        Effort::Medium => 8192,
        Effort::High | Effort::Max => 16_384,
    };
    // Newer Claude models take only the adaptive form; older ones and llama.cpp, only a budget.
    let features = if plan.facts.host.is_some() {
        [Feature::BudgetThinking, Feature::AdaptiveThinking]
    } else {
        [Feature::AdaptiveThinking, Feature::BudgetThinking]
    };
    let budget = budget.min(max_tokens / 4 * 3);
    match features.into_iter().find(|feature| plan.takes(*feature)) {
        Some(feature @ Feature::AdaptiveThinking) => {
            // This comes first, so that a model without that level is not taken for an old one.
            body.features.extend((effort == Effort::Max).then_some(Feature::Effort(effort)));
            let thinking = json!({"type": "adaptive", "display": "summarized"});
            body.set_feature(feature, "thinking", thinking);
            body.set("output_config", json!({"effort": effort}));
        }
        Some(feature) if budget >= MIN_THINKING_BUDGET && !began_without_thinking(&plan.turns) => {
            let thinking = json!({"type": "enabled", "budget_tokens": budget});
            body.set_feature(feature, "thinking", thinking);
        }
        _ => {}
    }
}

/// A budget cannot be switched on in the middle of a run of tool calls.
fn began_without_thinking(turns: &[Turn<'_>]) -> bool {
    let run = turns.rsplit(|turn| matches!(turn, Turn::User(_))).next().unwrap_or_default();
    !run.is_empty() && !history::holds_opaque(&run[..1])
}

fn text_block(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn image_block(pixels: &EncodedImage) -> Value {
    let source = json!({"type": "base64", "media_type": pixels.mime_type, "data": pixels.base64});
    json!({"type": "image", "source": source})
}

fn piece_block(piece: &UserPart<'_>) -> Value {
    match piece {
        UserPart::Text(text) => text_block(text),
        UserPart::Picture(pixels) => image_block(pixels),
    }
}

/// A result that is an error may hold only text, so its pictures follow the results.
fn result_blocks(answers: &[CallResult<'_>]) -> Vec<Value> {
    let mut results = Vec::new();
    let mut following = Vec::new();
    for CallResult { id, text, pictures, is_error, .. } in answers {
        let images = pictures.iter().copied().map(image_block);
        let mut content = json!(text);
        if *is_error && !pictures.is_empty() {
            following.push(text_block(&format!("[Pictures from the call {id}]")));
            following.extend(images);
        } else if !pictures.is_empty() {
            content = [text_block(text)].into_iter().chain(images).collect();
        }
        results.push(json!({
            "type": "tool_result", "tool_use_id": id, "content": content, "is_error": is_error,
        }));
    }
    results.append(&mut following);
    results
}

fn messages<'a>(turns: &'a [Turn<'_>]) -> Vec<Message<'a>> {
    let mut messages: Vec<Message<'_>> = Vec::new();
    for turn in turns {
        let (role, content): (_, Vec<_>) = match turn {
            Turn::User(pieces) => {
                ("user", pieces.iter().map(piece_block).map(Content::Plain).collect())
            }
            Turn::Assistant(parts) => ("assistant", assistant(parts)),
            Turn::Results(answers) => {
                ("user", result_blocks(answers).into_iter().map(Content::Plain).collect())
            }
        };
        match messages.last_mut() {
            Some(last) if last.role == role => last.content.extend(content),
            _ => messages.push(Message { role, content }),
        }
    }
    messages
}

fn assistant(parts: &[AssistantPart]) -> Vec<Content<'_>> {
    // A message may not end in thinking.
    let said = parts
        .iter()
        .rposition(|part| matches!(part, AssistantPart::Text(_) | AssistantPart::Call(_)));
    let parts = &parts[..said.map_or(0, |last| last + 1)];
    let mut content: Vec<_> = parts
        .iter()
        .filter_map(|part| match part {
            AssistantPart::Text(text) => Some(Content::Plain(text_block(text))),
            AssistantPart::Reasoning(_) => None,
            AssistantPart::Opaque(block) => Some(Content::Plain(block.clone())),
            AssistantPart::Call(call) => Some(Content::ToolUse {
                r#type: "tool_use",
                id: &call.id,
                name: &call.name,
                input: serde_json::from_str(&call.arguments).expect("history keeps only objects"),
            }),
        })
        .collect();
    // Other providers write text after calls, but here the results must follow them at once.
    let is_call = |block: &Content<'_>| matches!(block, Content::ToolUse { .. });
    if content.last().is_some_and(|last| !is_call(last)) {
        content.sort_by_key(is_call);
    }
    content
}
