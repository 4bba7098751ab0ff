//! Lists, completes and runs the shared slash commands and the terminal's own.

use hermes_app::App;
use hermes_protocol::{ChatTarget, PromptCommand, SLASH_COMMANDS, SendResult, slash_command};

use super::attachments;
use crate::text::Line;
use crate::{Failure, Outcome};

/// A name, an argument and a description.
type Command = (&'static str, &'static str, &'static str);

const TERMINAL_COMMANDS: [Command; 4] = [
    ("/attach", "FILE|SERVER URI", "Send a file or a resource with the next message"),
    ("/resources", "", "List the servers' resources"),
    ("/prompts", "", "List the servers' prompts: /SERVER:PROMPT"),
    ("/quit", "", "Leave; so does Ctrl-D"),
];

pub fn all() -> impl Iterator<Item = Command> {
    let shared = SLASH_COMMANDS.iter().map(|it| (it.name, it.argument, it.description));
    shared.chain(TERMINAL_COMMANDS)
}

pub struct Completion {
    /// The whole input, once it is completed.
    pub text: String,
    pub description: String,
}

pub fn completions(typed: &str, prompts: &[PromptCommand]) -> Vec<Completion> {
    if !typed.starts_with('/') {
        return Vec::new();
    }
    let mut known: Vec<(String, &str)> = Vec::new();
    match slash_command(typed).filter(|_| typed.contains(' ')) {
        Some((info, _)) => {
            known.extend(info.choices.iter().map(|choice| (format!("{} {choice}", info.name), "")));
        }
        None => {
            known.extend(all().map(|(name, _, description)| (name.to_owned(), description)));
            known.extend(prompts.iter().map(|it| (it.command.clone(), it.description.as_str())));
        }
    }
    // A name with a control character in it would reach the terminal through the input.
    known.retain(|(text, _)| text.starts_with(typed) && !text.contains(char::is_control));
    known.into_iter().map(|(text, about)| Completion { text, description: about.into() }).collect()
}

pub fn is_quit(text: &str) -> bool {
    matches!(text.trim(), "/quit" | "/exit")
}

pub enum InputResult {
    Engine(Box<SendResult>),
    /// Output that was asked for, which goes to stdout. A `Remark` goes to stderr.
    Listing(Vec<Line>),
    Remark(Vec<Line>),
}

/// Runs a command, or sends a message.
pub async fn submit(app: &App, target: ChatTarget, text: &str) -> Outcome<InputResult> {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    Ok(match (word, rest.trim()) {
        ("/resources", "") => InputResult::Listing(attachments::resources(app, &target).await?),
        ("/prompts", "") => InputResult::Listing(attachments::prompts(app, &target).await?),
        ("/attach", "") => {
            let usage = "write it as `/attach FILE` or `/attach SERVER URI`";
            return Err(Failure::Plain(usage.into()));
        }
        ("/attach", what) => InputResult::Remark(attachments::attach(app, &target, what).await?),
        _ => {
            let sent = app.send(target, text).await?;
            // The report of a reload names the servers that fail to connect.
            if let SendResult::Reloaded { .. } = sent {
                app.servers.settled().await;
            }
            InputResult::Engine(Box::new(sent))
        }
    })
}
