//! The table of Hermes' own tools, and those of them that use the engine's services. A new toolset
//! is a module here, and a row in [`toolsets`].

mod clarify;
mod connections;
mod cronjob;
mod delegation;
mod events;
mod files;
mod memory;
mod run_script;
mod send_message;
mod session_search;
mod skills;
mod terminal;
mod todo;
mod web_and_media;

use hermes_app::{MEMORY_TOOLSET, SKILLS_TOOLSET, Toolset};
use hermes_protocol::SESSION_SEARCH;

pub use self::session_search::SessionSearch;

/// In the order in which a model gets them.
pub fn toolsets() -> Vec<Toolset> {
    vec![
        Toolset::new("terminal", "Run shell commands", terminal::probe).on_backend(),
        Toolset::new("file", "Read, write, patch and search files", files::probe).on_backend(),
        Toolset::new(
            "delegation",
            "Hand tasks to sub-agents that work in parallel",
            delegation::probe,
        )
        .not_for_subagents(),
        Toolset::new("connections", "Add MCP servers from the catalog", connections::probe)
            .not_for_subagents(),
        Toolset::new("messaging", "Send to your Telegram and Slack chats", send_message::probe)
            .not_for_subagents(),
        Toolset::new("events", "Subscribe to MCP servers' events (experimental)", events::probe)
            .not_for_subagents(),
        Toolset::new("cronjob", "Schedule jobs for the gateway", cronjob::probe)
            .not_for_subagents(),
        Toolset::new(SESSION_SEARCH, "Search past chats", session_search::probe),
        Toolset::new(MEMORY_TOOLSET, "Remember facts from one chat to the next", memory::probe)
            .not_for_subagents(),
        Toolset::new("web", "Search the web, and read pages and PDFs", web_and_media::web),
        web_and_media::browser("browser", "Drive Chrome or Chromium, in a profile of its own"),
        web_and_media::screen("computer_use", "See your screen, and click and type on it"),
        Toolset::new("vision", "Answer questions about a picture", web_and_media::vision),
        Toolset::new(
            "video",
            "Answer questions about a video, from its frames",
            web_and_media::video,
        ),
        Toolset::new("image_gen", "Make a picture from a description", web_and_media::image),
        Toolset::new("tts", "Turn text into speech", web_and_media::speech),
        Toolset::new("todo", "Keep a checklist of its work", todo::probe),
        Toolset::new("clarify", "Ask you a question, with choices", clarify::probe)
            .not_for_subagents(),
        Toolset::new("code_execution", "Call many tools from one script", run_script::probe)
            .only_with_servers(),
        // The system prompt lists the skills afresh for each turn, so their tool must keep up.
        Toolset::new(SKILLS_TOOLSET, "Load your skills", skills::probe).uncached(),
    ]
}
