//! Problems with their advice. The cause itself is the problem's `Display`.

use hermes_protocol::Problem;

use crate::text::{BAD, CAUTION, Line, PLAIN, lines, span};

/// The cause, with the advice on a second line.
pub fn explained(problem: &Problem) -> String {
    problem.next_step().map_or_else(|| problem.to_string(), |step| format!("{problem}\n  {step}"))
}

pub fn error(problem: &Problem) -> Vec<Line> {
    error_text(&explained(problem))
}

pub fn error_text(text: &str) -> Vec<Line> {
    labelled(span("error: ", BAD.bold()), text)
}

pub fn warning(subject: &str, problem: &Problem) -> Vec<Line> {
    let subject = if subject.is_empty() { String::new() } else { format!("{subject}: ") };
    labelled(span("warning: ", CAUTION.bold()), &(subject + &explained(problem)))
}

fn labelled(label: ratatui_core::text::Span<'static>, text: &str) -> Vec<Line> {
    let mut lines = lines(text, PLAIN);
    if let Some(first) = lines.first_mut() {
        first.spans.insert(0, label);
    }
    lines
}
