//! The cost of requests to models: reserved before each is sent, and booked when it has ended.

use hermes_model::Listing;
use hermes_protocol::{
    Amount, BudgetId, BudgetPeriod, Ending, Event, ModelChoice, ModelPrice, ModelRequest,
    PeriodAmounts, Problem, Reply, SessionId, Usage,
};
use hermes_store::{CostEstimate, CostMargin, Payer, ReservationId, Reserved};
use jiff::Timestamp;

use super::Budgets;
use crate::models::ReadyModel;

/// A request waits for the others rather than start with less room for its reply.
const AMPLE_REPLY_TOKENS: u64 = 8192;

/// A request that may be sent. If it is never settled, its likely cost stays booked.
pub(crate) struct Reservation {
    /// `None` where there is no limit to keep.
    id: Option<ReservationId>,
    budget: BudgetId,
    session: Option<SessionId>,
    model: ModelChoice,
    input_tokens: u64,
    margin: Option<CostMargin>,
    /// The tokens that the limits leave for the reply, and the limit that a longer one would pass.
    pub cap: Option<(u64, Problem)>,
}

/// `--max-cost`.
pub(super) struct CostCap {
    left: Amount,
    /// The budget of the chat that was used last, and the total at which the cap is reached there.
    of_chat: Option<(BudgetId, Amount)>,
}

impl Reservation {
    fn payer(&self) -> Payer<'_> {
        Payer { budget: &self.budget, session: self.session.as_ref(), model: &self.model }
    }
}

impl Budgets {
    /// From now on, this process's requests to models may cost `left` in all. It raises no limit.
    pub fn cap_cost(&self, left: Amount) {
        *self.cost_cap.lock() = Some(CostCap { left, of_chat: None });
    }

    /// The cap as a limit on the chat's total, so that requests which run at once are reserved.
    fn capped_total(&self, session: &SessionId) -> Option<Amount> {
        let mut cap = self.cost_cap.lock();
        let CostCap { left, of_chat } = cap.as_mut()?;
        let budget = self.contexts.account_of(session).map(|it| self.model_budget(&it));
        let Ok(budget) = budget else { return Some(Amount::SMALLEST) };
        of_chat.take_if(|(known, _)| *known != budget);
        let total = || {
            let store = self.database.store();
            let used =
                store.and_then(|it| it.model_cost(&budget, BudgetPeriod::Chat, self.periods()));
            (budget.clone(), (used.unwrap_or_default() + *left).max(Amount::SMALLEST))
        };
        Some(of_chat.get_or_insert_with(total).1)
    }

    /// Zero is no limit. A job's own takes the place of a project's, and that of the global one.
    pub(super) fn cost_limits(&self, session: Option<&SessionId>) -> PeriodAmounts {
        let set = &self.config.current().settings.preferences;
        let own = session.and_then(|it| self.contexts.rules_of_run(it).cost_limit);
        let of_project = || {
            let chat =
                self.database.session(&self.contexts.account_of(session?).ok()?.chat).ok()?;
            self.projects.cost_limit(chat.options.folder.as_ref())
        };
        let chat = own.map(|it| it.max(Amount::SMALLEST)).or_else(of_project);
        let chat = Some(chat.unwrap_or(set.chat_cost_limit)).filter(|it| !it.is_zero());
        PeriodAmounts {
            chat: chat
                .into_iter()
                .chain(session.and_then(|it| self.capped_total(it)))
                .min()
                .unwrap_or_default(),
            day: set.daily_cost_limit,
            month: set.monthly_cost_limit,
        }
    }

    /// Fails with a problem that [`Problem::is_model_limit`] if a limit is in the way, unless the
    /// user `has_allowed` this request. `None` until other requests have ended, which may still
    /// need what is left.
    pub(crate) fn reserve(
        &self,
        session: &SessionId,
        model: &ReadyModel,
        (request, input_tokens): (ModelRequest<'_>, u64),
        has_allowed: bool,
    ) -> Result<Option<Reservation>, Problem> {
        let account = self.contexts.account_of(session)?;
        let mut reservation = Reservation {
            id: None,
            budget: self.model_budget(&account),
            session: account.saved_chat().cloned(),
            model: model.client.choice(),
            input_tokens,
            margin: None,
            cap: None,
        };
        let limits = self.cost_limits(Some(session));
        let price = self.price_of(model, input_tokens);
        let is_free = price.as_ref().is_some_and(|it| (it.input + it.output).is_zero());
        if is_free || limits == PeriodAmounts::default() {
            return Ok(Some(reservation));
        }
        // A reply is likely to be as long as the model's latest. Nothing is taken to be cached.
        let store = self.database.store()?;
        let (costs, lengths): (Vec<_>, Vec<_>) =
            store.latest_costs(&reservation.model)?.into_iter().unzip();
        let longest = model.client.longest_reply(request, input_tokens);
        let usual = u64::from(lengths.into_iter().max().unwrap_or(0)).min(longest).max(1);
        let cost_with = |price: &ModelPrice, output_tokens| {
            let input = price.input.max(price.cache_write.unwrap_or_default());
            input.for_tokens(input_tokens) + price.output.for_tokens(output_tokens)
        };
        let estimate = match (&price, costs.into_iter().max()) {
            (Some(price), _) => {
                let [likely, ample, highest] = [usual, longest.min(AMPLE_REPLY_TOKENS), longest]
                    .map(|it| cost_with(price, it));
                CostEstimate { likely, ample, highest }
            }
            // Earlier bills do not say what a token costs.
            (None, Some(likely)) => CostEstimate { likely, ample: likely, highest: likely },
            (None, None) if has_allowed => return Ok(Some(reservation)),
            (None, None) => return Err(Problem::ModelUnpriced { model: reservation.model.model }),
        };
        let limits = if has_allowed { PeriodAmounts::default() } else { limits };
        let reserved =
            store.reserve_cost(&reservation.payer(), estimate, limits, self.periods())?;
        let Reserved::Yes { id, margin, cap } = reserved else { return Ok(None) };
        reservation.id = Some(id);
        reservation.margin = Some(margin);
        reservation.cap = cap.zip(price).map(|((allowed, limit), price)| {
            (allowed.less(cost_with(&price, 0)).tokens_at(price.output), limit)
        });
        Ok(Some(reservation))
    }

    /// Gives the reply its cost, and books that. The provider's own figure wins over any price.
    pub(crate) fn settle(
        &self,
        reservation: &Reservation,
        model: &ReadyModel,
        reply: &mut Reply,
    ) -> Result<(), Problem> {
        let mut usage = reply.usage;
        // A reply that broke off is billed too, although its usage never came, or only began to.
        let broke_off = matches!(
            reply.ending,
            Ending::Stopped
                | Ending::Failed {
                    problem: Problem::StreamCut { .. } | Problem::ModelSilent { .. }
                }
        );
        let is_billed = broke_off || !reply.blocks.is_empty() || usage != Usage::default();
        if is_billed && (broke_off || usage == Usage::default()) {
            let written = serde_json::to_string(&reply.blocks).unwrap_or_default();
            usage.output_tokens = usage.output_tokens.max(written.len() as u64 / 4);
            if usage.input_tokens == 0 {
                usage.input_tokens = reservation.input_tokens;
            }
        }
        if is_billed && usage.cost.is_none() {
            reply.usage.cost =
                self.price_of(model, usage.input_tokens).map(|it| it.cost_of(&usage));
        }
        let cost = reply.usage.cost.unwrap_or_default();
        self.cost_cap.lock().iter_mut().for_each(|cap| cap.left = cap.left.less(cost));
        // A model whose price is known only from earlier bills keeps its likely cost.
        let is_unknown = is_billed && reply.usage.cost.is_none();
        if is_unknown || (cost.is_zero() && reservation.id.is_none()) {
            return Ok(());
        }
        let (payer, now) = (reservation.payer(), Timestamp::now().as_millisecond());
        self.database.store()?.settle_cost(
            &payer,
            reservation.id,
            (cost, usage.output_tokens),
            now,
        )?;
        self.events.send(Event::SpendingChanged);
        Ok(())
    }

    /// Typed prices win over the table's.
    fn price_of(&self, model: &ReadyModel, input_tokens: u64) -> Option<ModelPrice> {
        let name = model.client.choice().model;
        let config = self.config.current();
        let typed = config.settings.model_prices.iter().find(|price| price.model == name);
        let listed = |it: &Listing| it.price(&name, input_tokens, Timestamp::now());
        typed.cloned().or_else(|| listed(model.listing.as_ref()?))
    }
}
