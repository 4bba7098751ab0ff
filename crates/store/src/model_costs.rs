//! What requests to models cost, which all processes reserve and count here.

use hermes_protocol::{
    Amount, BudgetId, BudgetPeriod, ModelChoice, PeriodAmounts, Problem, SessionId,
};
use rusqlite::{Connection, params};

use crate::bookings::{amount_of, booked_of};
use crate::totals::{Scope, amount_in, totals};
use crate::{Booked, Periods, Store};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ReservationId(i64);

/// Whose request it is, and to which model.
pub struct Payer<'a> {
    pub budget: &'a BudgetId,
    /// `None` for a call by hand.
    pub session: Option<&'a SessionId>,
    pub model: &'a ModelChoice,
}

impl Store {
    /// Booked and reserved, in one period.
    pub fn model_cost(
        &self,
        budget: &BudgetId,
        period: BudgetPeriod,
        periods: Periods,
    ) -> Result<Amount, Problem> {
        Ok(amount_in(&self.totals(scope_of(budget, period, periods))?))
    }

    /// Reserves `likely` unless that would pass a limit, and returns that limit's problem if it
    /// would. No other process can reserve between the check and the reservation.
    pub fn reserve_cost(
        &self,
        payer: &Payer<'_>,
        likely: Amount,
        limits: PeriodAmounts,
        periods: Periods,
    ) -> Result<Result<ReservationId, Problem>, Problem> {
        self.write(|db| {
            for period in BudgetPeriod::ALL.into_iter().filter(|it| !limits.of(*it).is_zero()) {
                let used = amount_in(&totals(db, scope_of(payer.budget, period, periods))?);
                let limit = limits.of(period);
                if used >= limit || used + likely > limit {
                    return Ok(Err(Problem::cost_limit_reached(period, used, limit)));
                }
            }
            insert(db, payer, likely, None, periods.now).map(Ok)
        })
    }

    /// Books what a request has cost, in place of its reservation.
    pub fn settle_cost(
        &self,
        payer: &Payer<'_>,
        reservation: Option<ReservationId>,
        (cost, output_tokens): (Amount, u64),
        at: i64,
    ) -> Result<(), Problem> {
        self.write(|db| {
            db.execute("DELETE FROM model_costs WHERE id = ?1", [reservation.map(|it| it.0)])?;
            if !cost.is_zero() {
                insert(db, payer, cost, Some(output_tokens.try_into().unwrap_or(u32::MAX)), at)?;
            }
            Ok(())
        })
    }

    /// The cost and the output tokens of the latest few requests to this model.
    pub fn latest_costs(&self, model: &ModelChoice) -> Result<Vec<(Amount, u32)>, Problem> {
        let query =
            "SELECT amount, output_tokens FROM model_costs WHERE provider = ?1 AND model = ?2
                     AND output_tokens IS NOT NULL ORDER BY id DESC LIMIT 5";
        self.rows(query, [&model.provider, &model.model], |row| Ok((amount_of(row)?, row.get(1)?)))
    }

    /// Oldest first. The server of each is its provider, and the tool is its model.
    pub fn model_costs_since(&self, at: i64) -> Result<Vec<Booked>, Problem> {
        let query = "SELECT amount, 'USD' AS unit, at, provider AS server, cost.model AS tool,
                            session_id, title
                     FROM model_costs cost LEFT JOIN sessions ON sessions.id = session_id
                     WHERE at >= ?1 ORDER BY at, cost.id";
        self.rows(query, [at], booked_of)
    }
}

fn insert(
    db: &Connection,
    Payer { budget, session, model }: &Payer<'_>,
    amount: Amount,
    output_tokens: Option<u32>,
    at: i64,
) -> rusqlite::Result<ReservationId> {
    let (session, amount) = (session.map(|id| &id.0), amount.to_string());
    db.execute(
        "INSERT INTO model_costs (at, budget_id, session_id, provider, model, amount, output_tokens)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
        params![at, budget.0, session, model.provider, model.model, amount, output_tokens],
    )?;
    Ok(ReservationId(db.last_insert_rowid()))
}

fn scope_of(budget: &BudgetId, period: BudgetPeriod, periods: Periods) -> Scope<'_> {
    match period {
        BudgetPeriod::Chat => Scope::RequestsOfBudget(&budget.0),
        BudgetPeriod::Day => Scope::RequestsSince(periods.day),
        BudgetPeriod::Month => Scope::RequestsSince(periods.month),
    }
}
