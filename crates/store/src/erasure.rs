//! Takes the text of deleted chats out of the tables, the search index and the WAL.
//!
//! It goes in short steps, between which other writers have their turn. The database says what is
//! left to do after each, so any process can finish what a killed one began.

use std::collections::BTreeMap;

use hermes_protocol::Problem;
use rusqlite::{Connection, Transaction, params};

use crate::search::parts::{Part, Stretch, WORD_BYTES};
use crate::{Store, TurnLock, lock};

/// In `state_meta` while there is something to erase.
pub const PENDING_KEY: &str = "erasing";
/// Its holder alone removes messages.
const LOCK: &str = "erasure";

// Work is counted in the time that it takes to delete a byte of a row.
const WORK_PER_STEP: i64 = 1 << 20;
const WORK_PER_ROW: i64 = 2 << 10;
const WORK_TO_INDEX_A_BYTE: i64 = 8;
const WORK_TO_ERASE_AN_INDEXED_BYTE: i64 = 30 * WORK_TO_INDEX_A_BYTE;

/// A message of a deleted chat.
struct Doomed {
    id: i64,
    body_bytes: i64,
    /// `None` if it is not in the index.
    word_bytes: Option<i64>,
}

impl Store {
    /// It is taken before a chat is marked, or a process that starts just then would take the
    /// erasure for an abandoned one, and finish it.
    pub(crate) fn lock_erasure(&self) -> Result<TurnLock, Problem> {
        lock::wait_for(self.home(), LOCK).map_err(|error| Problem::unwritable(self.home(), &error))
    }

    /// Goes on with an erasure whose process has ended.
    pub(crate) fn resume_erasure(&self) -> Result<(), Problem> {
        if self.meta(PENDING_KEY)?.is_none() {
            return Ok(());
        }
        match lock::try_take(self.home(), LOCK) {
            Err(Problem::ChatBusy) => Ok(()),
            taken => taken.and_then(|lock| self.erase(&lock)),
        }
    }

    /// Returns when the text of every deleted chat is gone, or waits only for a reader to end.
    pub(crate) fn erase(&self, _lock: &TurnLock) -> Result<(), Problem> {
        let (chats, doomed) = self.read_snapshot(deleted_chats)?;
        self.step(|db| mark_stale_parts(db, &doomed))?;
        let mut left = &doomed[..];
        while !left.is_empty() {
            left = self.step(|db| remove_some(db, left))?;
        }
        for part in self.read(|db| Part::up_to(db, i64::MAX))? {
            if part.is_stale {
                self.rebuild(part)?;
            }
        }
        for some in chats.chunks((WORK_PER_STEP / WORK_PER_ROW / 8) as usize) {
            let delete = "DELETE FROM sessions WHERE id = ?1";
            self.step(|db| some.iter().try_for_each(|id| db.execute(delete, [id]).map(drop)))?;
        }
        self.wal.empty().map_err(|problem| self.record_damage(problem))?;
        self.execute("DELETE FROM state_meta WHERE key = ?1", [PENDING_KEY])
    }

    /// One commit of a long job, after those of the writers that wait.
    fn step<T>(
        &self,
        work: impl FnOnce(&Transaction<'_>) -> rusqlite::Result<T>,
    ) -> Result<T, Problem> {
        lock::let_writers_pass(self.home());
        self.write_without_notice(work)
    }

    /// The old table serves searches and takes new messages until the new one has caught up.
    fn rebuild(&self, old: Part) -> Result<(), Problem> {
        let new = Part { generation: old.generation + 1, ..old };
        self.step(|db| new.drop_table(db).and_then(|()| new.create_table(db)))?;
        let mut after = old.first - 1;
        let mut bytes = 0;
        let enough = WORK_PER_STEP / WORK_TO_INDEX_A_BYTE;
        let mut copy_some = |db: &Transaction<'_>| {
            let next = "SELECT min(first) FROM index_parts WHERE first > ?1";
            let end: Option<i64> = db.query_row(next, [old.first], |row| row.get(0))?;
            let rows = Stretch::after(db, after, end.unwrap_or(i64::MAX), enough)?;
            if let Some(rows) = rows {
                new.fill(db, rows.first, rows.last)?;
                after = rows.last;
                bytes += rows.bytes;
                if rows.bytes >= enough {
                    return Ok(true);
                }
            }
            old.drop_table(db)?;
            if bytes == 0 {
                new.drop_table(db)?;
                db.execute("DELETE FROM index_parts WHERE first = ?1", [old.first])?;
            } else {
                let replace = "UPDATE index_parts SET generation = ?2, bytes = ?3, is_stale = 0
                               WHERE first = ?1";
                db.execute(replace, params![old.first, new.generation, bytes])?;
            }
            Ok(false)
        };
        while self.step(&mut copy_some)? {}
        Ok(())
    }
}

/// Their ids, and their messages in the order of ids.
fn deleted_chats(db: &Connection) -> rusqlite::Result<(Vec<String>, Vec<Doomed>)> {
    let deleted = "SELECT id FROM sessions WHERE is_deleted";
    let chats = db.prepare(deleted)?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
    let mut statement = db.prepare(&format!(
        "SELECT id, octet_length(body), {WORD_BYTES} FROM messages LEFT JOIN message_words USING (id)
         WHERE session_id IN ({deleted}) ORDER BY id"
    ))?;
    let messages = statement.query_map([], |row| {
        Ok(Doomed { id: row.get(0)?, body_bytes: row.get(1)?, word_bytes: row.get(2)? })
    })?;
    Ok((chats, messages.collect::<Result<_, _>>()?))
}

/// A part is built again if that is the quicker way, or if erasing one of its messages would take
/// more than a step.
fn mark_stale_parts(db: &Connection, doomed: &[Doomed]) -> rusqlite::Result<()> {
    let parts = Part::up_to(db, i64::MAX)?;
    let mut losses = BTreeMap::<usize, Vec<i64>>::new();
    for message in doomed {
        let at = parts.partition_point(|part| part.first > message.id);
        losses.entry(at).or_default().extend(message.word_bytes);
    }
    for (at, sizes) in losses {
        let Some(part) = parts.get(at).filter(|_| !sizes.is_empty()) else { continue };
        let lost: i64 = sizes.iter().sum();
        if lost * WORK_TO_ERASE_AN_INDEXED_BYTE > (part.bytes - lost) * WORK_TO_INDEX_A_BYTE
            || sizes.iter().any(|bytes| bytes * WORK_TO_ERASE_AN_INDEXED_BYTE > WORK_PER_STEP)
        {
            db.execute("UPDATE index_parts SET is_stale = 1 WHERE first = ?1", [part.first])?;
        }
    }
    Ok(())
}

/// Removes a step's worth of messages, and returns the others.
fn remove_some<'a>(db: &Connection, mut left: &'a [Doomed]) -> rusqlite::Result<&'a [Doomed]> {
    let mut work = 0;
    while work < WORK_PER_STEP
        && let Some(message) = left.split_off_first()
    {
        if let Some(bytes) = message.word_bytes
            && let Some(part) = Part::holding(db, message.id)?.filter(|it| !it.is_stale)
        {
            part.erase(db, message.id, bytes)?;
            work += bytes * WORK_TO_ERASE_AN_INDEXED_BYTE;
        }
        db.prepare_cached("DELETE FROM messages WHERE id = ?1")?.execute([message.id])?;
        work += WORK_PER_ROW + message.body_bytes + message.word_bytes.unwrap_or(0);
    }
    Ok(left)
}
