//! Knows a paid server again after it was renamed in a text editor, so that it keeps its totals.

use hermes_protocol::Problem;
use rusqlite::Connection;

use crate::Store;

/// A paid server, with a hash of what it runs or connects to, and one of its prices and limits.
#[derive(Debug, Clone, PartialEq)]
pub struct Payee {
    pub name: String,
    pub launch: String,
    pub pricing: String,
}

impl Payee {
    /// One of the two may have been edited together with the name.
    fn likeness(&self, other: &Self) -> u8 {
        2 * u8::from(self.launch == other.launch) + u8::from(self.pricing == other.pricing)
    }
}

impl Store {
    /// A payee that is new takes over the bookings of the most similar one that `is_gone`.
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
            let (mut gone, staying): (Vec<_>, Vec<_>) =
                known_payees(db)?.into_iter().partition(|it| is_gone(&it.name));
            for payee in payees {
                let is_new =
                    !staying.iter().any(|it| it.name == payee.name && it.likeness(payee) > 0);
                gone.sort_by_key(|it| it.likeness(payee));
                if let Some(old) = gone.pop_if(|it| is_new && it.likeness(payee) > 0) {
                    rename(db, &old.name, &payee.name)?;
                }
                let Payee { name, launch, pricing } = payee;
                db.execute("REPLACE INTO payees VALUES (?1, ?2, ?3)", [name, launch, pricing])?;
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
    let mut statement = db.prepare_cached("SELECT name, launch, pricing FROM payees")?;
    let rows = statement.query_map([], |row| {
        let (name, launch, pricing) = row.try_into()?;
        Ok(Payee { name, launch, pricing })
    })?;
    rows.collect()
}
