//! Jobs and the queue of runs, under a clock that the tests move.

use hermes_app::App;
use hermes_automation::{ClaimedRun, GatewayClaim, Jobs, Runner, Runs};
use hermes_protocol::*;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::rig::Rig;

const HOUR: i64 = 3_600_000;

fn hourly(app: &App) -> (String, i64) {
    let draft =
        JobDraft { prompt: "Look".into(), schedule: "every 1h".into(), ..JobDraft::default() };
    let view = Jobs::new(app).save(None, &draft).unwrap();
    (view.job.id, view.next_run_at.unwrap())
}

fn queued(app: &App) -> u32 {
    hermes_automation::overview(app, 0).unwrap().queued_runs
}

async fn finish(app: &App, run: Option<ClaimedRun>) -> Run {
    Runner::new(app).execute(run.unwrap(), &CancellationToken::new()).await.unwrap().run
}

#[tokio::test(flavor = "multi_thread")]
async fn a_job_fires_once_for_each_time_and_never_beside_itself() {
    let Rig { app, .. } = &Rig::new(json!({})).await;
    let _gateway = GatewayClaim::take(app).await.unwrap();
    let (id, first) = hourly(app);
    assert_eq!((Jobs::new(app).queue_due(first - 1), queued(app)), (Ok(Some(first)), 0));
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| assert_eq!(Jobs::new(app).queue_due(first), Ok(Some(first + HOUR))));
        }
    });
    assert_eq!(queued(app), 1);
    // The run that still waits stands for the next time too.
    Jobs::new(app).queue_due(first + HOUR).unwrap();
    assert_eq!(queued(app), 1);

    let running = Runs::new(app).claim().unwrap();
    Jobs::new(app).queue_due(first + 50 * HOUR).unwrap();
    assert_eq!((Jobs::new(app).run_now(&id), queued(app)), (Err(Problem::JobBusy), 0));
    let one = finish(app, running).await;
    assert_eq!(Jobs::new(app).queue_due(first + 50 * HOUR), Ok(Some(first + 51 * HOUR)));
    let other = finish(app, Runs::new(app).claim().unwrap()).await;
    assert_eq!((&one.state, &other.state, queued(app)), (&RunState::Done, &RunState::Done, 0));
    let budget = |run: Run| app.database.session(&run.session.unwrap()).unwrap().budget_id;
    assert_ne!(budget(one), budget(other));
    app.shutdown().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn pausing_or_removing_a_job_takes_back_its_queued_run() {
    let Rig { app, .. } = &Rig::new(json!({})).await;
    let ((paused, _), (removed, due)) = (hourly(app), hourly(app));
    Jobs::new(app).queue_due(due).unwrap();
    assert_eq!(queued(app), 2);
    Jobs::new(app).set_paused(&paused, true).unwrap();
    Jobs::new(app).remove(&removed).unwrap();
    assert_eq!((Jobs::new(app).queue_due(due + 9 * HOUR), queued(app)), (Ok(None), 0));
    app.shutdown().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_pause_uses_up_no_run_and_grants_none() {
    let Rig { app, .. } = &Rig::new(json!({})).await;
    for (schedule, repeat) in [("30m", None), ("every 1h", Some(1))] {
        let (prompt, schedule) = ("Look".into(), schedule.into());
        let draft = JobDraft { prompt, schedule, repeat, ..JobDraft::default() };
        let JobView { job, next_run_at, .. } = Jobs::new(app).save(None, &draft).unwrap();
        let pause_and_resume = || {
            Jobs::new(app).set_paused(&job.id, true).unwrap();
            assert_eq!(queued(app), 0);
            Jobs::new(app).set_paused(&job.id, false).map(|view| view.next_run_at.unwrap())
        };
        Jobs::new(app).queue_due(next_run_at.unwrap()).unwrap();
        Jobs::new(app).queue_due(pause_and_resume().unwrap()).unwrap();
        assert_eq!(finish(app, Runs::new(app).claim().unwrap()).await.state, RunState::Done);
        assert_eq!(Jobs::new(app).find(&job.id).unwrap().completed, 1);

        Jobs::new(app).run_now(&job.id).unwrap();
        let _over_or_still_to_come = pause_and_resume();
        assert_eq!(Jobs::new(app).find(&job.id).unwrap().completed, 1);
        Jobs::new(app).remove(&job.id).unwrap();
    }
    app.shutdown().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_run_that_was_claimed_and_had_not_begun_is_queued_again() {
    let Rig { app, .. } = &Rig::new(json!({})).await;
    Jobs::new(app).run_now(&hourly(app).0).unwrap();
    drop(Runs::new(app).claim().unwrap().unwrap());
    assert_eq!(queued(app), 0);
    assert_eq!((Runner::new(app).recover().unwrap().len(), queued(app)), (0, 1));
    app.shutdown().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn what_works_for_a_run_is_unattended_while_other_chats_still_ask() {
    let rig = Rig::new(json!({"trust": "untrusted"})).await;
    let app = &rig.app;
    Jobs::new(app).run_now(&hourly(app).0).unwrap();
    let run = finish(app, Runs::new(app).claim().unwrap()).await.session.unwrap();
    let child = app.chats.create_on_same_budget(&run).unwrap().id;
    for (chat, asks) in [(Some(&child), false), (None, true)] {
        let mut events = app.subscribe();
        rig.send(chat, &["free"], "").await;
        let has_asked = loop {
            let Some(Event::Chat { event, .. }) = events.recv().await else { continue };
            match *event {
                ChatEvent::Asked { .. } => break true,
                ChatEvent::Ended { .. } => break false,
                _ => {}
            }
        };
        assert_eq!(has_asked, asks);
    }
    assert_eq!(rig.received(), []);
    app.shutdown().await;
}
