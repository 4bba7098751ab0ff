//! A database that is upgraded while an older Hermes still has it open.

use std::fs;
use std::path::Path;

use hermes_protocol::{DropReason, EnqueueResult, Message, NewRun, Problem, RunOrigin};
use rusqlite::Connection;
use tempfile::tempdir;

use crate::open;
use crate::search::{chat, found};

/// How version 0.1.0 saves a message.
const OLD_SAVE: &str = r#"BEGIN;
    INSERT INTO messages (session_id, role, body, created_at)
    SELECT id, 'user', '{"role":"user","blocks":[{"type":"text","text":"okapi"}]}', 1
    FROM sessions LIMIT 1;
    INSERT INTO message_words (rowid, said, quoted) VALUES (last_insert_rowid(), 'okapi', '');
    COMMIT"#;

fn released(home: &Path) -> Connection {
    let fixture =
        concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/homes/0.1.0/home/state.db");
    fs::write(home.join("state.db"), fs::read(fixture).unwrap()).unwrap();
    Connection::open(home.join("state.db")).unwrap()
}

#[test]
fn the_released_version_can_no_longer_pass_the_index_by() {
    let home = tempdir().unwrap();
    let old = released(home.path());
    old.execute_batch(OLD_SAVE).unwrap();
    let store = open(home.path()).unwrap();
    for statement in ["DELETE FROM sessions", OLD_SAVE] {
        let refusal = old.execute_batch(statement).unwrap_err().to_string();
        assert!(refusal.contains("start Hermes again"), "{refusal}");
    }
    drop(old);
    assert!(store.search("okapi", None, 0).unwrap().next.is_some());
}

#[test]
fn an_index_that_an_older_version_has_passed_by_is_mended() {
    let home = tempdir().unwrap();
    let store = open(home.path()).unwrap();
    chat(&store, [Message::user("staying")]);
    let gone = chat(&store, [Message::user("zqgone")]);
    drop(store);
    let old = Connection::open(home.path().join("state.db")).unwrap();
    old.execute_batch(
        "PRAGMA secure_delete = ON; PRAGMA user_version = 20;
         DROP TRIGGER refuse_unindexed; DROP TRIGGER refuse_unerased;
         ALTER TABLE message_words DROP COLUMN is_indexed;
         DROP TABLE inbound_messages; DROP TABLE undated_deliveries;
         DROP TABLE cost_margins; DROP TABLE payees",
    )
    .unwrap();
    old.execute("DELETE FROM sessions WHERE id = ?1", [&gone.0]).unwrap();
    old.execute_batch(OLD_SAVE).unwrap();
    drop(old);

    let store = open(home.path()).unwrap();
    assert!(store.search("okapi", None, 0).unwrap().next.is_some());
    assert_eq!(found(&store, "staying").len(), 1);
    drop(store);
    let bytes = fs::read(home.path().join("state.db")).unwrap();
    assert!(!String::from_utf8_lossy(&bytes).contains("zqgone"));
}

#[test]
fn this_version_stops_writing_once_a_newer_one_has_upgraded() {
    let home = tempdir().unwrap();
    let store = open(home.path()).unwrap();
    let id = chat(&store, []);
    Connection::open(store.path()).unwrap().pragma_update(None, "user_version", 999).unwrap();
    assert!(matches!(store.append(&id, Message::user("late")), Err(Problem::DatabaseNewer { .. })));
}

#[test]
fn a_body_that_the_released_version_has_run_is_known_for_good() {
    let home = tempdir().unwrap();
    let run = NewRun {
        origin: RunOrigin::Route { name: "repo".into() },
        key: format!("{}=", "A".repeat(43)),
        unsigned_id: None,
        is_undated: true,
        title: "repo".into(),
        prompt: "Check it.".into(),
        deliver: "log".into(),
        daily_cap: None,
        deliver_only: false,
    };
    let insert = r#"INSERT INTO runs (origin, key, title, deliver, state, queued_at, ended_at)
                    VALUES (?1, ?2, 'repo', 'log', '{"kind":"done"}', 1, 1)"#;
    let origin = serde_json::to_string(&run.origin).unwrap();
    released(home.path()).execute(insert, [&origin, &run.key]).unwrap();
    let store = open(home.path()).unwrap();
    store.forget_runs_before(2).unwrap();
    assert_eq!(store.queue_run(&run, 3, 3), Ok(EnqueueResult::Dropped(DropReason::Duplicate)));
}
