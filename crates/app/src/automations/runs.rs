//! Queueing runs, carrying one out, and telling its target.

use std::path::Path;
use std::time::Duration;

use hermes_config::{CRON_PLATFORM, WEBHOOK_PLATFORM};
use hermes_protocol::{
    Admission, ChatEvent, ChatOptions, Ending, Event, Job, LOG_TARGET, Message, NewRun, Origin,
    Problem, Role, Run, RunState, SessionId, ToolOutcome,
};
use hermes_store::Work;
use jiff::Timestamp;
use tokio_util::sync::CancellationToken;

use super::now;
use crate::App;
use crate::ledger::start_of;
use crate::turns::Task;

const SHOWN_CHARACTERS: usize = 300;
/// So long a repeated id is known, too.
const KEPT_MILLISECONDS: i64 = 30 * 86_400_000;
const DELIVERY_LIMIT: Duration = Duration::from_secs(300);
/// For a delivery that is under way when the gateway is told to stop.
const PARTING_LIMIT: Duration = Duration::from_secs(5);
const NOBODY_THERE: &str = "This is an automatic run, and nobody can answer questions. Your last \
                            reply is passed on as its result.";

pub struct ClaimedRun(Run, Work);

pub struct RunReport {
    pub run: Run,
    /// What its target was to be told.
    pub text: String,
}

impl App {
    /// It is on disk when this returns.
    pub fn queue_run(&self, run: NewRun) -> Result<Admission, Problem> {
        let admission = self.store()?.queue_run(&run, now(), self.start_of_today())?;
        self.announce_automations();
        Ok(admission)
    }

    pub fn runs_today(&self, origin: &Origin) -> Result<u32, Problem> {
        self.store()?.runs_since(origin, self.start_of_today())
    }

    /// Those that have begun, newest first.
    pub fn runs(&self, limit: u32) -> Result<Vec<Run>, Problem> {
        Ok(self.as_shown(self.store()?.runs(limit)?))
    }

    pub fn forget_old_runs(&self) -> Result<(), Problem> {
        self.store()?.forget_runs_before(now() - KEPT_MILLISECONDS)
    }

    pub fn claim_run(&self) -> Result<Option<ClaimedRun>, Problem> {
        Ok(self.store()?.claim_run(now())?.map(|(run, work)| ClaimedRun(run, work)))
    }

    /// Puts it back into the queue.
    pub fn release_run(&self, ClaimedRun(run, _): ClaimedRun) -> Result<(), Problem> {
        self.store()?.release_run(run.id)
    }

    /// Returns the servers that it retried in vain. The run has not begun by this.
    pub async fn ready_servers_for(
        &self,
        ClaimedRun(run, work): &ClaimedRun,
        patience: Duration,
    ) -> Vec<(String, Problem)> {
        let job = match (work, &run.origin) {
            (Work::Job, Origin::Job { id }) => self.find_job(id).ok(),
            (Work::Prompt { .. }, _) => None,
            _ => return Vec::new(),
        };
        let Ok(options) = self.options_of_run(job.as_ref()) else { return Vec::new() };
        self.ready_servers(Path::new(&options.folder), patience).await
    }

    /// `stop` cuts it short.
    pub async fn carry_out(
        &self,
        ClaimedRun(mut run, work): ClaimedRun,
        stop: &CancellationToken,
    ) -> Result<RunReport, Problem> {
        let ended = match work {
            Work::Message { text } => {
                self.store()?.begin_run(run.id, None).map(|()| (RunState::Done, text))
            }
            Work::CapNotice { limit } => Ok((RunState::Capped { limit }, String::new())),
            Work::Prompt { text } => self.converse(&mut run, &text, None, stop).await,
            Work::Job => self.converse_for_job(&mut run, stop).await,
        };
        let failed = |problem| (RunState::Failed { problem: self.masked(problem) }, String::new());
        let (state, text) = ended.unwrap_or_else(failed);
        self.conclude(Run { state, ..run }, text, stop).await
    }

    /// The runs that an earlier gateway was killed in. Call it before any is claimed.
    pub fn abandoned_runs(&self) -> Result<Vec<Run>, Problem> {
        let (store, mut runs) = (self.store()?, Vec::new());
        for run in store.abandoned_runs()? {
            // If the chat is busy, its next turn answers the open calls.
            if let Some(session) = run.session.as_ref().and_then(|id| self.session(id).ok())
                && let Ok(_lock) = store.lock(&session.conversation_id)
            {
                self.repair(&session.id)?;
            }
            let run = Run { state: RunState::CutShort, ended_at: Some(now()), ..run };
            store.end_run(&run)?;
            runs.push(run);
        }
        Ok(runs)
    }

    /// Tells the target, and only then records the end, so that a kill between the two shows.
    pub async fn conclude(
        &self,
        mut run: Run,
        reply: String,
        stop: &CancellationToken,
    ) -> Result<RunReport, Problem> {
        let text = words_for_target(&run, reply);
        if run.deliver != LOG_TARGET {
            let given_up = async {
                stop.run_until_cancelled(tokio::time::sleep(DELIVERY_LIMIT)).await;
                tokio::time::sleep(PARTING_LIMIT).await;
            };
            run.undelivered = tokio::select! {
                sent = self.send_to(&run.deliver, &text) => sent.err().map(|it| self.masked(it)),
                () = given_up => Some(Problem::Unreachable {
                    url: run.deliver.clone(),
                    detail: "no answer came in time".into(),
                }),
            };
        }
        run.ended_at = Some(now());
        self.store()?.end_run(&run)?;
        self.announce_automations();
        Ok(RunReport { run, text })
    }

    pub(super) fn as_shown(&self, mut runs: Vec<Run>) -> Vec<Run> {
        for run in &mut runs {
            if run.state == RunState::Running && self.gateway_state().pid.is_none() {
                run.state = RunState::CutShort;
            }
            let reply = run.session.as_ref().and_then(|id| self.last_reply(id).ok());
            run.reply = reply.unwrap_or_default().chars().take(SHOWN_CHARACTERS).collect();
        }
        runs
    }

    async fn converse_for_job(
        &self,
        run: &mut Run,
        stop: &CancellationToken,
    ) -> Result<(RunState, String), Problem> {
        let (Origin::Job { id } | Origin::Route { name: id } | Origin::Subscription { id }) =
            &run.origin;
        let job = self.find_job(id)?;
        self.converse(run, &job.prompt, Some(&job), stop).await
    }

    fn options_of_run(&self, job: Option<&Job>) -> Result<ChatOptions, Problem> {
        let folder = job.and_then(|job| job.folder.clone()).unwrap_or_else(|| {
            let folder = self.runs_folder();
            if folder.starts_with(self.home().path()) {
                let _reported_as_missing = std::fs::create_dir(&folder);
            }
            folder.display().to_string()
        });
        let model = Some(self.model_for(job.and_then(|job| job.model.clone()))?.0);
        self.checked_options(ChatOptions { folder, model, ..self.default_options() })
    }

    /// One turn in a new chat, which has a budget of its own.
    async fn converse(
        &self,
        run: &mut Run,
        prompt: &str,
        job: Option<&Job>,
        stop: &CancellationToken,
    ) -> Result<(RunState, String), Problem> {
        let options = self.options_of_run(job)?;
        let store = self.store()?;
        let session = store.create_session(&run.title, &options)?;
        let platform = if job.is_some() { CRON_PLATFORM } else { WEBHOOK_PLATFORM };
        self.0.automated.platforms.lock().insert(session.budget_id.clone(), platform);
        store.begin_run(run.id, Some(&session.id))?;
        let id = &*run.session.insert(session.id.clone());

        let mut events = self.subscribe();
        let message = Message::user(format!("{prompt}\n\n{NOBODY_THERE}"));
        self.forget_probes();
        self.start(&session, Task::Reply, || self.save(id, message))?;
        let seconds = self.config().settings.run_timeout;
        let mut deadline = std::pin::pin!(tokio::time::sleep(Duration::from_secs(seconds.into())));
        let mut interruption = None;
        let ending = loop {
            tokio::select! {
                Some(event) = events.recv() => {
                    if let Event::Chat { session, event, .. } = event
                        && session == *id
                        && let ChatEvent::Ended { ending, .. } = *event
                    {
                        break ending;
                    }
                    continue;
                }
                () = stop.cancelled(), if interruption.is_none() => {
                    interruption = Some(RunState::CutShort);
                }
                () = &mut deadline, if interruption.is_none() => {
                    let problem = Problem::RunTimedOut { seconds };
                    interruption = Some(RunState::Failed { problem });
                }
            }
            self.stop(id);
        };
        // Nobody would ever look at what it has left running.
        self.0.terminals.forget(id);
        let is_denial =
            |it: &Message| matches!(it, Message::Tool(it) if it.outcome == ToolOutcome::Denied);
        let denied = store.transcript(id)?.iter().filter(|it| is_denial(&it.message)).count();
        let held = store.held_changes(Some(id))?;
        run.denied_calls = denied as u32;
        let state = match ending {
            Ending::Complete | Ending::Truncated => RunState::Done,
            Ending::Stopped => interruption.unwrap_or(RunState::CutShort),
            Ending::Failed { problem } => RunState::Failed { problem: self.masked(problem) },
        };
        let mut reply = self.last_reply(id)?;
        if !held.is_empty() {
            let lines: Vec<String> = held.iter().map(|it| it.paths.join(", ")).collect();
            reply +=
                &format!("\n\nHeld for your yes (send /held in any chat): {}", lines.join(", "));
        }
        Ok((state, reply))
    }

    fn last_reply(&self, id: &SessionId) -> Result<String, Problem> {
        let end = self.store()?.backwards(id, None, |it| it.message.is_about_files())?;
        let last = end.messages.into_iter().next().map(|saved| saved.message);
        let reply = last.filter(|message| message.role() == Role::Assistant);
        Ok(reply.map(|it| self.without_secrets(it.text().trim())).unwrap_or_default())
    }

    fn start_of_today(&self) -> i64 {
        let zone = self.time_zone();
        start_of(Timestamp::now().to_zoned_datetime(zone.clone()).date(), &zone)
    }
}

fn words_for_target(run: &Run, reply: String) -> String {
    let title = &run.title;
    let text = match &run.state {
        RunState::Failed { problem } => format!("\"{title}\" failed: {problem}"),
        RunState::CutShort => {
            format!("\"{title}\" was cut short when the gateway ended. It is not run again.")
        }
        RunState::Capped { limit } => format!(
            "\"{title}\" has reached its daily cap of {limit} runs. More are refused until midnight."
        ),
        _ if reply.is_empty() => format!("\"{title}\" ended with nothing to say."),
        RunState::Queued | RunState::Running | RunState::Done => reply,
    };
    match run.denied_calls {
        0 => text,
        count => format!("{text}\n\nTool calls denied, with nobody there to approve them: {count}"),
    }
}
