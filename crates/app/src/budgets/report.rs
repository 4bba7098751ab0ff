//! The meters, the Budgets page, and the editing of prices.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hermes_protocol::{
    Amount, BUILT_IN_PAYEE, BudgetDraft, BudgetId, BudgetPeriod, BudgetReport, Charge, ChatBudget,
    ChatUsage, Expected, Meter, ModelPriceDraft, PeriodAmounts, Problem, Session, SessionId, Share,
    Spender, Spending, Unit, Usage,
};
use hermes_store::Booked;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

use super::{Budgets, start_of};

const MAX_DAYS: u32 = 366;
const MAX_CHATS: u32 = 200;

/// The local days of a report, oldest first.
struct Days {
    dates: Vec<Date>,
    zone: TimeZone,
}

impl Budgets {
    /// `None` is a chat that has not begun.
    pub fn of_chat(&self, session: Option<&SessionId>) -> Result<ChatBudget, Problem> {
        let model_limit = self.cost_limits(session).chat;
        let Some(account) = session.map(|id| self.contexts.account_of(id)).transpose()? else {
            let meters = self.meters(BTreeMap::new())?;
            return Ok(ChatBudget { meters, usage: Usage::default(), model_limit });
        };
        let store = self.ledger()?;
        let mut usage = match account.saved_chat() {
            Some(_) => store.usage_of(&account.budget)?,
            None => *self.usage_by_hand.lock(),
        };
        // The limit goes by the bookings, which also hold the requests that saved no reply.
        let booked =
            store.model_cost(&self.model_budget(&account), BudgetPeriod::Chat, self.periods())?;
        usage.cost = if booked.is_zero() { usage.cost } else { Some(booked) };
        let meters = self.meters(store.spent_from(&self.tool_budget(&account))?)?;
        Ok(ChatBudget { meters, usage, model_limit })
    }

    /// The last `days` local days, today included.
    pub fn report(&self, days: u32) -> Result<BudgetReport, Problem> {
        let store = self.ledger()?;
        let days = Days::last(days, &self.config.now())?;
        let mut by_unit: BTreeMap<Unit, Vec<Booked>> = BTreeMap::new();
        for booked in store.bookings_since(days.start())? {
            by_unit.entry(booked.charge.unit.clone()).or_default().push(booked);
        }
        let sessions = store.sessions_used_since(days.start(), MAX_CHATS)?.into_iter();
        let chats = sessions.filter(|session| session.usage != Usage::default());
        let requests = store.model_costs_since(days.start())?;
        let in_period = |period| store.model_cost(&BudgetId(String::new()), period, self.periods());
        let (day, month) = (in_period(BudgetPeriod::Day)?, in_period(BudgetPeriod::Month)?);
        Ok(BudgetReport {
            models: (!requests.is_empty()).then(|| spending(Unit::dollars(), &requests, &days)),
            model_meter: Meter {
                server: "Models".to_owned(),
                unit: Unit::dollars(),
                used: PeriodAmounts { chat: Amount::ZERO, day, month },
                limits: self.cost_limits(None),
            },
            from: days.dates[0].to_string(),
            to: days.dates[days.dates.len() - 1].to_string(),
            meters: self.meters(BTreeMap::new())?,
            spending: by_unit.into_iter().map(|(unit, all)| spending(unit, &all, &days)).collect(),
            chats: chats
                .map(|Session { id, title, usage, .. }| ChatUsage { id, title, usage })
                .collect(),
        })
    }

    /// One row for each paid call and each request. The byte-order mark is what tells Excel that it
    /// is UTF-8.
    pub fn csv(&self, days: u32) -> Result<Vec<u8>, Problem> {
        let days = Days::last(days, &self.config.now())?;
        let mut rows =
            vec![["time", "server", "tool", "amount", "unit", "chat_id", "chat"].map(String::from)];
        let store = self.ledger()?;
        let mut all =
            [store.bookings_since(days.start())?, store.model_costs_since(days.start())?].concat();
        all.sort_by_key(|booked| booked.at);
        for Booked { at, tool, charge, spender } in all {
            let (id, title) = match spender {
                Spender::Chat { id, title } => (id.0, title),
                Spender::Deleted => (String::new(), "(deleted)".to_owned()),
                Spender::ByHand => (String::new(), "(by hand)".to_owned()),
            };
            let time = days.local(at).strftime("%Y-%m-%d %H:%M:%S").to_string();
            let amount = charge.amount.to_string();
            rows.push([time, tool.server, tool.name, amount, charge.unit.0, id, title]);
        }
        let mut csv = csv::WriterBuilder::new()
            .terminator(csv::Terminator::CRLF)
            .quote_style(csv::QuoteStyle::NonNumeric)
            .from_writer(Vec::from("\u{feff}"));
        for row in rows {
            csv.write_record(row.map(|cell| escape_formula(&cell)))
                .expect("memory takes every row");
        }
        Ok(csv.into_inner().expect("memory takes every row"))
    }

    pub fn draft(&self, server: &str) -> Result<BudgetDraft, Problem> {
        self.config.editor.budget_draft(server)
    }

    pub fn save(&self, server: &str, draft: &BudgetDraft) -> Result<(), Problem> {
        self.config.edit_policy(server, |editor| editor.save_budget(server, draft))
    }

    pub fn set_model_price(&self, draft: &ModelPriceDraft) -> Result<(), Problem> {
        self.config.edit(|editor| editor.set_model_price(draft))
    }

    /// The servers that have prices, and those that a chat with these `totals` has paid.
    fn meters(&self, mut totals: BTreeMap<String, Charge>) -> Result<Vec<Meter>, Problem> {
        let mut all = Vec::new();
        let built_in = self.config.current().settings.built_in_budget.clone();
        let built_in = built_in.map(|budget| (BUILT_IN_PAYEE.to_owned(), budget));
        for (server, budget) in self.supervisor.budgets().into_iter().chain(built_in) {
            let paid = totals.remove(&server).map(|total| total.amount);
            if budget.is_paid() || paid.is_some() {
                all.push((server, paid.unwrap_or_default(), budget.unit, budget.limits));
            }
        }
        for (server, Charge { amount: paid, unit }) in totals {
            all.push((server, paid, unit, PeriodAmounts::default()));
        }
        let store = self.ledger()?;
        let periods = self.periods();
        let meter = |(server, chat, unit, limits): (String, _, _, _)| {
            let (day, month) = store.spent(&server, periods)?;
            Ok(Meter { server, unit, used: PeriodAmounts { chat, day, month }, limits })
        };
        all.into_iter().map(meter).collect()
    }
}

impl Days {
    fn last(count: u32, now: &ZonedDateTime) -> Result<Self, Problem> {
        if !(1..=MAX_DAYS).contains(&count) {
            return Err(Problem::InvalidValue { key: "days".into(), expected: Expected::Choice });
        }
        let backwards = std::iter::successors(Some(now.date()), |day| day.yesterday().ok());
        let mut dates: Vec<Date> = backwards.take(count as usize).collect();
        dates.reverse();
        Ok(Self { dates, zone: now.time_zone().clone() })
    }

    fn start(&self) -> i64 {
        start_of(self.dates[0], &self.zone)
    }

    fn local(&self, at: i64) -> ZonedDateTime {
        Timestamp::from_millisecond(at).unwrap_or_default().to_zoned_datetime(self.zone.clone())
    }
}

fn spending(unit: Unit, bookings: &[Booked], days: &Days) -> Spending {
    let mut dated = tally(bookings, |booked| days.local(booked.at).date());
    let by_day = days.dates.iter().map(|day| {
        let (amount, calls) = dated.remove(day).unwrap_or_default();
        Share { of: day.to_string(), amount, calls }
    });
    Spending {
        unit,
        total: bookings.iter().map(|booked| booked.charge.amount).sum(),
        calls: bookings.len() as u64,
        by_day: by_day.collect(),
        by_server: ranked(tally(bookings, |booked| booked.tool.server.clone())),
        by_tool: ranked(tally(bookings, |booked| booked.tool.clone())),
        by_chat: ranked(tally(bookings, |booked| booked.spender.clone())),
    }
}

fn tally<T: Ord>(bookings: &[Booked], key: impl Fn(&Booked) -> T) -> BTreeMap<T, (Amount, u64)> {
    let mut sums: BTreeMap<T, (Amount, u64)> = BTreeMap::new();
    for booked in bookings {
        let (amount, calls) = sums.entry(key(booked)).or_default();
        (*amount, *calls) = (*amount + booked.charge.amount, *calls + 1);
    }
    sums
}

fn ranked<T>(sums: BTreeMap<T, (Amount, u64)>) -> Vec<Share<T>> {
    let shares = sums.into_iter().map(|(of, (amount, calls))| Share { of, amount, calls });
    let mut shares: Vec<_> = shares.collect();
    shares.sort_by_key(|share| Reverse(share.amount));
    shares
}

/// A spreadsheet runs a cell that starts like a formula, also after spaces. In some countries it
/// starts a new cell at each `;`, whatever the quotes say.
fn escape_formula(text: &str) -> String {
    const FORMULA_STARTS: &str = "=+-@＝＋－＠";
    let escape_part = |part: &str| {
        let first = part.chars().find(|it| !it.is_whitespace() && *it != '"');
        let mark = if first.is_some_and(|it| FORMULA_STARTS.contains(it)) { "'" } else { "" };
        format!("{mark}{part}")
    };
    text.replace(char::is_control, " ").split(';').map(escape_part).collect::<Vec<_>>().join(";")
}
