//! The newest messages that match a query.
//!
//! FTS5 merges the hits of every word that a prefix begins before it gives the first, which takes
//! a second for a million. A prefix that common is soon found by reading the newest messages, so
//! that is tried first, until it has cost as much as the merge would. Both ways give the same hits.

use rusqlite::{Connection, OptionalExtension, Row, params};

use super::query::Query;

/// How much text that does not match is read whatever the merge costs: at first, and for each hit.
const FIRST_ALLOWANCE: usize = 64 << 10;
const ALLOWANCE_PER_HIT: usize = 2 << 10;
/// What fetching a row costs, counted as text. Merging a hit costs about the same.
const ROW_BYTES: usize = 64;
const SAMPLES: i64 = 128;

const ANY: &str = "SELECT rowid, said, quoted FROM message_words
    WHERE rowid <= ?1 ORDER BY rowid DESC";
const MATCHING: &str = "SELECT rowid, said, quoted FROM message_words
    WHERE rowid <= ?1 AND message_words MATCH ?2 ORDER BY rowid DESC";
const MATCHING_IDS: &str = "SELECT rowid FROM message_words
    WHERE rowid <= ?1 AND message_words MATCH ?2 ORDER BY rowid DESC";

/// A row of the index.
#[derive(Clone, Copy)]
pub struct Indexed<'a> {
    pub id: i64,
    pub said: &'a str,
    pub quoted: &'a str,
}

impl<'a> Indexed<'a> {
    fn of(row: &'a Row<'_>) -> rusqlite::Result<Self> {
        let said = row.get_ref(1)?.as_str()?;
        let quoted = row.get_ref(2)?.as_str()?;
        Ok(Self { id: row.get(0)?, said, quoted })
    }

    pub fn bytes(self) -> usize {
        self.said.len() + self.quoted.len()
    }
}

/// What `take` makes of up to `limit` hits, from the message `top` back.
pub fn newest<T>(
    db: &Connection,
    query: &Query,
    top: i64,
    limit: usize,
    take: impl Fn(Indexed<'_>) -> T,
) -> rusqlite::Result<Vec<T>> {
    if let Some(hits) = by_scanning(db, query, top, limit, &take)? {
        return Ok(hits);
    }
    db.prepare_cached(MATCHING)?
        .query_map(params![top, query.expression()], |row| Indexed::of(row).map(&take))?
        .take(limit)
        .collect()
}

/// The same for ids alone, which the index gives without fetching any text.
pub fn newest_ids(
    db: &Connection,
    query: &Query,
    top: i64,
    limit: usize,
) -> rusqlite::Result<Vec<i64>> {
    if let Some(ids) = by_scanning(db, query, top, limit, |hit| hit.id)? {
        return Ok(ids);
    }
    db.prepare_cached(MATCHING_IDS)?
        .query_map(params![top, query.expression()], |row| row.get(0))?
        .take(limit)
        .collect()
}

/// `None` if there is no prefix, or the hits lie too far apart.
fn by_scanning<T>(
    db: &Connection,
    query: &Query,
    top: i64,
    limit: usize,
    take: impl Fn(Indexed<'_>) -> T,
) -> rusqlite::Result<Option<Vec<T>>> {
    if !query.has_prefix() {
        return Ok(None);
    }
    let whole_words = query.expression_of_whole_words();
    let mut statement = db.prepare_cached(if whole_words.is_some() { MATCHING } else { ANY })?;
    let mut rows = match whole_words {
        Some(expression) => statement.query(params![top, expression])?,
        None => statement.query([top])?,
    };
    let mut hits = Vec::new();
    let mut skipped_bytes = 0;
    let mut merge = None;
    while hits.len() < limit
        && let Some(row) = rows.next()?
    {
        let message = Indexed::of(row)?;
        if query.matches([message.said, message.quoted]) {
            hits.push(take(message));
            continue;
        }
        skipped_bytes += message.bytes() + ROW_BYTES;
        let allowance = FIRST_ALLOWANCE + ALLOWANCE_PER_HIT * hits.len();
        if skipped_bytes > allowance && merge.is_none() {
            merge = Some(cost_of_merge(db, query)?);
        }
        if skipped_bytes > allowance + merge.unwrap_or_default() {
            return Ok(None);
        }
    }
    Ok(Some(hits))
}

/// The cost of FTS5's merge in bytes of text, estimated from an even sample of all messages.
fn cost_of_merge(db: &Connection, query: &Query) -> rusqlite::Result<usize> {
    let mut last_up_to = db.prepare_cached(ANY)?;
    let newest: i64 = last_up_to.query_row([i64::MAX], |row| row.get(0))?;
    let stride = newest / SAMPLES;
    let mut hits = 0;
    for end in (1..=SAMPLES).map(|part| part * stride) {
        let sampled = last_up_to.query_row([end], |row| {
            let Indexed { id, said, quoted } = Indexed::of(row)?;
            // Where chats were deleted, a part may have no message of its own.
            Ok(query.prefixes().filter(|it| id > end - stride && it.is_in([said, quoted])).count())
        });
        hits += sampled.optional()?.unwrap_or_default();
    }
    Ok(hits.saturating_mul(stride as usize).saturating_mul(ROW_BYTES))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn index_of(rows: impl Iterator<Item = [String; 2]>) -> Connection {
        let db = Connection::open_in_memory().unwrap();
        let table = include_str!("../migrations/004_search.sql").split(';').next().unwrap();
        db.execute_batch(table).unwrap();
        for columns in rows {
            db.execute("INSERT INTO message_words VALUES (?1, ?2)", columns).unwrap();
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
            let mut by_index = db.prepare_cached(MATCHING).unwrap();
            let ids = by_index.query_map(params![140, query.expression()], |row| row.get(0));
            let ids: Vec<i64> = ids.unwrap().take(40).map(Result::unwrap).collect();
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
}
