//! `npm run bench:search [-- MESSAGES]`: our search for a very common word, against FTS5 ranking
//! all its hits in one index of the same words. It fails if ours is not ten times as fast.

mod made_up;

use std::error::Error;
use std::time::{Duration, Instant};

use hermes_protocol::{Message, MessageId};
use hermes_store::Store;
use rusqlite::Connection;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const MESSAGES_IN_CHAT: usize = 2000;
const COMMON: &str = "w1";
const RARE: &str = "zeppelin";
const PAGE: usize = 20;
const RUNS: usize = 5;
const MIN_RATIO: f64 = 10.0;

fn main() -> Outcome {
    let messages = std::env::args().nth(1).map_or(Ok(1_000_000), |count| count.parse())?;
    let home = tempfile::tempdir()?;
    let store = made_up::open(home.path())?;
    let start = Instant::now();
    fill(&store, messages)?;
    let seconds = start.elapsed().as_secs();
    let size = store.path().metadata()?.len() >> 20;
    let build = if cfg!(debug_assertions) { "dev" } else { "release" };
    println!("SQLite {}, {build} build", rusqlite::version());
    println!("{messages} messages saved in {seconds} s, {size} MiB");

    let db = Connection::open(store.path())?;
    db.execute_batch(
        "CREATE VIRTUAL TABLE temp.whole USING fts5 (said, quoted, tokenize = 'ascii', content = '');
         INSERT INTO whole (rowid, said, quoted) SELECT id, said, quoted FROM message_words",
    )?;
    let hits = "FROM whole WHERE whole MATCH ?1";
    let count: i64 =
        db.query_row(&format!("SELECT count(*) {hits}"), [COMMON], |row| row.get(0))?;
    println!("{count} have the common word; the medians of {RUNS} searches for the best {PAGE}:");
    let mut rank_all = db.prepare(&format!("SELECT rowid {hits} ORDER BY rank LIMIT {PAGE}"))?;
    let mut plain = Vec::new();
    let mut ours = Vec::new();
    let mut old = Vec::new();
    for _ in 0..RUNS {
        plain.push(timed(|| Ok(rank_all.query_map([COMMON], |_| Ok(()))?.count() == PAGE))?);
        ours.push(timed(|| Ok(store.search(COMMON, None, PAGE)?.hits.len() == PAGE))?);
        old.push(timed(|| {
            let hits = store.search(&format!("{COMMON} {RARE}"), None, PAGE)?.hits;
            Ok(hits.iter().map(|hit| hit.message).eq([MessageId(1)]))
        })?);
    }
    let [plain, ours, old] = [plain, ours, old].map(|mut times| {
        times.sort();
        times[RUNS / 2]
    });
    let ratio = plain.div_duration_f64(ours);
    println!("  plain FTS5, ids only:          {} ms", plain.as_millis());
    println!("  ours, with snippets:           {} ms ({ratio:.1} times as fast)", ours.as_millis());
    println!("  the oldest message, two words: {} ms", old.as_millis());
    page_to_the_oldest(&store, &db)?;
    delete_a_chat(&store)?;
    if ratio < MIN_RATIO { Err("ours is not ten times as fast".into()) } else { Ok(()) }
}

fn fill(store: &Store, count: usize) -> Outcome {
    let mut random = fastrand::Rng::with_seed(6);
    for first in (0..count).step_by(MESSAGES_IN_CHAT) {
        let message = |number: usize| match number {
            0 => Message::user(format!("{COMMON} w1000 {RARE}")),
            _ => Message::user(made_up::sentence(&mut random)),
        };
        let numbers = first..count.min(first + MESSAGES_IN_CHAT);
        made_up::save_chat(store, "Seeded", numbers.map(message))?;
    }
    Ok(())
}

/// For a word whose hits fill several windows.
fn page_to_the_oldest(store: &Store, db: &Connection) -> Outcome {
    let query = "w1000 OR w100";
    let count = "SELECT count(*) FROM whole WHERE whole MATCH ?1";
    let expected: i64 = db.query_row(count, [query], |row| row.get(0))?;
    let mut ids = std::collections::HashSet::new();
    let mut cursor = None;
    let time = timed(|| {
        loop {
            let page = store.search(query, cursor.as_deref(), 200)?;
            ids.extend(page.hits.iter().map(|hit| hit.message));
            cursor = page.next;
            if cursor.is_none() {
                return Ok(ids.len() as i64 == expected && ids.contains(&MessageId(1)));
            }
        }
    })?;
    println!("Paging through all {expected} hits of `{query}`, down to the oldest: {time:.1?}");
    Ok(())
}

fn delete_a_chat(store: &Store) -> Outcome {
    let oldest = store.search(RARE, None, 1)?.hits.pop().ok_or("the oldest message is gone")?;
    let time = timed(|| Ok(store.delete_session(&oldest.session).is_ok()))?;
    println!("Deleting the oldest chat, of {MESSAGES_IN_CHAT} messages: {time:.1?}");
    Ok(())
}

/// `work` says whether it found what it should.
fn timed(work: impl FnOnce() -> Outcome<bool>) -> Outcome<Duration> {
    let start = Instant::now();
    if work()? { Ok(start.elapsed()) } else { Err("a search gave the wrong hits".into()) }
}
