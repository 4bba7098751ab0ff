//! What requests to models cost, which all processes reserve and count here.
//!
//! A request that is under way counts with its likely cost. It also keeps a margin free, in case
//! its reply is as long as it may be, so that requests cannot pass a limit together.

use std::path::{Path, PathBuf};

use hermes_protocol::{
    Amount, BudgetId, BudgetPeriod, ModelChoice, PeriodAmounts, Problem, SessionId,
};
use rusqlite::{Connection, params};

use crate::bookings::{amount_of, booked_of};
use crate::totals::{Scope, amount_in, totals};
use crate::{Booked, Periods, Store, TurnLock, lock};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ReservationId(i64);

#[derive(Debug, Clone, Copy)]
pub struct CostEstimate {
    pub likely: Amount,
    /// With a reply that few are longer than.
    pub ample: Amount,
    /// With the longest reply that the model can give.
    pub highest: Amount,
}

#[derive(Debug)]
pub enum Reserved {
    Yes {
        id: ReservationId,
        margin: CostMargin,
        /// What the request may cost if that is less than the highest, and the limit that says so.
        cap: Option<(Amount, Problem)>,
    },
    /// Requests that are under way may still need what is left.
    NotYet,
}

/// A margin counts for as long as this lock is held.
#[derive(Debug)]
pub struct CostMargin {
    _lock: TurnLock,
    path: PathBuf,
}

impl CostMargin {
    fn take(home: &Path, id: ReservationId) -> Result<Self, Problem> {
        let name = format!("request-{}", id.0);
        Ok(Self { _lock: lock::try_take(home, &name)?, path: lock::path_in(home, &name) })
    }
}

impl Drop for CostMargin {
    fn drop(&mut self) {
        let _may_be_gone = std::fs::remove_file(&self.path);
    }
}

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

    /// Reserves the likely cost, and as much of the highest as the limits leave. It fails with the
    /// problem of a limit that the likely cost would pass. No other process can reserve meanwhile.
    pub fn reserve_cost(
        &self,
        payer: &Payer<'_>,
        CostEstimate { likely, ample, highest }: CostEstimate,
        limits: PeriodAmounts,
        periods: Periods,
    ) -> Result<Reserved, Problem> {
        self.write_without_notice(|db| {
            let margins = self.live_margins(db)?;
            let mut allowed = highest.max(likely);
            let mut free = None;
            let mut at_limit = None;
            for period in BudgetPeriod::ALL.into_iter().filter(|it| !limits.of(*it).is_zero()) {
                let used = amount_in(&totals(db, scope_of(payer.budget, period, periods))?);
                let limit = limits.of(period);
                if used >= limit || used + likely > limit {
                    return Ok(Err(Problem::cost_limit_reached(period, used, limit)));
                }
                let left = limit.less(used);
                if left < allowed {
                    allowed = left;
                    at_limit = Some(Problem::cost_limit_reached(period, limit, limit));
                }
                let shared = margins
                    .iter()
                    .filter(|it| period != BudgetPeriod::Chat || it.1 == payer.budget.0);
                let unclaimed = left.less(shared.map(|it| it.0).sum());
                if unclaimed < free.as_ref().map_or(allowed, |(least, _)| *least) {
                    free = Some((unclaimed, Problem::cost_limit_reached(period, limit, limit)));
                }
            }
            // Requests that run side by side each take half of what the others have left.
            if let Some((free, limit)) = free.filter(|(free, _)| *free < allowed) {
                if free.half() < ample.max(likely) {
                    return Ok(Ok(Reserved::NotYet));
                }
                (allowed, at_limit) = (free.half(), Some(limit));
            }
            let id = insert(db, payer, likely, None, periods.now)?;
            let margin = match CostMargin::take(self.home(), id) {
                Ok(margin) => margin,
                Err(problem) => return remove(db, Some(id)).map(|()| Err(problem)),
            };
            let row = params![id.0, payer.budget.0, allowed.less(likely).to_string()];
            db.execute("INSERT INTO cost_margins VALUES (?1, ?2, ?3)", row)?;
            Ok(Ok(Reserved::Yes { id, margin, cap: at_limit.map(|it| (allowed, it)) }))
        })?
    }

    /// Each with its budget. That of a process that has ended is given up.
    fn live_margins(&self, db: &Connection) -> rusqlite::Result<Vec<(Amount, String)>> {
        let mut statement = db.prepare_cached("SELECT amount, budget_id, id FROM cost_margins")?;
        let rows =
            statement.query_map([], |row| Ok((amount_of(row)?, row.get(1)?, row.get(2)?)))?;
        let mut live = Vec::new();
        for (amount, budget, id) in rows.collect::<Result<Vec<_>, _>>()? {
            match CostMargin::take(self.home(), ReservationId(id)) {
                Err(Problem::ChatBusy) => live.push((amount, budget)),
                _ => drop(db.execute("DELETE FROM cost_margins WHERE id = ?1", [id])?),
            }
        }
        Ok(live)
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
            remove(db, reservation)?;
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

fn remove(db: &Connection, reservation: Option<ReservationId>) -> rusqlite::Result<()> {
    db.execute("DELETE FROM model_costs WHERE id = ?1", [reservation.map(|it| it.0)]).map(drop)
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
