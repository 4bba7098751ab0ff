use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use hermes_platform::log::{LogFile, printable};
use hermes_protocol::{Direction, LogLine, LogSource, Problem, Redact, TrafficEntry, shortened};
use hermes_secrets::Redactor;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::Value;

use crate::listing::redact_strings;
use crate::supervisor::{Change, OnChange};

const MAX_LINES: usize = 1000;
const MAX_LINE_CHARACTERS: usize = 2000;
const MAX_MESSAGES: usize = 200;
const MAX_MESSAGE_CHARACTERS: usize = 16_000;

/// The latest output and protocol messages of one server, with secrets masked. Output also goes to
/// a file, for other processes to read.
pub struct ServerLog {
    name: String,
    file: LogFile,
    pub lines: Tail<LogLine>,
    pub traffic: Tail<TrafficEntry>,
    pub redactor: Arc<Redactor>,
}

impl ServerLog {
    pub fn new(home: &Path, name: &str, redactor: Arc<Redactor>, on_change: &OnChange) -> Self {
        let lines = Tail::new(MAX_LINES, on_change, Change::Log { server: name.into() });
        let traffic = Tail::new(MAX_MESSAGES, on_change, Change::Traffic { server: name.into() });
        Self { name: name.to_owned(), file: LogFile::server(home, name), lines, traffic, redactor }
    }

    pub fn redact(&self, text: &str) -> String {
        self.redactor.redact(text)
    }

    /// Returns the line after masking and shortening.
    pub fn write(&self, source: LogSource, text: &str) -> String {
        self.write_masked(source, [&*self.redact(&printable(text))]).concat()
    }

    /// Returns the lines after shortening. They are masked first, since a cut could otherwise leave
    /// half a secret.
    pub fn write_masked<'a>(
        &self,
        source: LogSource,
        lines: impl IntoIterator<Item = &'a str>,
    ) -> Vec<String> {
        let lines = Vec::from_iter(lines.into_iter().map(|it| shortened(it, MAX_LINE_CHARACTERS)));
        for text in &lines {
            self.lines.push(|_, at| LogLine { at, source, text: text.clone() });
        }
        self.file.append_printable(&format!("{source:?}: ").to_lowercase(), &lines);
        lines
    }

    /// Writes a start, an exit, a timeout or a retry to this log and to the engine's. `text` must
    /// hold nothing from a chat.
    pub fn note(&self, text: &str) {
        let text = self.write(LogSource::Hermes, text);
        tracing::info!("Server {}: {text}", self.name);
    }

    /// Like [`Self::note`], but the detail after the colon stays out of the engine's log. It may be
    /// the server's own words, and those may quote a chat.
    pub fn note_problem(&self, lead: &str, problem: &Problem) {
        let text = problem.to_string();
        let first_line = text.lines().next().unwrap_or_default();
        self.write(LogSource::Hermes, &format!("{lead}{first_line}"));
        let cause = first_line.split(": ").next().unwrap_or_default();
        tracing::info!("Server {}: {lead}{cause}", self.name);
    }

    pub fn record(&self, direction: Direction, mut message: Value) {
        redact_strings(&mut message, self);
        let kind = if message.get("error").is_some() { "error" } else { "result" };
        let name = shortened(message["method"].as_str().unwrap_or(kind), 60);
        let summary = message.get("id").map_or(name.clone(), |id| format!("{name} #{id}"));
        self.push_message(direction, summary, &message.to_string());
    }

    /// Records a response whose result is too long to be parsed just for this.
    pub fn record_result(&self, id: &Value, result: &str) {
        let id = self.redact(&id.to_string());
        // The cut may leave half a secret, far behind what is kept.
        let start = &result[..result.floor_char_boundary(16 * MAX_MESSAGE_CHARACTERS)];
        let result = shortened(&self.redact(start), MAX_MESSAGE_CHARACTERS);
        let message = format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#);
        self.push_message(Direction::Received, format!("result #{id}"), &message);
    }

    fn push_message(&self, direction: Direction, summary: String, masked: &str) {
        let json = shortened(masked, MAX_MESSAGE_CHARACTERS);
        self.traffic.push(|number, at| TrafficEntry { number, at, direction, summary, json });
    }
}

/// The latest items of one kind.
pub struct Tail<T> {
    kept: Mutex<Kept<T>>,
    capacity: usize,
    /// Called for the first item after each read, so a flood makes one event.
    on_change: OnChange,
    change: Change,
}

struct Kept<T> {
    items: VecDeque<T>,
    written: u64,
    read: u64,
}

impl<T: Clone> Tail<T> {
    fn new(capacity: usize, on_change: &OnChange, change: Change) -> Self {
        let kept = Mutex::new(Kept { items: VecDeque::new(), written: 0, read: 0 });
        Self { kept, capacity, on_change: on_change.clone(), change }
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
            (self.on_change)(self.change.clone());
        }
    }

    pub fn clear(&self) {
        self.kept.lock().items.clear();
        (self.on_change)(self.change.clone());
    }

    pub fn read(&self) -> Vec<T> {
        let mut kept = self.kept.lock();
        kept.read = kept.written;
        kept.items.iter().cloned().collect()
    }
}
