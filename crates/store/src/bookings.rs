//! Paid calls, which all processes book and count here.

use std::collections::BTreeMap;

use hermes_protocol::{
    Amount, BudgetId, Charge, PeriodAmounts, Problem, SessionId, Spender, ToolRef, Unit,
};
use rusqlite::types::Type;
use rusqlite::{Row, params};

use crate::Store;
use crate::totals::{Scope, Totals, amount_in, totals};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct BookingId(i64);

pub struct Purchase<'a> {
    pub tool: &'a ToolRef,
    pub charge: &'a Charge,
    pub budget: &'a BudgetId,
    /// `None` for a call by hand.
    pub session: Option<&'a SessionId>,
}

/// A moment, and the starts of its local day and month, in epoch milliseconds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Periods {
    pub now: i64,
    pub day: i64,
    pub month: i64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Booked {
    pub at: i64,
    pub tool: ToolRef,
    pub charge: Charge,
    pub spender: Spender,
}

impl Store {
    /// What all processes have spent on `server`, this day and this month.
    pub fn spent(&self, server: &str, periods: Periods) -> Result<(Amount, Amount), Problem> {
        spent(server, periods, |scope| self.totals(scope))
    }

    /// What has been spent from this budget since it was last reset, by server.
    pub fn spent_from(&self, budget: &BudgetId) -> Result<BTreeMap<String, Charge>, Problem> {
        self.totals(Scope::CallsOfBudget(&budget.0))
    }

    /// The bookings stay, and still count for their days.
    pub fn reset_budget(&self, budget: &BudgetId) -> Result<(), Problem> {
        self.execute("UPDATE bookings SET budget_id = NULL WHERE budget_id = ?1", [&budget.0])
    }

    /// Books the purchase if `accepts` what has been spent on its server. No other process can book
    /// between the two, and the booking is on disk when this returns.
    pub fn book_if(
        &self,
        purchase: &Purchase<'_>,
        periods: Periods,
        accepts: impl FnOnce(PeriodAmounts) -> bool,
    ) -> Result<Option<BookingId>, Problem> {
        let Purchase { tool, charge, budget, session } = purchase;
        self.write(|db| {
            let (day, month) = spent(&tool.server, periods, |scope| totals(db, scope))?;
            let of_budget = totals(db, Scope::CallsOfBudget(&budget.0))?;
            let chat = of_budget.get(&tool.server).map_or(Amount::ZERO, |it| it.amount);
            if !accepts(PeriodAmounts { chat, day, month }) {
                return Ok(None);
            }
            let amount = charge.amount.to_string();
            let session = session.map(|id| &id.0);
            db.execute(
                "INSERT INTO bookings (at, server, tool, amount, unit, session_id, budget_id)
                 VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
                params![
                    periods.now,
                    tool.server,
                    tool.name,
                    amount,
                    charge.unit.0,
                    session,
                    budget.0
                ],
            )?;
            Ok(Some(BookingId(db.last_insert_rowid())))
        })
    }

    /// Cancels the booking of a call that was not sent after all.
    pub fn cancel_booking(&self, id: BookingId) -> Result<(), Problem> {
        self.execute("DELETE FROM bookings WHERE id = ?1", [id.0])
    }

    /// Oldest first.
    pub fn bookings_since(&self, at: i64) -> Result<Vec<Booked>, Problem> {
        let query = "SELECT amount, unit, at, server, tool, session_id, title
                     FROM bookings LEFT JOIN sessions ON sessions.id = session_id
                     WHERE at >= ?1 ORDER BY at, bookings.id";
        self.rows(query, [at], booked_of)
    }
}

/// This day's and this month's.
fn spent<E>(
    server: &str,
    periods: Periods,
    totals: impl Fn(Scope<'_>) -> Result<Totals, E>,
) -> Result<(Amount, Amount), E> {
    let since = |at| totals(Scope::CallsSince { server, at }).map(|it| amount_in(&it));
    Ok((since(periods.day)?, since(periods.month)?))
}

pub(crate) fn amount_of(row: &Row<'_>) -> rusqlite::Result<Amount> {
    let read = row.get::<_, String>(0)?.parse::<Amount>();
    read.map_err(|error| rusqlite::Error::FromSqlConversionFailure(0, Type::Text, error.into()))
}

pub(crate) fn booked_of(row: &Row<'_>) -> rusqlite::Result<Booked> {
    Ok(Booked {
        at: row.get("at")?,
        tool: ToolRef { server: row.get("server")?, name: row.get("tool")? },
        charge: Charge { amount: amount_of(row)?, unit: Unit(row.get("unit")?) },
        spender: match (row.get("session_id")?, row.get("title")?) {
            (Some(id), Some(title)) => Spender::Chat { id: SessionId(id), title },
            (Some(_), None) => Spender::Deleted,
            (None, _) => Spender::ByHand,
        },
    })
}
