//! `hermes gateway`.

use clap::Subcommand;
use hermes_app::App;
use hermes_automation::Runs;
use hermes_gateway::Program;
use hermes_platform::log::LogFile;
use hermes_protocol::{Automations, Run, RunState, ServiceState};
use hermes_wording::count;

use crate::{Outcome, cron, output};

const RUNS_IN_STATUS: u32 = 5;

#[derive(Subcommand)]
pub enum Command {
    /// Run it here, until Ctrl-C
    Run {
        #[arg(long, hide = true)]
        detached: bool,
    },
    /// Start it in the background
    Start,
    /// Stop it. Its runs go on at the next start, unless one is in the middle of a call
    Stop,
    /// Stop it, and start it in the background
    Restart,
    /// Show its state, with the jobs, routes and subscriptions
    Status {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// List past runs, newest first
    Runs {
        /// How many to list
        #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..=10_000))]
        limit: u32,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Let a failed run go on from where it stood, or send a refused result again
    #[command(visible_alias = "run-again")]
    Retry {
        /// Its number, as `hermes gateway runs` shows it
        #[arg(value_name = "RUN", required = true)]
        ids: Vec<i64>,
    },
    /// Make it a user service, which starts now and at each login
    Install,
    /// Stop it, and remove that service
    Uninstall,
}

pub async fn run(app: &App, command: Command) -> Outcome {
    match command {
        Command::Run { detached } => hermes_gateway::run(app, detached).await?,
        Command::Start => start(app).await?,
        Command::Restart => {
            // A broken config would keep the new one from starting.
            app.settings_view().config_problem.map_or(Ok(()), Err)?;
            hermes_gateway::stop(app).await?;
            start(app).await?;
        }
        Command::Retry { ids } => {
            for id in ids {
                Runs::new(app).run_again(id)?;
                output::line(&format!("Queued run {id} again."));
            }
            if app.database.gateway_state().pid.is_none() {
                output::note("The gateway is not running, so it waits for `hermes gateway start`.");
            }
        }
        Command::Stop => output::line(match hermes_gateway::stop(app).await? {
            true => "The gateway has stopped.",
            false => "The gateway was not running.",
        }),
        Command::Status { json } => {
            let all = hermes_automation::overview(app, RUNS_IN_STATUS)?;
            if json { output::json(&all) } else { show_status(app, &all) }
        }
        Command::Runs { limit, json } => match &Runs::new(app).list(limit)?[..] {
            runs if json => output::json(&runs),
            [] => output::line("No runs yet."),
            runs => show_runs(app, runs),
        },
        Command::Install => {
            let file = hermes_gateway::install(app, Program::Command).await?;
            output::line(&format!("Wrote {}", file.display()));
            output::line("The gateway is running, and starts at each login.");
        }
        Command::Uninstall => output::line(&match hermes_gateway::uninstall(app).await? {
            Some(file) => format!("Removed {}", file.display()),
            None => "No service is installed for this home.".to_owned(),
        }),
    }
    Ok(())
}

async fn start(app: &App) -> Outcome {
    let was_up = app.database.gateway_state().pid.is_some();
    let pid = hermes_gateway::start(app, Program::Command).await?;
    let how = if was_up { "was running already" } else { "is running" };
    output::line(&format!("The gateway {how}, as process {pid}."));
    for (name, state) in app.database.gateway_state().services {
        if let ServiceState::Failed { problem } = state {
            output::warning(&name, &problem);
        }
    }
    Ok(())
}

fn show_status(app: &App, all: &Automations) {
    output::line(&match all.gateway.pid.zip(all.gateway.started_at) {
        Some((pid, at)) => format!("Running since {}, as process {pid}.", cron::time(app, at)),
        None => "Not running. Changes reach it at its next start: `hermes gateway start`.".into(),
    });
    for (name, state) in &all.gateway.services {
        output::line(&match state {
            ServiceState::Starting => format!("  {name}: starting"),
            ServiceState::Up { detail } => format!("  {name}: {detail}"),
            ServiceState::Failed { problem } => {
                format!("  {name}: {}", hermes_wording::explained(problem))
            }
        });
    }
    output::line(&format!("Log: {}", LogFile::gateway(app.config.home.path()).path.display()));
    if all.queued_runs > 0 {
        output::line(&format!("Queued: {}", count(all.queued_runs as usize, "run")));
    }
    if all.outbox > 0 {
        output::line(&format!("In the outbox: {}", count(all.outbox as usize, "result")));
    }
    if !all.jobs.is_empty() {
        output::line("");
        cron::show_jobs(app, &all.jobs);
    }
    let today = |runs, cap| match runs >= cap {
        true => format!("{runs} of {cap}: cap reached"),
        false => format!("{runs} of {cap}"),
    };
    let routes = all.routes.iter().cloned().map(|it| match it.problem {
        Some(_) => [it.name, "-".into(), "-".into(), "not in use".into()],
        None => [it.name, it.url, it.deliver, today(it.runs_today, it.daily_cap)],
    });
    show_section(["ROUTE", "ADDRESS", "DELIVERS TO", "RUNS TODAY"], routes);
    let subscriptions = all.subscriptions.iter().cloned();
    let rows = subscriptions
        .map(|it| [it.event, it.server, it.deliver, today(it.runs_today, it.daily_cap)]);
    show_section(["EVENT", "SERVER", "DELIVERS TO", "RUNS TODAY"], rows);
    let drops = all.drops.iter().map(|it| {
        let source = if it.source.is_empty() { "-" } else { &it.source };
        [source.into(), it.count.to_string(), cron::time(app, it.last_at), it.reason.to_string()]
    });
    show_section(["SOURCE", "DROPPED", "LAST", "WHY"], drops);
    if !all.runs.is_empty() {
        output::line("");
        show_runs(app, &all.runs);
    }
    all.routes.iter().for_each(|it| output::warnings(&it.name, &it.problem));
    all.subscriptions.iter().for_each(|it| output::warnings(&it.event, &it.problem));
    output::warnings("", all.warnings.iter().chain(&app.settings_view().config_problem));
}

fn show_section(head: [&str; 4], rows: impl ExactSizeIterator<Item = [String; 4]>) {
    if rows.len() > 0 {
        output::line("");
        show_table(head, rows);
    }
}

pub fn show_table<const N: usize>(head: [&str; N], rows: impl Iterator<Item = [String; N]>) {
    let rows = rows.map(|row| row.iter().map(|cell| output::one_line(cell, 100)).collect());
    output::table_with_header(&head, rows);
}

fn show_runs(app: &App, runs: &[Run]) {
    let rows = runs.iter().map(|run| {
        let detail = match (&run.state, &run.undelivered) {
            (RunState::Failed { problem } | RunState::Waiting { problem, .. }, _)
            | (_, Some(problem)) => problem.to_string(),
            _ => output::one_line(&run.reply, 50),
        };
        [
            run.id.to_string(),
            cron::time(app, run.started_at.unwrap_or(run.queued_at)),
            output::one_line(&run.title, 30),
            outcome(run),
            run.session.as_ref().map_or("-".into(), ToString::to_string),
            detail,
        ]
    });
    show_table(["RUN", "STARTED", "RUN OF", "OUTCOME", "CHAT", "RESULT"], rows);
}

pub fn outcome(run: &Run) -> String {
    let mut words = vec![match &run.state {
        RunState::Queued => "queued".to_owned(),
        RunState::Running => "running".to_owned(),
        RunState::Waiting { .. } => "waits to go on".to_owned(),
        RunState::Done => "done".to_owned(),
        RunState::DoneWithProblems => "done with problems".to_owned(),
        RunState::Failed { .. } => "failed".to_owned(),
        RunState::CutShort => "cut short".to_owned(),
        RunState::Capped { limit } => format!("daily cap of {limit} reached"),
    }];
    if run.denied_calls > 0 {
        words.push(format!("{} denied", count(run.denied_calls as usize, "call")));
    }
    if run.failed_calls > 0 {
        words.push(format!("{} failed", count(run.failed_calls as usize, "call")));
    }
    words.extend(run.servers_down.iter().map(|name| format!("{name} was down")));
    if run.is_sending {
        words.push("in the outbox".to_owned());
    } else if run.undelivered.is_some() {
        words.push("not delivered".to_owned());
    }
    words.join(", ")
}
