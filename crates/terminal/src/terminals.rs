//! Every chat's terminal, and the machines that they share.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use hermes_config::{TerminalBackend, TerminalSettings};
use hermes_platform::process::SearchPath;
use hermes_protocol::{Dialect, Need, Probed, Problem, Redact, SessionId, ToolScope};
use hermes_secrets::Redactor;
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use tokio_util::task::TaskTracker;

use crate::backend::BackendFactory;
use crate::chat::{Chat, ShellState};
use crate::machine::Machine;
use crate::run::Run;
use crate::tools::{ProcessTool, TerminalTool};

const RESTART_NOTICE: &str = "The earlier connection or sandbox had ended, so this is a new one. \
    Its processes are gone, and so are a container's files outside a kept /workspace.";

/// Lasts as long as the engine.
#[derive(Clone)]
pub struct Terminals(Arc<Shared>);

#[derive(Default)]
struct Shared {
    home: PathBuf,
    redactor: Redactor,
    chats: Mutex<HashMap<SessionId, Chat>>,
    machines: Mutex<Vec<(MachineKey, Weak<Machine>)>>,
    tasks: TaskTracker,
    /// Whether a test of the sandbox has succeeded.
    can_confine: AtomicBool,
}

/// Chats in one folder share a container, as they would share that folder.
type MachineKey = (TerminalBackend, Option<PathBuf>);

/// The terminals under one set of settings.
#[derive(Clone)]
pub struct Terminal {
    all: Terminals,
    pub(crate) settings: Arc<TerminalSettings>,
    pub(crate) factory: Arc<BackendFactory>,
    pub(crate) path: SearchPath,
}

impl Terminals {
    /// Starts nothing. `home` is where containers keep their files.
    pub fn new(home: &Path, redactor: Redactor) -> Self {
        Self(Arc::new(Shared { home: home.to_owned(), redactor, ..Shared::default() }))
    }

    /// Looks for the backend's program or key, and starts nothing.
    pub fn under(&self, settings: TerminalSettings, path: &SearchPath) -> Result<Terminal, Need> {
        self.0.redactor.learn(settings.secrets());
        let factory = Arc::new(BackendFactory::find(&settings, path, &self.0.home)?);
        let settings = Arc::new(settings);
        Ok(Terminal { all: self.clone(), settings, factory, path: path.clone() })
    }

    /// Why commands cannot be confined on this machine. A failure is not cached, since the user may
    /// fix it.
    pub async fn confinement_problem(&self, path: &SearchPath) -> Option<Problem> {
        if self.0.can_confine.load(Ordering::Relaxed) {
            return None;
        }
        let problem = crate::confined::test_sandbox(path).await.err();
        self.0.can_confine.store(problem.is_none(), Ordering::Relaxed);
        problem
    }

    pub fn has_background(&self, session: &SessionId) -> bool {
        self.0.chats.lock().get(session).is_some_and(|chat| chat.had_background)
    }

    /// Whether something of the chat's has run in the background since this was last asked.
    pub fn take_had_background(&self, session: &SessionId) -> bool {
        self.0.chats.lock().get_mut(session).is_some_and(Chat::take_had_background)
    }

    /// Whether a command that ran without approval is still running.
    pub fn has_unapproved_command(&self, session: &SessionId) -> bool {
        let is_unasked = |run: &Run| run.confinement.as_ref().is_some_and(|it| it.is_usual);
        self.0.chats.lock().get(session).is_some_and(|chat| chat.still_running().any(is_unasked))
    }

    /// What still runs for any chat, oldest first: its number, its chat and its masked command.
    pub fn running(&self) -> Vec<(usize, SessionId, String)> {
        let mut all = Vec::new();
        for (session, chat) in self.0.chats.lock().iter() {
            let row =
                |run: &Run| (run.number, session.clone(), self.0.redactor.redact(&run.command));
            all.extend(chat.still_running().map(row));
        }
        all.sort();
        all
    }

    /// Returns whether a command has that number.
    pub async fn stop(&self, number: usize) -> bool {
        let (mut process, mut leftover) = (None, None);
        for chat in self.0.chats.lock().values_mut() {
            process = process.or(chat.processes.iter().find(|it| it.run.number == number).cloned());
            leftover = leftover.or(chat.leftovers.extract_if(.., |it| it.number == number).next());
        }
        let Some(run) = process.as_ref().map(|it| &it.run).or(leftover.as_ref()) else {
            return false;
        };
        run.job.end().await;
        true
    }

    /// Ends the chat's processes, and closes its machine if no other chat uses it.
    pub fn forget(&self, session: &SessionId) {
        self.0.chats.lock().remove(session);
    }

    /// Ends a sub-agent's processes. The files that it has made in a container stay for its parent.
    pub fn hand_back(&self, subagent: &SessionId, parent: &SessionId) {
        let mut chats = self.0.chats.lock();
        if let Some(machine) = chats.remove(subagent).and_then(|chat| chat.machine) {
            chats.entry(parent.clone()).or_default().machine.get_or_insert(machine);
        }
    }

    pub async fn shutdown(&self) {
        self.0.chats.lock().clear();
        let machines = std::mem::take(&mut *self.0.machines.lock());
        for machine in machines.iter().filter_map(|(_, machine)| machine.upgrade()) {
            machine.close();
        }
        self.0.tasks.close();
        self.0.tasks.wait().await;
    }
}

impl Terminal {
    pub const TOOLS: [&str; 2] = ["terminal", "process"];

    pub fn tools(&self) -> Vec<Probed> {
        vec![Probed::ready(TerminalTool(self.clone())), Probed::ready(ProcessTool(self.clone()))]
    }

    /// The backend, as `terminal.backend` names it.
    pub fn name(&self) -> &'static str {
        self.factory.info.name
    }

    pub fn dialect(&self) -> Dialect {
        if self.factory.powershell.is_some() { Dialect::PowerShell } else { Dialect::Bash }
    }

    /// Whether the backend answers. It makes no container and no sandbox.
    pub async fn check(&self) -> Result<(), String> {
        self.factory.backend(&self.all.0.home).check().await
    }

    pub(crate) fn redactor(&self) -> &Redactor {
        &self.all.0.redactor
    }

    pub(crate) fn chat(&self, session: &SessionId) -> MappedMutexGuard<'_, Chat> {
        MutexGuard::map(self.all.0.chats.lock(), |chats| chats.entry(session.clone()).or_default())
    }

    pub(crate) fn shell(&self, scope: ToolScope<'_>) -> MappedMutexGuard<'_, ShellState> {
        let origin = (self.settings.backend.clone(), scope.folder.to_owned());
        MappedMutexGuard::map(self.chat(scope.session), |chat| {
            chat.shell.take_if(|shell| shell.origin != origin || !self.settings.keeps_state);
            let (folder, exports, unseen) = Default::default();
            chat.shell.get_or_insert(ShellState { origin, folder, exports, unseen })
        })
    }

    /// Returns the chat's machine, and starts opening it if it is not open.
    pub(crate) fn machine(&self, scope: ToolScope<'_>) -> Arc<Machine> {
        let info = &self.factory.info;
        let key = (self.settings.backend.clone(), info.is_container.then(|| scope.folder.into()));
        let mut machines = self.all.0.machines.lock();
        machines.retain(|(_, machine)| machine.upgrade().is_some_and(|it| it.is_usable()));
        let open = machines.iter().find(|(known, _)| *known == key).and_then(|it| it.1.upgrade());
        let machine = open.unwrap_or_else(|| {
            let backend = self.factory.backend(scope.folder);
            let machine = Arc::new(Machine::open(backend, info.clone(), &self.all.0.tasks));
            machines.push((key, Arc::downgrade(&machine)));
            machine
        });
        drop(machines);
        let mut chat = self.chat(scope.session);
        let old = chat.machine.replace(machine.clone());
        if old.is_some_and(|old| old.has_opened() && !old.is_usable()) {
            chat.notices.push(RESTART_NOTICE.to_owned());
        }
        machine
    }
}
