//! The input history: a file with one JSON string on each line, which only its owner can read.

use std::fs;
use std::path::PathBuf;

use hermes_app::App;
use hermes_platform::fs::{Access, write_atomic};
use hermes_protocol::{LogError, Redact};

use crate::output;

pub const MAX_ENTRIES: usize = 500;
const MAX_ENTRY_BYTES: usize = 8 << 10;

fn path(app: &App) -> PathBuf {
    app.config.home.path().join("input_history")
}

/// Oldest first. It is masked again, since a key may have been saved after it was typed.
pub fn load(app: &App) -> Vec<String> {
    let bytes = fs::read(path(app)).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let entries = text.lines().filter_map(|line| serde_json::from_str::<String>(line).ok());
    entries.map(|entry| output::inert(&app.redactor.redact(&entry))).collect()
}

/// A failure is only logged, since the chat works without a history.
pub fn add(app: &App, text: &str) {
    if text.trim().is_empty() || text.len() > MAX_ENTRY_BYTES {
        return;
    }
    let mut entries = load(app);
    let entry = app.redactor.redact(text);
    entries.retain(|earlier| *earlier != entry);
    entries.push(entry);
    let kept = &entries[entries.len().saturating_sub(MAX_ENTRIES)..];
    let text: String = kept.iter().map(|it| format!("{}\n", serde_json::json!(it))).collect();
    write_atomic(&path(app), text.as_bytes(), Access::OwnerOnly)
        .log_error("save the input history");
}
