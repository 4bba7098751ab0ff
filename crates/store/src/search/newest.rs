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
pub const MATCHING: &str = "SELECT rowid, said, quoted FROM message_words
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
pub fn by_scanning<T>(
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
