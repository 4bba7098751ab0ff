//! Telegram and Slack: who is heard, and which chat each event belongs to.

mod changes;
mod connection;
mod forms;
mod questions;
mod room;
mod wording;

use std::collections::{HashMap, HashSet};

use futures::future::join_all;
use hermes_app::ChatAddress;
use hermes_config::{ChatAppSettings, Platform};
use hermes_messaging::{Heard, Said, Spot};
use hermes_protocol::{ChatEvent, Event, ServiceState, TurnPhase};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio_util::task::TaskTracker;

use self::room::{Input, Room, STOP};
use crate::Gateway;

/// Strangers must not be able to fill the log.
const MOST_STRANGERS: usize = 200;

pub async fn serve(gateway: Gateway) {
    gateway.app.relay_to_chat_apps();
    join_all(Platform::ALL.map(|platform| serve_app(&gateway, platform))).await;
}

async fn serve_app(gateway: &Gateway, platform: Platform) {
    let (inbox, mut heard) = unbounded_channel();
    let (mut events, tasks) = (gateway.app.subscribe(), TaskTracker::new());
    let (rooms, strangers) = Default::default();
    let mut door = Door { gateway, platform, tasks: &tasks, rooms, strangers };
    let pass_on = async {
        loop {
            tokio::select! {
                Some(heard) = heard.recv() => door.hear(heard),
                Some(event) = events.recv() => door.follow(event),
            }
        }
    };
    tokio::select! {
        () = gateway.stop.cancelled() => {}
        () = connection::keep(gateway, platform, &inbox) => {}
        () = pass_on => {}
    }
    tasks.close();
    tasks.wait().await;
}

/// It never waits, so that one chat's rate limit holds up no other.
struct Door<'a> {
    gateway: &'a Gateway,
    platform: Platform,
    tasks: &'a TaskTracker,
    rooms: HashMap<ChatAddress, UnboundedSender<Input>>,
    strangers: HashSet<String>,
}

impl Door<'_> {
    fn hear(&mut self, heard: Heard) {
        let Ok(settings) = self.gateway.app.chat_app(self.platform) else { return };
        match heard {
            Heard::Connected { bot_name } => {
                let state = ServiceState::Up { detail: bot_name };
                self.gateway.report(self.platform.key(), Some(state));
            }
            Heard::Message(said) if self.lets_in(&settings, &said) => {
                let (app, address) = (&self.gateway.app, self.address(&said.spot));
                if app.is_first_hearing(&address, &said.key) == Ok(false) {
                    return;
                }
                // The room may be waiting out a rate limit.
                if said.text.trim().eq_ignore_ascii_case(STOP)
                    && let Some(session) = app.current_session(&address)
                {
                    app.stop(&session);
                }
                self.pass(said.spot.clone(), Input::Said(said));
            }
            Heard::Press(press) if settings.users.contains(&press.user) => {
                self.pass(press.spot.clone(), Input::Press(press));
            }
            Heard::Message(_) | Heard::Press(_) => {}
        }
    }

    fn lets_in(&mut self, settings: &ChatAppSettings, said: &Said) -> bool {
        let ChatAppSettings { users, groups, require_mention, .. } = settings;
        let Said { user, spot, is_direct, is_addressed, .. } = said;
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
        if self.strangers.len() < MOST_STRANGERS && self.strangers.insert(stranger.clone()) {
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
            && !self.rooms.is_empty()
            && let Some(address) = self.gateway.app.address_of(&session)
            && let Some(room) = self.rooms.get(&address)
        {
            let _ = room.send(Input::Event(session, event));
        }
    }

    fn address(&self, spot: &Spot) -> ChatAddress {
        ChatAddress { platform: self.platform, chat: spot.chat.clone() }
    }

    fn pass(&mut self, spot: Spot, input: Input) {
        let room = self.rooms.entry(self.address(&spot)).or_insert_with_key(|address| {
            let (sender, inputs) = unbounded_channel();
            self.tasks.spawn(Room::new(self.gateway.clone(), address.clone(), spot).run(inputs));
            sender
        });
        let _ = room.send(input);
    }
}
