//! The search index is a row of small FTS5 tables, each for a stretch of message ids.
//!
//! FTS5 takes thirty times as long to erase a word as to index it. So a part that loses much text is
//! built again from what stays, which is quick because a part is small.

use rusqlite::{Connection, OptionalExtension, Row, params};

/// A part takes no more messages once it has this many bytes of words. Each part adds a fraction
/// of a millisecond to a search for a rare word.
const FULL_BYTES: i64 = 2 << 20;
/// The size of a row of `message_words`, which SQLite knows without reading the text.
pub const WORD_BYTES: &str = "octet_length(said) + octet_length(quoted)";

#[derive(Clone, Copy)]
pub struct Part {
    /// It has the messages from this id up to the first of the next part.
    pub first: i64,
    pub generation: i64,
    pub bytes: i64,
    /// Whether it may still have words of messages that are gone.
    pub is_stale: bool,
}

const NEWEST_FIRST: &str = "SELECT first, generation, bytes, is_stale FROM index_parts
    WHERE first <= ?1 ORDER BY first DESC";

impl Part {
    /// The parts that have the messages up to `top`, the newest first.
    pub fn up_to(db: &Connection, top: i64) -> rusqlite::Result<Vec<Self>> {
        db.prepare_cached(NEWEST_FIRST)?.query_map([top], Self::of)?.collect()
    }

    pub fn holding(db: &Connection, message: i64) -> rusqlite::Result<Option<Self>> {
        db.prepare_cached(NEWEST_FIRST)?.query_row([message], Self::of).optional()
    }

    fn of(row: &Row<'_>) -> rusqlite::Result<Self> {
        let (first, generation, bytes, is_stale) = row.try_into()?;
        Ok(Self { first, generation, bytes, is_stale })
    }

    pub fn table(self) -> String {
        format!("word_index_{}_{}", self.first, self.generation)
    }

    /// The words have only spaces between them for the tokenizer to cut at. Without `secure-delete`,
    /// a deleted word would stay in the file, beside a note that it is gone.
    pub fn create_table(self, db: &Connection) -> rusqlite::Result<()> {
        let table = self.table();
        db.execute_batch(&format!(
            "CREATE VIRTUAL TABLE {table}
             USING fts5 (said, quoted, tokenize = 'ascii', content = '', columnsize = 0);
             INSERT INTO {table} ({table}, rank) VALUES ('secure-delete', 1);"
        ))
    }

    pub fn drop_table(self, db: &Connection) -> rusqlite::Result<()> {
        db.execute_batch(&format!("DROP TABLE IF EXISTS {}", self.table()))
    }

    /// Indexes the rows of `message_words` from `from` to `to`, both included.
    pub fn fill(self, db: &Connection, from: i64, to: i64) -> rusqlite::Result<()> {
        let copy = format!(
            "INSERT INTO {} (rowid, said, quoted)
             SELECT id, said, quoted FROM message_words WHERE id BETWEEN ?1 AND ?2",
            self.table()
        );
        db.execute(&copy, [from, to]).map(drop)
    }

    /// Erases one message's words, of which there are `bytes`.
    pub fn erase(self, db: &Connection, message: i64, bytes: i64) -> rusqlite::Result<()> {
        let table = self.table();
        db.prepare_cached(&format!(
            "INSERT INTO {table} ({table}, rowid, said, quoted)
             SELECT 'delete', id, said, quoted FROM message_words WHERE id = ?1"
        ))?
        .execute([message])?;
        self.grow(db, -bytes)
    }

    fn grow(self, db: &Connection, bytes: i64) -> rusqlite::Result<()> {
        db.prepare_cached("UPDATE index_parts SET bytes = bytes + ?2 WHERE first = ?1")?
            .execute([self.first, bytes])
            .map(drop)
    }

    fn begin(db: &Connection, first: i64) -> rusqlite::Result<Self> {
        db.execute("INSERT INTO index_parts (first) VALUES (?1)", [first])?;
        let part = Self { first, generation: 0, bytes: 0, is_stale: false };
        part.create_table(db).map(|()| part)
    }
}

/// Saves and indexes the words of the newest message.
pub fn add(db: &Connection, message: i64, said: &str, quoted: &str) -> rusqlite::Result<()> {
    let part = match Part::holding(db, message)? {
        Some(part) if part.bytes < FULL_BYTES => part,
        _ => Part::begin(db, message)?,
    };
    for insert in [
        "INSERT INTO message_words (id, said, quoted, is_indexed) VALUES (?1, ?2, ?3, 1)",
        &format!("INSERT INTO {} (rowid, said, quoted) VALUES (?1, ?2, ?3)", part.table()),
    ] {
        db.prepare_cached(insert)?.execute(params![message, said, quoted])?;
    }
    part.grow(db, (said.len() + quoted.len()) as i64)
}

/// Indexes `message_words` from the start, in place of any parts that there are.
pub fn build_all(db: &Connection) -> rusqlite::Result<()> {
    for part in Part::up_to(db, i64::MAX)? {
        part.drop_table(db)?;
        // An erasure may have been cut short while it built the next.
        Part { generation: part.generation + 1, ..part }.drop_table(db)?;
    }
    db.execute("DELETE FROM index_parts", [])?;
    let mut after = 0;
    while let Some(rows) = Stretch::after(db, after, i64::MAX, FULL_BYTES)? {
        let part = Part::begin(db, rows.first)?;
        part.fill(db, rows.first, rows.last)?;
        part.grow(db, rows.bytes)?;
        after = rows.last;
    }
    Ok(())
}

/// Rows of `message_words` that follow one another.
pub struct Stretch {
    pub first: i64,
    pub last: i64,
    pub bytes: i64,
}

impl Stretch {
    /// The next rows between two ids, neither included, until they have `enough_bytes`.
    pub fn after(
        db: &Connection,
        after: i64,
        before: i64,
        enough_bytes: i64,
    ) -> rusqlite::Result<Option<Self>> {
        let mut statement = db.prepare_cached(&format!(
            "SELECT id, {WORD_BYTES} FROM message_words WHERE id > ?1 AND id < ?2 ORDER BY id"
        ))?;
        let mut rows = statement.query([after, before])?;
        let mut stretch: Option<Self> = None;
        while stretch.as_ref().is_none_or(|it| it.bytes < enough_bytes)
            && let Some(row) = rows.next()?
        {
            let (id, bytes): (i64, i64) = row.try_into()?;
            let stretch = stretch.get_or_insert(Self { first: id, last: id, bytes: 0 });
            stretch.last = id;
            stretch.bytes += bytes;
        }
        Ok(stretch)
    }
}
