//! `hermes cron`.

use clap::{Args, Subcommand};
use hermes_app::App;
use hermes_automation::Jobs;
use hermes_protocol::{JobDraft, JobView};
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
        hermes cron create '0 9 * * 1-5' 'Summarize my open issues' --deliver telegram:12345\n  \
        hermes cron create 'every 2h' 'Check that example.com is up' --name uptime\n  \
        hermes cron create 30m 'Remind me to stretch'"
    )]
    Create(CreateArguments),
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
    /// 30m or '2027-01-31 09:00' for once, 'every 2h', or a cron expression
    schedule: String,
    /// What each run is told; it sees no earlier chat
    prompt: String,
    /// What to call it; by default the start of the prompt
    #[arg(long)]
    name: Option<String>,
    /// Where the result goes: log, telegram:CHAT_ID or slack:CHANNEL
    #[arg(long, value_name = "TARGET", default_value = "log")]
    deliver: String,
    /// End after so many runs
    #[arg(long, value_name = "TIMES", value_parser = clap::value_parser!(u32).range(1..))]
    repeat: Option<u32>,
    /// The working folder of its runs
    #[arg(long, value_name = "PATH", alias = "workdir")]
    folder: Option<String>,
    /// A model of the default provider
    #[arg(short, long, value_name = "ID")]
    model: Option<String>,
    /// Print the job as JSON
    #[arg(long)]
    json: bool,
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
        Command::Create(given) => {
            let [name, folder, model] =
                [given.name, given.folder, given.model].map(Option::unwrap_or_default);
            let CreateArguments { schedule, prompt, deliver, repeat, json, .. } = given;
            let draft = JobDraft { name, prompt, schedule, deliver, folder, model, repeat };
            let job = jobs.save(None, &draft)?;
            match json {
                true => output::json(&job),
                false => announce(app, "Created", &job),
            }
            if let Some(problem) = app.chat_apps.delivery_problem(&job.job.deliver) {
                output::warning("its results cannot be delivered", &problem);
            }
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
