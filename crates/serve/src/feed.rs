//! What has happened since the client connected, for `events_poll` and `events_wait`.

use std::collections::VecDeque;
use std::sync::{Arc, Once};
use std::time::Duration;

use hermes_app::App;
use hermes_protocol::{ChatEvent, Event, LogError, MessageId, Problem, Question, Role, SessionId};
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::client::{ToolError, ToolReply};
use crate::messaging;
use crate::reading::{excerpt, time};
use crate::tools::Arguments;

const KEPT_EVENTS: usize = 1000;
const CONTENT_CHARACTERS: usize = 500;
const DEFAULT_COUNT: u64 = 20;
const MAX_COUNT: u64 = 200;
const DEFAULT_WAIT_MS: u64 = 30_000;
const MAX_WAIT_MS: u64 = 300_000;

pub struct Feed {
    app: App,
    began_at: i64,
    state: Mutex<State>,
    news: watch::Sender<()>,
    following: Once,
}

#[derive(Default)]
struct State {
    events: VecDeque<Value>,
    cursor: u64,
    /// `None` while the database has not been readable.
    last_message: Option<MessageId>,
}

impl State {
    fn push(&mut self, kind: &str, session: &SessionId, mut event: Value) {
        self.cursor += 1;
        (event["cursor"], event["type"]) = (self.cursor.into(), kind.into());
        event["session_key"] = json!(session);
        self.events.push_back(event);
        self.events.drain(..self.events.len().saturating_sub(KEPT_EVENTS));
    }
}

impl Feed {
    pub fn start(app: &App) -> Arc<Self> {
        let feed = Arc::new(Self {
            app: app.clone(),
            began_at: Timestamp::now().as_millisecond(),
            state: Mutex::default(),
            news: watch::Sender::new(()),
            following: Once::new(),
        });
        feed.catch_up(&mut feed.state.lock()).log_error("read new messages");
        let weak = Arc::downgrade(&feed);
        let mut events = app.subscribe();
        app.tasks.runtime.spawn(async move {
            let mut approvals = Vec::new();
            while let Some(event) = events.recv().await
                && let Some(feed) = weak.upgrade()
            {
                match event {
                    Event::ChatsChanged => feed.news.send_replace(()),
                    Event::Chat { session, event, .. } => match *event {
                        ChatEvent::Asked { ask }
                            if matches!(ask.question, Question::Approval { .. }) =>
                        {
                            approvals.push(ask.id);
                            let approval = messaging::approval(&feed.app, &session, &ask);
                            feed.add("approval_requested", &session, approval.unwrap_or_default());
                        }
                        ChatEvent::AskClosed { id } if approvals.contains(&id) => {
                            approvals.retain(|other| *other != id);
                            let resolved = json!({"approval_id": id.to_string()});
                            feed.add("approval_resolved", &session, resolved);
                        }
                        _ => {}
                    },
                    _ => {}
                }
            }
        });
        feed
    }

    pub fn poll(&self, given: &Arguments) -> Result<ToolReply, ToolError> {
        let count = given.count("limit", DEFAULT_COUNT)?.clamp(1, MAX_COUNT);
        let events = self.after(given, count)?;
        let after = given.count("after_cursor", 0)?;
        let next = events.last().map_or(after.into(), |event| event["cursor"].clone());
        Ok(json!({"events": events, "next_cursor": next}).into())
    }

    pub async fn wait(&self, given: &Arguments<'_>) -> Result<ToolReply, ToolError> {
        let limit = given.count("timeout_ms", DEFAULT_WAIT_MS)?.min(MAX_WAIT_MS);
        // If other processes cannot be followed, the last look still finds their messages.
        self.following.call_once(|| {
            self.app.database.follow().log_error("follow other processes");
        });
        let deadline = tokio::time::Instant::now() + Duration::from_millis(limit);
        let mut news = self.news.subscribe();
        let mut is_over = false;
        loop {
            match self.after(given, 1)?.pop() {
                Some(event) => return Ok(json!({"event": event}).into()),
                None if is_over => return Ok(json!({"event": null, "reason": "timeout"}).into()),
                None => is_over = tokio::time::timeout_at(deadline, news.changed()).await.is_err(),
            }
        }
    }

    fn after(&self, given: &Arguments, count: u64) -> Result<Vec<Value>, ToolError> {
        let after = given.count("after_cursor", 0)?;
        let session = given.text("session_key")?;
        let mut state = self.state.lock();
        self.catch_up(&mut state)?;
        if after > state.cursor {
            return Err(ToolError("That cursor is from an earlier connection. Start at 0.".into()));
        }
        let is_wanted = |event: &&Value| {
            event["cursor"].as_u64() > Some(after)
                && session.as_ref().is_none_or(|key| event["session_key"] == *key)
        };
        Ok(state.events.iter().filter(is_wanted).take(count as usize).cloned().collect())
    }

    fn add(&self, kind: &str, session: &SessionId, event: Value) {
        let mut state = self.state.lock();
        self.catch_up(&mut state).log_error("read new messages");
        state.push(kind, session, event);
        self.news.send_replace(());
    }

    fn catch_up(&self, state: &mut State) -> Result<(), Problem> {
        let store = self.app.database.store()?;
        let Some(mut last) = state.last_message else {
            state.last_message = Some(store.last_message_id()?);
            return Ok(());
        };
        loop {
            let batch = store.messages_after(last, MAX_COUNT as u32)?;
            let Some((_, newest)) = batch.last() else { return Ok(()) };
            (last, state.last_message) = (newest.id, Some(newest.id));
            // Messages copied into a branch keep their old times, and so are not reported as new.
            for (session, saved) in batch.iter().filter(|(_, it)| it.created_at >= self.began_at) {
                let role = saved.message.role();
                let text =
                    matches!(role, Role::User | Role::Assistant).then(|| saved.message.text());
                let Some(text) = text.filter(|it| !it.is_empty()) else { continue };
                let event = json!({
                    "role": role,
                    "content": excerpt(&self.app, text, CONTENT_CHARACTERS).0,
                    "timestamp": time(saved.created_at),
                    "message_id": saved.id.to_string(),
                });
                state.push("message", session, event);
            }
        }
    }
}
