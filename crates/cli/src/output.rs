//! Everything that the command prints. A closed pipe, as after `| head`, is no error.

use std::cell::Cell;
use std::io::{ErrorKind, IsTerminal, Write, stderr, stdout};
use std::sync::OnceLock;

use console::{Style, style};
use hermes_protocol::{LogError, Problem, Progress};
pub use hermes_wording::text::{aligned, inert, one_line};
use serde::Serialize;

use crate::Outcome;
use crate::text::{Line, ansi};

static WRITE_ERROR: OnceLock<Problem> = OnceLock::new();

/// Fails if some of stdout was lost, as on a full disk.
pub fn all_written() -> Outcome {
    WRITE_ERROR.get().map_or(Ok(()), |problem| Err(problem.clone().into()))
}

/// Prints to stdout. Control characters are stripped for a terminal, but not for a pipe.
pub fn print(text: &str) {
    if stdout().is_terminal() { print_codes(&inert(text)) } else { print_codes(text) }
}

/// Prints text with our own escape codes to stdout.
pub fn print_codes(text: &str) {
    let mut out = stdout().lock();
    if let Err(error) = out.write_all(text.as_bytes()).and_then(|()| out.flush())
        && error.kind() != ErrorKind::BrokenPipe
    {
        let detail = error.to_string();
        let _ = WRITE_ERROR.set(Problem::FileUnwritable { path: "stdout".into(), detail });
    }
}

pub fn line(text: &str) {
    print(&format!("{text}\n"));
}

/// Prints output that was asked for to stdout.
pub fn listing(lines: &[Line]) {
    lines.iter().for_each(|line| print_codes(&(ansi(line, &Style::new()) + "\n")));
}

/// Prints to stderr.
pub fn remark(lines: &[Line]) {
    let _ = write!(stderr(), "{}", for_stderr(lines));
}

pub fn for_stderr(lines: &[Line]) -> String {
    lines.iter().map(|line| ansi(line, &Style::new().for_stderr()) + "\n").collect()
}

pub fn json(value: &impl Serialize) {
    line(&serde_json::to_string_pretty(value).log_error("write JSON").unwrap_or_default());
}

pub fn json_line(value: &serde_json::Value) {
    line(&value.to_string());
}

pub fn table(rows: impl Iterator<Item = Vec<String>>) {
    aligned(&rows.collect::<Vec<_>>()).iter().for_each(|row| line(row));
}

pub fn table_with_header(header: &[&str], rows: impl Iterator<Item = Vec<String>>) {
    table([header.iter().map(ToString::to_string).collect()].into_iter().chain(rows));
}

/// The terminal's width, in columns.
pub fn width() -> usize {
    console::Term::stderr().size().1.into()
}

pub fn heading(text: &str) {
    let _ = writeln!(stderr(), "\n{}", style(inert(text)).for_stderr().bold());
}

/// Prints dimmed text to stderr.
pub fn note(text: &str) {
    let _ = writeln!(stderr(), "{}", style(inert(text)).for_stderr().dim());
}

/// Notes each quarter of a download.
pub fn download_progress(what: &str) -> impl Fn(Progress) {
    let shown = Cell::new(None);
    move |Progress { done, total, .. }| {
        let quarter = total.map_or(0, |total| (4.0 * done / total) as u32);
        if shown.replace(Some(quarter)) != Some(quarter) {
            note(&format!("Downloading {what}… {}%", 25 * quarter));
        }
    }
}

/// Prints undimmed text to stderr, such as what a question is about.
pub fn say(text: &str) {
    let _ = writeln!(stderr(), "{}", inert(text));
}

pub fn warning(subject: &str, problem: &Problem) {
    remark(&hermes_wording::warning(subject, problem));
}

pub fn warnings<'a>(subject: &str, problems: impl IntoIterator<Item = &'a Problem>) {
    problems.into_iter().for_each(|problem| warning(subject, problem));
}

pub fn error(problem: &Problem) {
    remark(&hermes_wording::error(problem));
}

pub fn error_text(text: &str) {
    remark(&hermes_wording::error_text(text));
}
