//! Calls and events of the Chrome DevTools Protocol, over two pipes.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use futures::StreamExt;
use futures::channel::mpsc::UnboundedSender;
use futures::stream::BoxStream;
use hermes_protocol::without_lone_surrogates;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::oneshot;

/// The session of the browser itself, as against a tab's or a frame's.
pub const BROWSER: &str = "";
pub const GONE: &str = "The browser has closed. Call browser_navigate to start it again.";

/// The calls that await a reply, by id, each with its session.
type Waiting = HashMap<u64, (String, oneshot::Sender<Value>)>;

#[derive(Clone)]
pub struct Cdp(Arc<Connection>);

struct Connection {
    outgoing: UnboundedSender<String>,
    next_id: AtomicU32,
    /// `None` once the browser has gone.
    waiting: Mutex<Option<Waiting>>,
}

impl Cdp {
    pub fn new(outgoing: UnboundedSender<String>) -> Self {
        let waiting = Mutex::new(Some(Waiting::new()));
        Self(Arc::new(Connection { outgoing, next_id: AtomicU32::new(1), waiting }))
    }

    /// Hands out replies and events until the browser goes.
    pub async fn listen(
        self,
        mut incoming: BoxStream<'static, Vec<u8>>,
        on_event: impl Fn(&Value),
    ) {
        while let Some(bytes) = incoming.next().await {
            let Some(message) = parse(&bytes) else { continue };
            let Some(id) = message["id"].as_u64() else {
                on_event(&message);
                self.fail_calls_to_lost_tab(&message);
                continue;
            };
            if let Some((_, caller)) = self.0.waiting.lock().as_mut().and_then(|it| it.remove(&id))
            {
                let _ = caller.send(message);
            }
        }
        self.0.waiting.lock().take();
    }

    /// A tab that has closed or crashed never answers.
    fn fail_calls_to_lost_tab(&self, event: &Value) {
        let lost = match event["method"].as_str() {
            Some("Target.detachedFromTarget") => &event["params"]["sessionId"],
            Some("Inspector.targetCrashed") => &event["sessionId"],
            _ => return,
        };
        let Some(waiting) = &mut *self.0.waiting.lock() else { return };
        for (_, (_, caller)) in waiting.extract_if(|_, (session, _)| *lost == **session) {
            let _ = caller.send(json!({ "error": { "message": "the tab has gone" } }));
        }
    }

    pub fn is_gone(&self) -> bool {
        self.0.waiting.lock().is_none()
    }

    /// Sends at once; the reply need not be waited for.
    pub fn send(&self, session: &str, method: &str, params: Value) -> oneshot::Receiver<Value> {
        let id = self.0.next_id.fetch_add(1, Ordering::Relaxed);
        let mut message = json!({ "id": id, "method": method, "params": params });
        if session != BROWSER {
            message["sessionId"] = session.into();
        }
        let (caller, reply) = oneshot::channel();
        if let Some(waiting) = &mut *self.0.waiting.lock() {
            waiting.insert(id.into(), (session.to_owned(), caller));
            let _ = self.0.outgoing.unbounded_send(message.to_string());
        }
        reply
    }

    pub async fn call(&self, session: &str, method: &str, params: Value) -> Result<Value, String> {
        let mut reply = self.send(session, method, params).await.map_err(|_| GONE)?;
        match reply["error"]["message"].as_str() {
            Some(why) => Err(format!("The browser could not do that: {why}.")),
            None => Ok(reply["result"].take()),
        }
    }
}

/// A missing string is empty.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A missing array is empty.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn parse(bytes: &[u8]) -> Option<Value> {
    let text = String::from_utf8_lossy(bytes);
    serde_json::from_str(&text)
        .or_else(|_| serde_json::from_str(&without_lone_surrogates(&text)))
        .ok()
}
