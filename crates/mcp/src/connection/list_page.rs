//! One page of a list, as its items' texts.
//!
//! rmcp and a [`Value`] would take thirty times the size of a long tool list. So such a list passes
//! rmcp as one text, and is then read a few tools at a time.

use hermes_protocol::JsonText;
use rmcp::model::{CustomResult, RequestId, ServerJsonRpcMessage, ServerResult};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::wire;
use crate::content::string;

const AS_TEXT: &str = "hermes/asText";
const LONG_LIST_BYTES: usize = 64 << 10;
const TOOLS_AT_A_TIME: usize = 32;

pub struct ListPage {
    pub items: Vec<JsonText>,
    /// Empty on the last page.
    pub cursor: String,
}

#[derive(Deserialize)]
struct Response<'a> {
    id: RequestId,
    #[serde(borrow)]
    result: &'a RawValue,
}

#[derive(Deserialize)]
struct LongList<'a> {
    #[serde(borrow)]
    tools: Vec<&'a RawValue>,
    #[serde(default, rename = "nextCursor")]
    cursor: Value,
}

impl ListPage {
    /// `None` if the result has no list under `key`.
    pub fn of(result: ServerResult, key: &str) -> Option<Self> {
        let Some(text) = text_of(&result).filter(|_| key == "tools") else {
            let page = wire::unwrapped(result);
            let items = page[key].as_array()?.iter().map(JsonText::of).collect();
            return Some(Self { items, cursor: string(&page, "nextCursor").to_owned() });
        };
        let LongList { tools, cursor } = serde_json::from_str(text).ok()?;
        let mut items = Vec::with_capacity(tools.len());
        // They take the way of a short list, so that a tool's pin holds when its list grows.
        for some in tools.chunks(TOOLS_AT_A_TIME) {
            let some = Vec::from_iter(some.iter().map(|it| it.get())).join(",");
            let json = format!(r#"{{"jsonrpc":"2.0","id":0,"result":{{"tools":[{some}]}}}}"#);
            let (result, _) = wire::parsed_messages(&json).pop()?.into_response()?;
            items.extend(wire::unwrapped(result)[key].as_array()?.iter().map(JsonText::of));
        }
        Some(Self { items, cursor: cursor.as_str().unwrap_or_default().to_owned() })
    }
}

/// A response with its result as one text, if `json` is a long list of tools.
pub fn long_list_in(json: &str) -> Option<ServerJsonRpcMessage> {
    (json.len() >= LONG_LIST_BYTES && json.contains("\"tools\"")).then_some(())?;
    let Response { id, result } = serde_json::from_str(json).ok()?;
    serde_json::from_str::<LongList>(result.get()).ok()?;
    let result = CustomResult::new(Value::from_iter([(AS_TEXT, result.get())]));
    Some(ServerJsonRpcMessage::response(ServerResult::CustomResult(result), id))
}

/// The text of a result that [`long_list_in`] has made.
pub fn text_of(result: &ServerResult) -> Option<&str> {
    match result {
        ServerResult::CustomResult(result) => result.0[AS_TEXT].as_str(),
        _ => None,
    }
}
