//! The requests of MCP Events, a draft of the protocol.

use hermes_protocol::{Problem, shortened};
use rmcp::ServiceError;
use serde_json::{Value, json};

use super::{Connection, failure, wire};
use crate::listing::clean_strings;

/// Errors that a retry cannot fix: invalid parameters, not found, forbidden and unsupported. Two
/// numberings are in use.
const FINAL_CODES: [i32; 7] = [-32602, -32011, -32012, -32014, -32023, -32024, -32026];
const CALLBACK_FAILED: i32 = -32015;

impl Connection {
    pub async fn event_types(&self) -> Result<Vec<Value>, Problem> {
        let mut types = self.list("events/list", "events").await?;
        types.retain(|it| it["name"].is_string());
        types.iter_mut().for_each(|it| clean_strings(it, &self.host.log));
        Ok(types)
    }

    /// Fails with `SubscriptionEnded` when asking again would not help.
    pub async fn event_request(&self, method: &str, params: Value) -> Result<Value, Problem> {
        let url = params["delivery"]["url"].as_str().unwrap_or_default().to_owned();
        let error = match self.peer.send_request(wire::request(method, params)).await {
            Ok(result) => return Ok(json!(result)),
            Err(ServiceError::McpError(error)) => error,
            Err(error) => return Err(failure::of_request(error, &self.host.log)),
        };
        let data = error.data.map(|data| format!(" {data}")).unwrap_or_default();
        let detail = self.host.log.redact(&format!("{}{data}", error.message));
        let detail = shortened(&detail, 500);
        Err(match error.code.0 {
            code if FINAL_CODES.contains(&code) => Problem::SubscriptionEnded { detail },
            CALLBACK_FAILED => Problem::CallbackFailed { url, detail },
            _ => Problem::ServerRefused { detail },
        })
    }
}
