//! What chats spend: the running totals, and the booking of each paid call.

mod report;

use std::collections::BTreeMap;
use std::sync::Arc;

use derive_new::new;
use hermes_agent::Refund;
use hermes_mcp::Supervisor;
use hermes_protocol::{
    Amount, BudgetId, Charge, Event, PeriodAmounts, Problem, Session, Spender, ToolRef, Unit, Usage,
};
use hermes_store::{Periods, Purchase};
use jiff::ZonedDateTime;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use parking_lot::Mutex;

use crate::chat_contexts::Account;
use crate::{ChatContexts, Database, Events, LiveConfig};

type Totals = BTreeMap<(BudgetId, String), (Amount, Unit)>;

#[derive(new)]
pub struct Budgets {
    config: Arc<LiveConfig>,
    contexts: Arc<ChatContexts>,
    database: Arc<Database>,
    events: Events,
    supervisor: Supervisor,
    /// By budget and server. These totals end with the program; those of the days are in SQLite.
    #[new(default)]
    totals: Mutex<Totals>,
    /// What servers have had the model do during calls from the inspector, which save no message.
    #[new(default)]
    usage_by_hand: Mutex<Usage>,
}

impl Budgets {
    /// What has been spent from this budget, by server.
    fn totals_of(&self, budget: &BudgetId) -> BTreeMap<String, (Amount, Unit)> {
        let totals = self.totals.lock();
        let own = totals.iter().filter(|((owner, _), _)| owner == budget);
        own.map(|((_, server), total)| (server.clone(), total.clone())).collect()
    }

    /// Counts again what a run has booked, since it may have begun in an earlier process.
    pub fn restore_run(&self, chat: &Session) -> Result<(), Problem> {
        let store = self.database.store()?;
        let chats = store.sessions_of_run(&chat.id)?;
        let mut totals = self.totals.lock();
        totals.retain(|(budget, _), _| *budget != chat.budget_id);
        for booked in store.bookings_since(chat.created_at)? {
            if matches!(&booked.spender, Spender::Chat { id, .. } if chats.contains(id)) {
                let Charge { amount, unit } = booked.charge;
                let key = (chat.budget_id.clone(), booked.tool.server);
                totals.entry(key).or_insert((Amount::ZERO, unit)).0 += amount;
            }
        }
        Ok(())
    }

    pub(crate) fn add_usage_by_hand(&self, usage: Usage) {
        *self.usage_by_hand.lock() += usage;
    }

    pub(crate) fn usage_of(&self, account: &Account) -> Result<Usage, Problem> {
        match account.saved_chat() {
            Some(_) => self.database.store()?.usage_of(&account.budget),
            None => Ok(*self.usage_by_hand.lock()),
        }
    }

    /// What a server has spent follows it to its new name.
    pub(crate) fn move_spending(&self, old: &str, new: &str) -> Result<(), Problem> {
        let mut totals = self.totals.lock();
        let moved: Vec<_> = totals.extract_if(.., |(_, server), _| server == old).collect();
        for ((budget, _), (amount, unit)) in moved {
            totals.entry((budget, new.to_owned())).or_insert((Amount::ZERO, unit)).0 += amount;
        }
        self.database.store()?.rename_server(old, new)
    }

    /// The lock keeps this process's other calls out, and the transaction those of all others.
    pub(crate) fn book_if(
        self: &Arc<Self>,
        account: &Account,
        tool: &ToolRef,
        charge: &Charge,
        accepts: &mut dyn FnMut(PeriodAmounts) -> bool,
    ) -> Result<Option<Refund>, Problem> {
        let store = self.database.store()?;
        let key = (account.budget.clone(), tool.server.clone());
        let purchase = Purchase { tool, charge, session: account.saved_chat() };
        let mut totals = self.totals.lock();
        let chat = totals.get(&key).map_or(Amount::ZERO, |(total, _)| *total);
        let accepts = |(day, month)| accepts(PeriodAmounts { chat, day, month });
        let Some(id) = store.book_if(&purchase, periods_at(&self.config.now()), accepts)? else {
            return Ok(None);
        };
        totals.insert(key.clone(), (chat + charge.amount, charge.unit.clone()));
        self.events.send(Event::SpendingChanged);

        let budgets = self.clone();
        let amount = charge.amount;
        Ok(Some(Box::new(move || {
            let mut totals = budgets.totals.lock();
            // A booking that cannot be taken back stays counted, which errs on the safe side.
            let is_undone = store.cancel_booking(id).is_ok();
            if let Some((total, _)) = totals.get_mut(&key).filter(|_| is_undone) {
                *total = total.less(amount);
                budgets.events.send(Event::SpendingChanged);
            }
            is_undone
        })))
    }
}

pub fn periods_at(now: &ZonedDateTime) -> Periods {
    let today = now.date();
    let zone = now.time_zone();
    Periods {
        now: now.timestamp().as_millisecond(),
        day: start_of(today, zone),
        month: start_of(today.first_of_month(), zone),
    }
}

/// Where clocks skip midnight, this is the day's first moment.
pub fn start_of(day: Date, zone: &TimeZone) -> i64 {
    day.to_zoned_datetime(zone.clone()).map_or(0, |start| start.timestamp().as_millisecond())
}
