//! Carries out the queued runs, a few at a time.

use std::time::Duration;

use hermes_automation::{ClaimedRun, RunReport, Runner, Runs};
use hermes_config::keys::settings as key;
use hermes_protocol::{LOG_TARGET, Problem, Run, RunState};
use tokio::task::JoinSet;

use crate::Gateway;

const CLEANUP_INTERVAL: Duration = Duration::from_secs(6 * 3600);
/// A run that began while a server was starting would go without its tools.
const SERVERS_TIMEOUT: Duration = Duration::from_secs(60);

pub async fn serve(gateway: Gateway) {
    let mut store = gateway.store_changed.subscribe();
    let mut config = gateway.config_changed.subscribe();
    let mut running = JoinSet::new();
    let mut cleanup = tokio::time::interval(CLEANUP_INTERVAL);
    let settled = || tokio::time::timeout(SERVERS_TIMEOUT, gateway.app.servers.settled());
    while gateway.stop.run_until_cancelled(settled()).await.is_some() {
        while running.try_join_next().is_some() {}
        gateway.report_failure("runs", start_queued_runs(&gateway, &mut running).err());
        tokio::select! {
            () = gateway.stop.cancelled() => {}
            Some(_) = running.join_next() => {}
            _ = store.changed() => {}
            _ = config.changed() => {}
            _ = cleanup.tick() => {
                Runs::new(&gateway.app).forget_old().unwrap_or_else(|problem| gateway.log(problem));
            }
        }
    }
    while running.join_next().await.is_some() {}
}

/// Reports the runs that an earlier gateway was killed in, to the log and to their targets.
pub async fn report_abandoned(gateway: Gateway, runs: Vec<Run>) {
    let runner = Runner::new(&gateway.app);
    for run in runs {
        record(&gateway, runner.deliver_and_end(run, String::new(), &gateway.stop).await);
    }
}

fn start_queued_runs(gateway: &Gateway, running: &mut JoinSet<()>) -> Result<(), Problem> {
    let max_runs = gateway.app.config.current().get(key::MAX_CONCURRENT_RUNS) as usize;
    while running.len() < max_runs
        && let Some(run) = Runs::new(&gateway.app).claim()?
    {
        running.spawn(carry_out(gateway.clone(), run));
    }
    Ok(())
}

async fn carry_out(gateway: Gateway, run: ClaimedRun) {
    let runner = Runner::new(&gateway.app);
    let ready = runner.ready_servers_for(&run, SERVERS_TIMEOUT);
    let Some(down) = gateway.stop.run_until_cancelled(ready).await else {
        return Runs::new(&gateway.app).release(run).unwrap_or_else(|problem| gateway.log(problem));
    };
    for (name, problem) in down {
        gateway.log(format!("runs go without the server '{name}': {problem}"));
    }
    record(&gateway, runner.execute(run, &gateway.stop).await);
}

fn record(gateway: &Gateway, report: Result<RunReport, Problem>) {
    let RunReport { run, text } = match report {
        Ok(report) => report,
        Err(problem) => return gateway.log(format!("a run's end was not saved: {problem}")),
    };
    let Run { id, title, deliver, .. } = &run;
    gateway.log(match (&run.state, &run.undelivered) {
        (_, Some(problem)) => format!("run {id} did not reach {deliver}: {problem}\n{text}"),
        (RunState::Done, None) if deliver == LOG_TARGET => {
            format!("run {id}, \"{title}\":\n{text}")
        }
        (RunState::Done, None) => format!("run {id}, \"{title}\": sent to {deliver}"),
        _ => format!("run {id}: {text}"),
    });
}
