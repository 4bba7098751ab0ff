//! `hermes cron`.

use clap::{Args, Subcommand, ValueEnum};
use hermes_app::App;
use hermes_automation::Jobs;
use hermes_protocol::{Amount, Expected, JobDraft, JobView, Problem, RunRules};
use jiff::Timestamp;

use crate::gateway::{outcome, show_table};
use crate::{Outcome, output, prompts};

#[derive(Subcommand)]
pub enum Command {
    /// List the jobs
    #[command(visible_alias = "ls")]
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Make a job
    #[command(
        visible_alias = "add",
        after_help = "Examples:\n  \
        hermes cron create 'weekdays at 9' 'Summarize my open issues' --deliver telegram:12345\n  \
        hermes cron create 'every 2h' 'Check that example.com is up' --name uptime\n  \
        hermes cron create 30m 'Remind me to stretch'"
    )]
    Create(CreateArguments),
    /// Change a job; what is not given stays as it is
    Edit(EditArguments),
    /// Keep a job from running
    Pause(Named),
    /// Let a paused job run again, from its next time on
    Resume(Named),
    /// Queue one run of a job now
    Run(Named),
    /// Remove a job; the chats of its runs stay
    #[command(visible_alias = "rm")]
    Remove {
        #[command(flatten)]
        named: Named,
        /// Do not ask first
        #[arg(short, long)]
        yes: bool,
    },
}

#[derive(Args)]
pub struct Named {
    /// The job, as `hermes cron list` shows it
    #[arg(value_name = "ID|NAME")]
    job: String,
}

#[derive(Args)]
pub struct CreateArguments {
    /// 'every day at 8:30', 'every 2h', a cron expression, or for once 30m or 'tomorrow at 9'
    schedule: String,
    /// What each run is told; it sees no earlier chat
    prompt: String,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Args)]
pub struct EditArguments {
    #[command(flatten)]
    named: Named,
    /// As in `hermes cron create`
    #[arg(long)]
    schedule: Option<String>,
    /// What each run is told
    #[arg(long)]
    prompt: Option<String>,
    #[command(flatten)]
    settings: Settings,
    /// Put a setting back to its default
    #[arg(long, value_name = "SETTING", value_delimiter = ',')]
    reset: Vec<Setting>,
}

#[derive(Args)]
pub struct Settings {
    /// What to call it; by default the start of the prompt
    #[arg(long)]
    name: Option<String>,
    /// Where the result goes: log (the default), inbox, telegram:CHAT_ID or slack:CHANNEL
    #[arg(long, value_name = "TARGET")]
    deliver: Option<String>,
    /// End after so many runs
    #[arg(long, value_name = "TIMES", value_parser = clap::value_parser!(u32).range(1..))]
    repeat: Option<u32>,
    /// The working folder of its runs
    #[arg(long, value_name = "PATH", alias = "workdir")]
    folder: Option<String>,
    /// A model of the default provider
    #[arg(short, long, value_name = "ID")]
    model: Option<String>,
    /// The only MCP servers that it gets, with commas between them; '' for none
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    servers: Option<Vec<String>>,
    /// A command that it may run, as in command_allowlist; give this once for each
    #[arg(long, value_name = "COMMAND")]
    allow_command: Option<Vec<String>>,
    /// What each run may spend on a server's paid tools, in place of the server's spend_limit
    #[arg(long, value_name = "AMOUNT", value_parser = amount)]
    spend_limit: Option<Amount>,
    /// What each run may spend on the model, in place of agent.chat_cost_limit
    #[arg(long, value_name = "DOLLARS", value_parser = amount)]
    cost_limit: Option<Amount>,
    /// Print the job as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Setting {
    Repeat,
    Folder,
    Model,
    Servers,
    AllowCommand,
    SpendLimit,
    CostLimit,
}

fn amount(text: &str) -> Result<Amount, String> {
    Amount::written(text).ok_or_else(|| format!("give {}", Expected::Amount))
}

impl Settings {
    fn over(self, old: JobDraft) -> JobDraft {
        JobDraft {
            name: self.name.unwrap_or(old.name),
            deliver: self.deliver.unwrap_or(old.deliver),
            folder: self.folder.unwrap_or(old.folder),
            model: self.model.unwrap_or(old.model),
            repeat: self.repeat.or(old.repeat),
            rules: RunRules {
                servers: self.servers.or(old.rules.servers),
                allowed_commands: self.allow_command.unwrap_or(old.rules.allowed_commands),
                spend_limit: self.spend_limit.or(old.rules.spend_limit),
                cost_limit: self.cost_limit.or(old.rules.cost_limit),
            },
            ..old
        }
    }
}

impl Setting {
    fn reset(self, draft: &mut JobDraft) {
        match self {
            Self::Repeat => draft.repeat = None,
            Self::Folder => draft.folder.clear(),
            Self::Model => draft.model.clear(),
            Self::Servers => draft.rules.servers = None,
            Self::AllowCommand => draft.rules.allowed_commands.clear(),
            Self::SpendLimit => draft.rules.spend_limit = None,
            Self::CostLimit => draft.rules.cost_limit = None,
        }
    }
}

pub fn run(app: &App, command: Command) -> Outcome {
    let jobs = Jobs::new(app);
    let id_of = |Named { job }| jobs.find(&job).map(|job| job.id);
    match command {
        Command::List { json: true } => output::json(&jobs.list()?),
        Command::List { json: false } => {
            let all = hermes_automation::overview(app, 0)?;
            if all.jobs.is_empty() {
                output::line("No jobs yet. `hermes cron create` makes one.");
                return Ok(());
            }
            show_jobs(app, &all.jobs);
            output::warnings("", &all.warnings);
        }
        Command::Create(CreateArguments { schedule, prompt, settings }) => {
            save(app, None, JobDraft { schedule, prompt, ..JobDraft::default() }, settings)?;
        }
        Command::Edit(EditArguments { named, schedule, prompt, settings, reset }) => {
            let job = jobs.find(&named.job)?;
            let mut draft = jobs.draft_of(&job);
            reset.into_iter().for_each(|setting| setting.reset(&mut draft));
            draft.schedule = schedule.unwrap_or(draft.schedule);
            draft.prompt = prompt.unwrap_or(draft.prompt);
            save(app, Some(&job.id), draft, settings)?;
        }
        Command::Pause(named) => announce(app, "Paused", &jobs.set_paused(&id_of(named)?, true)?),
        Command::Resume(named) => {
            announce(app, "Resumed", &jobs.set_paused(&id_of(named)?, false)?)
        }
        Command::Run(named) => {
            jobs.run_now(&id_of(named)?)?;
            output::line("Queued a run. `hermes gateway runs` shows its result.");
        }
        Command::Remove { named, yes } => {
            let job = jobs.find(&named.job)?;
            let name = output::one_line(&job.name, 60);
            if !yes && prompts::available() {
                prompts::confirm_or(&format!("Remove '{name}'?"), "nothing was removed")?;
            }
            jobs.remove(&job.id)?;
            output::line(&format!("Removed '{name}'."));
            return Ok(());
        }
    }
    if app.database.gateway_state().pid.is_none() {
        output::note("The gateway is not running, so no job runs until `hermes gateway start`.");
    }
    Ok(())
}

fn save(app: &App, id: Option<&str>, draft: JobDraft, settings: Settings) -> Outcome {
    let names = settings.servers.iter().flatten().map(|name| name.trim());
    for name in names.filter(|name| !name.is_empty()) {
        app.servers.status_of(name).ok_or_else(|| Problem::ServerUnknown { name: name.into() })?;
    }
    let as_json = settings.json;
    let job = Jobs::new(app).save(id, &settings.over(draft))?;
    match as_json {
        true => output::json(&job),
        false => announce(app, if id.is_some() { "Changed" } else { "Created" }, &job),
    }
    if let Some(problem) = app.chat_apps.delivery_problem(&job.job.deliver) {
        output::warning("its results cannot be delivered", &problem);
    }
    Ok(())
}

fn announce(app: &App, verb: &str, JobView { job, next_run_at, .. }: &JobView) {
    let next = next_run_at.map(|at| format!(" Its next run is at {}.", time(app, at)));
    let name = output::one_line(&job.name, 60);
    output::line(&format!("{verb} '{name}' ({}).{}", job.id, next.unwrap_or_default()));
}

pub fn show_jobs(app: &App, jobs: &[JobView]) {
    let rows = jobs.iter().map(|JobView { job, schedule_text, next_run_at, last_run }| {
        let next = match next_run_at {
            Some(at) => time(app, *at),
            None if job.is_paused => "paused".to_owned(),
            None => "ended".to_owned(),
        };
        let name = output::one_line(&job.name, 36);
        let last = last_run.as_ref().map_or("-".into(), outcome);
        [job.id.clone(), name, schedule_text.clone(), next, job.deliver.clone(), last]
    });
    show_table(["ID", "JOB", "SCHEDULE", "NEXT RUN", "DELIVERS TO", "LAST RUN"], rows);
}

/// Formats a time in the zone that schedules use.
pub fn time(app: &App, at: i64) -> String {
    let at = Timestamp::from_millisecond(at).unwrap_or_default();
    at.to_zoned_datetime(app.config.time_zone()).strftime("%Y-%m-%d %H:%M %Z").to_string()
}
