//! Carrying out one run, and telling its target.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use hermes_app::{
    App, ChatApps, ChatContexts, Chats, Database, Events, LiveConfig, Masking, Servers, Task,
    ToolCache, Transcripts, Turns,
};
use hermes_config::keys::settings as key;
use hermes_config::{CRON_PLATFORM, WEBHOOK_PLATFORM};
use hermes_protocol::{
    ChatEvent, ChatOptions, Ending, Event, Job, LOG_TARGET, Message, Problem, Run, RunOrigin,
    RunState, ToolOutcome,
};
use hermes_secrets::Redactor;
use hermes_store::Work;
use hermes_terminal::Terminals;
use tokio_util::sync::CancellationToken;

use crate::jobs::Jobs;
use crate::now;
use crate::runs::{ClaimedRun, Runs};

const DELIVERY_TIMEOUT: Duration = Duration::from_secs(300);
/// For a delivery that is under way when the gateway is told to stop.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(5);
const UNATTENDED_NOTE: &str = "This is an automatic run, and nobody can answer questions. Your last \
                            reply is passed on as its result.";

pub struct RunReport {
    pub run: Run,
    /// What its target was to be told.
    pub text: String,
}

pub struct Runner {
    chat_apps: Arc<ChatApps>,
    chats: Arc<Chats>,
    config: Arc<LiveConfig>,
    contexts: Arc<ChatContexts>,
    database: Arc<Database>,
    events: Events,
    jobs: Jobs,
    redactor: Redactor,
    runs: Runs,
    servers: Arc<Servers>,
    terminals: Terminals,
    tool_cache: Arc<ToolCache>,
    transcripts: Arc<Transcripts>,
    turns: Arc<Turns>,
}

impl Runner {
    pub fn new(app: &App) -> Self {
        Self {
            chat_apps: app.chat_apps.clone(),
            chats: app.chats.clone(),
            config: app.config.clone(),
            contexts: app.contexts.clone(),
            database: app.database.clone(),
            events: app.events.clone(),
            jobs: Jobs::new(app),
            redactor: app.redactor.clone(),
            runs: Runs::new(app),
            servers: app.servers.clone(),
            terminals: app.terminals.clone(),
            tool_cache: app.tool_cache.clone(),
            transcripts: app.transcripts.clone(),
            turns: app.turns.clone(),
        }
    }

    /// Starts the run's servers, but not the run. Returns those that still fail after a retry.
    pub async fn ready_servers_for(
        &self,
        ClaimedRun(run, work): &ClaimedRun,
        timeout: Duration,
    ) -> Vec<(String, Problem)> {
        let job = match (work, &run.origin) {
            (Work::Job, RunOrigin::Job { id }) => self.jobs.find(id).ok(),
            (Work::Prompt { .. }, _) => None,
            _ => return Vec::new(),
        };
        let Ok(options) = self.options_of_run(job.as_ref()) else { return Vec::new() };
        self.servers.make_ready(Path::new(&options.folder), timeout).await
    }

    /// `stop` cuts it short.
    pub async fn execute(
        &self,
        ClaimedRun(mut run, work): ClaimedRun,
        stop: &CancellationToken,
    ) -> Result<RunReport, Problem> {
        let ended = match work {
            Work::Message { text } => {
                self.database.store()?.begin_run(run.id, None).map(|()| (RunState::Done, text))
            }
            Work::CapNotice { limit } => Ok((RunState::Capped { limit }, String::new())),
            Work::Prompt { text } => self.run_prompt(&mut run, &text, None, stop).await,
            Work::Job => self.run_job(&mut run, stop).await,
        };
        let failed = |problem| {
            (RunState::Failed { problem: self.redactor.masked_problem(problem) }, String::new())
        };
        let (state, text) = ended.unwrap_or_else(failed);
        self.deliver_and_end(Run { state, ..run }, text, stop).await
    }

    /// The runs that an earlier gateway was killed in. Call it before any is claimed.
    pub fn abandoned(&self) -> Result<Vec<Run>, Problem> {
        let store = self.database.store()?;
        let mut runs = Vec::new();
        for run in store.abandoned_runs()? {
            // If the chat is busy, its next turn answers the open calls.
            if let Some(session) =
                run.session.as_ref().and_then(|id| self.database.session(id).ok())
                && let Ok(_lock) = store.lock(&session.id)
            {
                self.chats.repair(&session.id)?;
            }
            let run = Run { state: RunState::CutShort, ended_at: Some(now()), ..run };
            store.end_run(&run)?;
            runs.push(run);
        }
        Ok(runs)
    }

    /// Tells the target before it records the end, so that a kill in between is reported, not lost.
    pub async fn deliver_and_end(
        &self,
        mut run: Run,
        reply: String,
        stop: &CancellationToken,
    ) -> Result<RunReport, Problem> {
        let text = text_for_target(&run, reply);
        if run.deliver != LOG_TARGET {
            let given_up = async {
                stop.run_until_cancelled(tokio::time::sleep(DELIVERY_TIMEOUT)).await;
                tokio::time::sleep(SHUTDOWN_TIMEOUT).await;
            };
            run.undelivered = tokio::select! {
                sent = self.chat_apps.send_to(&run.deliver, &text) => sent.err().map(|it| self.redactor.masked_problem(it)),
                () = given_up => Some(Problem::Unreachable {
                    url: run.deliver.clone(),
                    detail: "no answer came in time".into(),
                }),
            };
        }
        run.ended_at = Some(now());
        self.database.store()?.end_run(&run)?;
        self.events.send(Event::AutomationsChanged);
        Ok(RunReport { run, text })
    }

    async fn run_job(
        &self,
        run: &mut Run,
        stop: &CancellationToken,
    ) -> Result<(RunState, String), Problem> {
        let (RunOrigin::Job { id }
        | RunOrigin::Route { name: id }
        | RunOrigin::Subscription { id }) = &run.origin;
        let job = self.jobs.find(id)?;
        self.run_prompt(run, &job.prompt, Some(&job), stop).await
    }

    fn options_of_run(&self, job: Option<&Job>) -> Result<ChatOptions, Problem> {
        let folder = job.and_then(|job| job.folder.clone()).unwrap_or_else(|| {
            let folder = self.runs.folder();
            if folder.starts_with(self.config.home.path()) {
                // It usually exists, and if it cannot be made, the run reports it as missing.
                std::fs::create_dir(&folder).ok();
            }
            folder.display().to_string()
        });
        let model = Some(self.config.model_for(job.and_then(|job| job.model.clone()))?.0);
        self.chats.checked_options(ChatOptions { folder, model, ..self.config.default_options() })
    }

    /// One turn in a new chat, which has a budget of its own.
    async fn run_prompt(
        &self,
        run: &mut Run,
        prompt: &str,
        job: Option<&Job>,
        stop: &CancellationToken,
    ) -> Result<(RunState, String), Problem> {
        let options = self.options_of_run(job)?;
        let store = self.database.store()?;
        let session = store.create_session(&run.title, &options)?;
        let platform = if job.is_some() { CRON_PLATFORM } else { WEBHOOK_PLATFORM };
        self.contexts.add_run(session.budget_id.clone(), platform);
        store.begin_run(run.id, Some(&session.id))?;
        let id = &*run.session.insert(session.id.clone());

        let mut events = self.events.subscribe();
        let message = Message::user(format!("{prompt}\n\n{UNATTENDED_NOTE}"));
        self.tool_cache.clear();
        self.turns.start(&session, Task::Reply, || self.transcripts.save(id, message))?;
        let seconds = self.config.current().get(key::RUN_TIMEOUT);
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
            self.turns.stop(id);
        };
        // Its background processes are ended, since nobody would ever look at them.
        self.terminals.forget(id);
        let is_denial =
            |it: &Message| matches!(it, Message::Tool(it) if it.outcome == ToolOutcome::Denied);
        let denied = store.transcript(id)?.iter().filter(|it| is_denial(&it.message)).count();
        let held = store.held_changes(Some(id))?;
        run.denied_calls = denied as u32;
        let state = match ending {
            Ending::Complete | Ending::Truncated => RunState::Done,
            Ending::Stopped => interruption.unwrap_or(RunState::CutShort),
            Ending::Failed { problem } => {
                RunState::Failed { problem: self.redactor.masked_problem(problem) }
            }
        };
        let mut reply = self.runs.last_reply(id)?;
        if !held.is_empty() {
            let lines: Vec<String> = held.iter().map(|it| it.paths.join(", ")).collect();
            reply +=
                &format!("\n\nHeld for your yes (send /held in any chat): {}", lines.join(", "));
        }
        Ok((state, reply))
    }
}

fn text_for_target(run: &Run, reply: String) -> String {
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
