//! The queue of runs.

use std::path::PathBuf;
use std::sync::Arc;

use hermes_app::{App, Database, Events, LiveConfig, start_of};
use hermes_protocol::{
    EnqueueResult, Event, NewRun, Problem, Redact, Role, Run, RunOrigin, RunState, SessionId,
};
use hermes_secrets::Redactor;
use hermes_store::Work;

use crate::now;

const RUNS_FOLDER: &str = "workspace";
const SHOWN_CHARACTERS: usize = 300;
/// A repeated delivery id is recognised for this long too.
const KEPT_MILLISECONDS: i64 = 30 * 86_400_000;
pub struct ClaimedRun(pub(crate) Run, pub(crate) Work);

pub struct Runs {
    config: Arc<LiveConfig>,
    database: Arc<Database>,
    events: Events,
    redactor: Redactor,
}

impl Runs {
    pub fn new(app: &App) -> Self {
        Self {
            config: app.config.clone(),
            database: app.database.clone(),
            events: app.events.clone(),
            redactor: app.redactor.clone(),
        }
    }

    /// It is on disk when this returns.
    pub fn queue(&self, run: NewRun) -> Result<EnqueueResult, Problem> {
        let admission = self.database.store()?.queue_run(&run, now(), self.start_of_today())?;
        self.events.send(Event::AutomationsChanged);
        Ok(admission)
    }

    pub fn count_today(&self, origin: &RunOrigin) -> Result<u32, Problem> {
        self.database.store()?.runs_since(origin, self.start_of_today())
    }

    /// Those that have begun, newest first.
    pub fn list(&self, limit: u32) -> Result<Vec<Run>, Problem> {
        Ok(self.for_display(self.database.store()?.runs(limit)?))
    }

    pub fn forget_old(&self) -> Result<(), Problem> {
        self.database.store()?.forget_runs_before(now() - KEPT_MILLISECONDS)
    }

    pub fn claim(&self) -> Result<Option<ClaimedRun>, Problem> {
        Ok(self.database.store()?.claim_run(now())?.map(|(run, work)| ClaimedRun(run, work)))
    }

    /// Puts it back into the queue.
    pub fn release(&self, ClaimedRun(run, _): ClaimedRun) -> Result<(), Problem> {
        self.database.store()?.release_run(run.id)
    }

    pub(crate) fn for_display(&self, mut runs: Vec<Run>) -> Vec<Run> {
        for run in &mut runs {
            if run.state == RunState::Running && self.database.gateway_state().pid.is_none() {
                run.state = RunState::CutShort;
            }
            let reply = run.session.as_ref().and_then(|id| self.last_reply(id).ok());
            run.reply = reply.unwrap_or_default().chars().take(SHOWN_CHARACTERS).collect();
        }
        runs
    }

    pub(crate) fn last_reply(&self, id: &SessionId) -> Result<String, Problem> {
        let end =
            self.database.store()?.read_backwards(id, None, |it| it.message.is_file_note())?;
        let last = end.messages.into_iter().next().map(|saved| saved.message);
        let reply = last.filter(|message| message.role() == Role::Assistant);
        Ok(reply.map(|it| self.redactor.redact(it.text().trim())).unwrap_or_default())
    }

    fn start_of_today(&self) -> i64 {
        start_of(self.config.today(), &self.config.time_zone())
    }

    /// Where a run with no folder of its own works. Writing there needs no approval, so it is not
    /// the user's home.
    pub fn folder(&self) -> PathBuf {
        match self.config.current().settings.default_folder {
            Some(_) => self.config.default_folder(),
            None => self.config.home.path().join(RUNS_FOLDER),
        }
    }
}
