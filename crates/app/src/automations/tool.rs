//! `cronjob`: a model lists jobs, and with the user's yes makes and changes them.

use std::collections::HashMap;

use async_trait::async_trait;
use hermes_protocol::{
    BuiltIn, CallContext, Effect, Job, JobDraft, JobView, Place, Problem, Schedule, SessionId,
    ToolOutput, ToolSpec, arguments_as, explained,
};
use hermes_schedule::{next_after, written};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::now;
use crate::App;

pub struct CronJob {
    app: App,
    /// A call that is bound to fail asks nobody, so it must fail even if it could now succeed.
    doomed: Mutex<HashMap<SessionId, String>>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    action: Action,
    job_id: Option<String>,
    prompt: Option<String>,
    schedule: Option<String>,
    name: Option<String>,
    repeat: Option<u32>,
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
    pub fn new(app: &App) -> Self {
        Self { app: app.clone(), doomed: Mutex::default() }
    }

    /// `None` for a call that only lists.
    fn plan(&self, given: &Map<String, Value>, place: Place<'_>) -> Result<Option<Plan>, String> {
        let given: Arguments = arguments_as(given)?;
        let (app, action) = (&self.app, given.action);
        let old = match (action, &given.job_id) {
            (Action::List, _) => return Ok(None),
            (Action::Create, _) => None,
            (_, Some(id)) => Some(app.find_job(id).map_err(explained)?),
            (_, None) => return Err("Give `job_id`; `list` shows the ids.".into()),
        };
        let base = match &old {
            None => JobDraft {
                // A chat with no folder of its own is in the user's, where a run could write unasked.
                folder: match place.folder == hermes_config::user_home() {
                    true => String::new(),
                    false => place.folder.display().to_string(),
                },
                deliver: app.address_of(place.session).map(|it| it.to_string()).unwrap_or_default(),
                ..JobDraft::default()
            },
            Some(job) => JobDraft {
                name: job.name.clone(),
                prompt: job.prompt.clone(),
                schedule: written(&job.schedule, &app.time_zone()),
                deliver: job.deliver.clone(),
                folder: job.folder.clone().unwrap_or_default(),
                model: job.model.clone().map(|it| it.model).unwrap_or_default(),
                repeat: job.repeat,
            },
        };
        let or = |new: Option<String>, old| new.filter(|it| !it.trim().is_empty()).unwrap_or(old);
        let in_chat_folder = |folder: String| match folder.trim() {
            "" => folder,
            name => place.folder.join(hermes_config::expand_tilde(name)).display().to_string(),
        };
        let draft = JobDraft {
            name: or(given.name, base.name),
            prompt: or(given.prompt, base.prompt),
            schedule: or(given.schedule, base.schedule),
            deliver: or(given.deliver, base.deliver),
            folder: or(given.workdir.map(in_chat_folder), base.folder),
            model: or(given.model, base.model),
            repeat: given.repeat.or(base.repeat),
        };
        let job = match old {
            Some(job) if action != Action::Update => job,
            old => app.job_from(&draft, old.as_ref()).map_err(explained)?,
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
        let zone = self.app.time_zone();
        let mut when = written(&job.schedule, &zone);
        match (&job.schedule, next_after(&job.schedule, now(), &zone)) {
            (Schedule::Once { .. }, _) | (_, None) => {}
            (_, Some(at)) => when += &format!(", next at {}", self.local(at)),
        }
        let folder = self.app.runs_folder().display().to_string();
        let lines = [
            Some(format!("{verb}: {}", job.name)),
            Some(format!("When: {when}")),
            job.repeat.map(|times| format!("Runs: {times}")),
            Some(format!("Result to: {}", job.deliver)),
            Some(format!("Folder: {}", job.folder.as_ref().unwrap_or(&folder))),
            job.model.as_ref().map(|it| format!("Model: {}", it.model)),
            Some(format!("\n{}", job.prompt)),
        ];
        lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
    }

    fn carry_out(&self, plan: Option<Plan>) -> Result<Value, Problem> {
        let app = &self.app;
        let mut answer = match &plan {
            None => json!({"jobs": app.jobs()?.iter().map(|it| self.row(it)).collect::<Vec<_>>()}),
            Some(Plan { action, draft, job: Job { id, .. } }) => match action {
                Action::Create | Action::List => self.row(&app.save_job(None, draft)?),
                Action::Update => self.row(&app.save_job(Some(id), draft)?),
                Action::Pause => self.row(&app.set_job_paused(id, true)?),
                Action::Resume => self.row(&app.set_job_paused(id, false)?),
                Action::Remove => app.remove_job(id).map(|()| json!({"removed": id}))?,
                Action::Run => app.run_job(id).map(|()| json!({"queued": id}))?,
            },
        };
        if let Some(problem) = answer["deliver"].as_str().and_then(|it| app.delivery_problem(it)) {
            answer["warning"] =
                format!("Results cannot be delivered: {}", explained(problem)).into();
        }
        answer["now"] = self.local(now()).into();
        if app.gateway_state().pid.is_none() {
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
        written(&Schedule::Once { at }, &self.app.time_zone())
    }
}

#[async_trait]
impl BuiltIn for CronJob {
    fn spec(&self) -> ToolSpec {
        let text = |description| json!({"type": "string", "description": description});
        let actions = ["create", "list", "update", "pause", "resume", "remove", "run"];
        ToolSpec {
            name: "cronjob".to_owned(),
            description: "Manages scheduled jobs. Each run is a new chat with nobody there, in \
                          which calls that need approval are denied."
                .to_owned(),
            input_schema: json!({
                "type": "object",
                "properties": {
                    "action": {"type": "string", "enum": actions},
                    "job_id": {"type": "string"},
                    "prompt": text("Must stand alone"),
                    "schedule": text("Local time: 30m (once), every 2h, 0 9 * * 1-5, or 2027-01-31 09:00"),
                    "name": {"type": "string"},
                    "repeat": {"type": "integer", "description": "Ends after so many runs"},
                    "deliver": text("log, telegram:CHAT_ID or slack:CHANNEL. Default: this chat, if it is in one of those"),
                    "model": {"type": "string"},
                    "workdir": {"type": "string"},
                },
                "required": ["action"],
            }),
        }
    }

    fn is_read_only(&self) -> bool {
        false
    }

    async fn effects(&self, arguments: &Map<String, Value>, place: Place<'_>) -> Vec<Effect> {
        self.doomed.lock().remove(place.session);
        match self.plan(arguments, place) {
            Ok(Some(plan)) => return vec![Effect::Automation { summary: self.summary(&plan) }],
            Ok(None) => return vec![Effect::Recalls],
            Err(why) => drop(self.doomed.lock().insert(place.session.clone(), why)),
        }
        Vec::new()
    }

    async fn call(&self, arguments: Map<String, Value>, context: &CallContext) -> ToolOutput {
        let doom = self.doomed.lock().remove(&context.session);
        let plan = doom.map_or_else(|| self.plan(&arguments, context.place()), Err);
        match plan.and_then(|plan| self.carry_out(plan).map_err(explained)) {
            Ok(answer) => ToolOutput::done(answer.to_string()),
            Err(why) => ToolOutput::failed(why),
        }
    }
}
