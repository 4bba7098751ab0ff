//! Chooses the database file, and never opens one that another program made.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use hermes_protocol::Problem;
use rusqlite::Connection;
use rusqlite::config::DbConfig;

use crate::failure::{damaged, explain, failure};
use crate::{lock, schema, stamp};

/// How long a writer waits for another.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
const BUSY_POLL_INTERVAL: Duration = Duration::from_millis(2);
const DEFAULT_NAME: &str = "state.db";
const FALLBACK_NAME: &str = "sessions.db";
const HEADER_BYTES: usize = 100;
/// Where SQLite's header keeps `PRAGMA application_id`.
const APPLICATION_ID_OFFSET: usize = 68;
/// The bytes that are the same in every SQLite header, and where they stand.
const FIXED_BYTES: [(usize, &[u8]); 2] = [(0, b"SQLite format 3\0"), (21, &[64, 32, 32])];

#[derive(PartialEq)]
enum Owner {
    Nobody,
    Us,
    /// We have saved chats in this file, but it is no longer a database.
    OursButDestroyed,
    Another,
}

pub struct Opened {
    pub path: PathBuf,
    pub connection: Connection,
    pub damage: Option<Problem>,
}

pub fn open(home: &Path) -> Result<Opened, Problem> {
    // Held until the schema is in place, so that a second process never sees a half-made file.
    let _opening =
        lock::wait_for(home, "database").map_err(|error| Problem::unwritable(home, &error))?;
    let path = choose(home)?;
    if !path.exists() {
        stamp::clear(&path);
        create_private(&path).map_err(|error| Problem::unwritable(&path, &error))?;
    }
    let failed = |error| explain(&path, error);
    let mut connection = connect(&path).map_err(failed)?;
    // A file that is refused keeps its bytes.
    write_on_close(&connection, false).map_err(failed)?;
    let damage = schema::prepare(&mut connection, &path)?;
    write_on_close(&connection, true).map_err(failed)?;
    Ok(Opened { path, connection, damage })
}

pub fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let mut connection = Connection::open(path)?;
    // SQLite's own handler sleeps for up to 100 ms at a time, long after the database is free.
    connection.busy_handler(Some(|tries: i32| {
        std::thread::sleep(BUSY_POLL_INTERVAL);
        BUSY_POLL_INTERVAL * tries.unsigned_abs() < BUSY_TIMEOUT
    }))?;
    Ok(connection)
}

/// The last connection to close moves the WAL into the database, unless it is told not to.
pub fn write_on_close(connection: &Connection, writes: bool) -> rusqlite::Result<()> {
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, !writes).map(drop)
}

fn choose(home: &Path) -> Result<PathBuf, Problem> {
    let usual = home.join(DEFAULT_NAME);
    let beside = home.join(FALLBACK_NAME);
    let owner = |path: &Path| {
        owner_of(path).map_err(|error| Problem::FileUnreadable {
            path: path.display().to_string(),
            detail: error.to_string(),
        })
    };
    let lost = |path: &Path| Err(damaged(path, "its header is missing or overwritten"));
    match (owner(&usual)?, owner(&beside)?) {
        (Owner::Us, _) => Ok(usual),
        // Chats that were saved beside a foreign file stay ours when that file goes.
        (_, Owner::Us) | (Owner::Another, Owner::Nobody) => Ok(beside),
        (Owner::OursButDestroyed, _) => lost(&usual),
        (_, Owner::OursButDestroyed) => lost(&beside),
        (Owner::Nobody, _) => Ok(usual),
        (Owner::Another, Owner::Another) => Err(failure(
            &beside,
            format!("neither it nor {DEFAULT_NAME} is a database of this program"),
        )),
    }
}

pub fn is_foreign(path: &Path) -> io::Result<bool> {
    Ok(owner_of(path)? == Owner::Another)
}

/// Reads the header as plain bytes: even a read-only SQLite connection may touch a WAL.
fn owner_of(path: &Path) -> io::Result<Owner> {
    let mut header = Vec::new();
    match File::open(path) {
        Ok(file) => file.take(HEADER_BYTES as u64).read_to_end(&mut header)?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Owner::Nobody),
        Err(error) => return Err(error),
    };
    let has = |at: usize, bytes: &[u8]| header.get(at..at + bytes.len()) == Some(bytes);
    let is_database =
        header.len() == HEADER_BYTES && FIXED_BYTES.iter().all(|(at, bytes)| has(*at, bytes));
    Ok(if has(APPLICATION_ID_OFFSET, &schema::APPLICATION_ID.to_be_bytes()) {
        Owner::Us
    } else if !is_database && stamp::is_touched(path) {
        Owner::OursButDestroyed
    } else if header.is_empty() {
        Owner::Nobody
    } else {
        Owner::Another
    })
}

/// SQLite gives the WAL the mode of the database, so this covers both.
pub fn create_private(path: &Path) -> io::Result<()> {
    match hermes_platform::fs::owner_only().write(true).create_new(true).open(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}
