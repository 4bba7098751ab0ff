//! The queue of runs.

use std::path::PathBuf;
use std::sync::Arc;

use hermes_app::{App, Database, Events, LiveConfig, start_of};
use hermes_config::keys::settings as key;
use hermes_protocol::{
    DEFAULT_DAILY_RUNS, Drops, Ending, EnqueueResult, Event, Message, NewRun, Problem, Redact,
    Role, Run, RunOrigin, RunState, SessionId, translated,
};
use hermes_secrets::Redactor;
use hermes_store::{DueRun, RunDelivery, Work};
use hermes_wording::turns::TRUNCATED;

use crate::{now, report};

const RUNS_FOLDER: &str = "workspace";
const SHOWN_CHARACTERS: usize = 300;
/// A repeated delivery id is recognised for this long too.
const KEPT_MILLISECONDS: i64 = 30 * 86_400_000;
const MINUTE: i64 = 60_000;

/// It has no work if it goes on in its chat.
pub struct ClaimedRun(pub(crate) Run, pub(crate) Option<Work>);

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
        let store = self.database.store()?;
        match origin {
            RunOrigin::Subscription { .. } => {
                store.deliveries_started_since(origin, self.start_of_today() - 1)
            }
            _ => store.runs_since(origin, self.start_of_today()),
        }
    }

    /// Those that have begun, newest first.
    pub fn list(&self, limit: u32) -> Result<Vec<Run>, Problem> {
        Ok(self.for_display(self.database.store()?.runs(limit)?))
    }

    pub fn forget_old(&self) -> Result<(), Problem> {
        self.database.store()?.forget_runs_before(now() - KEPT_MILLISECONDS)
    }

    /// The next run that is due, has a free slot, and is within its source's rate. Jobs go first.
    pub fn claim(&self) -> Result<Option<ClaimedRun>, Problem> {
        let store = self.database.store()?;
        let now = now();
        let mut due = store.due_runs(now)?;
        if due.is_empty() {
            return Ok(None);
        }
        let config = self.config.current();
        let slots = config.get(key::MAX_CONCURRENT_RUNS) as usize;
        let rate = config.webhooks().rate_limit;
        let running = store.running_origins()?;
        due.retain(|run| has_slot(&run.origin, &running, slots));
        due.sort_by_key(|run| (!is_job(&run.origin), running.contains(&run.origin)));
        for DueRun { id, origin, is_new_delivery } in due {
            if is_new_delivery && store.deliveries_started_since(&origin, now - MINUTE)? >= rate {
                continue;
            }
            if is_new_delivery && self.postpone_if_capped(&origin)? {
                continue;
            }
            if let Some((run, work)) = store.claim_run(id, now)? {
                return Ok(Some(ClaimedRun(run, work)));
            }
        }
        Ok(None)
    }

    /// A server may never send an event again, so those past the daily cap wait for the next day.
    fn postpone_if_capped(&self, origin: &RunOrigin) -> Result<bool, Problem> {
        if !matches!(origin, RunOrigin::Subscription { .. })
            || self.count_today(origin)? < DEFAULT_DAILY_RUNS
        {
            return Ok(false);
        }
        let tomorrow = self.config.today().tomorrow();
        let midnight = tomorrow.map_or(i64::MAX, |day| start_of(day, &self.config.time_zone()));
        let today = self.start_of_today()..midnight;
        self.database.store()?.postpone_prompts(origin, DEFAULT_DAILY_RUNS, now(), today)
    }

    /// A failed run goes on from where it stood. A result that its chat app refused is sent again.
    pub fn run_again(&self, id: i64) -> Result<(), Problem> {
        let store = self.database.store()?;
        let run = self.with_reply(store.run(id)?);
        match (run.can_run_again, run.state.is_failure()) {
            (false, _) => return Err(Problem::RunNotRepeatable),
            (true, true) => store.requeue_run(id)?,
            (true, false) => {
                let outbox = self.config.language().speak(|| report::text_for_target(&run));
                store.end_run(&run, &RunDelivery { outbox, in_inbox: false })?;
            }
        }
        self.events.send(Event::AutomationsChanged);
        Ok(())
    }

    pub fn count_drops(&self, drops: &[Drops]) -> Result<(), Problem> {
        self.database.store()?.add_drops(drops)
    }

    pub fn clear_drops(&self) -> Result<(), Problem> {
        self.database.store()?.clear_drops()?;
        self.events.send(Event::AutomationsChanged);
        Ok(())
    }

    pub(crate) fn for_display(&self, runs: Vec<Run>) -> Vec<Run> {
        let shown = |run: Run| {
            let mut run = self.with_reply(run);
            // The next gateway takes up what a killed one has left.
            if run.state == RunState::Running && self.database.gateway_state().pid.is_none() {
                run.state = RunState::Queued;
            }
            Run { reply: run.reply.chars().take(SHOWN_CHARACTERS).collect(), ..run }
        };
        runs.into_iter().map(shown).collect()
    }

    pub(crate) fn with_reply(&self, run: Run) -> Run {
        match &run.session {
            Some(id) => Run { reply: self.last_reply(run.id, id).unwrap_or_default(), ..run },
            None => run,
        }
    }

    /// What a person has asked in the chat since is no part of the run, and may be private.
    fn last_reply(&self, run: i64, chat: &SessionId) -> Result<String, Problem> {
        let store = self.database.store()?;
        let before = store.run_taken_over_at(run)?;
        let end = store.read_backwards(chat, before, |it| it.message.is_file_note())?;
        let last = end.messages.into_iter().next().map(|saved| saved.message);
        let Some(message) = last.filter(|it| it.role() == Role::Assistant) else {
            return Ok(String::new());
        };
        let mut text = self.redactor.redact(message.text().trim());
        if matches!(message, Message::Assistant(reply) if reply.ending == Ending::Truncated) {
            text += &self.config.language().speak(|| format!("\n\n⚠ {}", translated(TRUNCATED)));
        }
        Ok(text)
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

fn is_job(origin: &RunOrigin) -> bool {
    matches!(origin, RunOrigin::Job { .. })
}

/// A job never overlaps itself. One route or subscription gets half of the slots at most, and
/// together they leave one for jobs.
fn has_slot(origin: &RunOrigin, running: &[RunOrigin], slots: usize) -> bool {
    let own = running.iter().filter(|other| *other == origin).count();
    let from_outside = running.iter().filter(|other| !is_job(other)).count();
    running.len() < slots
        && match is_job(origin) {
            true => own == 0,
            false => own < slots.div_ceil(2) && from_outside < (slots - 1).max(1),
        }
}
