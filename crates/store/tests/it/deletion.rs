use std::fs;
use std::path::Path;
use std::time::Duration;

use hermes_protocol::{ChatFilter, Message, Problem, Session, SessionId};
use hermes_store::Store;
use rusqlite::Connection;
use tempfile::tempdir;

use crate::search::{chat, found};
use crate::{open, options};

/// The index stores a word as what it adds to the one before, so each word is marked at both ends.
const MARK: &str = "zqgone";

fn count_on_disk(home: &Path, text: &str) -> usize {
    let files = ["state.db", "state.db-wal"].map(|name| fs::read(home.join(name)).unwrap());
    String::from_utf8_lossy(&files.concat()).matches(text).count()
}

/// Each part's table, and how often it has been built again.
fn parts(db: &Connection) -> Vec<(String, i64)> {
    let query = "SELECT format('word_index_%d_%d', first, generation), generation
                 FROM index_parts ORDER BY first";
    let mut statement = db.prepare(query).unwrap();
    statement.query_map([], |row| row.try_into()).unwrap().map(Result::unwrap).collect()
}

/// The next message begins a new part.
fn close_part(db: &Connection) {
    db.execute("UPDATE index_parts SET bytes = max(bytes, 4 << 20)", []).unwrap();
}

fn say(store: &Store, chat: &SessionId, words: impl Iterator<Item = String>) {
    store.append(chat, Message::user(words.collect::<Vec<_>>().join(" "))).unwrap();
}

fn is_found(store: &Store, word: &str) -> bool {
    store.search(word, None, 0).unwrap().next.is_some()
}

#[test]
fn no_word_of_a_deleted_chat_is_left_in_the_files() {
    // A part that loses little has the words taken out. One that loses much is built again.
    for (is_large, generation) in [(true, 0), (false, 1)] {
        let home = tempdir().unwrap();
        let store = open(home.path()).unwrap();
        // Enough to fill many pages of the index, with the words of both chats side by side.
        let word = |n: usize| format!("w{:04}{}", n / 2, ["kept", MARK][n % 2]);
        let [kept, doomed] = [0, 1].map(|_| chat(&store, []));
        for first in (0..4000).step_by(400) {
            say(&store, &kept, (first..first + 400).step_by(2).map(word));
            say(&store, &doomed, (first + 1..first + 400).step_by(2).map(word));
            say(&store, &doomed, (first..first + 200).map(|n| format!("{MARK}{n}")));
        }
        // The last page that begins with a deleted word lives on for this one.
        store.append(&kept, Message::user("zz")).unwrap();
        let db = Connection::open(store.path()).unwrap();
        db.pragma_update(None, "secure_delete", true).unwrap();
        let table = parts(&db).remove(0).0;
        db.execute(&format!("INSERT INTO {table} ({table}) VALUES ('optimize')"), []).unwrap();
        if is_large {
            close_part(&db);
        }
        assert!(count_on_disk(home.path(), MARK) > 0);

        store.delete_session(&doomed).unwrap();
        assert_eq!(count_on_disk(home.path(), MARK), 0);
        let [(table, rebuilt)] = &parts(&db)[..] else { panic!("there is one part") };
        assert_eq!(*rebuilt, generation);
        // Nor the start of one, under which a page of the index was filed.
        let starts =
            format!("SELECT count(*) FROM {table}_idx WHERE CAST(term AS TEXT) LIKE '0w%z'");
        assert_eq!(db.query_row(&starts, [], |row| row.get(0)), Ok(0));
        assert_eq!(found(&store, "zqgone* OR w0001zqgone"), [""; 0]);
        assert!((0..4000).step_by(2).all(|n| is_found(&store, &word(n))));
        store.check().unwrap();
    }
}

/// A trigger fails one step, which leaves the database as a kill before its commit would.
#[test]
fn a_deletion_that_is_cut_short_at_any_step_is_finished_by_the_next_start() {
    for cut in [
        "BEFORE UPDATE OF is_stale ON index_parts",
        "BEFORE DELETE ON messages WHEN old.id = 8",
        "BEFORE DELETE ON messages WHEN old.id > 20",
        "BEFORE UPDATE OF generation ON index_parts",
        "BEFORE DELETE ON index_parts",
        "BEFORE DELETE ON sessions",
        "BEFORE DELETE ON state_meta",
    ] {
        let home = tempdir().unwrap();
        let store = open(home.path()).unwrap();
        let db = Connection::open(store.path()).unwrap();
        let kept = chat(&store, []);
        let doomed = store.create_session(MARK, &options()).unwrap();
        let subagent = store.create_subagent(&doomed, MARK).unwrap().id;
        let marked = |count| (0..count).map(|n| format!("{MARK}{n}{MARK}"));
        // The first part loses little, the second all, and the third much.
        for round in 0..8 {
            say(&store, &kept, [format!("early{round}")].into_iter());
            say(&store, &doomed.id, marked(150));
        }
        close_part(&db);
        say(&store, &subagent, marked(5000));
        close_part(&db);
        for round in 0..3 {
            say(&store, &kept, (0..8000).map(|n| format!("late{round}x{n}")));
            say(&store, &doomed.id, marked(5000));
        }
        let trigger = format!("CREATE TRIGGER cut {cut} BEGIN SELECT raise(ABORT, 'cut'); END");
        db.execute_batch(&trigger).unwrap();
        let mut has_budget = None;
        let on_hidden =
            |it: &Session| store.has_budget(&it.budget_id).map(|it| has_budget = Some(it));
        assert!(store.delete_session_and(&doomed.id, on_hidden).is_err(), "{cut}");
        assert_eq!(has_budget, Some(false), "{cut}");

        let unknown = Problem::ChatUnknown { id: doomed.id.0.clone() };
        assert_eq!(store.session(&doomed.id), Err(unknown.clone()));
        assert_eq!(store.append(&doomed.id, Message::user("more")), Err(unknown));
        assert_eq!(store.list_sessions(&ChatFilter::default(), 10).unwrap().len(), 1);
        assert!(!is_found(&store, "zqgone*") && !is_found(&store, "zqgone1zqgone"), "{cut}");
        store.append(&kept, Message::user("meanwhile")).unwrap();

        db.execute_batch("DROP TRIGGER cut").unwrap();
        let next = open(home.path()).unwrap();
        assert_eq!(count_on_disk(home.path(), MARK), 0, "{cut}");
        for word in ["early0", "early7", "late0x0", "late2x7999", "meanwhile"] {
            assert_eq!(found(&store, word).len(), 1, "{cut}: {word}");
        }
        let tables = "SELECT count(*) FROM sqlite_schema WHERE name LIKE 'word_index_%_data'";
        assert_eq!(db.query_row(tables, [], |row| row.get(0)), Ok(2), "{cut}");
        assert_eq!(next.meta("erasing"), Ok(None));
        next.check().unwrap();
    }
}

#[test]
fn what_is_saved_during_a_deletion_is_found_afterwards() {
    let home = tempdir().unwrap();
    let [store, other] = [0, 1].map(|_| open(home.path()).unwrap());
    let long = |word: &str| Message::user(format!("{word} ").repeat(10_000));
    let kept = chat(&store, (0..10).map(|_| long("staying")));
    let doomed = chat(&store, (0..10).map(|_| long(MARK)));
    let saved = std::thread::scope(|threads| {
        let deletion = threads.spawn(|| store.delete_session(&doomed).unwrap());
        let mut saved = 0;
        while saved == 0 || !deletion.is_finished() {
            other.append(&kept, Message::user(format!("during{saved}"))).unwrap();
            assert!(is_found(&other, "during0"));
            saved += 1;
        }
        saved
    });
    assert!((0..saved).all(|n| is_found(&store, &format!("during{n}"))));
    assert!(!is_found(&store, MARK));
}

#[test]
fn the_words_of_an_undone_message_go_with_its_chat() {
    let home = tempdir().unwrap();
    let store = open(home.path()).unwrap();
    let id = chat(&store, []);
    let undone = store.append(&id, Message::user(MARK)).unwrap().id;
    store.undo_from(&id, undone).unwrap();
    assert!(!is_found(&store, MARK) && !is_found(&store, "zq*"));
    store.delete_session(&id).unwrap();
    assert_eq!(count_on_disk(home.path(), MARK), 0);
}

#[test]
fn text_that_a_reader_keeps_in_the_files_goes_when_it_has_finished() {
    let home = tempdir().unwrap();
    let window = open(home.path()).unwrap();
    let _watcher = window.watch(|| {}).unwrap();
    let id = chat(&window, [Message::user(MARK)]);
    let reader = Connection::open(window.path()).unwrap();
    reader.execute_batch("BEGIN; SELECT count(*) FROM messages").unwrap();
    open(home.path()).unwrap().delete_session(&id).unwrap();
    assert!(count_on_disk(home.path(), MARK) > 0);

    reader.execute_batch("COMMIT").unwrap();
    let is_gone = (0..1200).any(|_| {
        std::thread::sleep(Duration::from_millis(50));
        count_on_disk(home.path(), MARK) == 0
    });
    assert!(is_gone);
}
