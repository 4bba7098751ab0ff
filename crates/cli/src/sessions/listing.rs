//! `hermes sessions list` and `search`.

use clap::Args;
use console::style;
use hermes_app::App;
use hermes_platform::time::system_zone;
use hermes_protocol::{ChatFilter, ChatSummary, Role, SearchHit, SearchPage, SnippetPart};
use jiff::Timestamp;

use crate::{Outcome, output};

const DEFAULT_CHAT_COUNT: u32 = 30;

#[derive(Args, Default)]
pub struct ListArguments {
    /// How many to show [default: 30; with --json, all]
    #[arg(short = 'n', long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..))]
    limit: Option<u32>,
    /// Print them as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
pub struct SearchArguments {
    /// Words that must all occur. Also "a phrase", OR, NOT and prefix*
    #[arg(required = true)]
    query: Vec<String>,
    /// How many hits to show
    #[arg(short = 'n', long, value_name = "COUNT", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    /// Go on from the `next` of an earlier --json
    #[arg(long)]
    cursor: Option<String>,
    /// Print them as JSON
    #[arg(long)]
    json: bool,
}

pub fn list(app: &App, ListArguments { limit, json }: ListArguments) -> Outcome {
    let limit = limit.unwrap_or(if json { u32::MAX } else { DEFAULT_CHAT_COUNT });
    let mut chats = app.chats.list(&ChatFilter::default(), limit.saturating_add(1))?;
    let has_more = chats.len() > limit as usize;
    chats.truncate(limit as usize);
    if json {
        output::json(&chats);
    } else if chats.is_empty() {
        output::line("No chats yet. Start one with `hermes chat`.");
    } else {
        let row = |chat: &ChatSummary| {
            let pin = if chat.pinned { "(pinned) " } else { "" };
            let title = format!("{pin}{}", output::one_line(&chat.title, 60));
            vec![
                chat.id.to_string(),
                local_time(chat.updated_at),
                title,
                output::one_line(&chat.folder, 200),
            ]
        };
        output::table_with_header(&["ID", "LAST USED", "TITLE", "FOLDER"], chats.iter().map(row));
    }
    if has_more && !json {
        output::note("There are more. A higher --limit shows them.");
    }
    Ok(())
}

pub fn search(app: &App, arguments: &SearchArguments) -> Outcome {
    let query = arguments.query.join(" ");
    let mut found = SearchPage { hits: Vec::new(), next: arguments.cursor.clone() };
    loop {
        let wanted = arguments.limit - found.hits.len() as u32;
        let page = app.chats.search(&query, found.next.as_deref(), wanted)?;
        found.hits.extend(page.hits);
        found.next = page.next;
        if found.next.is_none() || found.hits.len() as u32 >= arguments.limit {
            break;
        }
    }
    if arguments.json {
        output::json(&found);
        return Ok(());
    }
    found.hits.iter().for_each(show);
    if found.hits.is_empty() {
        output::line("No message matches.");
    } else if found.next.is_some() {
        output::note("There are more. A higher --limit shows them.");
    }
    Ok(())
}

fn show(hit: &SearchHit) {
    let at = local_time(hit.created_at);
    let title = output::one_line(&hit.title, 60);
    output::print(&format!("{}  {at}  {title}\n  {}: ", hit.session, speaker(hit.role)));
    for SnippetPart { text, is_match } in &hit.snippet {
        if *is_match && console::colors_enabled() {
            output::print_codes(&style(output::inert(text)).bold().yellow().to_string());
        } else {
            output::print(text);
        }
    }
    output::line("");
}

pub fn speaker(role: Role) -> &'static str {
    match role {
        Role::User => "you",
        Role::Assistant => "hermes",
        Role::Tool => "tool",
        Role::Note => "note",
    }
}

pub fn local_time(milliseconds: i64) -> String {
    let at = Timestamp::from_millisecond(milliseconds).unwrap_or_default();
    at.to_zoned_datetime(system_zone()).strftime("%Y-%m-%d %H:%M").to_string()
}
