//! The newest messages that match a query.
//!
//! FTS5 merges the hits of every word that a prefix begins before it gives the first, which takes
//! a second for a million. A prefix that common is soon found by reading the newest messages, so
//! that is tried first, until it has cost as much as the merge would. Both ways give the same hits.

use rusqlite::{Connection, OptionalExtension, Row, Rows, params};

use super::parts::Part;
use super::query::Query;

/// How much text that does not match is read whatever the merge costs: at first, and for each hit.
const FIRST_ALLOWANCE: usize = 64 << 10;
const ALLOWANCE_PER_HIT: usize = 2 << 10;
/// What fetching a row costs, counted as text. Merging a hit costs about the same.
const ROW_BYTES: usize = 64;
const SAMPLES: i64 = 128;

const ANY: &str = "SELECT id, said, quoted FROM message_words
    WHERE id <= ?1 AND id NOT IN unsearched_messages ORDER BY id DESC";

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
    by_index(db, query, top, limit, take)
}

pub fn by_index<T>(
    db: &Connection,
    query: &Query,
    top: i64,
    limit: usize,
    take: impl Fn(Indexed<'_>) -> T,
) -> rusqlite::Result<Vec<T>> {
    let mut hits = Vec::new();
    each_match(db, &query.expression(), top, true, |row| {
        hits.push(take(Indexed::of(row)?));
        Ok(hits.len() < limit)
    })?;
    Ok(hits)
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
    let mut ids = Vec::new();
    each_match(db, &query.expression(), top, false, |row| {
        ids.push(row.get(0)?);
        Ok(ids.len() < limit)
    })?;
    Ok(ids)
}

/// Visits the hits from `top` back, through all parts of the index, while `visit` wants more.
fn each_match(
    db: &Connection,
    expression: &str,
    top: i64,
    with_text: bool,
    mut visit: impl FnMut(&Row<'_>) -> rusqlite::Result<bool>,
) -> rusqlite::Result<()> {
    let (text, join) = match with_text {
        true => (", words.said, words.quoted", "CROSS JOIN message_words words ON id = hit.rowid"),
        false => ("", ""),
    };
    for table in Part::up_to(db, top)?.into_iter().map(Part::table) {
        let mut statement = db.prepare(&format!(
            "SELECT hit.rowid {text} FROM {table} hit {join}
             WHERE hit.rowid <= ?1 AND {table} MATCH ?2 AND hit.rowid NOT IN unsearched_messages
             ORDER BY hit.rowid DESC"
        ))?;
        if !each_row(statement.query(params![top, expression])?, &mut visit)? {
            break;
        }
    }
    Ok(())
}

/// False if `visit` has had enough.
fn each_row(
    mut rows: Rows<'_>,
    mut visit: impl FnMut(&Row<'_>) -> rusqlite::Result<bool>,
) -> rusqlite::Result<bool> {
    while let Some(row) = rows.next()? {
        if !visit(row)? {
            return Ok(false);
        }
    }
    Ok(true)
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
    let mut hits = Vec::new();
    let mut skipped_bytes = 0;
    let mut merge = None;
    let mut has_given_up = false;
    let visit = |row: &Row<'_>| {
        let message = Indexed::of(row)?;
        if query.matches([message.said, message.quoted]) {
            hits.push(take(message));
            return Ok(hits.len() < limit);
        }
        skipped_bytes += message.bytes() + ROW_BYTES;
        let allowance = FIRST_ALLOWANCE + ALLOWANCE_PER_HIT * hits.len();
        if skipped_bytes > allowance && merge.is_none() {
            merge = Some(cost_of_merge(db, query)?);
        }
        has_given_up = skipped_bytes > allowance + merge.unwrap_or_default();
        Ok(!has_given_up)
    };
    match query.expression_of_whole_words() {
        Some(expression) => each_match(db, &expression, top, true, visit)?,
        None => drop(each_row(db.prepare_cached(ANY)?.query([top])?, visit)?),
    }
    Ok((!has_given_up).then_some(hits))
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
