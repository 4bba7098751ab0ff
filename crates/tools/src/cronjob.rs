//! `cronjob`: a model lists jobs, and with the user's yes makes and changes them.

use std::collections::HashMap;
use std::sync::Arc;

use hermes_app::{App, ChatApps, Database, LiveConfig};
use hermes_automation::{
    Jobs, Runs, now,
    schedule::{next_after, written},
};
use hermes_protocol::{
    CallContext, Effect, INBOX_TARGET, Job, JobDraft, JobView, Probed, Problem, Schedule,
    SessionId, Tool, ToolOutput, ToolScope, explained,
};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

pub async fn probe(app: App) -> Vec<Probed> {
    vec![Probed::ready(CronJob {
        jobs: Jobs::new(&app),
        runs: Runs::new(&app),
        chat_apps: app.chat_apps.clone(),
        config: app.config.clone(),
        database: app.database.clone(),
        refusals: Mutex::default(),
    })]
}

struct CronJob {
    jobs: Jobs,
    runs: Runs,
    chat_apps: Arc<ChatApps>,
    config: Arc<LiveConfig>,
    database: Arc<Database>,
    /// Why each chat's last judged call will fail. Nobody is asked about such a call, so it must
    /// fail even if it could succeed by now.
    refusals: Mutex<HashMap<SessionId, String>>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Create,
    List,
    Update,
    Pause,
    Resume,
    Remove,
    Run,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Input {
    action: Action,
    job_id: Option<String>,
    /// Must stand alone
    prompt: Option<String>,
    /// Local time: 30m (once), every 2h, 0 9 * * 1-5, or 2027-01-31 09:00
    schedule: Option<String>,
    name: Option<String>,
    /// Number of runs
    repeat: Option<u32>,
    /// inbox, telegram:CHAT_ID or slack:CHANNEL. Default: this chat, if such
    deliver: Option<String>,
    model: Option<String>,
    workdir: Option<String>,
}

struct Plan {
    action: Action,
    draft: JobDraft,
    /// As it will be.
    job: Job,
}

impl CronJob {
    /// `None` for a call that only lists.
    fn plan(&self, given: Input, scope: ToolScope<'_>) -> Result<Option<Plan>, String> {
        let action = given.action;
        let old = match (action, &given.job_id) {
            (Action::List, _) => return Ok(None),
            (Action::Create, _) => None,
            (_, Some(id)) => Some(self.jobs.find(id).map_err(explained)?),
            (_, None) => return Err("Give `job_id`; `list` shows the ids.".into()),
        };
        let base = match &old {
            None => JobDraft {
                // A chat with no folder of its own is in the user's, where a run could write
                // unasked.
                folder: match scope.folder == hermes_config::user_home() {
                    true => String::new(),
                    false => scope.folder.display().to_string(),
                },
                deliver: self
                    .chat_apps
                    .address_of(scope.session)
                    .map_or(INBOX_TARGET.into(), |it| it.to_string()),
                ..JobDraft::default()
            },
            Some(job) => self.jobs.draft_of(job),
        };
        let or = |new: Option<String>, old| new.filter(|it| !it.trim().is_empty()).unwrap_or(old);
        let in_chat_folder = |folder: String| match folder.trim() {
            "" => folder,
            name => scope.folder.join(hermes_config::expand_tilde(name)).display().to_string(),
        };
        let draft = JobDraft {
            name: or(given.name, base.name),
            prompt: or(given.prompt, base.prompt),
            schedule: or(given.schedule, base.schedule),
            deliver: or(given.deliver, base.deliver),
            folder: or(given.workdir.map(in_chat_folder), base.folder),
            model: or(given.model, base.model),
            repeat: given.repeat.or(base.repeat),
            rules: base.rules,
        };
        let job = match old {
            Some(job) if action != Action::Update => job,
            old => self.jobs.job_from(&draft, old.as_ref()).map_err(explained)?,
        };
        Ok(Some(Plan { action, draft, job }))
    }

    fn summary(&self, Plan { action, job, .. }: &Plan) -> String {
        let verb = match action {
            Action::Create | Action::List => "Create",
            Action::Update => "Change",
            Action::Pause => "Pause",
            Action::Resume => "Resume",
            Action::Remove => "Remove",
            Action::Run => "Run now",
        };
        let zone = self.config.time_zone();
        let mut when = written(&job.schedule, &zone);
        match (&job.schedule, next_after(&job.schedule, now(), &zone)) {
            (Schedule::Once { .. }, _) | (_, None) => {}
            (_, Some(at)) => when += &format!("\nNext run: {}", self.local(at)),
        }
        let folder = self.runs.folder().display().to_string();
        let lines = [
            Some(format!("{verb}: {}", job.name)),
            Some(format!("When: {when}")),
            job.repeat.map(|times| format!("Runs: {times}")),
            Some(format!("Result to: {}", job.deliver)),
            Some(format!("Folder: {}", job.folder.as_ref().unwrap_or(&folder))),
            job.model.as_ref().map(|it| format!("Model: {}", it.model)),
            Some(job.rules.allowed_commands.join(", "))
                .filter(|commands| !commands.is_empty())
                .map(|commands| format!("May run: {commands}")),
            job.rules.servers.as_ref().map(|names| format!("Servers: {}", names.join(", "))),
            job.rules.spend_limit.map(|limit| format!("Spend limit for each server: {limit}")),
            job.rules.cost_limit.map(|limit| format!("Model cost for each run: ${limit}")),
            Some(format!("\n{}", job.prompt)),
        ];
        lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
    }

    fn apply(&self, plan: Option<Plan>) -> Result<Value, Problem> {
        let mut answer = match &plan {
            None => {
                json!({"jobs": self.jobs.list()?.iter().map(|it| self.row(it)).collect::<Vec<_>>()})
            }
            Some(Plan { action, draft, job: Job { id, .. } }) => match action {
                Action::Create | Action::List => self.row(&self.jobs.save(None, draft)?),
                Action::Update => self.row(&self.jobs.save(Some(id), draft)?),
                Action::Pause => self.row(&self.jobs.set_paused(id, true)?),
                Action::Resume => self.row(&self.jobs.set_paused(id, false)?),
                Action::Remove => self.jobs.remove(id).map(|()| json!({"removed": id}))?,
                Action::Run => self.jobs.run_now(id).map(|()| json!({"queued": id}))?,
            },
        };
        if let Some(problem) =
            answer["deliver"].as_str().and_then(|it| self.chat_apps.delivery_problem(it))
        {
            answer["warning"] =
                format!("Results cannot be delivered: {}", explained(problem)).into();
        }
        answer["now"] = self.local(now()).into();
        if self.database.gateway_state().pid.is_none() {
            answer["note"] = "No job runs until the user starts the gateway, on the Automations \
                              page or with `hermes gateway start`."
                .into();
        }
        Ok(answer)
    }

    fn row(&self, JobView { job, schedule_text, next_run_at, last_run }: &JobView) -> Value {
        json!({
            "job_id": job.id,
            "name": job.name,
            "prompt": job.prompt,
            "schedule": schedule_text,
            "deliver": job.deliver,
            "paused": job.is_paused,
            "next_run": next_run_at.map(|at| self.local(at)),
            "last_run": last_run.as_ref().map(|run| &run.state),
        })
    }

    fn local(&self, at: i64) -> String {
        written(&Schedule::Once { at }, &self.config.time_zone())
    }
}

impl Tool for CronJob {
    type Input = Input;

    const NAME: &str = "cronjob";
    const DESCRIPTION: &str = "Manages scheduled jobs. Each run is a new, unattended chat: calls \
        that need approval are denied.";

    async fn effects(&self, input: &Input, scope: ToolScope<'_>) -> Vec<Effect> {
        self.refusals.lock().remove(scope.session);
        match self.plan(input.clone(), scope) {
            Ok(Some(plan)) => vec![Effect::Automation { summary: self.summary(&plan) }],
            Ok(None) => vec![Effect::Recalls],
            Err(why) => {
                self.refusals.lock().insert(scope.session.clone(), why);
                Vec::new()
            }
        }
    }

    async fn call(&self, input: Input, context: &CallContext) -> Result<ToolOutput, String> {
        let refusal = self.refusals.lock().remove(&context.session);
        let plan = refusal.map_or_else(|| self.plan(input, context.scope()), Err)?;
        Ok(ToolOutput::done(self.apply(plan).map_err(explained)?.to_string()))
    }
}
