//! One Socket Mode connection.

use std::time::Duration;

use futures::{SinkExt, StreamExt};
use hermes_net::{WebSocket, open_web_socket};
use hermes_protocol::Problem;
use reqwest::Response;
use serde_json::{Value, json};
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::{Error, Message};

use super::envelopes;
use crate::Inbox;
use crate::http::{Http, REQUEST_TIMEOUT};

/// After this much silence we ping, and after as much again the connection counts as dead.
const PING_INTERVAL: Duration = Duration::from_secs(30);

/// `me` is the answer of `auth.test`.
pub async fn listen(http: &Http, url: &str, me: &Value, inbox: &Inbox<'_>) -> Result<(), Problem> {
    let opened = timeout(REQUEST_TIMEOUT, open(http, url)).await;
    let mut socket = opened.map_err(|_| http.failure("the socket did not open in time"))??;
    let transport_error = |error: Error| http.failure(&error.to_string());
    let mut has_pinged = false;
    loop {
        let frame = match timeout(PING_INTERVAL, socket.next()).await {
            Ok(Some(frame)) => frame.map_err(transport_error)?,
            Ok(None) => return Ok(()),
            Err(_) if has_pinged => return Err(http.failure("the connection has gone silent")),
            Err(_) => {
                has_pinged = true;
                socket.send(Message::Ping(Default::default())).await.map_err(transport_error)?;
                continue;
            }
        };
        has_pinged = false;
        let Message::Text(text) = frame else { continue };
        let Ok(envelope) = serde_json::from_str::<Value>(&text) else { continue };
        if let Some(event) = envelopes::to_event(&envelope, me) {
            inbox(event)?;
        }
        if let Some(id) = envelope.get("envelope_id") {
            let receipt = json!({"envelope_id": id}).to_string();
            socket.send(Message::text(receipt)).await.map_err(transport_error)?;
        }
        if envelope["type"] == "disconnect" {
            let _ = timeout(PING_INTERVAL, socket.close(None)).await;
            return match envelope["reason"] == "link_disabled" {
                true => Err(http.failure("Socket Mode is switched off for this app")),
                false => Ok(()),
            };
        }
    }
}

async fn open(http: &Http, url: &str) -> Result<WebSocket, Problem> {
    let rest = url.strip_prefix("ws").ok_or_else(|| http.failure("it named no socket"))?;
    let opened = open_web_socket(http.client.get(format!("http{rest}"))).await;
    let refused =
        |it: Response| http.failure(&format!("the socket was refused with HTTP {}", it.status()));
    opened.map_err(|error| http.transport_error(error))?.map_err(refused)
}
