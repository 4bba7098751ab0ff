//! The input history: a file with one JSON string on each line, which only its owner can read.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use hermes_app::App;
use hermes_protocol::LogError;

use crate::output;

pub const MAX_ENTRIES: usize = 500;
const MAX_ENTRY_BYTES: usize = 8 << 10;

fn path(app: &App) -> PathBuf {
    Path::new(&app.settings().config_path).with_file_name("input_history")
}

/// Oldest first. It is masked again, since a key may have been saved after it was typed.
pub fn load(app: &App) -> Vec<String> {
    let bytes = fs::read(path(app)).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let entries = text.lines().filter_map(|line| serde_json::from_str::<String>(line).ok());
    entries.map(|entry| output::inert(&app.without_secrets(&entry))).collect()
}

/// A failure is only logged, since the chat works without a history.
pub fn add(app: &App, text: &str) {
    if text.trim().is_empty() || text.len() > MAX_ENTRY_BYTES {
        return;
    }
    let mut entries = load(app);
    let entry = app.without_secrets(text);
    entries.retain(|earlier| *earlier != entry);
    entries.push(entry);
    write(&path(app), &entries[entries.len().saturating_sub(MAX_ENTRIES)..])
        .log_error("save the input history");
}

fn write(path: &Path, entries: &[String]) -> std::io::Result<()> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let draft = path.with_extension(std::process::id().to_string());
    let text: String =
        entries.iter().map(|it| format!("{}\n", serde_json::Value::from(it.as_str()))).collect();
    let written = options.write(true).create_new(true).open(&draft)?.write_all(text.as_bytes());
    written.and_then(|()| fs::rename(&draft, path)).inspect_err(|_| drop(fs::remove_file(&draft)))
}
