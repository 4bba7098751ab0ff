//! Questions to a person at the terminal.

use std::fmt::Display;
use std::io::{IsTerminal, stderr, stdin};

use console::Term;
use dialoguer::{FuzzySelect, Input, MultiSelect, Password, Select};
use rustyline::DefaultEditor;
use rustyline::config::{Behavior, Config};
use rustyline::error::ReadlineError;

use crate::{Failure, Outcome};

const VISIBLE_CHOICES: usize = 15;

pub fn available() -> bool {
    stdin().is_terminal() && stderr().is_terminal()
}

/// Fails if there is no terminal. `instead` says how to do the same from a script.
pub fn require(instead: &str) -> Outcome {
    match available() {
        true => Ok(()),
        false => Err(Failure::Plain(format!("there is no terminal to ask in\n  {instead}"))),
    }
}

/// It prompts on the terminal even when stdout is piped.
fn line_editor() -> Outcome<DefaultEditor> {
    let config = Config::builder().behavior(Behavior::PreferTerm).build();
    Ok(DefaultEditor::with_config(config)?)
}

/// Reads a whole line, so that a stray key never confirms.
pub fn confirm(question: &str) -> Outcome<bool> {
    let answer = line(&format!("{question} [y/N] "))?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

/// Fails with the message `declined` unless the answer is yes.
pub fn confirm_or(question: &str, declined: &str) -> Outcome {
    if confirm(question)? { Ok(()) } else { Err(Failure::Plain(declined.into())) }
}

/// Empty at the end of input.
pub fn line(prompt: &str) -> Outcome<String> {
    match line_editor()?.readline(prompt) {
        Err(ReadlineError::Interrupted) => Err(Failure::Interrupted),
        read => Ok(read.unwrap_or_default()),
    }
}

pub fn text(question: &str) -> Outcome<String> {
    answered(Input::<String>::new().with_prompt(question).interact_text())
}

/// A line that starts as `initial`, and may end up empty.
pub fn edited(question: &str, initial: &str) -> Outcome<String> {
    let line = line_editor()?.readline_with_initial(&format!("{question}: "), (initial, ""));
    line.map_err(|_| Failure::Interrupted)
}

pub fn hidden(question: &str) -> Outcome<String> {
    answered(Password::new().with_prompt(question).allow_empty_password(true).interact())
}

pub fn choose(question: &str, choices: &[String]) -> Outcome<usize> {
    search(question, choices)?.ok_or(Failure::Interrupted)
}

/// A list that typing narrows. Here and below, `None` is Esc.
pub fn search(question: &str, choices: &[String]) -> Outcome<Option<usize>> {
    let select = FuzzySelect::new().with_prompt(question).items(choices).default(0);
    answered(select.max_length(VISIBLE_CHOICES).interact_opt())
}

pub fn menu(question: &str, choices: &[impl Display], start: usize) -> Outcome<Option<usize>> {
    let select = Select::new().with_prompt(question).items(choices).default(start).report(false);
    answered(select.interact_opt())
}

/// Returns the indices that end up ticked.
pub fn checklist(question: &str, choices: Vec<(String, bool)>) -> Outcome<Option<Vec<usize>>> {
    let select = MultiSelect::new().with_prompt(question).items_checked(choices).report(false);
    answered(select.max_length(VISIBLE_CHOICES).interact_opt())
}

/// Reads a line, or `None` at the end of input. On Unix nothing is read until the line is complete,
/// so dropping this future steals no key from the next prompt. On Windows it blocks until Enter.
pub async fn typed_line() -> Option<String> {
    #[cfg(unix)]
    {
        use rustix::event::{PollFd, PollFlags, Timespec, poll};
        let input = stdin();
        let at_once = Timespec::default();
        while poll(&mut [PollFd::new(&input, PollFlags::IN)], Some(&at_once)) == Ok(0) {
            tokio::time::sleep(std::time::Duration::from_millis(30)).await;
        }
    }
    stdin().lines().next()?.ok()
}

fn answered<T>(result: dialoguer::Result<T>) -> Outcome<T> {
    result.map_err(|_| {
        let _ = Term::stderr().show_cursor();
        Failure::Interrupted
    })
}
