//! What must hold for any input to the parsers that we wrote. A target panics where it does not.

mod commands;
#[allow(dead_code, reason = "only the parsers of these modules are called")]
mod documents;
mod files;
mod library;
#[allow(dead_code, reason = "only the parsers of these modules are called")]
mod markdown;
mod replies;
mod rules;
mod secrets;
mod text;
#[allow(dead_code, reason = "only the parsers of these modules are called")]
mod tools;
mod yaml;

// These are compiled from their own crates' sources. The rest of those crates (rmcp, SQLite, the
// PDF reader) would make the instrumented build three times as long.
#[path = "../../crates/tool-search/src/chinese.rs"]
pub mod chinese;
#[path = "../../crates/mcp/src/content.rs"]
pub mod content;
#[allow(dead_code, reason = "nothing here walks a disk")]
#[path = "../../crates/policy/src/deny.rs"]
mod deny;
#[allow(dead_code, reason = "nothing here walks a disk")]
#[path = "../../crates/policy/src/disk.rs"]
mod disk;
#[path = "../../crates/files/src/patch/envelope.rs"]
pub mod envelope;
#[path = "../../crates/mcp/src/form.rs"]
pub mod form;
#[path = "../../crates/mcp/src/connection/lines.rs"]
pub mod lines;
#[path = "../../crates/files/src/patch/matching.rs"]
pub mod matching;
#[path = "../../crates/store/src/search/query.rs"]
pub mod query;
#[path = "../../crates/automation/src/schedule/mod.rs"]
pub mod schedule;
#[path = "../../crates/store/src/search/words.rs"]
pub mod words;

// Those sources look for the following names in their own crates, or in these two.
extern crate self as hermes_media;
extern crate self as hermes_store;

use std::io::{Cursor, Write};

use hermes_policy::Refusal;
use zip::write::{SimpleFileOptions, ZipWriter};

use self::disk::Disk;
use self::documents::notebook::read_notebook;
use self::markdown::chat_text::{Style, Text};
use self::words::{Shape, Word, words};

mod context {
    pub fn is_empty(reply: &hermes_protocol::Reply) -> bool {
        reply.text().trim().is_empty()
    }
}

/// True if the input was well formed enough to reach the checks, as each seed must be.
pub type Target = fn(&str) -> bool;

/// Each has its seed in `seeds/`, under its name.
pub const TARGETS: &[(&str, Target)] = &[
    ("yaml-edit", yaml::edit),
    ("config", yaml::config),
    ("link", files::link),
    ("shell", commands::shell),
    ("powershell", commands::powershell),
    ("redactor", secrets::redactor),
    ("secret-finder", secrets::finder),
    ("chat-stream", replies::chat),
    ("responses-stream", replies::responses),
    ("messages-stream", replies::messages),
    ("schema", replies::schema),
    ("mcp-result", replies::mcp_result),
    ("patch", commands::patch),
    ("dotenv", files::dotenv),
    ("variables", files::variables),
    ("manifest", files::manifest),
    ("release", files::release),
    ("loose-json", files::loose_json),
    ("skill", files::skill),
    ("schedule", commands::schedule),
    ("search", commands::search),
    ("registry", library::registry),
    ("bundle", library::bundle),
    ("imported-rules", library::imported_rules),
    ("denied-command", rules::denied_command),
    ("denied-path", rules::denied_path),
    ("denied-site", rules::denied_site),
    ("app-domains", rules::app_domains),
    ("secret-file", secrets::file),
    ("secret-in-result", secrets::in_result),
    ("secret-stream", secrets::stream),
    ("ollama-stream", replies::ollama),
    ("written-call", tools::written_call),
    ("tool-search", tools::search_terms),
    ("terminal-markdown", markdown::terminal),
    ("chat-markdown", markdown::chat_app),
    ("notebook", documents::notebook),
    ("xlsb", documents::xlsb),
    ("xls", documents::xls),
    ("xlsx", documents::xlsx),
    ("encoding", text::encoding),
    ("search-pattern", text::search_pattern),
];

/// An input of several parts has `§` between them. The last part takes the rest.
fn parts<const N: usize>(input: &str) -> [&str; N] {
    let mut parts = input.splitn(N, '§');
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, stored).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn from_hex(text: &str) -> Vec<u8> {
    let digits: Vec<u8> = text.bytes().filter(u8::is_ascii_hexdigit).collect();
    hex::decode(&digits[..digits.len() / 2 * 2]).unwrap()
}
