//! A chat as a Markdown document.

use hermes_protocol::{
    AttachmentContent, Block, Ending, Message, Note, SavedMessage, Session, ToolCall, ToolOutcome,
    shortened,
};
use jiff::Timestamp;

use super::export::OtherVersion;

const QUOTED_CHARACTERS: usize = 80;

pub fn document(session: &Session, messages: &[SavedMessage], versions: &[OtherVersion]) -> String {
    let mut paragraphs = vec![
        format!("# {}", escaped(&session.title)),
        format!("Chat `{}`, in {}", session.id, escaped(&session.options.folder)),
    ];
    add_messages(&mut paragraphs, messages);
    for (number, version) in (1..).zip(versions) {
        let mut all = messages.iter().chain(versions.iter().flat_map(|it| &it.messages));
        let place = match all.find(|it| Some(it.id) == version.follows) {
            Some(SavedMessage { created_at, message, .. }) => format!(
                "It follows the message of {:.0}: {}",
                time(*created_at),
                escaped(&shortened(&message.text(), QUOTED_CHARACTERS))
            ),
            None => "It is another beginning of the chat.".into(),
        };
        paragraphs.extend([format!("# Other version {number}"), place]);
        add_messages(&mut paragraphs, &version.messages);
    }
    paragraphs.join("\n\n") + "\n"
}

fn time(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}

fn add_messages(paragraphs: &mut Vec<String>, messages: &[SavedMessage]) {
    for SavedMessage { created_at, message, .. } in messages {
        let (speaker, body) = section(message);
        paragraphs.push(format!("## {speaker} ({:.0})", time(*created_at)));
        paragraphs.extend(body.into_iter().filter(|paragraph| !paragraph.trim().is_empty()));
    }
}

fn section(message: &Message) -> (&'static str, Vec<String>) {
    match message {
        Message::User { blocks } => ("You", blocks.iter().flat_map(paragraphs_of).collect()),
        Message::Assistant(reply) => {
            let ending = match &reply.ending {
                Ending::Complete => String::new(),
                Ending::Truncated => "*Cut off at the model's output limit.*".into(),
                Ending::Stopped => "*Stopped.*".into(),
                Ending::Failed { problem } => {
                    format!("*Failed:* {}", escaped(&problem.to_string()))
                }
            };
            ("Hermes", reply.blocks.iter().flat_map(paragraphs_of).chain([ending]).collect())
        }
        Message::Tool(result) => {
            let heading = match result.outcome {
                ToolOutcome::Done => "Tool result",
                ToolOutcome::Failed => "Tool failed",
                ToolOutcome::Denied => "Tool denied",
                ToolOutcome::Stopped => "Tool stopped",
                ToolOutcome::Unknown => "Tool result unknown",
            };
            let call = result
                .inner
                .iter()
                .flat_map(|inner| call_paragraphs("The script calls", &inner.call));
            (heading, call.chain([fenced("", &result.text)]).collect())
        }
        Message::Note { note } => match note {
            Note::Summary { text, .. } => ("Summary of the above", vec![text.clone()]),
            Note::Background { prompt, text, .. } => {
                ("Background task", vec![format!("> {}", escaped(prompt)), text.clone()])
            }
            Note::Changes { .. } | Note::Rollback { .. } => {
                ("Files", vec![escaped(&message.text())])
            }
            Note::Instructions { path, .. } => ("Instructions", vec![escaped(path)]),
            Note::GoalCheck { goal, reason, .. } => {
                ("Goal check", vec![format!("> {}", escaped(goal)), reason.clone()])
            }
        },
    }
}

fn paragraphs_of(block: &Block) -> Vec<String> {
    match block {
        Block::Text { text } => vec![text.clone()],
        Block::ToolCall(call) => call_paragraphs("Calls", call),
        Block::Attachment(attachment) => {
            let text = match &attachment.content {
                AttachmentContent::Text { text } => fenced("", text),
                AttachmentContent::Picture { .. } | AttachmentContent::Unread => String::new(),
            };
            vec![format!("Attached: {}", escaped(&attachment.name)), text]
        }
        Block::Reasoning { .. } | Block::Opaque(_) | Block::Picture(_) => Vec::new(),
    }
}

fn call_paragraphs(verb: &str, call: &ToolCall) -> Vec<String> {
    let code = call.script_code().map(|code| fenced("js", &code));
    vec![
        format!("{verb} {}:", escaped(&call.name)),
        code.unwrap_or_else(|| fenced("json", &call.arguments)),
    ]
}

/// The fence is longer than any run of backticks in the text, so the text cannot close it.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

/// Puts the text on one line, and escapes its Markdown.
fn escaped(text: &str) -> String {
    let mut line = String::new();
    for character in text.chars() {
        if "\\`*_[]<>&#~".contains(character) {
            line.push('\\');
        }
        line.push(if character.is_control() { ' ' } else { character });
    }
    line
}
