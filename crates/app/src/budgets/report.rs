//! The meters, the Budgets page, and the editing of prices.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hermes_protocol::{
    Amount, BudgetDraft, BudgetReport, ChatBudget, ChatUsage, Expected, Meter, ModelPriceDraft,
    PeriodAmounts, Problem, Session, SessionId, Share, Spender, Spending, Unit, Usage,
};
use hermes_store::Booked;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

use super::{Budgets, periods_at, start_of};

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
        let account = session.map(|id| self.contexts.account_of(id)).transpose()?;
        let totals = account.as_ref().map(|it| self.totals_of(&it.budget)).unwrap_or_default();
        let usage = account.map(|it| self.usage_of(&it)).transpose()?.unwrap_or_default();
        let model_limit = self.config.current().settings.preferences.chat_cost_limit;
        Ok(ChatBudget { meters: self.meters(totals)?, usage, model_limit })
    }

    /// The last `days` local days, today included.
    pub fn report(&self, days: u32) -> Result<BudgetReport, Problem> {
        let store = self.database.store()?;
        let days = Days::last(days, &self.config.now())?;
        let mut by_unit: BTreeMap<Unit, Vec<Booked>> = BTreeMap::new();
        for booked in store.bookings_since(days.start())? {
            by_unit.entry(booked.charge.unit.clone()).or_default().push(booked);
        }
        let sessions = store.sessions_used_since(days.start(), MAX_CHATS)?.into_iter();
        let chats = sessions.filter(|session| session.usage != Usage::default());
        Ok(BudgetReport {
            from: days.dates[0].to_string(),
            to: days.dates[days.dates.len() - 1].to_string(),
            meters: self.meters(BTreeMap::new())?,
            spending: by_unit.into_iter().map(|(unit, all)| spending(unit, &all, &days)).collect(),
            chats: chats
                .map(|Session { id, title, usage, .. }| ChatUsage { id, title, usage })
                .collect(),
        })
    }

    /// One row for each booking. The byte-order mark is what tells Excel that it is UTF-8.
    pub fn csv(&self, days: u32) -> Result<Vec<u8>, Problem> {
        let days = Days::last(days, &self.config.now())?;
        let mut rows =
            vec![["time", "server", "tool", "amount", "unit", "chat_id", "chat"].map(String::from)];
        for Booked { at, tool, charge, spender } in
            self.database.store()?.bookings_since(days.start())?
        {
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
    fn meters(&self, mut totals: BTreeMap<String, (Amount, Unit)>) -> Result<Vec<Meter>, Problem> {
        let mut all = Vec::new();
        for (server, budget) in self.supervisor.budgets() {
            let paid = totals.remove(&server).map(|(total, _)| total);
            if budget.is_paid() || paid.is_some() {
                all.push((server, paid.unwrap_or_default(), budget.unit, budget.limits));
            }
        }
        for (server, (paid, unit)) in totals {
            all.push((server, paid, unit, PeriodAmounts::default()));
        }
        let periods = periods_at(&self.config.now());
        let meter = |(server, chat, unit, limits): (String, _, _, _)| {
            let (day, month) = self.database.store()?.spent(&server, periods)?;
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
