//! What must hold for any input to the parsers that we wrote. A target panics where it does not.

mod commands;
mod files;
mod replies;
mod secrets;
mod yaml;

// These are compiled from their own crates' sources. The rest of those crates (rmcp, SQLite, the
// PDF reader) would make the instrumented build three times as long.
#[path = "../../crates/mcp/src/content.rs"]
pub mod content;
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
#[path = "../../crates/store/src/search/words.rs"]
pub mod words;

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
];

/// An input of several parts has `§` between them. The last part takes the rest.
fn parts<const N: usize>(input: &str) -> [&str; N] {
    let mut parts = input.splitn(N, '§');
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}
