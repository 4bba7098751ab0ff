use hermes_protocol::{DropReason, EnqueueResult, NewRun, Run, RunOrigin, RunState};
use tempfile::tempdir;

use crate::open;

#[test]
fn the_key_of_an_origins_last_run_is_free_once_that_run_is_old() {
    let home = tempdir().unwrap();
    let store = open(home.path()).unwrap();
    let new = NewRun {
        origin: RunOrigin::Route { name: "backup".into() },
        key: "same".into(),
        unsigned_id: None,
        is_undated: false,
        title: "Backup".into(),
        prompt: "Check it.".into(),
        deliver: "local".into(),
        daily_cap: None,
        deliver_only: false,
    };
    assert_eq!(store.queue_run(&new, 1, 0), Ok(EnqueueResult::Queued));
    let (run, _) = store.claim_run(store.due_runs(2).unwrap()[0].id, 2).unwrap().unwrap();
    store
        .end_run(&Run { state: RunState::Done, ended_at: Some(3), ..run }, &Default::default())
        .unwrap();

    store.forget_runs_before(3).unwrap();
    assert_eq!(store.queue_run(&new, 4, 4), Ok(EnqueueResult::Dropped(DropReason::Duplicate)));
    store.forget_runs_before(4).unwrap();
    assert_eq!(store.queue_run(&new, 5, 5), Ok(EnqueueResult::Queued));
}

#[test]
fn a_full_queue_refuses_only_its_own_route() {
    let home = tempdir().unwrap();
    let store = open(home.path()).unwrap();
    let new = |name: &str| NewRun {
        origin: RunOrigin::Route { name: name.into() },
        key: "one".into(),
        unsigned_id: None,
        is_undated: false,
        title: name.into(),
        prompt: "Check it.".into(),
        deliver: "log".into(),
        daily_cap: None,
        deliver_only: false,
    };
    store.queue_run(&new("busy"), 1, 0).unwrap();
    let copies = "WITH RECURSIVE n(i) AS (SELECT 3 UNION ALL SELECT i + 1 FROM n WHERE i < 10000)
                  INSERT INTO runs (origin, key, title, deliver, work, state, queued_at)
                  SELECT origin, i, title, deliver, work, state, queued_at FROM runs, n";
    rusqlite::Connection::open(store.path()).unwrap().execute(copies, []).unwrap();

    let queue = |name, key: &str| store.queue_run(&NewRun { key: key.into(), ..new(name) }, 1, 0);
    assert_eq!(queue("busy", "the last"), Ok(EnqueueResult::Queued));
    assert_eq!(queue("busy", "one more"), Ok(EnqueueResult::Dropped(DropReason::QueueFull)));
    assert_eq!(queue("other", "one more"), Ok(EnqueueResult::Queued));
}
