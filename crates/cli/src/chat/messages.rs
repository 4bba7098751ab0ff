//! Draws saved messages, except tool results.

use hermes_protocol::{Block, Message, Note};
use hermes_wording::turns;

use crate::text::{ACCENT, BOLD, DIM, Line, joined, line, markdown, wrap_under};

/// Whether it is worth showing in a preview of its chat.
pub fn is_spoken(message: &Message) -> bool {
    !matches!(message, Message::Tool(_)) && !message.text().is_empty()
}

pub fn message(message: &Message, width: usize) -> Vec<Line> {
    match message {
        Message::User { blocks } => {
            let text = message.text();
            let mut lines = Vec::new();
            for (index, text) in text.lines().enumerate() {
                let mark = if index == 0 { "› " } else { "  " };
                lines.extend(wrap_under(&joined([(mark, ACCENT), (text, BOLD)]), width, 2));
            }
            for block in blocks {
                if let Block::Attachment(attachment) = block {
                    lines.push(line(&format!("  + {}", attachment.name), DIM));
                }
            }
            lines
        }
        Message::Assistant(reply) => {
            [markdown::render(&reply.text(), width), turns::ending(&reply.ending)].concat()
        }
        Message::Note { note: it } => note(it, width),
        Message::Tool(_) => Vec::new(),
    }
}

pub fn note(note: &Note, width: usize) -> Vec<Line> {
    let mut lines = turns::note(note);
    if let Note::Background { text, ending, .. } = note {
        lines.extend([markdown::render(text, width), turns::ending(ending)].concat());
    }
    lines
}
