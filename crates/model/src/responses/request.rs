use hermes_protocol::{Effort, EncodedImage};
use serde_json::{Value, json};

use crate::body::{Body, MIN_OUTPUT_TOKENS, RequestPlan, data_url};
use crate::history::{self, AssistantPart, CallResult, Turn, UserPart};
use crate::refusal::Feature;
use crate::schema::OfferedTool;

pub fn body(plan: &RequestPlan<'_>) -> Body {
    let input: Vec<_> = plan.turns.iter().flat_map(items).collect();
    let mut body = Body::new(plan, "input", &input);
    body.set("store", false);
    if plan.takes(Feature::EncryptedReasoning) {
        let include = json!(["reasoning.encrypted_content"]);
        body.set_feature(Feature::EncryptedReasoning, "include", include);
    }
    if let Some(tokens) = plan.max_output_tokens.filter(|_| plan.takes(Feature::MaxOutputTokens)) {
        let tokens = tokens.max(MIN_OUTPUT_TOKENS);
        body.set_feature(Feature::MaxOutputTokens, "max_output_tokens", tokens);
    }
    if let Some(effort) = plan.effort() {
        let mut reasoning = json!({"effort": effort});
        if effort != Effort::None && plan.takes(Feature::ReasoningSummary) {
            reasoning["summary"] = "auto".into();
            body.features.push(Feature::ReasoningSummary);
        }
        body.set_feature(Feature::Effort(effort), "reasoning", reasoning);
    }
    if !plan.tools.is_empty() {
        // Strict mode would make every optional argument of an MCP tool required.
        let tools = plan.tools.iter().map(|OfferedTool { tool, parameters, .. }| {
            json!({
                "type": "function", "name": tool.name, "description": tool.description,
                "parameters": parameters, "strict": false,
            })
        });
        body.set("tools", Value::from_iter(tools));
    }
    if let Some(system) = plan.system {
        body.set("instructions", system);
    }
    body
}

fn items(turn: &Turn<'_>) -> Vec<Value> {
    match turn {
        Turn::User(pieces) => vec![user(pieces)],
        Turn::Assistant(parts) => assistant(parts),
        Turn::Results(answers) => answers.iter().map(output).collect(),
    }
}

fn message(role: &str, content: Value) -> Value {
    json!({"type": "message", "role": role, "content": content})
}

fn input_text(text: &str) -> Value {
    json!({"type": "input_text", "text": text})
}

fn input_image(pixels: &EncodedImage) -> Value {
    json!({"type": "input_image", "image_url": data_url(pixels), "detail": "auto"})
}

fn user(pieces: &[UserPart<'_>]) -> Value {
    let parts = pieces.iter().map(|piece| match piece {
        UserPart::Text(text) => input_text(text),
        UserPart::Picture(pixels) => input_image(pixels),
    });
    message("user", history::only_text(pieces).map_or_else(|| parts.collect(), Value::from))
}

fn output(CallResult { id, text, pictures, .. }: &CallResult<'_>) -> Value {
    let parts = [input_text(text)].into_iter().chain(pictures.iter().copied().map(input_image));
    let output = if pictures.is_empty() { json!(text) } else { parts.collect() };
    json!({"type": "function_call_output", "call_id": id, "output": output})
}

fn assistant(parts: &[AssistantPart]) -> Vec<Value> {
    let mut items: Vec<Value> = Vec::new();
    for part in parts {
        match part {
            AssistantPart::Text(text) => items.push(message("assistant", json!(text))),
            AssistantPart::Reasoning(_) => {}
            AssistantPart::Call(call) => items.push(json!({
                "type": "function_call", "call_id": call.id, "name": call.name,
                "arguments": call.arguments,
            })),
            AssistantPart::Opaque(data) if data["type"] == "reasoning" => items.push(data.clone()),
            AssistantPart::Opaque(data) => {
                if let Some(message) = items.last_mut().filter(|item| item["type"] == "message") {
                    message["phase"] = data["phase"].clone();
                }
            }
        }
    }
    // The API refuses a reasoning item that nothing follows.
    while items.pop_if(|item| item["type"] == "reasoning").is_some() {}
    items
}
