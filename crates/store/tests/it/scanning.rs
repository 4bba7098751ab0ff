//! When a search reads the newest messages in place of asking the index. Both ways give the same
//! hits, so the store's interface cannot show the choice, and its modules are included here.

#[allow(dead_code)]
#[path = "../../src/search/newest.rs"]
mod newest;
#[allow(dead_code)]
#[path = "../../src/search/parts.rs"]
mod parts;
#[allow(dead_code)]
#[path = "../../src/search/query.rs"]
mod query;
#[path = "../../src/search/words.rs"]
mod words;

use rusqlite::Connection;

use self::newest::{by_index, by_scanning, newest, newest_ids};
use self::query::Query;

fn index_of(rows: impl Iterator<Item = [String; 2]>) -> Connection {
    let db = Connection::open_in_memory().unwrap();
    db.execute_batch(concat!(
        include_str!("../../src/migrations/001_chats.sql"),
        include_str!("../../src/migrations/003_history.sql"),
        include_str!("../../src/migrations/004_search.sql"),
        include_str!("../../src/migrations/019_index_parts.sql"),
        include_str!("../../src/migrations/021_older_writers.sql"),
        "PRAGMA foreign_keys = OFF"
    ))
    .unwrap();
    for (id, [said, quoted]) in (1..).zip(rows) {
        parts::add(&db, id, &said, &quoted).unwrap();
        // Every fiftieth message fills its part, so that each search crosses several.
        if id % 50 == 0 && id < 200 {
            db.execute("UPDATE index_parts SET bytes = 1 << 30", []).unwrap();
        }
    }
    db
}

#[test]
fn reading_finds_the_same_as_the_index() {
    let words = ["a", "aa", "ab", "aab", "b", "ba", "c", "部署", "署"];
    let mut random = fastrand::Rng::with_seed(10);
    let mut text = |pieces: &[&str], limit| {
        let count = random.usize(..limit);
        (0..count).map(|_| *random.choice(pieces).unwrap()).collect::<Vec<_>>().join(" ")
    };
    let db = index_of((0..150).map(|_| [text(&words, 5), text(&words, 3)]));
    let more = ["a*", "aa*", "b*", "部", "OR", "NOT", "\"a a\"", "\"a a\"*", "\"b a\"*"];
    let pieces = [words, more].concat();
    let mut found = 0;
    for typed in (0..1000).map(|_| text(&pieces, 6)) {
        let Some(query) = Query::parse(&typed).filter(Query::has_prefix) else { continue };
        let ids = by_index(&db, &query, 140, 40, |hit| hit.id).unwrap();
        found += ids.len();
        let read = by_scanning(&db, &query, 140, 40, |hit| hit.id).unwrap();
        assert_eq!(read, Some(ids), "{typed}");
    }
    assert!(found > 5000, "{found}");
}

#[test]
fn a_common_prefix_is_read_past_a_long_chat_that_lacks_it() {
    let text = |n| if n < 6000 { "common" } else { "filler" };
    let db = index_of((0..8000).map(|n| [text(n).to_owned(), String::new()]));
    let query = Query::parse("co*").unwrap();
    let read = || by_scanning(&db, &query, i64::MAX, 2, |hit| hit.id).unwrap();
    assert_eq!(read(), Some(vec![6000, 5999]));
    db.execute("DELETE FROM message_words WHERE rowid BETWEEN 10 AND 5990", []).unwrap();
    assert_eq!(read(), None);
}

#[test]
fn a_rare_prefix_is_left_to_the_index() {
    let text = |n| if n % 2000 == 0 { "rare" } else { "filler" };
    let db = index_of((0..2010).map(|n| [text(n).to_owned(), String::new()]));
    let query = Query::parse("ra*").unwrap();
    assert_eq!(by_scanning(&db, &query, i64::MAX, 10, |hit| hit.id).unwrap(), None);
    assert_eq!(newest(&db, &query, i64::MAX, 10, |hit| hit.id).unwrap(), [2001, 1]);
    assert_eq!(newest_ids(&db, &query, 2000, 10).unwrap(), [1]);
}
