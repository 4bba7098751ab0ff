//! Saved messages, but for tool results.

use hermes_protocol::{Block, Ending, Message, Note, Verdict};

use crate::output::one_line;
use crate::text::{
    ACCENT, BOLD, CAUTION, DIM, GOOD, Line, PLAIN, joined, line, markdown, wrap_under,
};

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
            [markdown::render(&reply.text(), width), ending(&reply.ending)].concat()
        }
        Message::Note { note: it } => note(it, width),
        Message::Tool(_) => Vec::new(),
    }
}

/// Nothing for a turn that is complete.
pub fn ending(ending: &Ending) -> Vec<Line> {
    crate::chat::outcome_of(ending.clone()).err().iter().flat_map(super::failure).collect()
}

pub fn note(note: &Note, width: usize) -> Vec<Line> {
    match note {
        Note::Summary { .. } => {
            let words = "The older messages are summarized for the model. You can still read them.";
            vec![line(&format!("◆ {words}"), DIM)]
        }
        Note::Background { prompt, text, ending: how, .. } => {
            let head = format!("Report of {}", task(prompt));
            let head = vec![joined([("◆ ", ACCENT), (&head, BOLD)])];
            [head, markdown::render(text, width), ending(how)].concat()
        }
        // Only lines that were counted show that something is recorded and can be taken back.
        Note::Changes { changes } if changes.added == 0 && changes.removed == 0 => {
            vec![line(&format!("◆ {changes}. /diff shows it."), DIM)]
        }
        Note::Changes { changes } => {
            vec![line(&format!("◆ {changes}. /diff shows it, /rollback takes it back."), DIM)]
        }
        Note::Rollback { rollback } => super::changes::rollback(rollback),
        Note::GoalCheck { verdict, reason, .. } => {
            let (words, style) = match verdict {
                Verdict::Met => ("The goal is met.", GOOD),
                Verdict::NotYet if reason.is_empty() => ("Going on with the goal.", ACCENT),
                Verdict::NotYet => ("The goal is not met yet.", ACCENT),
                Verdict::NeedsUser => ("The goal needs you, and is paused.", CAUTION),
                Verdict::OutOfTurns => ("The goal is out of turns; /goal resume goes on.", CAUTION),
            };
            vec![joined([("◆ ", style), (words, PLAIN), (format!(" {reason}").trim_end(), DIM)])]
        }
    }
}

pub fn task(prompt: &str) -> String {
    format!("the background task \"{}\"", one_line(prompt, 40))
}
