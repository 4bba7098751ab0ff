//! What chats spend: the booking of each paid call, and of each request to a model.

mod models;
mod renames;
mod report;

use std::sync::Arc;

use derive_new::new;
use hermes_agent::Refund;
use hermes_config::keys::settings as key;
use hermes_mcp::Supervisor;
use hermes_protocol::{BudgetId, Charge, Event, PeriodAmounts, Problem, SessionId, ToolRef, Usage};
use hermes_store::{Periods, Purchase};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use parking_lot::Mutex;

pub(crate) use self::models::Reservation;
use crate::chat_contexts::Account;
use crate::{ChatContexts, Database, Events, LiveConfig};

#[derive(new)]
pub struct Budgets {
    config: Arc<LiveConfig>,
    contexts: Arc<ChatContexts>,
    database: Arc<Database>,
    events: Events,
    projects: Arc<crate::Projects>,
    supervisor: Supervisor,
    #[new(default)]
    cost_cap: Mutex<Option<models::CostCap>>,
    /// It marks the totals that end with the program.
    #[new(value = "format!(\"{} {}\", std::process::id(), Timestamp::now())")]
    process: String,
    /// What servers have had the model do during calls from the inspector, which save no message.
    #[new(default)]
    usage_by_hand: Mutex<Usage>,
}

impl Budgets {
    /// Starts anew what the chat has spent on paid tools.
    pub fn reset(&self, session: &SessionId) -> Result<(), Problem> {
        if !self.contexts.is_typed_by_person() {
            return Err(Problem::OnlyForPeople { command: "/budget reset".to_owned() });
        }
        let account = self.contexts.account_of(session)?;
        self.database.store()?.reset_budget(&self.tool_budget(&account))?;
        self.events.send(Event::SpendingChanged);
        Ok(())
    }

    /// The inspector's totals end with the program.
    fn model_budget(&self, account: &Account) -> BudgetId {
        match account.saved_chat() {
            Some(_) => account.budget.clone(),
            None => self.in_this_process(&account.budget),
        }
    }

    /// A run keeps its total in any case, since a restart must not give it more to spend.
    fn tool_budget(&self, account: &Account) -> BudgetId {
        let resets = self.config.current().get(key::RESET_ON_RESTART)
            && self.contexts.platform_of_run(&account.chat).is_none();
        if resets { self.in_this_process(&account.budget) } else { self.model_budget(account) }
    }

    fn in_this_process(&self, budget: &BudgetId) -> BudgetId {
        BudgetId(format!("{} {}", budget.0, self.process))
    }

    pub(crate) fn add_usage_by_hand(&self, usage: Usage) {
        *self.usage_by_hand.lock() += usage;
    }

    pub(crate) fn book_if(
        &self,
        account: &Account,
        tool: &ToolRef,
        charge: &Charge,
        accepts: &mut dyn FnMut(PeriodAmounts) -> bool,
    ) -> Result<Option<Refund>, Problem> {
        let store = self.ledger()?;
        let budget = &self.tool_budget(account);
        let tool = &ToolRef { server: tool.payee().to_owned(), name: tool.name.clone() };
        let purchase = Purchase { tool, charge, budget, session: account.saved_chat() };
        let Some(id) = store.book_if(&purchase, self.periods(), accepts)? else { return Ok(None) };
        let events = self.events.clone();
        events.send(Event::SpendingChanged);
        Ok(Some(Box::new(move || {
            // A booking that cannot be taken back stays counted, which errs on the safe side.
            store.cancel_booking(id).inspect(|()| events.send(Event::SpendingChanged)).is_ok()
        })))
    }

    fn periods(&self) -> Periods {
        periods_at(&self.config.now())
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
