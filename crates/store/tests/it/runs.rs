use hermes_protocol::{EnqueueResult, NewRun, Run, RunOrigin, RunState};
use tempfile::tempdir;

use crate::open;

#[test]
fn the_key_of_an_origins_last_run_is_free_once_that_run_is_old() {
    let home = tempdir().unwrap();
    let store = open(home.path()).unwrap();
    let new = NewRun {
        origin: RunOrigin::Route { name: "backup".into() },
        key: "same".into(),
        title: "Backup".into(),
        prompt: "Check it.".into(),
        deliver: "local".into(),
        daily_cap: None,
        deliver_only: false,
    };
    assert_eq!(store.queue_run(&new, 1, 0), Ok(EnqueueResult::Queued));
    let (run, _) = store.claim_run(2).unwrap().unwrap();
    store.end_run(&Run { state: RunState::Done, ended_at: Some(3), ..run }).unwrap();

    store.forget_runs_before(3).unwrap();
    assert_eq!(store.queue_run(&new, 4, 4), Ok(EnqueueResult::Repeated));
    store.forget_runs_before(4).unwrap();
    assert_eq!(store.queue_run(&new, 5, 5), Ok(EnqueueResult::Queued));
}
