//! The one stream of events that every face draws from.

use std::sync::Arc;

use hermes_protocol::Event;
use parking_lot::Mutex;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

/// Each listener has a queue of its own, so a slow one loses nothing and holds up nobody.
#[derive(Clone, Default)]
pub struct Events(Arc<Mutex<Vec<UnboundedSender<Event>>>>);

impl Events {
    /// Every event from now on, in order, until the receiver is dropped.
    pub fn subscribe(&self) -> UnboundedReceiver<Event> {
        let (sender, receiver) = unbounded_channel();
        self.0.lock().push(sender);
        receiver
    }

    pub fn send(&self, event: Event) {
        self.0.lock().retain(|listener| listener.send(event.clone()).is_ok());
    }
}
