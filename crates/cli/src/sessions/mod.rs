//! `hermes sessions`.

mod browse;
mod browse_screen;
mod browse_state;
mod listing;

use std::collections::HashSet;

use clap::{Args, Subcommand, ValueEnum};
use hermes_app::App;
use hermes_protocol::{ExportFormat, SessionId};
use hermes_wording::count;

use crate::{Outcome, output, prompts};

#[derive(Subcommand)]
pub enum Command {
    /// List the chats, the pinned and the newest first
    List(listing::ListArguments),
    /// Search and preview the chats, and resume one
    Browse,
    /// Search the text of all chats
    Search(listing::SearchArguments),
    /// Give a chat another title
    Rename {
        #[command(flatten)]
        chat: Chat,
        /// The new title
        #[arg(required = true)]
        title: Vec<String>,
    },
    /// Keep a chat at the top of the list, and safe from `prune`
    Pin(Chat),
    /// Undo `pin`
    Unpin(Chat),
    /// Delete a chat for good
    Delete {
        #[command(flatten)]
        chat: Chat,
        /// Delete without asking
        #[arg(short, long)]
        yes: bool,
    },
    /// Delete the chats that have been unused for a while, except pinned ones
    Prune {
        /// Days since a chat was last used
        #[arg(long, value_name = "DAYS")]
        older_than: u32,
        /// Delete without asking
        #[arg(short, long)]
        yes: bool,
    },
    /// Print a whole chat
    Export {
        #[command(flatten)]
        chat: Chat,
        /// Only JSON has the reasoning
        #[arg(long, value_enum, default_value = "markdown")]
        format: Format,
        /// The same as `--format json`
        #[arg(long, conflicts_with = "format")]
        json: bool,
    },
}

#[derive(Args)]
pub struct Chat {
    /// The chat's id, its title, or a part of the title
    #[arg(value_name = "ID")]
    name: String,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    #[value(alias = "md")]
    Markdown,
    Json,
}

pub async fn run(app: &App, command: Option<Command>) -> Outcome {
    match command.unwrap_or(Command::List(Default::default())) {
        Command::List(arguments) => listing::list(app, arguments),
        Command::Browse => browse::run(app).await,
        Command::Search(arguments) => listing::search(app, &arguments),
        Command::Rename { chat, title } => {
            let id = app.chats.find(&chat.name)?;
            app.chats.rename(&id, &title.join(" "))?;
            output::line(&format!("Renamed {}.", described(app, &id)?));
            Ok(())
        }
        Command::Pin(chat) => pin(app, &chat, true),
        Command::Unpin(chat) => pin(app, &chat, false),
        Command::Delete { chat, yes } => {
            let id = app.chats.find(&chat.name)?;
            let chat = described(app, &id)?;
            confirm_deletion(&chat, yes)?;
            app.chats.delete(&id)?;
            output::line(&format!("Deleted {chat}."));
            Ok(())
        }
        Command::Prune { older_than, yes } => prune(app, older_than, yes),
        Command::Export { chat, format, json } => {
            let is_json = json || format == Format::Json;
            let format = if is_json { ExportFormat::Json } else { ExportFormat::Markdown };
            output::print(&app.chats.export(&app.chats.find(&chat.name)?, format)?);
            Ok(())
        }
    }
}

fn pin(app: &App, chat: &Chat, pinned: bool) -> Outcome {
    let id = app.chats.find(&chat.name)?;
    app.chats.set_pinned(&id, pinned)?;
    let done = if pinned { "Pinned" } else { "Unpinned" };
    output::line(&format!("{done} {}.", described(app, &id)?));
    Ok(())
}

fn prune(app: &App, days: u32, yes: bool) -> Outcome {
    let chats = app.chats.prunable(days)?;
    let time = count(days as usize, "day");
    if chats.is_empty() {
        output::line(&format!("Nothing to delete: no unpinned chat has been idle for {time}."));
        return Ok(());
    }
    confirm_deletion(&format!("{} unused for {time}", count(chats.len(), "chat")), yes)?;
    // A chat may have been used while the question waited.
    let agreed: HashSet<&SessionId> = chats.iter().collect();
    let mut still_idle = app.chats.prunable(days)?;
    still_idle.retain(|id| agreed.contains(id));
    let deleted = app.chats.prune(&still_idle)? as usize;
    output::line(&format!("Deleted {}.", count(deleted, "chat")));
    if deleted < chats.len() {
        output::note("The others have been pinned, used or deleted meanwhile.");
    }
    Ok(())
}

fn confirm_deletion(what: &str, yes: bool) -> Outcome {
    if yes {
        return Ok(());
    }
    prompts::require(&format!("Nothing was changed. Give --yes to delete {what}."))?;
    prompts::confirm_or(&format!("Delete {what}, for good?"), "nothing was deleted")
}

fn described(app: &App, id: &SessionId) -> Outcome<String> {
    Ok(format!("{id} ({})", output::one_line(&app.database.session(id)?.title, 60)))
}
