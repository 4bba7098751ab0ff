//! The table of Hermes' own tools, and those of them that use the engine's services. A new toolset
//! is a module here, and a row in [`toolsets`].

mod clarify;
mod connections;
mod cronjob;
mod delegation;
mod events;
mod files;
mod memory;
mod send_message;
mod session_search;
mod skills;
mod terminal;
mod todo;
mod web_and_media;

use hermes_app::{App, MEMORY_TOOLSET, SKILLS_TOOLSET, Toolset};
use hermes_protocol::SESSION_SEARCH;

pub use self::session_search::SessionSearch;

/// In the order in which a model gets them.
pub fn toolsets(app: &App) -> Vec<Toolset> {
    vec![
        Toolset::new("terminal", "Run shell commands", app, terminal::probe).on_backend(),
        Toolset::new("file", "Read, write, patch and search files", app, files::probe).on_backend(),
        Toolset::new(
            "delegation",
            "Hand tasks to sub-agents that work in parallel",
            app,
            delegation::probe,
        )
        .not_for_subagents(),
        Toolset::new("connections", "Add MCP servers from the catalog", app, connections::probe)
            .not_for_subagents(),
        Toolset::new(
            "messaging",
            "Send to your Telegram and Slack chats",
            app,
            send_message::probe,
        )
        .not_for_subagents(),
        Toolset::new(
            "events",
            "Subscribe to MCP servers' events (experimental)",
            app,
            events::probe,
        )
        .not_for_subagents(),
        Toolset::new("cronjob", "Schedule jobs for the gateway", app, cronjob::probe)
            .not_for_subagents(),
        Toolset::new(SESSION_SEARCH, "Search past chats", app, session_search::probe),
        Toolset::new(
            MEMORY_TOOLSET,
            "Remember facts from one chat to the next",
            app,
            memory::probe,
        )
        .not_for_subagents(),
    ]
    .into_iter()
    .chain(web_and_media::toolsets(app))
    .chain([
        Toolset::new("todo", "Keep a checklist of its work", app, todo::probe),
        Toolset::new("clarify", "Ask you a question, with choices", app, clarify::probe)
            .not_for_subagents(),
        // The system prompt lists the skills afresh for each turn, so their tool must keep up.
        Toolset::new(SKILLS_TOOLSET, "Load your skills", app, skills::probe).uncached(),
    ])
    .collect()
}
