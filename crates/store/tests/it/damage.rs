use std::fs;
use std::path::{Path, PathBuf};

use hermes_protocol::{Message, Problem, SessionId};
use rusqlite::Connection;
use tempfile::tempdir;

use crate::{open, options};

const PAGE_BYTES: usize = 4096;

/// A closed database with one chat.
fn saved(home: &Path) -> (PathBuf, SessionId) {
    let store = open(home).unwrap();
    let session = store.create_session("kept", &options()).unwrap();
    store.append(&session.id, Message::user("hello")).unwrap();
    (store.path().to_owned(), session.id)
}

fn is_damaged<T>(outcome: Result<T, Problem>) -> bool {
    matches!(outcome, Err(Problem::DatabaseDamaged { .. }))
}

#[test]
fn a_database_cut_at_any_page_or_within_its_header_is_refused_unchanged() {
    let home = tempdir().unwrap();
    let path = saved(home.path()).0;
    let whole = fs::read(&path).unwrap();
    for length in (0..whole.len()).step_by(PAGE_BYTES).chain([1, 16, 71, 72, 99, 100]) {
        fs::write(&path, &whole[..length]).unwrap();
        assert!(is_damaged(open(home.path())), "cut at {length}");
        assert!(fs::read(&path).unwrap() == whole[..length], "cut at {length}");
    }
    assert!(!home.path().join("sessions.db").exists());
}

#[test]
fn a_database_that_was_moved_aside_gives_way_to_a_new_one_even_after_a_failed_start() {
    let home = tempdir().unwrap();
    let path = saved(home.path()).0;
    fs::remove_file(&path).unwrap();
    drop(open(home.path()).unwrap());
    // As a kill before the first commit leaves it.
    fs::write(&path, "").unwrap();
    assert_eq!(saved(home.path()).0, path);
}

#[test]
fn damage_that_was_found_stops_all_writes_until_the_file_is_whole_again() {
    let home = tempdir().unwrap();
    let (path, session) = saved(home.path());
    let root = "SELECT rootpage FROM sqlite_schema WHERE name = 'messages'";
    let page: u32 = Connection::open(&path).unwrap().query_row(root, [], |row| row.get(0)).unwrap();
    let whole = fs::read(&path).unwrap();
    let mut spoilt = whole.clone();
    spoilt[(page as usize - 1) * PAGE_BYTES..][..PAGE_BYTES].fill(0xa5);
    fs::write(&path, &spoilt).unwrap();

    let store = open(home.path()).unwrap();
    let other = open(home.path()).unwrap();
    assert!(is_damaged(store.check()));
    assert!(is_damaged(store.set_meta("key", "value")));
    assert!(is_damaged(other.set_meta("key", "value")));
    drop((store, other));
    let store = open(home.path()).unwrap();
    assert!(is_damaged(store.create_session("new", &options())));
    assert_eq!(store.session(&session).unwrap().title, "kept");
    drop(store);
    assert!(fs::read(&path).unwrap() == spoilt);

    fs::write(&path, &whole).unwrap();
    let store = open(home.path()).unwrap();
    store.append(&session, Message::user("again")).unwrap();
    assert_eq!(store.check(), Ok(()));
}

/// Waiting out a real lock would take half a minute, so the module is included here.
#[allow(dead_code)]
#[path = "../../src/failure.rs"]
mod failure;

#[test]
fn a_busy_database_is_not_called_damaged() {
    let home = tempfile::tempdir().unwrap();
    let store = crate::open(home.path()).unwrap();
    let [holder, waiter] = [0, 1].map(|_| rusqlite::Connection::open(store.path()).unwrap());
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    waiter.busy_timeout(std::time::Duration::ZERO).unwrap();
    let error = waiter.execute_batch("BEGIN IMMEDIATE").unwrap_err();
    let path = store.path().display().to_string();
    assert_eq!(failure::explain(store.path(), error), Problem::DatabaseBusy { path });
}
