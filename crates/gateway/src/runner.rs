//! Carries out the queued runs, a few at a time.

use std::time::Duration;

use hermes_automation::{RunReport, Runner, Runs};
use hermes_protocol::{Problem, Run, RunState, is_chat_target};
use tokio::task::JoinSet;
use tokio_util::sync::DropGuard;

use crate::Gateway;

const CLEANUP_INTERVAL: Duration = Duration::from_secs(6 * 3600);
/// No event marks the end of a run's wait, or of the rate limit's minute.
const QUEUE_POLL_INTERVAL: Duration = Duration::from_millis(500);

/// `_until_ended` is dropped once the last run has been recorded.
pub async fn serve(gateway: Gateway, _until_ended: DropGuard) {
    let mut store = gateway.store_changed.subscribe();
    let mut config = gateway.config_changed.subscribe();
    let mut running = JoinSet::new();
    let mut cleanup = tokio::time::interval(CLEANUP_INTERVAL);
    while !gateway.stop.is_cancelled() {
        let queued = start_queued_runs(&gateway, &mut running);
        gateway.report_failure("runs", queued.clone().err());
        tokio::select! {
            () = gateway.stop.cancelled() => {}
            // A run that panics would hold its slot for ever, so the gateway ends.
            Some(ended) = running.join_next() => ended.expect("a run does not panic"),
            _ = store.changed() => {}
            _ = config.changed() => {}
            () = tokio::time::sleep(QUEUE_POLL_INTERVAL), if queued != Ok(0) => {}
            _ = cleanup.tick() => {
                Runs::new(&gateway.app).forget_old().unwrap_or_else(|problem| gateway.log(problem));
            }
        }
    }
    while running.join_next().await.is_some() {}
}

/// Returns how many are left in the queue.
fn start_queued_runs(gateway: &Gateway, running: &mut JoinSet<()>) -> Result<u32, Problem> {
    while let Some(run) = Runs::new(&gateway.app).claim()? {
        let gateway = gateway.clone();
        running.spawn(async move {
            match Runner::new(&gateway.app).execute(run, &gateway.stop).await {
                Ok(report) => log(&gateway, report),
                Err(problem) => gateway.log(format!("a run's end was not saved: {problem}")),
            }
        });
    }
    gateway.app.database.store()?.queued_runs()
}

pub fn log(gateway: &Gateway, RunReport { run, text }: RunReport) {
    let Run { id, title, deliver, state, .. } = &run;
    gateway.log(match (state, text) {
        (RunState::Queued, _) => format!("run {id}, \"{title}\": was interrupted, and will go on"),
        (RunState::Waiting { problem, .. }, _) => {
            format!("run {id}, \"{title}\": waits, and will go on: {problem}")
        }
        (_, None) => format!("run {id}, \"{title}\": has nothing to report"),
        (RunState::Done | RunState::DoneWithProblems, Some(text)) if !is_chat_target(deliver) => {
            format!("run {id}, \"{title}\":\n{text}")
        }
        (RunState::Done, _) => format!("run {id}, \"{title}\": done, for {deliver}"),
        (RunState::DoneWithProblems, _) => {
            format!("run {id}, \"{title}\": done with problems, for {deliver}")
        }
        (_, Some(text)) => format!("run {id}: {text}"),
    });
}
