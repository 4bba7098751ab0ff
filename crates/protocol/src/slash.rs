//! The slash commands. Every face lists, completes and runs them from here.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum SlashCommand {
    New,
    Clear,
    Undo,
    Diff,
    Rollback,
    Title,
    History,
    Compress,
    Branch,
    Goal,
    Background,
    Tools,
    Verbose,
    Model,
    Mode,
    Yolo,
    Reveal,
    Held,
    Budget,
    ReloadMcp,
    Help,
}

/// The window words `argument` and `description` itself, in the user's language.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
pub struct SlashInfo {
    pub command: SlashCommand,
    /// With its slash.
    pub name: &'static str,
    /// Empty if it takes none, and in brackets if it may be left out.
    pub argument: &'static str,
    /// Words that the argument can be completed to.
    pub choices: &'static [&'static str],
    pub description: &'static str,
}

const fn info(
    command: SlashCommand,
    name: &'static str,
    argument: &'static str,
    description: &'static str,
) -> SlashInfo {
    SlashInfo { command, name, argument, choices: &[], description }
}

#[rustfmt::skip]
pub const SLASH_COMMANDS: [SlashInfo; 21] = {
    use SlashCommand::*;
    [
        info(New, "/new", "", "Start another chat"),
        info(Clear, "/clear", "", "Clear the screen and start another chat"),
        info(Undo, "/undo", "[N]", "Take back the last N exchanges"),
        info(Diff, "/diff", "[N|PATH]", "Show what the last N turns changed in files"),
        SlashInfo {
            choices: &["undo"],
            ..info(Rollback, "/rollback", "[N|PATH|undo]", "Take back the last N turns' changes to files")
        },
        info(Title, "/title", "[NAME]", "Name this chat"),
        info(History, "/history", "", "List this chat's messages"),
        info(Compress, "/compress", "", "Summarize the older messages, to free the context"),
        info(Branch, "/branch", "[NAME]", "Go on in a copy of this chat"),
        SlashInfo {
            choices: &["pause", "resume", "clear"],
            ..info(Goal, "/goal", "[TEXT|pause|resume|clear]", "Keep working until a goal is met")
        },
        info(Background, "/background", "PROMPT", "Run a task beside this chat, and report back"),
        info(Tools, "/tools", "", "List the tools that the model is offered"),
        SlashInfo {
            choices: &["off", "normal", "full"],
            ..info(Verbose, "/verbose", "[off|normal|full]", "Choose how much of tool runs is shown")
        },
        info(Model, "/model", "[[PROVIDER] MODEL]", "Show or change this chat's model"),
        SlashInfo {
            choices: &["plan", "ask", "auto"],
            ..info(Mode, "/mode", "[plan|ask|auto]", "Only plan, ask before edits, or just work")
        },
        info(Yolo, "/yolo", "", "Switch approvals off or on here; limits stay"),
        info(Reveal, "/reveal", "[FILE|NAME]", "Let this chat see a masked file or value"),
        SlashInfo {
            choices: &["apply", "discard"],
            ..info(Held, "/held", "[apply|discard N]", "Review changes that wait for your yes")
        },
        info(Budget, "/budget", "", "Show what this chat has spent"),
        info(ReloadMcp, "/reload-mcp", "", "Reread the config and retry failed servers"),
        info(Help, "/help", "", "List the commands"),
    ]
};

/// The command that `text` starts with, and its argument. Any other text is a message, even with a
/// slash in front: it may be a path.
pub fn slash_command(text: &str) -> Option<(SlashInfo, &str)> {
    let text = text.trim();
    let (word, argument) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let word = word.to_ascii_lowercase().replace('_', "-");
    Some((*SLASH_COMMANDS.iter().find(|known| known.name == word)?, argument.trim()))
}
