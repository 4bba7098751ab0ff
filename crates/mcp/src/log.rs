use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use hermes_platform::log::{LogFile, printable};
use hermes_protocol::{Direction, LogLine, LogSource, Redact, TrafficEntry, shortened};
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::Value;

use crate::listing::redact_strings;

const MAX_LINES: usize = 1000;
const MAX_LINE_CHARACTERS: usize = 2000;
const MAX_MESSAGES: usize = 200;
const MAX_MESSAGE_CHARACTERS: usize = 16_000;

/// The latest output and protocol messages of one server, with secrets masked. Output also goes to
/// a file, for other processes to read.
pub struct ServerLog {
    name: String,
    file: LogFile,
    lines: Tail<LogLine>,
    traffic: Tail<TrafficEntry>,
    redactor: Arc<dyn Redact>,
}

impl ServerLog {
    pub fn new(
        home: &Path,
        name: &str,
        redactor: Arc<dyn Redact>,
        on_line: impl Fn() + Send + Sync + 'static,
        on_traffic: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        let lines = Tail::new(MAX_LINES, on_line);
        let traffic = Tail::new(MAX_MESSAGES, on_traffic);
        Self { name: name.to_owned(), file: LogFile::server(home, name), lines, traffic, redactor }
    }

    pub fn redact(&self, text: &str) -> String {
        self.redactor.redact(text)
    }

    /// Returns the line after masking and shortening.
    pub fn write(&self, source: LogSource, text: &str) -> String {
        // Masking comes before the cut, which could otherwise leave half a secret.
        let text = shortened(&self.redact(&printable(text)), MAX_LINE_CHARACTERS);
        self.lines.push(|_, at| LogLine { at, source, text: text.clone() });
        let label = match source {
            LogSource::Stderr => "stderr",
            LogSource::Stdout => "stdout",
            LogSource::Server => "server",
            LogSource::Hermes => "hermes",
        };
        self.file.append(&format!("{label}: {text}"));
        text
    }

    /// Writes a start, an exit, a timeout or a retry to this log and to the engine's. `text` must
    /// hold nothing from a chat.
    pub fn note(&self, text: &str) {
        let text = self.write(LogSource::Hermes, text);
        tracing::info!("Server {}: {text}", self.name);
    }

    pub fn record(&self, direction: Direction, mut message: Value) {
        redact_strings(&mut message, self);
        let kind = if message.get("error").is_some() { "error" } else { "result" };
        let name = shortened(message["method"].as_str().unwrap_or(kind), 60);
        let summary = message.get("id").map_or(name.clone(), |id| format!("{name} #{id}"));
        let json = shortened(&message.to_string(), MAX_MESSAGE_CHARACTERS);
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
