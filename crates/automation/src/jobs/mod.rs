//! Making, changing and firing scheduled jobs.

mod import;

use std::sync::Arc;

use hermes_app::{App, Chats, Database, Events, LiveConfig};
use hermes_protocol::{
    ChatOptions, Event, Expected, Job, JobDraft, JobView, LOG_TARGET, ModelChoice, Problem, Redact,
    RunOrigin, RunRules, RunState, Schedule, check_target, on_one_line,
};
use hermes_secrets::Redactor;
use hermes_store::{Queueing, new_job_id};

use crate::now;
use crate::runs::Runs;
use crate::schedule::{self, next_after, next_run, take_due, written};

const MAX_JOBS: u32 = 500;
/// A person must be able to read all that they approve.
const MAX_PROMPT_KIB: usize = 16;
const NAME_CHARACTERS: usize = 60;
const PREVIEWED_TIMES: usize = 3;

pub struct Jobs {
    chats: Arc<Chats>,
    config: Arc<LiveConfig>,
    database: Arc<Database>,
    events: Events,
    redactor: Redactor,
    runs: Runs,
}

impl Jobs {
    pub fn new(app: &App) -> Self {
        Self {
            chats: app.chats.clone(),
            config: app.config.clone(),
            database: app.database.clone(),
            events: app.events.clone(),
            redactor: app.redactor.clone(),
            runs: Runs::new(app),
        }
    }

    pub fn list(&self) -> Result<Vec<JobView>, Problem> {
        self.database.store()?.jobs()?.into_iter().map(|job| self.view(job)).collect()
    }

    /// By its id, or by a name that no other has.
    pub fn find(&self, name: &str) -> Result<Job, Problem> {
        let mut jobs = self.database.store()?.jobs()?;
        let name = name.trim();
        match jobs.iter().any(|job| job.id == name) {
            true => jobs.retain(|job| job.id == name),
            false => jobs.retain(|job| job.name.to_lowercase() == name.to_lowercase()),
        }
        match jobs.len() {
            0 | 1 => jobs.pop().ok_or_else(|| Problem::JobUnknown { id: name.to_owned() }),
            _ => Err(Problem::JobAmbiguous { ids: jobs.into_iter().map(|it| it.id).collect() }),
        }
    }

    /// The next few times of a schedule that is being typed.
    pub fn preview_schedule(&self, text: &str) -> Result<Vec<i64>, Problem> {
        let now = now();
        let zone = self.config.configured_zone()?;
        let schedule = schedule::parse(text, now, &zone)?;
        let next = |since: &i64| next_after(&schedule, *since, &zone);
        Ok(std::iter::successors(next(&now), next).take(PREVIEWED_TIMES).collect())
    }

    /// With no `id`, the job is new.
    pub fn save(&self, id: Option<&str>, draft: &JobDraft) -> Result<JobView, Problem> {
        let store = self.database.store()?;
        let job = match id {
            Some(id) => store.change_job(id, |job, _| {
                *job = self.job_from(draft, Some(job))?;
                Ok(Queueing::Leave)
            })?,
            None if store.jobs()?.len() >= MAX_JOBS as usize => {
                return Err(Problem::TooManyJobs { limit: MAX_JOBS });
            }
            None => {
                let job = self.job_from(draft, None)?;
                store.add_job(&job).map(|()| job)?
            }
        };
        self.events.send(Event::AutomationsChanged);
        self.view(job)
    }

    /// A run that is under way goes on. Times missed during the pause are skipped, and a run
    /// that the pause takes out of the queue does not count towards `repeat`.
    pub fn set_paused(&self, id: &str, is_paused: bool) -> Result<JobView, Problem> {
        let zone = self.config.time_zone();
        let job = self.database.store()?.change_job(id, |job, open| {
            if is_paused && job.was_due && open == Some(RunState::Queued) {
                job.completed = job.completed.saturating_sub(1);
            }
            if std::mem::replace(&mut job.is_paused, is_paused) && !is_paused {
                job.since = match job.schedule {
                    // Its one run was taken back, so it is due again.
                    Schedule::Once { at } if job.was_due && job.completed == 0 => at - 1,
                    _ => now(),
                };
            }
            match is_paused {
                true => Ok(Queueing::Withdraw),
                false => next_run(job, &zone).map(|_| Queueing::Leave).ok_or(Problem::ScheduleOver),
            }
        })?;
        self.events.send(Event::AutomationsChanged);
        self.view(job)
    }

    /// Queues one run beside the schedule, also of a paused job.
    pub fn run_now(&self, id: &str) -> Result<(), Problem> {
        self.database.store()?.change_job(id, |job, open| {
            if open.is_some() {
                return Err(Problem::JobBusy);
            }
            job.was_due = false;
            Ok(Queueing::Add { at: now() })
        })?;
        self.events.send(Event::AutomationsChanged);
        Ok(())
    }

    pub fn remove(&self, id: &str) -> Result<(), Problem> {
        self.database.store()?.remove_job(id)?;
        self.events.send(Event::AutomationsChanged);
        Ok(())
    }

    /// Queues a run for each job that is due at `now`, and returns the next later time of any.
    /// A job that is running stays due until it has ended.
    pub fn queue_due(&self, now: i64) -> Result<Option<i64>, Problem> {
        let store = self.database.store()?;
        let zone = self.config.configured_zone()?;
        let mut times = Vec::new();
        for mut job in store.jobs()? {
            if next_run(&job, &zone).is_some_and(|at| at <= now)
                && store.open_run_of(&job.id)? != Some(RunState::Running)
            {
                let fired = store.change_job(&job.id, |job, open| {
                    let is_due = open != Some(RunState::Running) && take_due(job, now, &zone);
                    job.was_due |= is_due;
                    // If a run is still queued, no second one is added.
                    Ok(if is_due && open.is_none() {
                        Queueing::Add { at: now }
                    } else {
                        Queueing::Leave
                    })
                });
                job = match fired {
                    Err(Problem::JobUnknown { .. }) => continue,
                    fired => fired?,
                };
                self.events.send(Event::AutomationsChanged);
            }
            times.extend(next_run(&job, &zone).filter(|at| *at > now));
        }
        Ok(times.into_iter().min())
    }

    /// The job as it would be typed, to change a part of it.
    pub fn draft_of(&self, job: &Job) -> JobDraft {
        JobDraft {
            name: job.name.clone(),
            prompt: job.prompt.clone(),
            schedule: written(&job.schedule, &self.config.time_zone()),
            deliver: job.deliver.clone(),
            folder: job.folder.clone().unwrap_or_default(),
            model: job.model.clone().map(|it| it.model).unwrap_or_default(),
            repeat: job.repeat,
            rules: job.rules.clone(),
        }
    }

    /// What saving `draft` over `old` would give. It reads no job.
    pub fn job_from(&self, draft: &JobDraft, old: Option<&Job>) -> Result<Job, Problem> {
        let now = now();
        let zone = self.config.configured_zone()?;
        let kept = old.filter(|old| written(&old.schedule, &zone) == draft.schedule.trim());
        let schedule = match kept {
            Some(old) => old.schedule.clone(),
            None => schedule::parse(&draft.schedule, now, &zone)?,
        };
        let mut job = self.job_on(schedule, now, draft, old.and_then(|old| old.model.as_ref()))?;
        if let Some(old) = old {
            (job.id, job.is_paused) = (old.id.clone(), old.is_paused);
        }
        // A new count starts afresh, so that a job that had ended does not catch up at once.
        if let Some(old) = kept.filter(|old| old.repeat == job.repeat) {
            (job.since, job.completed, job.was_due) = (old.since, old.completed, old.was_due);
        }
        Ok(job)
    }

    /// A new job from all of `draft` but its schedule.
    fn job_on(
        &self,
        schedule: Schedule,
        now: i64,
        draft: &JobDraft,
        known_model: Option<&ModelChoice>,
    ) -> Result<Job, Problem> {
        let given = |text: &str| Some(text.trim().to_owned()).filter(|it| !it.is_empty());
        if draft.prompt.len() > MAX_PROMPT_KIB << 10 {
            return Err(Problem::MessageTooLarge { limit_kib: MAX_PROMPT_KIB as u64 });
        }
        let prompt = given(&self.redactor.redact(&draft.prompt)).ok_or(Problem::JobPromptEmpty)?;
        let name = given(&self.redactor.redact(&draft.name)).unwrap_or_else(|| prompt.clone());
        let deliver = given(&draft.deliver).unwrap_or_else(|| LOG_TARGET.into());
        check_target(&deliver)?;
        let checked = |folder| {
            self.chats.checked_options(ChatOptions { folder, ..self.config.default_options() })
        };
        let folder = given(&draft.folder).map(checked).transpose()?.map(|it| it.folder);
        let model = match given(&draft.model) {
            None => None,
            Some(model) if known_model.is_some_and(|it| it.model == model) => known_model.cloned(),
            Some(model) if model.len() > 200 || model.contains(char::is_control) => {
                return Err(Problem::InvalidValue {
                    key: "model".into(),
                    expected: Expected::Text,
                });
            }
            Some(model) => Some(ModelChoice { model, ..self.config.model_for(None)?.0 }),
        };
        Ok(Job {
            id: new_job_id(),
            name: short_name(&name),
            prompt,
            schedule,
            deliver,
            folder,
            model,
            repeat: draft.repeat.filter(|times| *times > 0),
            completed: 0,
            was_due: false,
            is_paused: false,
            since: now,
            rules: checked_rules(&draft.rules)?,
        })
    }

    fn view(&self, job: Job) -> Result<JobView, Problem> {
        let zone = self.config.time_zone();
        let last_run = self.database.store()?.last_run(&RunOrigin::Job { id: job.id.clone() })?;
        Ok(JobView {
            schedule_text: written(&job.schedule, &zone),
            next_run_at: next_run(&job, &zone),
            last_run: self.runs.for_display(last_run.into_iter().collect()).pop(),
            job,
        })
    }
}

/// Trims the names and commands, and leaves out the blank ones.
fn checked_rules(rules: &RunRules) -> Result<RunRules, Problem> {
    let tidy = |key: &str, items: &[String]| {
        let items = items.iter().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty());
        let items: Vec<String> = items.collect();
        let all = items.concat();
        match all.len() > MAX_PROMPT_KIB << 10 || all.contains(char::is_control) {
            true => Err(Problem::InvalidValue { key: key.into(), expected: Expected::Line }),
            false => Ok(items),
        }
    };
    Ok(RunRules {
        servers: rules.servers.as_ref().map(|names| tidy("servers", names)).transpose()?,
        allowed_commands: tidy("allowed_commands", &rules.allowed_commands)?,
        ..rules.clone()
    })
}

fn short_name(text: &str) -> String {
    let line = on_one_line(text);
    match line.chars().nth(NAME_CHARACTERS) {
        Some(_) => line.chars().take(NAME_CHARACTERS - 1).chain(['…']).collect(),
        None => line,
    }
}
