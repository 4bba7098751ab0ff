//! `hermes sessions browse`: the keys, the terminal, and going on in the chosen chat.

use std::io::{self, IsTerminal, stdout};
use std::process::Command;
use std::time::Duration;

use clap::Parser;
use hermes_app::App;
use hermes_protocol::{LogError, SessionId};
use ratatui::crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};
use ratatui::widgets::ListState;
use unicode_segmentation::UnicodeSegmentation;

use super::browse_screen;
use super::browse_state::Browser;
use crate::{Failure, Outcome, prompts};

/// How long a signal may go unnoticed.
const POLL_INTERVAL: Duration = Duration::from_millis(100);
const PAGE_STEPS: isize = 10;

pub async fn run(app: &App) -> Outcome {
    if !(prompts::available() && stdout().is_terminal()) {
        let instead = "Use `hermes sessions list` or `hermes sessions search`.";
        return Err(Failure::Plain(format!("there is no terminal to browse in\n  {instead}")));
    }
    let signalled = termination_signal()?;
    let chosen = tokio::select! {
        chosen = choose(app) => chosen?,
        () = signalled => return Err(Failure::Interrupted),
    };
    let Some(id) = chosen else { return Ok(()) };
    app.shutdown().await;
    Ok(resume(&id)?)
}

/// Restores the terminal however the browsing ends.
struct TerminalGuard;

impl Drop for TerminalGuard {
    fn drop(&mut self) {
        ratatui::try_restore().log_error("restore the terminal");
    }
}

async fn choose(app: &App) -> Outcome<Option<SessionId>> {
    let mut browser = Browser::default();
    let mut list = ListState::default();
    browser.search(app)?;
    let _guard = TerminalGuard;
    let mut terminal = ratatui::try_init()?;
    let mut is_stale = false;
    loop {
        // Pending keys are handled first, so that fast typing causes only one search.
        if !event::poll(Duration::ZERO)? {
            if std::mem::take(&mut is_stale) {
                browser.search(app)?;
            }
            terminal.draw(|frame| browse_screen::draw(frame, &browser, &mut list))?;
            while !event::poll(POLL_INTERVAL)? {
                tokio::task::yield_now().await;
            }
        }
        let key = match event::read()? {
            Event::Key(key) if key.kind != KeyEventKind::Release => key,
            _ => continue,
        };
        // Ctrl with Alt is AltGr, which types letters on Windows.
        let is_control = key.modifiers == KeyModifiers::CONTROL;
        let typed = browser.query.len();
        match key.code {
            KeyCode::Esc => return Ok(None),
            KeyCode::Char('c') if is_control => return Err(Failure::Interrupted),
            KeyCode::Char('u') if is_control => browser.query.clear(),
            KeyCode::Char(letter) if !is_control && !letter.is_control() => {
                browser.query.push(letter);
            }
            KeyCode::Backspace => {
                let last = browser.query.grapheme_indices(true).next_back();
                browser.query.truncate(last.map_or(0, |(start, _)| start));
            }
            code => {
                if std::mem::take(&mut is_stale) {
                    browser.search(app)?;
                }
                match (code, browser.entries.get(browser.selected)) {
                    (KeyCode::Enter, Some(entry)) => return Ok(Some(entry.id.clone())),
                    (KeyCode::Up, _) => browser.step(app, -1)?,
                    (KeyCode::Down, _) => browser.step(app, 1)?,
                    (KeyCode::PageUp, _) => browser.step(app, -PAGE_STEPS)?,
                    (KeyCode::PageDown, _) => browser.step(app, PAGE_STEPS)?,
                    _ => {}
                }
            }
        }
        is_stale |= browser.query.len() != typed;
    }
}

#[cfg(unix)]
fn termination_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut quit = signal(SignalKind::quit())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = quit.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn termination_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_break()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}

/// Runs this program again, with the same profile and approvals.
fn resume(id: &SessionId) -> io::Result<()> {
    let given = crate::arguments::Arguments::parse();
    let mut command = Command::new(std::env::current_exe()?);
    command.args(given.profile.map(|name| format!("--profile={name}")));
    command.args(given.yolo.then_some("--yolo")).args(["--resume", &id.0]);
    #[cfg(unix)]
    return Err(std::os::unix::process::CommandExt::exec(&mut command));
    #[cfg(windows)]
    {
        // Ctrl-C is for the chat, and must not end the process that waits for it.
        let _ignored = tokio::signal::windows::ctrl_c()?;
        std::process::exit(command.status()?.code().unwrap_or(1))
    }
}
