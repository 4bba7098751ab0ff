//! Making, changing and firing scheduled jobs.

use hermes_protocol::{
    ChatOptions, Expected, Job, JobDraft, JobView, LOG_TARGET, ModelChoice, Origin, Problem,
    RunState, Schedule, check_target, on_one_line,
};
use hermes_schedule::{next_after, next_run, take_due, written};
use hermes_store::{Queueing, new_job_id};

use super::now;
use crate::App;

pub(super) const MOST_JOBS: u32 = 500;
/// A person must be able to read all that they approve.
const MOST_PROMPT_KIB: usize = 16;
const NAME_CHARACTERS: usize = 60;
const PREVIEWED_TIMES: usize = 3;

impl App {
    pub fn jobs(&self) -> Result<Vec<JobView>, Problem> {
        self.store()?.jobs()?.into_iter().map(|job| self.job_view(job)).collect()
    }

    /// By its id, or by a name that no other has.
    pub fn find_job(&self, name: &str) -> Result<Job, Problem> {
        let (mut jobs, name) = (self.store()?.jobs()?, name.trim());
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
        let (now, zone) = (now(), self.configured_zone()?);
        let schedule = hermes_schedule::parse(text, now, &zone)?;
        let next = |since: &i64| next_after(&schedule, *since, &zone);
        Ok(std::iter::successors(next(&now), next).take(PREVIEWED_TIMES).collect())
    }

    /// With no `id`, the job is new.
    pub fn save_job(&self, id: Option<&str>, draft: &JobDraft) -> Result<JobView, Problem> {
        let store = self.store()?;
        let job = match id {
            Some(id) => store.change_job(id, |job, _| {
                *job = self.job_from(draft, Some(job))?;
                Ok(Queueing::Leave)
            })?,
            None if store.jobs()?.len() >= MOST_JOBS as usize => {
                return Err(Problem::TooManyJobs { limit: MOST_JOBS });
            }
            None => {
                let job = self.job_from(draft, None)?;
                store.add_job(&job).map(|()| job)?
            }
        };
        self.announce_automations();
        self.job_view(job)
    }

    /// A run that is under way goes on. The times of the pause are not made up for, but a run
    /// that it takes out of the queue does not count.
    pub fn set_job_paused(&self, id: &str, is_paused: bool) -> Result<JobView, Problem> {
        let zone = self.time_zone();
        let job = self.store()?.change_job(id, |job, open| {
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
        self.announce_automations();
        self.job_view(job)
    }

    /// Queues one run beside the schedule, also of a paused job.
    pub fn run_job(&self, id: &str) -> Result<(), Problem> {
        let is_up = self.gateway_state().pid.is_some();
        self.store()?.change_job(id, |job, open| {
            // With the gateway down, a running one was cut short, and is settled before this begins.
            if open.is_some_and(|state| is_up || state != RunState::Running) {
                return Err(Problem::JobBusy);
            }
            job.was_due = false;
            Ok(Queueing::Add { at: now() })
        })?;
        self.announce_automations();
        Ok(())
    }

    pub fn remove_job(&self, id: &str) -> Result<(), Problem> {
        self.store()?.remove_job(id)?;
        self.announce_automations();
        Ok(())
    }

    /// Queues a run for each job that is due at `now`, and returns the next later time of any.
    /// A job that is running stays due until it has ended.
    pub fn queue_due_jobs(&self, now: i64) -> Result<Option<i64>, Problem> {
        let (store, zone) = (self.store()?, self.configured_zone()?);
        let mut times = Vec::new();
        for mut job in store.jobs()? {
            let is_running = || -> Result<bool, Problem> {
                let last = store.last_run(&Origin::Job { id: job.id.clone() })?;
                Ok(last.is_some_and(|run| run.state == RunState::Running))
            };
            if next_run(&job, &zone).is_some_and(|at| at <= now) && !is_running()? {
                let fired = store.change_job(&job.id, |job, open| {
                    let is_due = open != Some(RunState::Running) && take_due(job, now, &zone);
                    job.was_due |= is_due;
                    // A run that is still queued stands for this time too.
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
                self.announce_automations();
            }
            times.extend(next_run(&job, &zone).filter(|at| *at > now));
        }
        Ok(times.into_iter().min())
    }

    /// What saving `draft` over `old` would give. It reads no job.
    pub(super) fn job_from(&self, draft: &JobDraft, old: Option<&Job>) -> Result<Job, Problem> {
        let (now, zone) = (now(), self.configured_zone()?);
        let kept = old.filter(|old| written(&old.schedule, &zone) == draft.schedule.trim());
        let schedule = match kept {
            Some(old) => old.schedule.clone(),
            None => hermes_schedule::parse(&draft.schedule, now, &zone)?,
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
    pub(super) fn job_on(
        &self,
        schedule: Schedule,
        now: i64,
        draft: &JobDraft,
        known_model: Option<&ModelChoice>,
    ) -> Result<Job, Problem> {
        let given = |text: &str| Some(text.trim().to_owned()).filter(|it| !it.is_empty());
        if draft.prompt.len() > MOST_PROMPT_KIB << 10 {
            return Err(Problem::MessageTooLarge { limit_kib: MOST_PROMPT_KIB as u64 });
        }
        let prompt = given(&self.without_secrets(&draft.prompt)).ok_or(Problem::JobPromptEmpty)?;
        let name = given(&self.without_secrets(&draft.name)).unwrap_or_else(|| prompt.clone());
        let deliver = given(&draft.deliver).unwrap_or_else(|| LOG_TARGET.into());
        check_target(&deliver)?;
        let checked =
            |folder| self.checked_options(ChatOptions { folder, ..self.default_options() });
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
            Some(model) => Some(ModelChoice { model, ..self.model_for(None)?.0 }),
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
        })
    }

    fn job_view(&self, job: Job) -> Result<JobView, Problem> {
        let zone = self.time_zone();
        let last_run = self.store()?.last_run(&Origin::Job { id: job.id.clone() })?;
        Ok(JobView {
            schedule_text: written(&job.schedule, &zone),
            next_run_at: next_run(&job, &zone),
            last_run: self.as_shown(last_run.into_iter().collect()).pop(),
            job,
        })
    }
}

pub(super) fn short_name(text: &str) -> String {
    let line = on_one_line(text);
    match line.chars().nth(NAME_CHARACTERS) {
        Some(_) => line.chars().take(NAME_CHARACTERS - 1).chain(['…']).collect(),
        None => line,
    }
}
