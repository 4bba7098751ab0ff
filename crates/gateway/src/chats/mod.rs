//! The chat apps: checks who may write, and routes each message and event to its chat's handler.

mod connection;
mod formatting;
mod forms;
mod handler;
mod questions;

use std::collections::{HashMap, HashSet};

use futures::future::join_all;
use hermes_app::ChatAddress;
use hermes_config::{ChatAppSettings, Platform};
use hermes_messaging::{Heard, Said, Spot};
use hermes_protocol::{ChatEvent, Event, ServiceState, TurnPhase};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio_util::task::TaskTracker;

use self::handler::{ChatHandler, ChatInput, STOP};
use crate::Gateway;

/// Strangers must not be able to fill the log.
const MAX_LOGGED_STRANGERS: usize = 200;

pub async fn serve(gateway: Gateway) {
    gateway.app.relay_to_chat_apps();
    join_all(Platform::ALL.map(|platform| serve_app(&gateway, platform))).await;
}

async fn serve_app(gateway: &Gateway, platform: Platform) {
    let (inbox, mut incoming) = unbounded_channel();
    let mut events = gateway.app.subscribe();
    let tasks = TaskTracker::new();
    let (handlers, strangers) = Default::default();
    let mut dispatcher = Dispatcher { gateway, platform, tasks: &tasks, handlers, strangers };
    let dispatch = async {
        loop {
            tokio::select! {
                Some(incoming) = incoming.recv() => dispatcher.handle_incoming(incoming),
                Some(event) = events.recv() => dispatcher.follow(event),
            }
        }
    };
    tokio::select! {
        () = gateway.stop.cancelled() => {}
        () = connection::keep_connected(gateway, platform, &inbox) => {}
        () = dispatch => {}
    }
    tasks.close();
    tasks.wait().await;
}

/// Routes to the handlers. It never waits, so that one chat's rate limit delays no other chat.
struct Dispatcher<'a> {
    gateway: &'a Gateway,
    platform: Platform,
    tasks: &'a TaskTracker,
    handlers: HashMap<ChatAddress, UnboundedSender<ChatInput>>,
    strangers: HashSet<String>,
}

impl Dispatcher<'_> {
    fn handle_incoming(&mut self, incoming: Heard) {
        let Ok(settings) = self.gateway.app.chat_app(self.platform) else { return };
        match incoming {
            Heard::Connected { bot_name } => {
                let state = ServiceState::Up { detail: bot_name };
                self.gateway.report(self.platform.key(), Some(state));
            }
            Heard::Message(message) if self.is_allowed(&settings, &message) => {
                let app = &self.gateway.app;
                let address = self.address(&message.spot);
                if app.is_first_hearing(&address, &message.key) == Ok(false) {
                    return;
                }
                // Stop here and now, since the handler may be waiting out a rate limit.
                if message.text.trim().eq_ignore_ascii_case(STOP)
                    && let Some(session) = app.current_session(&address)
                {
                    app.stop(&session);
                }
                self.forward(message.spot.clone(), ChatInput::Message(message));
            }
            Heard::Press(press) if settings.users.contains(&press.user) => {
                self.forward(press.spot.clone(), ChatInput::Press(press));
            }
            Heard::Message(_) | Heard::Press(_) => {}
        }
    }

    fn is_allowed(&mut self, settings: &ChatAppSettings, message: &Said) -> bool {
        let ChatAppSettings { users, groups, require_mention, .. } = settings;
        let Said { user, spot, is_direct, is_addressed, .. } = message;
        if !is_direct && !is_addressed && *require_mention {
            return false;
        }
        let stranger = if !users.contains(user) {
            format!("user {user}, who is not in {}", self.platform.variable("ALLOWED_USERS"))
        } else if !is_direct && !groups.is_empty() && !groups.contains(&spot.chat) {
            format!("chat {}, which is not among the allowed groups", spot.chat)
        } else {
            return true;
        };
        if self.strangers.len() < MAX_LOGGED_STRANGERS && self.strangers.insert(stranger.clone()) {
            self.gateway.log(format!("{}: ignoring {stranger}", self.platform.key()));
        }
        false
    }

    fn follow(&self, event: Event) {
        let Event::Chat { session, event, .. } = event else { return };
        let matters = matches!(
            *event,
            ChatEvent::Phase { phase: TurnPhase::Starting }
                | ChatEvent::Saved { .. }
                | ChatEvent::Asked { .. }
                | ChatEvent::AskClosed { .. }
                | ChatEvent::Notice { .. }
                | ChatEvent::Ended { .. }
        );
        if matters
            && !self.handlers.is_empty()
            && let Some(address) = self.gateway.app.address_of(&session)
            && let Some(handler) = self.handlers.get(&address)
        {
            let _ = handler.send(ChatInput::Event(session, event));
        }
    }

    fn address(&self, spot: &Spot) -> ChatAddress {
        ChatAddress { platform: self.platform, chat: spot.chat.clone() }
    }

    fn forward(&mut self, spot: Spot, input: ChatInput) {
        let handler = self.handlers.entry(self.address(&spot)).or_insert_with_key(|address| {
            let (sender, inputs) = unbounded_channel();
            self.tasks
                .spawn(ChatHandler::new(self.gateway.clone(), address.clone(), spot).run(inputs));
            sender
        });
        let _ = handler.send(input);
    }
}
