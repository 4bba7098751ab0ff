//! What the benchmarks fill a store with.

use std::path::Path;
use std::sync::Arc;

use hermes_protocol::{ChatOptions, Message, MessageId, Problem, Redact, SavedMessage};
use hermes_store::Store;

const VOCABULARY: f64 = 20_000.0;

struct NoSecrets;

impl Redact for NoSecrets {
    fn redact(&self, text: &str) -> String {
        text.to_owned()
    }
}

pub fn open(home: &Path) -> Result<Store, Problem> {
    Store::open(home, Arc::new(NoSecrets))
}

pub fn save_chat(
    store: &Store,
    title: &str,
    messages: impl Iterator<Item = Message>,
) -> Result<(), Problem> {
    let options = ChatOptions {
        folder: "/".into(),
        model: None,
        effort: None,
        servers_off: Vec::new(),
        mode: Default::default(),
    };
    let saved = |message| SavedMessage { id: MessageId(0), created_at: 0, message };
    let messages: Vec<_> = messages.map(saved).collect();
    store.copy_messages(&store.create_session(title, &options)?.id, &messages)
}

/// The words follow Zipf's law, roughly: the number of each is uniform on a log scale.
pub fn sentence(random: &mut fastrand::Rng) -> String {
    let length = random.usize(4..=12);
    let words = (0..length).map(|_| format!("w{}", VOCABULARY.powf(random.f64()) as u32));
    words.collect::<Vec<_>>().join(" ")
}
