//! Hermes Agent's `cron/jobs.json`. The file is only read, and its jobs come paused, since that
//! program may still run them.

use std::path::Path;

use hermes_protocol::{
    Event, Expected, ImportOutcome, ImportedJob, Job, JobDraft, LOG_TARGET, ModelChoice, Problem,
    Redact, Schedule, check_target,
};
use serde_json::Value;

use super::{Jobs, MAX_JOBS, short_name};
use crate::schedule;
use crate::{now, with_skills};

const MAX_KIB: u64 = 16 * 1024;

impl Jobs {
    /// `from` is Hermes Agent's home or a file in it, and by default our own home. With no file of
    /// jobs there, the list is empty.
    pub fn import(&self, from: Option<&str>, saves: bool) -> Result<Vec<ImportedJob>, Problem> {
        let given = from.map(|it| self.config.resolve(it));
        let place = given.as_deref().unwrap_or(self.config.home.path());
        let folder = if place.is_file() { place.parent().unwrap_or(place) } else { place };
        let path = folder.join("cron").join("jobs.json");
        if !path.is_file() {
            return Ok(Vec::new());
        }
        let entries = read_entries(&path)?;
        let store = self.database.store()?;
        let mut ids: Vec<String> = store.jobs()?.into_iter().map(|job| job.id).collect();
        let mut imported = Vec::new();
        for entry in &entries {
            let mut notes = Vec::new();
            let outcome = match self.foreign_job(entry, &mut notes) {
                _ if ids.iter().any(|id| id == word(&entry["id"])) => ImportOutcome::Present,
                Err(problem) => ImportOutcome::Skipped { problem },
                Ok(_) if ids.len() >= MAX_JOBS as usize => {
                    ImportOutcome::Skipped { problem: Problem::TooManyJobs { limit: MAX_JOBS } }
                }
                Ok(job) => {
                    if saves {
                        store.add_job(&job)?;
                    }
                    ids.push(job.id);
                    ImportOutcome::New
                }
            };
            notes.retain(|_| outcome == ImportOutcome::New);
            let name = ["name", "prompt", "id"].map(|key| word(&entry[key]));
            let name = name.into_iter().find(|it| !it.is_empty()).unwrap_or("?");
            imported.push(ImportedJob {
                name: short_name(&self.redactor.redact(name)),
                outcome,
                notes,
            });
        }
        self.events.send(Event::AutomationsChanged);
        Ok(imported)
    }

    fn foreign_job(&self, entry: &Value, notes: &mut Vec<Problem>) -> Result<Job, Problem> {
        let is_set = |key: &&str| match &entry[*key] {
            Value::Array(items) => !items.is_empty(),
            other => other == true || !word(other).is_empty(),
        };
        let left = |key: &str| Problem::KeyNotImported { key: key.to_owned() };
        // We do not run scripts, and without its script the job would do something else.
        if let Some(key) = ["script", "no_agent"].into_iter().find(is_set) {
            return Err(left(key));
        }
        notes.extend(
            ["context_from", "enabled_toolsets", "base_url"].into_iter().filter(is_set).map(left),
        );
        let id = word(&entry["id"]);
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
        if !(1..=64).contains(&id.len()) || !id.chars().all(is_plain) {
            let expected = Expected::Name;
            return Err(Problem::InvalidValue { key: "id".into(), expected });
        }
        let deliver = match word(&entry["deliver"]) {
            "" | "local" => LOG_TARGET.to_owned(),
            "origin" if entry["origin"].is_null() => LOG_TARGET.to_owned(),
            "origin" => {
                let chat = entry["origin"]["chat_id"].to_string();
                format!("{}:{}", word(&entry["origin"]["platform"]), chat.trim_matches('"'))
            }
            other => other.to_owned(),
        };
        let deliver = check_target(&deliver).map(|()| deliver).unwrap_or_else(|_| {
            notes.push(left("deliver"));
            LOG_TARGET.to_owned()
        });
        let skills = entry["skills"].as_array().into_iter().flatten();
        let skills: Vec<String> = skills.map(|it| word(it).to_owned()).collect();
        let count = |key| entry["repeat"][key].as_u64().and_then(|it| u32::try_from(it).ok());
        let draft = JobDraft {
            name: word(&entry["name"]).to_owned(),
            prompt: with_skills(word(&entry["prompt"]), &skills),
            deliver,
            folder: word(&entry["workdir"]).to_owned(),
            model: word(&entry["model"]).to_owned(),
            repeat: count("times"),
            ..JobDraft::default()
        };
        let model = Some(word(&entry["provider"]))
            .filter(|provider| !provider.is_empty())
            .map(|it| ModelChoice { provider: it.to_owned(), model: draft.model.clone() });
        let schedule = self.foreign_schedule(&entry["schedule"])?;
        let job = self.job_on(schedule, now(), &draft, model.as_ref())?;
        let completed = count("completed").unwrap_or(0);
        Ok(Job { id: id.to_owned(), is_paused: true, completed, ..job })
    }

    fn foreign_schedule(&self, schedule: &Value) -> Result<Schedule, Problem> {
        let text = match word(&schedule["kind"]) {
            "once" => word(&schedule["run_at"]).to_owned(),
            "interval" => match &schedule["minutes"] {
                Value::String(minutes) => format!("every {minutes}m"),
                // Python writes `30.0`.
                minutes => format!("every {}m", minutes.to_string().trim_end_matches(".0")),
            },
            "cron" => word(&schedule["expr"]).to_owned(),
            _ => schedule.as_str().map_or_else(|| schedule.to_string(), str::to_owned),
        };
        schedule::parse(&text, now(), &self.config.configured_zone()?)
    }
}

fn word(value: &Value) -> &str {
    value.as_str().unwrap_or_default().trim()
}

fn read_entries(file: &Path) -> Result<Vec<Value>, Problem> {
    let unreadable =
        |detail: String| Problem::FileUnreadable { path: file.display().to_string(), detail };
    let text = String::from_utf8(hermes_config::read_named_file(file, MAX_KIB)?)
        .map_err(|_| unreadable("it is not UTF-8".into()))?;
    let read = serde_json::from_str(text.trim_start_matches('\u{feff}'));
    let mut root: Value = read.map_err(|error| unreadable(error.to_string()))?;
    match root.get_mut("jobs").map(Value::take).unwrap_or(root) {
        Value::Array(entries) => Ok(entries),
        _ => Err(unreadable("it has no list under `jobs`".into())),
    }
}
