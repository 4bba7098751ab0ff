//! A command line that runs, or has run, and what it has printed.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use hermes_protocol::{CallView, Confinement, Problem, Redact};
use parking_lot::Mutex;
use tokio::sync::{mpsc, watch};

use crate::confined::SandboxSetup;
use crate::excerpt::Excerpt;
use crate::job::{Job, JobResult, JobSpec};
use crate::machine::{Machine, MachinePaths};
use crate::plain_text::PlainText;
use crate::powershell::{Finished, PowerShell, PowerShellJob};
use crate::program::{Program, is_name};
use crate::sudo::PasswordRequest;

const RESULT_HEAD_BYTES: usize = 15_000;
const RESULT_TAIL_BYTES: usize = 35_000;
const SCRIPT_RESULT_BYTES: usize = 16 << 20;
const LOG_BYTES: usize = 500_000;
const VIEW_BYTES: usize = 8_000;

/// Variables that the shell sets itself, or that would make it parse a command differently from the
/// gate.
#[rustfmt::skip]
const NEVER_CARRIED: &[&str] = &[
    "_", "PWD", "SHLVL", "HERMES_JOB", "HERMES_SUDO",
    "BASH_ENV", "BASHOPTS", "BASH_COMPAT", "CDPATH", "GLOBIGNORE", "IFS", "POSIXLY_CORRECT",
    "PS4", "SHELLOPTS",
    "PATHEXT", "PSMODULEPATH", "PSModulePath",
];

/// The variables that commands have exported. `None` means that one was unset.
pub type Exports = BTreeMap<String, Option<Vec<u8>>>;

pub struct Launch<'a> {
    pub command: &'a str,
    pub folder: &'a str,
    pub exports: Exports,
    pub has_pty: bool,
    pub has_input: bool,
    /// Whether a script reads the output, and not a model.
    pub is_for_script: bool,
    pub sandboxing: Option<SandboxSetup<'a>>,
}

static NEXT_NUMBER: AtomicUsize = AtomicUsize::new(1);

pub struct Run {
    /// It tells the user's list of processes apart across chats.
    pub number: usize,
    pub command: String,
    pub has_pty: bool,
    pub confinement: Option<Confinement>,
    pub job: Job,
    pub output: Arc<Mutex<Output>>,
    /// Signals each change of the output.
    pub printed: watch::Receiver<()>,
    /// The entry that Hermes puts at the start of `PATH`. PowerShell gets none.
    own_path: String,
}

pub struct Output {
    /// What the model has not been given yet.
    pub unread: Excerpt,
    pub log: Excerpt,
    view: Excerpt,
}

impl Launch<'_> {
    /// Returns where the output is kept, the signal of its changes, and the function that adds to it.
    fn capture(
        &self,
        secrets: &Arc<dyn Redact>,
    ) -> (Arc<Mutex<Output>>, watch::Receiver<()>, impl Fn(&str) + Send + Sync + use<>) {
        let excerpt = |head, tail| Excerpt::new(secrets.clone(), head, tail);
        let output = Arc::new(Mutex::new(Output {
            unread: excerpt(
                RESULT_HEAD_BYTES,
                if self.is_for_script { SCRIPT_RESULT_BYTES } else { RESULT_TAIL_BYTES },
            ),
            log: excerpt(0, if self.has_input { LOG_BYTES } else { VIEW_BYTES }),
            view: excerpt(0, VIEW_BYTES),
        }));
        let (changes, printed) = watch::channel(());
        let filled = output.clone();
        let sink = move |text: &str| {
            let Output { unread, log, view } = &mut *filled.lock();
            [unread, log, view].into_iter().for_each(|excerpt| excerpt.push(text));
            changes.send_replace(());
        };
        (output, printed, sink)
    }
}

impl Run {
    pub fn start(
        machine: Arc<Machine>,
        paths: &MachinePaths,
        launch: Launch<'_>,
        secrets: &Arc<dyn Redact>,
    ) -> Result<(Self, mpsc::UnboundedReceiver<PasswordRequest>), Problem> {
        let Launch { command, folder, exports, has_pty, has_input, sandboxing, .. } = &launch;
        let mut program = Program::default().code("hermes_export() { :\n");
        for (name, value) in exports.iter().filter(|(name, _)| is_carried(name)) {
            // With `command`, a read-only name does not end the shell.
            program = match value {
                Some(value) => program.code("command export ").set(name, value),
                None => program.code("command unset ").code(name).code("\n"),
            };
        }
        let program = program
            .code("}\n")
            .set("HERMES_COMMAND", command)
            .flag("hermes_pty", *has_pty)
            .flag("hermes_has_input", *has_input)
            .code(include_str!("scripts/command.sh"));
        let mut spec = JobSpec::new(program);
        if let Some(sandboxing) = sandboxing {
            sandboxing.confine(&mut spec, paths, folder)?;
        }

        let (output, printed, sink) = launch.capture(secrets);
        let mut plain = PlainText::default();
        let sink = move |bytes: &[u8]| sink(&plain.feed(bytes));
        let (job, requests) = Job::start(machine, paths, folder, spec, sink);
        let own_path = format!("{}/bin:", paths.scratch);
        Ok((Self { own_path, ..Self::new(&launch, job, output, printed) }, requests))
    }

    pub fn start_in_powershell(
        powershell: &PowerShell,
        launch: Launch<'_>,
        finished: Finished,
        secrets: &Arc<dyn Redact>,
    ) -> Self {
        let Launch { command, folder, has_input, .. } = launch;
        let mut exports = launch.exports.clone();
        exports.retain(|name, _| is_carried(name));
        let (output, printed, sink) = launch.capture(secrets);
        let job = PowerShellJob { command, folder, exports, has_input, finished };
        Self::new(&launch, powershell.start(job, sink), output, printed)
    }

    fn new(
        launch: &Launch<'_>,
        job: Job,
        output: Arc<Mutex<Output>>,
        printed: watch::Receiver<()>,
    ) -> Self {
        Self {
            number: NEXT_NUMBER.fetch_add(1, Ordering::Relaxed),
            command: launch.command.to_owned(),
            has_pty: launch.has_pty,
            confinement: launch.sandboxing.as_ref().map(|it| it.confinement.clone()),
            job,
            output,
            printed,
            own_path: String::new(),
        }
    }

    pub fn view(&self) -> CallView {
        let output = self.output.lock().view.tail(self.job.is_running()).1;
        CallView::Terminal { command: self.command.clone(), output, exit_code: self.exit_code() }
    }

    pub fn exit_code(&self) -> Option<i32> {
        if let JobResult::Exited { code, .. } = self.job.result()? { Some(*code) } else { None }
    }

    pub fn status(&self) -> String {
        match self.job.result() {
            None => "running".to_owned(),
            Some(JobResult::Exited { code, .. }) => format!("exit code {code}"),
            Some(JobResult::Ended) => "killed".to_owned(),
            Some(JobResult::NoFolder) => "not run: its folder does not exist".to_owned(),
            Some(JobResult::Broken(reason)) => format!("outcome unknown: {reason}"),
        }
    }

    /// The folder that it ended in, and the variables that it changed. `None` after an `exec`.
    pub fn final_state(&self) -> Option<(Option<String>, Exports)> {
        let JobResult::Exited { files: [before, after], .. } = self.job.result()? else {
            return None;
        };
        let (folder, after) = after.split_at(after.iter().position(|byte| *byte == 0)?);
        let folder = std::str::from_utf8(folder).ok()?.strip_suffix('\n');
        // Some shells name no folder once it is deleted.
        let folder = folder.filter(|folder| !folder.is_empty()).map(str::to_owned);
        let before = self.variables(before);
        let after = self.variables(after);
        // An empty list means that `env` could not be run.
        let unset = before.keys().filter(|name| !after.is_empty() && !after.contains_key(*name));
        let mut changes: Exports = unset.map(|name| (name.clone(), None)).collect();
        changes.extend(after.into_iter().filter(|(name, value)| before.get(name) != Some(value)));
        Some((folder, changes))
    }

    fn variables(&self, listed: &[u8]) -> Exports {
        let variable = |entry: &[u8]| {
            let (name, value) = entry.split_at(entry.iter().position(|byte| *byte == b'=')?);
            // Names have no case on Windows, where `PATH` is mostly spelled `Path`.
            let upper = name.to_ascii_uppercase();
            let ignores_case = cfg!(windows) && self.own_path.is_empty();
            let name = if ignores_case { &upper[..] } else { name };
            let name = std::str::from_utf8(name).ok().filter(|name| is_carried(name))?;
            let value = match name {
                "PATH" => String::from_utf8_lossy(&value[1..]).replace(&self.own_path, "").into(),
                _ => value[1..].to_vec(),
            };
            Some((name.to_owned(), Some(value)))
        };
        listed.split(|byte| *byte == 0).filter_map(variable).collect()
    }
}

fn is_carried(name: &str) -> bool {
    const SCRIPTS: [&str; 5] = ["COMMAND", "ENV", "INNER", "SHELL", "FLAGS"];
    let is_ours = name.starts_with("hermes_")
        || name.strip_prefix("HERMES_").is_some_and(|rest| SCRIPTS.contains(&rest));
    is_name(name) && !is_ours && !NEVER_CARRIED.contains(&name)
}
