use std::fs;
use std::sync::mpsc;
use std::time::Duration;

use hermes_protocol::{BudgetId, BudgetPeriod, Message, Problem};
use hermes_store::Periods;
use rusqlite::Connection;
use tempfile::tempdir;

use crate::{open, options};

#[test]
fn a_new_database_is_marked_versioned_and_in_wal_mode() {
    let home = tempdir().unwrap();
    let store = open(home.path()).unwrap();
    assert_eq!(store.path(), home.path().join("state.db"));

    let db = Connection::open(store.path()).unwrap();
    let facts: (i32, i32, String, String) = db
        .query_row(
            "SELECT application_id, user_version, journal_mode,
                    (SELECT group_concat(name, ' ' ORDER BY name) FROM sqlite_schema
                     WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name NOT LIKE 'word_index_%')
             FROM pragma_application_id, pragma_user_version, pragma_journal_mode",
            [],
            |row| row.try_into(),
        )
        .unwrap();
    assert_eq!(
        facts,
        (
            0x4872_6d73,
            23,
            "wal".into(),
            "bookings chat_links command_answers cost_margins deleted_usage draft_files drops file_reads \
             heard_messages held_changes hidden_versions imported_chats inbound_messages index_parts jobs \
             message_words messages model_costs outbox payees reveals runs server_tasks sessions state_meta \
             subscriptions subtotals undated_deliveries unsearched_messages"
                .into()
        )
    );
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(fs::metadata(store.path()).unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn the_database_of_another_program_keeps_its_bytes_and_chats_go_beside_it() {
    let home = tempdir().unwrap();
    // Left open, so that it has a live WAL as it would beside a running program.
    let foreign = Connection::open(home.path().join("state.db")).unwrap();
    foreign
        .execute_batch(
            "PRAGMA journal_mode = WAL; CREATE TABLE sessions (id); INSERT INTO sessions VALUES (1)",
        )
        .unwrap();
    let files = ["state.db", "state.db-wal", "state.db-shm"];
    let bytes = || files.map(|name| fs::read(home.path().join(name)).unwrap());
    let before = bytes();

    let store = open(home.path()).unwrap();
    let session = store.create_session("hello", &options()).unwrap();
    assert_eq!(store.path(), home.path().join("sessions.db"));
    drop(store);
    assert!(bytes() == before);

    drop(foreign);
    fs::remove_file(home.path().join("state.db")).unwrap();
    assert_eq!(open(home.path()).unwrap().session(&session.id).unwrap(), session);
}

#[test]
fn two_foreign_databases_are_both_left_alone() {
    let home = tempdir().unwrap();
    for name in ["state.db", "sessions.db"] {
        fs::write(home.path().join(name), "not ours").unwrap();
    }
    assert!(matches!(open(home.path()).err(), Some(Problem::DatabaseFailed { .. })));
    assert_eq!(fs::read_to_string(home.path().join("sessions.db")).unwrap(), "not ours");
}

#[test]
fn a_database_from_a_newer_release_is_refused_unchanged() {
    let home = tempdir().unwrap();
    let path = open(home.path()).unwrap().path().to_owned();
    Connection::open(&path).unwrap().pragma_update(None, "user_version", 999).unwrap();
    let before = fs::read(&path).unwrap();

    let expected = Problem::DatabaseNewer { path: path.display().to_string() };
    assert_eq!(open(home.path()).err(), Some(expected));
    assert!(fs::read(&path).unwrap() == before);
}

#[test]
fn writers_that_start_together_share_one_database_and_lose_nothing() {
    let home = tempdir().unwrap();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let store = open(home.path()).unwrap();
                let session = store.create_session("writer", &options()).unwrap();
                for number in 0..10 {
                    store.append(&session.id, Message::user(number.to_string())).unwrap();
                }
            });
        }
    });
    let store = open(home.path()).unwrap();
    let sessions = store.list_sessions(&Default::default(), 10).unwrap();
    let lengths: Vec<_> =
        sessions.iter().map(|it| store.transcript(&it.id).unwrap().len()).collect();
    assert_eq!(lengths, [10; 4]);
}

#[test]
fn a_locked_conversation_can_be_read_but_not_locked_or_deleted() {
    let home = tempdir().unwrap();
    let first = open(home.path()).unwrap();
    let second = open(home.path()).unwrap();
    let session = first.create_session("busy", &options()).unwrap();
    let lock = first.lock(&session.id).unwrap();

    assert_eq!(second.session(&session.id).unwrap(), session);
    assert_eq!(second.lock(&session.id).err(), Some(Problem::ChatBusy));
    assert_eq!(second.delete_session(&session.id), Err(Problem::ChatBusy));
    drop(lock);
    assert_eq!(second.delete_session(&session.id), Ok(()));
}

#[test]
fn a_commit_elsewhere_wakes_the_watcher() {
    let home = tempdir().unwrap();
    let reader = open(home.path()).unwrap();
    let writer = open(home.path()).unwrap();
    let (sender, commits) = mpsc::channel();
    let _watcher = reader.watch(move || sender.send(()).unwrap_or_default()).unwrap();

    writer.create_session("from the terminal", &options()).unwrap();
    commits.recv_timeout(Duration::from_secs(60)).unwrap();
    assert_eq!(
        reader.list_sessions(&Default::default(), 10).unwrap()[0].title,
        "from the terminal"
    );
}

#[test]
fn what_the_released_database_has_spent_counts_towards_the_limits() {
    let home = tempdir().unwrap();
    let released =
        concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/homes/0.1.0/home/state.db");
    fs::write(home.path().join("state.db"), fs::read(released).unwrap()).unwrap();
    let db = Connection::open(home.path().join("state.db")).unwrap();
    let paying = "SELECT budget_id FROM sessions WHERE id IN (SELECT session_id FROM bookings)";
    let budget = BudgetId(db.query_row(paying, [], |row| row.get(0)).unwrap());
    let priced = "UPDATE sessions SET usage = json_set(usage, '$.cost', '0.1') WHERE id = ?1";
    db.execute(priced, [&budget.0]).unwrap();
    db.execute(r#"INSERT INTO deleted_usage VALUES (?1, '{"cost": "0.2"}')"#, [&budget.0]).unwrap();
    drop(db);

    let store = open(home.path()).unwrap();
    assert_eq!(store.spent_from(&budget).unwrap()["notes"].amount.to_string(), "2.5");
    let periods = Periods { now: 0, day: 0, month: 0 };
    assert_eq!(store.model_cost(&budget, BudgetPeriod::Chat, periods).unwrap().to_string(), "0.3");
    let listed = store.model_costs_since(1).unwrap();
    assert_eq!(Vec::from_iter(listed.iter().map(|it| &*it.tool.name)), ["scripted"]);
}
