use hermes_protocol::{Ending, Usage};
use serde_json::{Value, json};

use crate::api_error::ApiError;
use crate::draft::{CallSlot, Draft};
use crate::failure::Failure;
use crate::json::{Document, count, items, text};
use crate::stream::{Decoder, Progress};

/// An output item. It may come as deltas, whole when it is done, and again with the response.
#[derive(Default)]
struct Item {
    /// Its `type`.
    kind: String,
    id: String,
    index: Option<u64>,
    call: Option<CallSlot>,
    state: State,
}

#[derive(Default, PartialEq)]
enum State {
    #[default]
    Announced,
    Streaming,
    Done,
}

#[derive(Default)]
pub struct Events {
    items: Vec<Item>,
}

impl Decoder for Events {
    fn event(&mut self, doc: Document<'_>, draft: &mut Draft<'_>) -> Result<(), Failure> {
        let event = doc.value;
        let known = self.items.len();
        let index = event["output_index"].as_u64();
        let delta = text(&event["delta"]);
        match text(&event["type"]).trim_start_matches("response.") {
            "output_item.added" => {
                let added = &event["item"];
                let item = self.item(text(&added["type"]), item_id(added), index);
                if added["type"] == "function_call" {
                    item.call(added, draft)?;
                }
            }
            "output_text.delta" | "refusal.delta" => {
                self.streaming("message", event);
                draft.text(delta);
            }
            "reasoning_summary_text.delta" | "reasoning_text.delta" => {
                self.streaming("reasoning", event);
                draft.reasoning(delta);
            }
            "reasoning_summary_part.added" if event["summary_index"] != 0 => {
                draft.reasoning("\n\n")
            }
            "function_call_arguments.delta" => {
                let slot = self.streaming("function_call", event).call(&Value::Null, draft)?;
                draft.add_arguments(slot, delta);
            }
            "output_item.done" => {
                let done = &event["item"];
                self.item(text(&done["type"]), item_id(done), index)
                    .finish(&doc.at("/item"), draft)?;
            }
            end @ ("completed" | "incomplete" | "failed") => {
                self.end(&doc.at("/response"), end, draft)?
            }
            _ => {}
        }
        for item in &self.items[known..] {
            draft.hold(item.kind.len() + item.id.len());
        }
        Ok(())
    }

    fn whole(&mut self, reply: Document<'_>, draft: &mut Draft<'_>) -> Result<(), Failure> {
        if reply.value["output"].is_array() {
            self.end(&reply, "completed", draft)?;
        }
        Ok(())
    }
}

fn item_id(item: &Value) -> &str {
    item["id"].as_str().unwrap_or(text(&item["call_id"]))
}

impl Events {
    /// Some gateways change an item's id from event to event or give every item index 0, and
    /// llama.cpp gives no index.
    fn item(&mut self, kind: &str, id: &str, index: Option<u64>) -> &mut Item {
        let is_open_here = |item: &Item| {
            let placed = if index.is_some() { item.index == index } else { id.is_empty() };
            placed && item.kind == kind && item.state != State::Done
        };
        let known = self.items.iter().rposition(is_open_here).or_else(|| self.with_id(kind, id));
        let at = known.unwrap_or_else(|| {
            self.items.push(Item { kind: kind.into(), id: id.into(), index, ..Item::default() });
            self.items.len() - 1
        });
        &mut self.items[at]
    }

    fn with_id(&self, kind: &str, id: &str) -> Option<usize> {
        self.items.iter().position(|item| !id.is_empty() && item.id == id && item.kind == kind)
    }

    fn streaming(&mut self, kind: &str, event: &Value) -> &mut Item {
        let item = self.item(kind, text(&event["item_id"]), event["output_index"].as_u64());
        item.state = State::Streaming;
        item
    }

    fn end(
        &mut self,
        doc: &Document<'_>,
        event_status: &str,
        draft: &mut Draft<'_>,
    ) -> Result<(), Failure> {
        let response = doc.value;
        draft.usage = usage(&response["usage"]);
        let has_status = |status: &str| event_status == status || response["status"] == status;
        if has_status("failed") || has_status("cancelled") {
            let unexplained = || ApiError::from_json(&"the response failed".into());
            return Err(Failure::Reported(ApiError::within(response).unwrap_or_else(unexplained)));
        }
        let outputs = items(&response["output"]);
        for (at, output) in outputs.iter().enumerate() {
            draft.hold(0);
            draft.check_size()?;
            let kind = text(&output["type"]);
            let known = self.with_id(kind, item_id(output)).or_else(|| {
                let rank = outputs[..at].iter().filter(|earlier| earlier["type"] == kind).count();
                (0..self.items.len()).filter(|seen| self.items[*seen].kind == kind).nth(rank)
            });
            let output = doc.at(&format!("/output/{at}"));
            match known {
                Some(known) => self.items[known].finish(&output, draft)?,
                None => Item::default().finish(&output, draft)?,
            }
        }
        if response["incomplete_details"]["reason"] == "content_filter" {
            return Err(Failure::filtered());
        }
        let ending = if has_status("incomplete") { Ending::Truncated } else { Ending::Complete };
        draft.progress = Progress::Closed(ending);
        Ok(())
    }
}

impl Item {
    fn call(&mut self, item: &Value, draft: &mut Draft<'_>) -> Result<CallSlot, Failure> {
        let slot = match self.call {
            Some(slot) => slot,
            None => draft.begin_call("", "")?,
        };
        let call = draft.call(slot);
        for (field, key) in [(&mut call.id.0, "call_id"), (&mut call.name, "name")] {
            if field.is_empty() {
                *field = text(&item[key]).into();
            }
        }
        Ok(*self.call.insert(slot))
    }

    fn finish(&mut self, doc: &Document<'_>, draft: &mut Draft<'_>) -> Result<(), Failure> {
        let item = doc.value;
        let unseen = |key: &str| match self.state {
            State::Announced => items(&item[key]),
            State::Streaming | State::Done => &[],
        };
        match text(&item["type"]) {
            _ if self.state == State::Done => {}
            "message" => {
                for part in unseen("content") {
                    draft.text(part["text"].as_str().unwrap_or(text(&part["refusal"])));
                }
                if let Some(phase) = item["phase"].as_str() {
                    draft.keep(&json!({"phase": phase}));
                }
            }
            "reasoning" => {
                let parts = unseen("summary").iter().chain(unseen("content"));
                let texts: Vec<_> = parts.map(|part| text(&part["text"])).collect();
                draft.reasoning(&texts.join("\n\n"));
                // Without its encrypted content, an item is a reference to something not stored.
                if !text(&item["encrypted_content"]).is_empty() {
                    draft.keep(&json!({
                        "type": "reasoning", "id": item["id"], "summary": items(&item["summary"]),
                        "encrypted_content": item["encrypted_content"],
                    }));
                }
            }
            "function_call" => {
                let slot = self.call(item, draft)?;
                let arguments = doc.at("/arguments").arguments();
                if !arguments.is_empty() && draft.call(slot).arguments != arguments {
                    draft.call(slot).arguments.clear();
                    draft.add_arguments(slot, arguments);
                }
            }
            _ => {}
        }
        self.state = State::Done;
        Ok(())
    }
}

fn usage(usage: &Value) -> Usage {
    let tokens = |pointer: &str| count(usage, &[pointer]).unwrap_or(0);
    Usage {
        input_tokens: tokens("/input_tokens"),
        output_tokens: tokens("/output_tokens"),
        cache_read_tokens: tokens("/input_tokens_details/cached_tokens"),
        cache_write_tokens: tokens("/input_tokens_details/cache_write_tokens"),
        reasoning_tokens: tokens("/output_tokens_details/reasoning_tokens"),
        cost: crate::cost::reported(usage),
    }
}
