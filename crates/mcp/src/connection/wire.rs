//! Single messages, on any transport.

use std::borrow::Cow;
use std::sync::Arc;

use hermes_protocol::{Direction, Problem, without_lone_surrogates};
use rmcp::RoleClient;
use rmcp::model::{
    ClientJsonRpcMessage, ClientRequest, CustomRequest, ErrorCode, ServerJsonRpcMessage,
    ServerResult,
};
use rmcp::transport::Transport;
use serde_json::{Value, json};

use super::lines::Outline;
use super::list_page;
use crate::listing::NEEDS_TASK;
use crate::log::ServerLog;

const WRAPPED: &str = "hermes/asSent";
const MAX_MESSAGE_MIB: u64 = 10;
pub const MAX_MESSAGE_BYTES: usize = (MAX_MESSAGE_MIB as usize) << 20;

pub fn request(method: &str, params: Value) -> ClientRequest {
    ClientRequest::CustomRequest(CustomRequest::new(method, Some(params)))
}

pub fn too_large() -> Problem {
    Problem::ServerMessageTooLarge { limit_mib: MAX_MESSAGE_MIB }
}

/// The messages in a text: one, a batch, or none if it is not protocol. A response that cannot be
/// read becomes an error for its request.
pub fn messages_in(json: &str) -> Vec<ServerJsonRpcMessage> {
    list_page::long_list_in(json).map_or_else(|| parsed_messages(json), |message| vec![message])
}

pub fn parsed_messages(json: &str) -> Vec<ServerJsonRpcMessage> {
    let json = &*with_tasks_kept(json);
    let error = match serde_json::from_str(json) {
        Ok(message) => return vec![message],
        Err(error) => error,
    };
    let json = without_lone_surrogates(json);
    if let Ok(batch) = serde_json::from_str(&json) {
        return batch;
    }
    let reason = format!("the server's answer is not valid: {error}");
    let error_response = || error_in_place_of(&Outline::of(json.as_bytes()), &reason);
    serde_json::from_str(&json).ok().or_else(error_response).into_iter().collect()
}

/// rmcp has no types for the tasks of revision 2025-11-25, and would drop their fields. So these
/// move to where it keeps anything.
fn with_tasks_kept(json: &str) -> Cow<'_, str> {
    let has_tasks = json.contains("\"taskId\"") || json.contains("\"taskSupport\"");
    let Some(Ok(mut message)) = has_tasks.then(|| serde_json::from_str::<Value>(json)) else {
        return json.into();
    };
    let Some(result) = message.get_mut("result") else { return json.into() };
    if result.get("task").or(result.get("taskId")).is_some() {
        *result = json!({WRAPPED: result.take()});
    }
    for tool in result.get_mut("tools").and_then(Value::as_array_mut).into_iter().flatten() {
        let has_room = tool["_meta"].is_null() || tool["_meta"].is_object();
        if tool["execution"]["taskSupport"] == "required" && has_room {
            tool["_meta"][NEEDS_TASK] = true.into();
        }
    }
    message.to_string().into()
}

/// A result as the server sent it.
pub fn unwrapped(result: ServerResult) -> Value {
    if let Some(text) = list_page::text_of(&result) {
        return serde_json::from_str(&without_lone_surrogates(text)).unwrap_or_default();
    }
    let mut result = json!(result);
    result.get_mut(WRAPPED).map(Value::take).unwrap_or(result)
}

pub fn in_place_of_oversized(message: &Outline) -> Option<ServerJsonRpcMessage> {
    error_in_place_of(message, &too_large().to_string())
}

/// An error response for a message that cannot be read, so that its request does not wait for ever.
fn error_in_place_of(response: &Outline, reason: &str) -> Option<ServerJsonRpcMessage> {
    let error = json!({"code": ErrorCode::INTERNAL_ERROR.0, "message": reason});
    let message = json!({"jsonrpc": "2.0", "id": response.response_id()?, "error": error});
    serde_json::from_value(message).ok()
}

/// Copies every message to the inspector.
pub struct Tap<T> {
    pub transport: T,
    pub log: Arc<ServerLog>,
}

impl<T: Transport<RoleClient>> Transport<RoleClient> for Tap<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Self::Error>> + Send + 'static {
        self.log.record(Direction::Sent, json!(message));
        self.transport.send(message)
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        let message = self.transport.receive().await?;
        if let ServerJsonRpcMessage::Response(response) = &message
            && let Some(text) = list_page::text_of(&response.result)
        {
            self.log.record_result(&json!(response.id), text);
        } else {
            self.log.record(Direction::Received, json!(message));
        }
        Some(message)
    }

    async fn close(&mut self) -> Result<(), Self::Error> {
        self.transport.close().await
    }
}
