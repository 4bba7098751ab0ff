//! The chat apps: checks who may write, and routes each message and event to its chat's handler.

mod connection;
mod formatting;
mod forms;
mod handler;
mod questions;
mod recovery;

use std::collections::{HashMap, HashSet};

use futures::future::join_all;
use hermes_app::{ChatAddress, Masking};
use hermes_automation::ChatLinks;
use hermes_config::{ChatAppSettings, Ignored};
use hermes_messaging::{ChatLocation, InboundEvent, InboundMessage};
use hermes_protocol::{ChatEvent, Event, LogError, Platform, Problem, ServiceState, TurnPhase};
use hermes_store::Unanswered;
use parking_lot::Mutex;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio_util::task::TaskTracker;

use self::handler::{ChatHandler, ChatInput, STOP};
use crate::Gateway;

/// Strangers must not be able to fill the log.
const MAX_LOGGED_STRANGERS: usize = 200;

pub async fn serve(gateway: Gateway) {
    gateway.app.contexts.set_face(hermes_protocol::Face::ChatApp);
    join_all(Platform::ALL.map(|platform| serve_app(&gateway, platform))).await;
}

async fn serve_app(gateway: &Gateway, platform: Platform) {
    let mut events = gateway.app.subscribe();
    let tasks = TaskTracker::new();
    let (handlers, strangers) = Default::default();
    let dispatcher = Dispatcher { gateway, platform, tasks: &tasks, handlers, strangers };
    let dispatcher = Mutex::new(dispatcher);
    let inbox = |incoming| dispatcher.lock().handle_incoming(incoming);
    let connect = async {
        let settings = || gateway.app.chat_apps.settings_of(platform).ok();
        let mut changes = gateway.config_changed.subscribe();
        let left = gateway.app.database.store().and_then(|it| it.take_up_inbound(platform));
        let left = left.unwrap_or_else(|problem| {
            gateway.log(format!("{}: {problem}", platform.key()));
            Vec::new()
        });
        // What the last gateway has left comes first, once the app's settings can be read.
        let take_up = async {
            while !left.is_empty() && settings().is_none() && changes.changed().await.is_ok() {}
            left.into_iter().for_each(|it| dispatcher.lock().take_up(it));
        };
        tokio::join!(biased; take_up, connection::keep_connected(gateway, platform, &inbox));
    };
    let follow = async {
        while let Some(event) = events.recv().await {
            dispatcher.lock().follow(event);
        }
    };
    tokio::select! {
        () = gateway.stop.cancelled() => {}
        () = connect => {}
        () = follow => {}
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
    /// A message that is to be answered is on disk when this returns.
    fn handle_incoming(&mut self, incoming: InboundEvent) -> Result<(), Problem> {
        let app = &self.gateway.app;
        let settings = app.chat_apps.settings_of(self.platform)?;
        match incoming {
            InboundEvent::Connected { bot_name } => {
                let state = ServiceState::Up { detail: bot_name };
                self.gateway.report(self.platform.key(), Some(state));
            }
            InboundEvent::Message(message) if self.is_read(&settings, &message) => {
                let address = self.address(&message.location);
                let mut masked = message.clone();
                let names = masked.files.iter_mut().map(|file| &mut file.name);
                let texts = names.chain([&mut masked.text]).chain(&mut masked.quoted);
                texts.for_each(|text| app.redactor.mask(text));
                let key = format!("{address}/{}", message.key);
                let received = app.database.store()?.receive_inbound(self.platform, &key, &masked);
                let Some(id) = received? else { return Ok(()) };
                // Stop here and now, since the handler may be waiting out a rate limit.
                if message.text.trim().eq_ignore_ascii_case(STOP)
                    && let Some(session) = ChatLinks::new(app).current_session(&address)
                {
                    app.turns.stop(&session);
                }
                self.forward(message.location.clone(), ChatInput::Message(id, message));
            }
            InboundEvent::ButtonPress(press) if settings.users.contains(&press.user) => {
                self.forward(press.location.clone(), ChatInput::ButtonPress(press));
            }
            InboundEvent::Message(_) | InboundEvent::ButtonPress(_) => {}
        }
        Ok(())
    }

    /// Its writer may have been taken off the list since.
    fn take_up(&mut self, left: Unanswered<InboundMessage>) {
        let app = &self.gateway.app;
        let Ok(settings) = app.chat_apps.settings_of(self.platform) else { return };
        if self.is_read(&settings, &left.message) {
            self.forward(left.message.location.clone(), ChatInput::Unanswered(left));
        } else {
            let forgotten = app.database.store().and_then(|store| store.forget_inbound(left.id));
            forgotten.log_error("forget a stranger's message");
        }
    }

    /// Whether the settings allow the message. Each stranger who is ignored is logged once.
    fn is_read(&mut self, settings: &ChatAppSettings, message: &InboundMessage) -> bool {
        let InboundMessage { user, location, is_direct, is_addressed, .. } = message;
        let group = (!is_direct).then_some(location.chat.as_str());
        let stranger = match settings.allows(user, group, *is_addressed) {
            Ok(()) => return true,
            Err(Ignored::NoMention) => return false,
            Err(Ignored::UnlistedUser) => {
                format!("user {user}, who is not in {}", self.platform.variable("ALLOWED_USERS"))
            }
            Err(Ignored::UnlistedGroup) => {
                format!("chat {}, which is not among the allowed groups", location.chat)
            }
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
            && let Some(address) = self.gateway.app.chat_apps.address_of(&session)
            && let Some(handler) = self.handlers.get(&address)
        {
            let _ = handler.send(ChatInput::Event(session, event));
        }
    }

    fn address(&self, location: &ChatLocation) -> ChatAddress {
        ChatAddress { platform: self.platform, chat: location.chat.clone() }
    }

    fn forward(&mut self, location: ChatLocation, input: ChatInput) {
        let handler = self.handlers.entry(self.address(&location)).or_insert_with_key(|address| {
            let (sender, inputs) = unbounded_channel();
            let handler = ChatHandler::new(self.gateway.clone(), address.clone(), location);
            self.tasks.spawn(handler.run(inputs));
            sender
        });
        let _ = handler.send(input);
    }
}
