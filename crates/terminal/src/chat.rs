//! What one chat has in the terminal.

use std::path::PathBuf;
use std::sync::Arc;

use hermes_config::TerminalBackend;
use parking_lot::Mutex;

use crate::run::{Exports, Run};
use crate::site::Site;

const MOST_RUNNING: usize = 16;
const MOST_LISTED: usize = 32;

#[derive(Default)]
pub struct Chat {
    pub shell: Option<ShellState>,
    pub site: Option<Arc<Site>>,
    pub processes: Vec<Arc<Process>>,
    /// Foreground commands that have left something running.
    pub leftovers: Vec<Run>,
    /// For the next result.
    pub news: Vec<String>,
    /// Whether something has run in the background since this was last asked.
    had_background: bool,
    started: usize,
}

/// What carries over from one command to the next.
pub struct ShellState {
    /// The backend and the chat's folder, for which alone it holds.
    pub origin: (TerminalBackend, PathBuf),
    pub folder: Option<String>,
    pub exports: Exports,
    /// Those of `exports` that a confined command has changed, and that no question has shown.
    pub unseen: Vec<String>,
}

pub struct Process {
    pub id: String,
    pub run: Run,
    pub watch: Mutex<Watch>,
}

/// What the model has asked to be told of, and has not been told yet.
#[derive(Default)]
pub struct Watch {
    pub exit: bool,
    pub patterns: Vec<String>,
}

impl Chat {
    /// All that may still run.
    pub fn lingering(&self) -> impl Iterator<Item = &Run> {
        self.processes.iter().map(|it| &it.run).chain(&self.leftovers).filter(|it| it.job.lingers())
    }

    pub fn keep_leftovers(&mut self, run: Run) {
        self.leftovers.push(run);
        self.leftovers.retain(|run| run.job.lingers());
        self.had_background |= !self.leftovers.is_empty();
    }

    pub fn has_background(&self) -> bool {
        self.had_background
    }

    pub fn take_had_background(&mut self) -> bool {
        let still_runs = self.lingering().next().is_some();
        std::mem::replace(&mut self.had_background, still_runs)
    }

    pub fn has_room(&self) -> Result<(), String> {
        let running = self.processes.iter().filter(|it| it.run.job.report().is_none());
        if running.count() < MOST_RUNNING {
            return Ok(());
        }
        Err(format!("Not run: {MOST_RUNNING} background processes run already. Kill one first."))
    }

    pub fn add(&mut self, run: Run, watch: Watch) -> Arc<Process> {
        if self.processes.len() >= MOST_LISTED
            && let Some(oldest) = self.processes.iter().position(|it| !it.run.job.lingers())
        {
            self.processes.remove(oldest);
        }
        self.started += 1;
        self.had_background |= run.job.lingers();
        let id = format!("proc_{}", self.started);
        let process = Arc::new(Process { id, run, watch: Mutex::new(watch) });
        self.processes.push(process.clone());
        process
    }

    pub fn take_news(&mut self) -> Vec<String> {
        let mut news = std::mem::take(&mut self.news);
        for process in &self.processes {
            news.extend(
                process.take_match().map(|it| format!("{} has printed {it:?}", process.id)),
            );
            if process.run.job.report().is_some() && std::mem::take(&mut process.watch.lock().exit)
            {
                news.push(format!("{} has ended: {}", process.id, process.run.status()));
            }
        }
        news
    }
}

impl Process {
    /// A watched text that it has printed. Each is found once.
    pub fn take_match(&self) -> Option<String> {
        let patterns = &mut self.watch.lock().patterns;
        let output = &mut *self.run.output.lock();
        let found = patterns.iter().position(|it| output.log.tail(false).1.contains(it))?;
        Some(patterns.remove(found))
    }
}
