//! A Jupyter notebook: its cells and their outputs as text, and its plots as pictures.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

use super::{Document, holds};

const PICTURE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
/// Best first. HTML repeats the plain text at many times the length.
const TEXT_TYPES: [&str; 4] = ["text/markdown", "text/plain", "text/latex", "text/html"];

/// Judges by the start of a text.
pub fn may_be_notebook(text: &str) -> bool {
    let head = &text.as_bytes()[..text.len().min(1024)];
    text.trim_start().starts_with('{')
        && (holds(head, b"\"cells\"") || holds(head, b"\"nbformat\""))
}

/// `None` unless the text is a notebook of format 4.
pub fn read_notebook(text: &str) -> Option<Document> {
    if !may_be_notebook(text) {
        return None;
    }
    let notebook: Value = serde_json::from_str(text).ok()?;
    notebook["nbformat"].as_u64()?;
    let mut document = Document::default();
    for (number, cell) in (1..).zip(notebook["cells"].as_array()?) {
        let gap = if number == 1 { "" } else { "\n" };
        document.add_line(&format!("{gap}[Cell {number}: {}]", joined(&cell["cell_type"])));
        document.add_line(&joined(&cell["source"]));
        for bundle in cell["attachments"].as_object().into_iter().flat_map(|it| it.values()) {
            document.add_bundle(bundle);
        }
        for output in cell["outputs"].as_array().into_iter().flatten() {
            document.add_line("[Output]");
            match output["output_type"].as_str() {
                Some("stream") => document.add_line(&joined(&output["text"])),
                Some("error") => document.add_error(output),
                _ => document.add_bundle(&output["data"]),
            }
        }
    }
    Some(document)
}

/// The format allows one string, or a list of lines.
fn joined(text: &Value) -> String {
    match text {
        Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}

impl Document {
    fn add_line(&mut self, text: &str) {
        self.text.push_str(text);
        if !text.is_empty() && !text.ends_with('\n') {
            self.text.push('\n');
        }
    }

    fn add_error(&mut self, error: &Value) {
        for entry in error["traceback"].as_array().into_iter().flatten() {
            // Kernels colour a traceback with codes from `ESC [` to `m`.
            let entry = joined(entry);
            let mut pieces = entry.split("\u{1b}[");
            let first = pieces.next().unwrap_or_default();
            let rest: String = pieces.map(|it| it.split_once('m').map_or(it, |it| it.1)).collect();
            self.add_line(&format!("{first}{rest}"));
        }
        let summary = format!("{}: {}\n", joined(&error["ename"]), joined(&error["evalue"]));
        if !self.text.ends_with(&summary) {
            self.add_line(&summary);
        }
    }

    /// A bundle holds one output in several media types.
    fn add_bundle(&mut self, bundle: &Value) {
        let picture = PICTURE_TYPES.iter().find_map(|kind| {
            let encoded: String = joined(bundle.get(kind)?).split_whitespace().collect();
            BASE64_STANDARD.decode(encoded).ok()
        });
        let text = TEXT_TYPES.iter().find_map(|kind| bundle.get(kind));
        match (picture, text) {
            (Some(bytes), _) => {
                let line = format!("[Picture {}]", self.pictures.len() + 1);
                self.add_line(&line);
                self.pictures.push((line, bytes));
            }
            (None, Some(text)) => self.add_line(&joined(text)),
            (None, None) => {
                for kind in bundle.as_object().into_iter().flat_map(|it| it.keys()) {
                    self.add_line(&format!("[{kind}, not shown]"));
                }
            }
        }
    }
}
