//! What the engine reports, worded once for both terminal faces.

pub mod asks;
pub mod calls;
pub mod changes;
pub mod held;
pub mod messages;
pub mod sent;
pub mod toolsets;
pub mod trust;
pub mod views;

use hermes_protocol::{Problem, TurnPhase};

use crate::text::{BAD, CAUTION, DIM, Line, PLAIN, joined, lines};
use crate::{Failure, output};

pub fn failure(failure: &Failure) -> Vec<Line> {
    match failure {
        Failure::Problem(problem) => error(problem),
        Failure::Plain(message) => labelled(joined([("error: ", BAD.bold())]), message),
        Failure::Interrupted => lines("Stopped.", DIM),
    }
}

pub fn error(problem: &Problem) -> Vec<Line> {
    failure(&Failure::Plain(output::explained(problem)))
}

pub fn warning(subject: &str, problem: &Problem) -> Vec<Line> {
    let subject = if subject.is_empty() { String::new() } else { format!("{subject}: ") };
    labelled(joined([("warning: ", CAUTION.bold())]), &(subject + &output::explained(problem)))
}

fn labelled(label: Line, text: &str) -> Vec<Line> {
    let mut lines = lines(text, PLAIN);
    if let Some(first) = lines.first_mut() {
        first.spans.splice(0..0, label.spans);
    }
    lines
}

pub fn phase(phase: &TurnPhase) -> String {
    match phase {
        TurnPhase::Starting | TurnPhase::Waiting { .. } => "Waiting for the model…".into(),
        TurnPhase::Replying => "Replying…".into(),
        TurnPhase::WritingCall => "Writing a tool call…".into(),
        TurnPhase::CallingTools => "Running tools…".into(),
        TurnPhase::Compressing => "Summarizing the older messages…".into(),
        TurnPhase::JudgingGoal => "Checking the goal…".into(),
        TurnPhase::Retrying { attempt, of, problem, .. } => {
            format!("Retry {attempt} of {of}: {problem}")
        }
    }
}

/// Such as `1 task` or `2 tasks`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
