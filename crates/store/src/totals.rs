//! Adds up bookings and the costs of requests, in a time that does not grow with their number.
//!
//! A total is a saved subtotal and the rows after it. Nothing is ever subtracted: triggers remove a
//! subtotal when one of its rows changes. A period is known by its first moment, so a new day or
//! another time zone simply has no subtotal yet.

use std::collections::BTreeMap;

use hermes_protocol::{Amount, Charge, LogError, Problem, Unit};
use rusqlite::types::ToSql;
use rusqlite::{Connection, OptionalExtension, params};
use serde::Serialize;

use crate::bookings::amount_of;
use crate::{Json, Store};

/// The newest rows stay out of a subtotal, since they are the ones that are refunded and settled.
const RECENT_ROWS: i64 = 100;
/// A subtotal is saved when it spares the next total this many rows.
const MIN_SPARED_ROWS: i64 = 100;

/// What each payee has been paid. SQLite would add the amounts as floats, so they are added here.
pub type Totals = BTreeMap<String, Charge>;

/// The rows that count towards a total.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope<'a> {
    CallsSince { server: &'a str, at: i64 },
    CallsOfBudget(&'a str),
    RequestsSince(i64),
    RequestsOfBudget(&'a str),
}

struct Subtotal {
    last_id: i64,
    totals: Totals,
}

impl Store {
    /// The same as [`totals`], for a caller that is not writing.
    pub(crate) fn totals(&self, scope: Scope<'_>) -> Result<Totals, Problem> {
        let (sums, subtotal) = self.read(|db| scope.add_up(db))?;
        if subtotal.is_some() {
            // It is added up again, since a row may have changed before the write began.
            self.write_without_notice(|db| totals(db, scope)).log_error("save a subtotal");
        }
        Ok(sums)
    }
}

/// `db` is in a write transaction.
pub fn totals(db: &Connection, scope: Scope<'_>) -> rusqlite::Result<Totals> {
    let (sums, subtotal) = scope.add_up(db)?;
    if let Some(Subtotal { last_id, totals }) = subtotal {
        let row = params![scope.ledger(), Json(scope), last_id, Json(totals)];
        db.execute("REPLACE INTO subtotals VALUES (?1, ?2, ?3, ?4)", row)?;
    }
    Ok(sums)
}

pub fn amount_in(totals: &Totals) -> Amount {
    totals.values().map(|charge| charge.amount).sum()
}

impl Scope<'_> {
    fn ledger(self) -> &'static str {
        match self {
            Self::CallsSince { .. } | Self::CallsOfBudget(_) => "bookings",
            Self::RequestsSince(_) | Self::RequestsOfBudget(_) => "model_costs",
        }
    }

    /// The totals, and a newer subtotal if one is worth saving.
    fn add_up(self, db: &Connection) -> rusqlite::Result<(Totals, Option<Subtotal>)> {
        let ledger = self.ledger();
        let saved: Option<(i64, Json<Totals>)> = db
            .prepare_cached(
                "SELECT last_id, totals FROM subtotals WHERE ledger = ?1 AND scope = ?2",
            )?
            .query_row(params![ledger, Json(self)], |row| row.try_into())
            .optional()?;
        let newest_id: i64 = db
            .prepare_cached(&format!("SELECT coalesce(max(id), 0) FROM {ledger}"))?
            .query_row([], |row| row.get(0))?;
        let (columns, condition, mut values): (_, _, Vec<&dyn ToSql>) = match &self {
            Self::CallsSince { server, at } => {
                ("server, unit", "server = ? AND at >= ?", vec![server, at])
            }
            Self::CallsOfBudget(budget) => ("server, unit", "budget_id = ?", vec![budget]),
            Self::RequestsSince(at) => ("'', 'USD'", "at >= ?", vec![at]),
            Self::RequestsOfBudget(budget) => ("'', 'USD'", "budget_id = ?", vec![budget]),
        };
        let (saved_id, Json(mut settled)) = saved.unwrap_or((0, Json(Totals::new())));
        let rows = if saved_id == 0 {
            format!("WHERE {condition}")
        } else {
            values.push(&saved_id);
            // An index would lead through all the rows of the subtotal.
            format!("NOT INDEXED WHERE {condition} AND id > ?")
        };
        let mut statement =
            db.prepare_cached(&format!("SELECT amount, id, {columns} FROM {ledger} {rows}"))?;
        let mut rows = statement.query(&*values)?;
        let last_id = newest_id - RECENT_ROWS;
        let mut recent = Vec::new();
        let mut settled_rows = 0;
        while let Some(row) = rows.next()? {
            let paid = (row.get(2)?, Charge { amount: amount_of(row)?, unit: Unit(row.get(3)?) });
            if row.get::<_, i64>(1)? <= last_id {
                add(&mut settled, paid);
                settled_rows += 1;
            } else {
                recent.push(paid);
            }
        }
        let mut totals = settled.clone();
        recent.into_iter().for_each(|paid| add(&mut totals, paid));
        let spared_rows = if saved_id == 0 { settled_rows } else { last_id - saved_id };
        let subtotal = Subtotal { last_id, totals: settled };
        Ok((totals, (spared_rows >= MIN_SPARED_ROWS).then_some(subtotal)))
    }
}

fn add(totals: &mut Totals, (payee, Charge { amount, unit }): (String, Charge)) {
    totals.entry(payee).or_insert(Charge { amount: Amount::ZERO, unit }).amount += amount;
}
