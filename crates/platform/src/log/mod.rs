//! The engine's log, which receives the events of `tracing`.

mod file;

use std::fmt::{Debug, Write};
use std::path::Path;
use std::sync::Arc;

use hermes_protocol::{Redact, shortened};
use tracing::field::Field;
use tracing::level_filters::LevelFilter;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

pub use self::file::{LogFile, printable};

const LEVEL_VARIABLE: &str = "HERMES_LOG";
const MAX_ENTRY_CHARACTERS: usize = 4000;

/// Sends this process's events to [`LogFile::engine`]. Only the first call has an effect.
pub fn start(home: &Path, redactor: Arc<dyn Redact>) {
    let setting = std::env::var(LEVEL_VARIABLE).ok().filter(|value| !value.is_empty());
    let parsed = setting.map_or(Ok(LevelFilter::INFO), |value| value.parse());
    let level = parsed.clone().unwrap_or(LevelFilter::INFO);
    let logger = Logger { file: LogFile::engine(home), level, redactor };
    if tracing::subscriber::set_global_default(logger).is_ok() && parsed.is_err() {
        tracing::warn!("{LEVEL_VARIABLE} must be off, error, warn, info, debug or trace");
    }
}

struct Logger {
    file: LogFile,
    level: LevelFilter,
    redactor: Arc<dyn Redact>,
}

impl Subscriber for Logger {
    /// Libraries such as rmcp put whole messages in their events, so only `trace` lets them in.
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_event()
            && *metadata.level() <= self.level
            && (metadata.target().starts_with("hermes") || self.level == LevelFilter::TRACE)
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(self.level)
    }

    fn event(&self, event: &Event<'_>) {
        let mut text = String::new();
        event.record(&mut |field: &Field, value: &dyn Debug| {
            let _ = match field.name() {
                "message" => write!(text, " {value:?}"),
                name => write!(text, " {name}={value:?}"),
            };
        });
        // Masking comes before the cut, which could otherwise leave half a secret.
        let text = shortened(&self.redactor.redact(&printable(&text)), MAX_ENTRY_CHARACTERS);
        self.file.append(&format!("{} [{}]{text}", event.metadata().level(), std::process::id()));
    }

    // Spans are never enabled.
    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }
    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    struct MasksKey;

    impl Redact for MasksKey {
        fn redact(&self, text: &str) -> String {
            text.replace("sk-key", "***")
        }
    }

    #[test]
    fn entries_are_masked_indented_and_our_own() {
        let home = tempfile::tempdir().unwrap();
        let file = || LogFile::engine(home.path());
        let logger =
            Logger { file: file(), level: LevelFilter::INFO, redactor: Arc::new(MasksKey) };
        tracing::subscriber::with_default(logger, || {
            tracing::warn!(key = "sk-key", "sk-\u{1b}[1mkey\r\n2030-01-01 00:00:00 INFO forged");
            tracing::debug!("a detail");
            tracing::error!(target: "rmcp::service", "a whole message");
        });
        let process = std::process::id();
        assert_eq!(
            file().tail(10).unwrap()[20..],
            format!("WARN [{process}] ***\n    2030-01-01 00:00:00 INFO forged key=\"***\"\n")
        );
    }
}
