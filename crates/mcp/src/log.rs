use std::collections::VecDeque;
use std::sync::Arc;

use hermes_protocol::{Direction, LogLine, LogSource, Redact, TrafficEntry, shortened};
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::Value;

use crate::listing::redact_strings;

const KEPT_LINES: usize = 1000;
const LINE_CHARACTERS: usize = 2000;
const KEPT_MESSAGES: usize = 200;
const MESSAGE_CHARACTERS: usize = 16_000;

/// The tails of what one server has said, in the protocol and outside it, with secrets masked.
pub struct ServerLog {
    lines: Tail<LogLine>,
    traffic: Tail<TrafficEntry>,
    redactor: Arc<dyn Redact>,
}

impl ServerLog {
    pub fn new(
        redactor: Arc<dyn Redact>,
        on_line: impl Fn() + Send + Sync + 'static,
        on_traffic: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        let (lines, traffic) =
            (Tail::new(KEPT_LINES, on_line), Tail::new(KEPT_MESSAGES, on_traffic));
        Self { lines, traffic, redactor }
    }

    pub fn redact(&self, text: &str) -> String {
        self.redactor.redact(text)
    }

    /// Returns the line as it was kept.
    pub fn write(&self, source: LogSource, text: &str) -> String {
        // Masking comes before the cut, which could otherwise leave half a secret.
        let text = shortened(&self.redact(&printable(text)), LINE_CHARACTERS);
        self.lines.push(|_, at| LogLine { at, source, text: text.clone() });
        text
    }

    pub fn record(&self, direction: Direction, mut message: Value) {
        redact_strings(&mut message, self);
        let kind = if message.get("error").is_some() { "error" } else { "result" };
        let name = shortened(message["method"].as_str().unwrap_or(kind), 60);
        let summary = message.get("id").map_or(name.clone(), |id| format!("{name} #{id}"));
        let json = shortened(&message.to_string(), MESSAGE_CHARACTERS);
        self.traffic.push(|number, at| TrafficEntry { number, at, direction, summary, json });
    }

    pub fn lines(&self) -> Vec<LogLine> {
        self.lines.read()
    }

    pub fn traffic(&self) -> Vec<TrafficEntry> {
        self.traffic.read()
    }
}

struct Tail<T> {
    kept: Mutex<Kept<T>>,
    capacity: usize,
    /// Called for the first item after each read, so a flood makes one event.
    on_change: Box<dyn Fn() + Send + Sync>,
}

struct Kept<T> {
    items: VecDeque<T>,
    written: u64,
    read: u64,
}

impl<T: Clone> Tail<T> {
    fn new(capacity: usize, on_change: impl Fn() + Send + Sync + 'static) -> Self {
        let kept = Mutex::new(Kept { items: VecDeque::new(), written: 0, read: 0 });
        Self { kept, capacity, on_change: Box::new(on_change) }
    }

    /// `make` gets the item's number and the time.
    fn push(&self, make: impl FnOnce(u64, i64) -> T) {
        let mut kept = self.kept.lock();
        if kept.items.len() == self.capacity {
            kept.items.pop_front();
        }
        kept.written += 1;
        let item = make(kept.written, Timestamp::now().as_millisecond());
        kept.items.push_back(item);
        if kept.written == kept.read + 1 {
            drop(kept);
            (self.on_change)();
        }
    }

    fn read(&self) -> Vec<T> {
        let mut kept = self.kept.lock();
        kept.read = kept.written;
        kept.items.iter().cloned().collect()
    }
}

/// Drops colour codes and other control characters.
fn printable(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut characters = text.trim_end().chars().peekable();
    while let Some(character) = characters.next() {
        if character == '\u{1b}' && characters.next_if_eq(&'[').is_some() {
            characters.find(|last| ('@'..='~').contains(last));
        } else if !character.is_control() || matches!(character, '\t' | '\n') {
            kept.push(character);
        }
    }
    kept
}
