//! The terminal state of one chat.

use std::path::PathBuf;
use std::sync::Arc;

use hermes_config::TerminalBackend;
use parking_lot::Mutex;

use crate::machine::Machine;
use crate::powershell::Finished;
use crate::run::{Exports, Run};

const MAX_RUNNING: usize = 16;
const MAX_LISTED: usize = 32;

#[derive(Default)]
pub struct Chat {
    pub shell: Option<ShellState>,
    pub machine: Option<Arc<Machine>>,
    pub processes: Vec<Arc<Process>>,
    /// Foreground commands that have left something running.
    pub leftovers: Vec<Run>,
    pub finished: Finished,
    /// Notices to add to the next result.
    pub notices: Vec<String>,
    /// Whether something has run in the background since this was last asked.
    pub had_background: bool,
    started: usize,
}

/// What carries over from one command to the next.
pub struct ShellState {
    /// The state is valid only for this backend and this chat folder.
    pub origin: (TerminalBackend, PathBuf),
    pub folder: Option<String>,
    pub exports: Exports,
    /// The names in `exports` that a confined command changed and the user has not been shown.
    pub unseen: Vec<String>,
}

pub struct Process {
    pub id: String,
    pub run: Run,
    pub watch: Mutex<Watch>,
}

/// The events that the model asked to hear about, and that are not reported yet.
#[derive(Default)]
pub struct Watch {
    pub exit: bool,
    pub patterns: Vec<String>,
}

impl Chat {
    /// The commands that may still have running processes.
    pub fn still_running(&self) -> impl Iterator<Item = &Run> {
        let runs = self.processes.iter().map(|it| &it.run).chain(&self.leftovers);
        runs.filter(|it| it.job.may_be_running())
    }

    pub fn keep_leftovers(&mut self, run: Run) {
        self.leftovers.push(run);
        self.leftovers.retain(|run| run.job.may_be_running());
        self.had_background |= !self.leftovers.is_empty();
    }

    pub fn take_had_background(&mut self) -> bool {
        let still_runs = self.still_running().next().is_some();
        std::mem::replace(&mut self.had_background, still_runs)
    }

    pub fn check_capacity(&self) -> Result<(), String> {
        let running = self.processes.iter().filter(|it| it.run.job.is_running());
        if running.count() < MAX_RUNNING {
            return Ok(());
        }
        Err(format!("Not run: {MAX_RUNNING} background processes run already. Kill one first."))
    }

    pub fn add(&mut self, run: Run, watch: Watch) -> Arc<Process> {
        if self.processes.len() >= MAX_LISTED
            && let Some(oldest) = self.processes.iter().position(|it| !it.run.job.may_be_running())
        {
            self.processes.remove(oldest);
        }
        self.started += 1;
        self.had_background |= run.job.may_be_running();
        let id = format!("proc_{}", self.started);
        let process = Arc::new(Process { id, run, watch: Mutex::new(watch) });
        self.processes.push(process.clone());
        process
    }

    pub fn take_notices(&mut self) -> Vec<String> {
        let mut notices = std::mem::take(&mut self.notices);
        for process in &self.processes {
            let Process { id, run, watch } = &**process;
            notices.extend(process.take_match().map(|it| format!("{id} has printed {it:?}")));
            if !run.job.is_running() && std::mem::take(&mut watch.lock().exit) {
                notices.push(format!("{id} has ended: {}", run.status()));
            }
        }
        notices
    }
}

impl Process {
    /// Returns a watched text that the process has printed. Each is returned only once.
    pub fn take_match(&self) -> Option<String> {
        let patterns = &mut self.watch.lock().patterns;
        let output = self.run.output.lock();
        let found = patterns.iter().position(|it| output.log.tail(false).1.contains(it))?;
        Some(patterns.remove(found))
    }
}
