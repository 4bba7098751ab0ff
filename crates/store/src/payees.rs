//! Knows a paid server again after it was renamed in a text editor, so that it keeps its totals.

use hermes_protocol::Problem;
use rusqlite::Connection;

use crate::Store;

/// A paid server, with a hash of what it runs or connects to.
#[derive(Debug, Clone, PartialEq)]
pub struct Payee {
    pub name: String,
    pub launch: String,
}

impl Store {
    /// A payee that is new takes over the bookings of one with the same launch that `is_gone`.
    pub fn follow_payees(
        &self,
        payees: &[Payee],
        is_gone: impl Fn(&str) -> bool,
    ) -> Result<(), Problem> {
        let known = self.read(known_payees)?;
        if payees.iter().all(|payee| known.contains(payee)) {
            return Ok(());
        }
        self.write(|db| {
            let mut known = known_payees(db)?;
            for Payee { name, launch } in payees {
                let is_new = !known.iter().any(|it| it.name == *name && it.launch == *launch);
                let is_former = |it: &Payee| is_new && it.launch == *launch && is_gone(&it.name);
                if let Some(at) = known.iter().position(is_former) {
                    rename(db, &known.remove(at).name, name)?;
                }
                db.execute("REPLACE INTO payees VALUES (?1, ?2)", [name, launch])?;
            }
            Ok(())
        })
    }

    pub fn rename_server(&self, old: &str, new: &str) -> Result<(), Problem> {
        self.write(|db| rename(db, old, new))
    }
}

fn rename(db: &Connection, old: &str, new: &str) -> rusqlite::Result<()> {
    db.execute("UPDATE bookings SET server = ?2 WHERE server = ?1", [old, new])?;
    db.execute("UPDATE OR REPLACE payees SET name = ?2 WHERE name = ?1", [old, new]).map(drop)
}

fn known_payees(db: &Connection) -> rusqlite::Result<Vec<Payee>> {
    let mut statement = db.prepare_cached("SELECT name, launch FROM payees")?;
    let rows = statement.query_map([], |row| {
        let (name, launch) = row.try_into()?;
        Ok(Payee { name, launch })
    })?;
    rows.collect()
}
