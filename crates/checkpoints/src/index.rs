//! What a working folder held at its last walk. Keys are paths from that folder on, as bytes.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::MAIN_SEPARATOR;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::store::Db;
use crate::{Result, State};

const SEPARATOR: u8 = MAIN_SEPARATOR as u8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Entry {
    pub state: State,
    pub stamp: u64,
    /// Tells a rename from a move into the folder. It is 0 if unknown.
    pub identity: u64,
}

/// The entries of one subfolder, sorted by name. They stay in their stored form, because a walk
/// looks at each only once.
#[derive(Default)]
struct Listing {
    bytes: Vec<u8>,
    /// Where each entry begins, and whether this walk has visited it.
    starts: Vec<(u32, AtomicBool)>,
}

#[derive(Default)]
pub struct Index {
    listings: HashMap<Vec<u8>, Listing>,
}

/// An entry is its state, its stamp, its identity, the length of its name, and the name.
const HEAD_BYTES: usize = State::BYTES + 8 + 8 + 2;

impl Listing {
    fn parse(bytes: Vec<u8>) -> Result<Self> {
        let damaged = || io::Error::other("the index of a folder is damaged");
        let mut starts = Vec::new();
        let mut at = 0;
        while at < bytes.len() {
            let length = bytes.get(at + HEAD_BYTES - 2..at + HEAD_BYTES).ok_or_else(damaged)?;
            starts.push((at as u32, AtomicBool::new(false)));
            at += HEAD_BYTES + usize::from(u16::from_le_bytes([length[0], length[1]]));
        }
        if at == bytes.len() { Ok(Self { bytes, starts }) } else { Err(damaged().into()) }
    }

    fn name(&self, start: u32) -> &[u8] {
        let at = start as usize + HEAD_BYTES;
        let length = u16::from_le_bytes([self.bytes[at - 2], self.bytes[at - 1]]);
        &self.bytes[at..at + usize::from(length)]
    }

    fn entry(&self, start: u32) -> Option<Entry> {
        let (state, rest) = self.bytes[start as usize..].split_at(State::BYTES);
        Some(Entry {
            state: State::decode(state)?,
            stamp: u64::from_le_bytes(*rest.first_chunk()?),
            identity: u64::from_le_bytes(*rest[8..].first_chunk()?),
        })
    }

    fn entries(&self) -> impl Iterator<Item = (&[u8], Entry)> {
        self.starts.iter().filter_map(|(start, _)| Some((self.name(*start), self.entry(*start)?)))
    }
}

impl Index {
    pub fn load(db: Db<'_>, folder: i64) -> Result<Self> {
        let sql = "SELECT path, entries FROM listings WHERE folder = ?1";
        Self::of_rows(db.rows(sql, [folder], |row| row.try_into())?)
    }

    /// Loads only the listing that holds `key`.
    pub fn load_around(db: Db<'_>, folder: i64, key: &[u8]) -> Result<Self> {
        let sql = "SELECT path, entries FROM listings WHERE folder = ?1 AND path = ?2";
        Self::of_rows(db.rows(sql, (folder, split(key).0), |row| row.try_into())?)
    }

    fn of_rows(rows: Vec<(Vec<u8>, Vec<u8>)>) -> Result<Self> {
        let parsed = rows.into_iter().map(|(path, bytes)| Ok((path, Listing::parse(bytes)?)));
        Ok(Self { listings: parsed.collect::<Result<_>>()? })
    }

    pub fn len(&self) -> usize {
        self.listings.values().map(|listing| listing.starts.len()).sum()
    }

    fn find(&self, key: &[u8]) -> Option<(Entry, &AtomicBool)> {
        let (parent, name) = split(key);
        let listing = self.listings.get(parent)?;
        let at = listing.starts.binary_search_by(|it| listing.name(it.0).cmp(name)).ok()?;
        let (start, is_visited) = &listing.starts[at];
        Some((listing.entry(*start)?, is_visited))
    }

    pub fn state(&self, key: &[u8]) -> State {
        self.entry(key).map_or(State::Absent, |entry| entry.state)
    }

    pub fn entry(&self, key: &[u8]) -> Option<Entry> {
        self.find(key).map(|(entry, _)| entry)
    }

    /// Returns the entry, and notes that its path still exists.
    pub fn visit(&self, key: &[u8]) -> Option<Entry> {
        let (entry, is_visited) = self.find(key)?;
        is_visited.store(true, Relaxed);
        Some(entry)
    }

    /// Returns the keys that the walk did not visit, and resets the marks for the next walk.
    pub fn take_unvisited(&self) -> Vec<Vec<u8>> {
        let mut keys = Vec::new();
        for (parent, listing) in &self.listings {
            let unvisited =
                listing.starts.iter().filter(|(_, is_visited)| !is_visited.swap(false, Relaxed));
            keys.extend(unvisited.map(|(start, _)| join(parent, listing.name(*start))));
        }
        keys
    }

    pub fn holds_anything_in(&self, key: &[u8]) -> bool {
        self.listings.contains_key(key)
    }

    pub fn states(&self) -> impl Iterator<Item = State> {
        self.listings.values().flat_map(Listing::entries).map(|(_, entry)| entry.state)
    }

    /// Stores this index with `updates` laid over it. An absent state removes its entry.
    pub fn save(&self, db: Db<'_>, folder: i64, updates: &HashMap<Vec<u8>, Entry>) -> Result<()> {
        let mut changed: HashMap<&[u8], Vec<(&[u8], Entry)>> = HashMap::new();
        for (key, entry) in updates {
            let (parent, name) = split(key);
            changed.entry(parent).or_default().push((name, *entry));
        }
        for (parent, mut entries) in changed {
            let updated: HashSet<&[u8]> = entries.iter().map(|(name, _)| *name).collect();
            let old = self.listings.get(parent).into_iter().flat_map(Listing::entries);
            entries.extend(old.filter(|(name, _)| !updated.contains(name)));
            entries.retain(|(_, entry)| entry.state != State::Absent);
            entries.sort_unstable_by_key(|(name, _)| *name);
            let mut bytes = Vec::new();
            for (name, entry) in entries {
                bytes.extend(entry.state.encode());
                bytes.extend(entry.stamp.to_le_bytes());
                bytes.extend(entry.identity.to_le_bytes());
                bytes.extend((name.len() as u16).to_le_bytes());
                bytes.extend(name);
            }
            if bytes.is_empty() {
                db.run("DELETE FROM listings WHERE folder = ?1 AND path = ?2", (folder, parent))?;
            } else {
                let sql = "INSERT OR REPLACE INTO listings VALUES (?1, ?2, ?3)";
                db.run(sql, (folder, parent, bytes))?;
            }
        }
        Ok(())
    }
}

fn split(key: &[u8]) -> (&[u8], &[u8]) {
    match key.iter().rposition(|byte| *byte == SEPARATOR) {
        Some(at) => (&key[..at], &key[at + 1..]),
        None => (&[], key),
    }
}

fn join(parent: &[u8], name: &[u8]) -> Vec<u8> {
    if parent.is_empty() { name.to_vec() } else { [parent, &[SEPARATOR], name].concat() }
}

/// The keys of the folders above `key`, from the top down.
pub fn parents(key: &[u8]) -> impl Iterator<Item = &[u8]> {
    key.iter().enumerate().filter(|(_, byte)| **byte == SEPARATOR).map(|(at, _)| &key[..at])
}
