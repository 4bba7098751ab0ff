//! Every total equals the sum of its bookings, whatever subtotals have been saved on the way.

use hermes_protocol::{
    Amount, BudgetId, BudgetPeriod, Charge, ModelChoice, PeriodAmounts, ToolRef, Unit,
};
use hermes_store::{CostEstimate, Payer, Periods, Purchase, Reserved};
use rusqlite::Connection;
use tempfile::tempdir;

use crate::{open, options};

const HOUR: i64 = 3_600_000;
const DAY: i64 = 24 * HOUR;
const MONTH: i64 = 3 * DAY;
const AMOUNTS: [&str; 5] = ["0.1", "0.2", "3", "0.000000001", "0.00012345678901234567"];
const SERVERS: [&str; 2] = ["maps", "mail"];

/// One booking, as the test keeps it.
struct Entry<Id> {
    id: Option<Id>,
    at: i64,
    server: &'static str,
    budget: Option<usize>,
    amount: Amount,
}

fn sums<Id>(entries: &[Entry<Id>], server: &str, budget: usize, periods: Periods) -> PeriodAmounts {
    let sum = |counts: &dyn Fn(&Entry<Id>) -> bool| {
        entries.iter().filter(|it| it.server == server && counts(it)).map(|it| it.amount).sum()
    };
    PeriodAmounts {
        chat: sum(&|it| it.budget == Some(budget)),
        day: sum(&|it| it.at >= periods.day),
        month: sum(&|it| it.at >= periods.month),
    }
}

#[test]
fn totals_stay_exact_through_refunds_settling_deletion_and_changes_of_month_and_zone() {
    let home = tempdir().unwrap();
    let stores = [0, 1].map(|_| open(home.path()).unwrap());
    let db = Connection::open(stores[0].path()).unwrap();
    let chats = [0, 1].map(|_| stores[0].create_session("x", &options()).unwrap());
    let model = ModelChoice { provider: "p".into(), model: "m".into() };
    let mut random = fastrand::Rng::with_seed(22);
    let mut calls = Vec::new();
    let mut requests = Vec::new();
    let mut now = 100 * MONTH;
    let mut offset = 0;
    let mut rounds_with_subtotals = 0;
    for round in 0..1200 {
        let store = &stores[random.usize(..2)];
        now += random.i64(0..HOUR / 6);
        let start_of = |length: i64| (now + offset) / length * length - offset;
        let periods = Periods { now, day: start_of(DAY), month: start_of(MONTH) };
        let chat = random.usize(..2);
        let budget: &BudgetId = &chats[chat].budget_id;
        let session = Some(&chats[chat].id);
        let server = SERVERS[usize::from(random.u8(..4) == 0)];
        let mut any_amount = || random.choice(AMOUNTS).unwrap().parse::<Amount>().unwrap();
        let [amount, likely, cost] = [0; 3].map(|_| any_amount());

        let tool = &ToolRef { server: server.into(), name: "tool".into() };
        let charge = &Charge { amount, unit: Unit::dollars() };
        let id = store.book_if(&Purchase { tool, charge, budget, session }, periods, |used| {
            assert_eq!(used, sums(&calls, server, chat, periods), "round {round}");
            true
        });
        calls.push(Entry { id: id.unwrap(), at: now, server, budget: Some(chat), amount });

        // A limit lets a request through if it is just enough, and not if it is a little less.
        let payer = Payer { budget, session, model: &model };
        let used = sums(&requests, "", chat, periods);
        let exact = PeriodAmounts {
            chat: used.chat + likely,
            day: used.day + likely,
            month: used.month + likely,
        };
        let tight = PeriodAmounts { month: exact.month.less(Amount::SMALLEST), ..exact };
        let estimate = CostEstimate { likely, ample: likely, highest: likely };
        if !tight.month.is_zero() {
            assert!(store.reserve_cost(&payer, estimate, tight, periods).is_err());
        }
        let Ok(Reserved::Yes { id, .. }) = store.reserve_cost(&payer, estimate, exact, periods)
        else {
            panic!("it fits exactly")
        };
        requests.push(Entry {
            id: Some(id),
            at: now,
            server: "",
            budget: Some(chat),
            amount: likely,
        });

        // Mostly a recent one, and now and then one that a subtotal includes.
        let reach = if random.u8(..20) == 0 { usize::MAX } else { 5 };
        let mut pick = |count: usize| count - 1 - random.usize(..reach.min(count));
        let [call, request] = [calls.len(), requests.len()].map(&mut pick);
        match random.u16(..400) {
            0..60 => store.cancel_booking(calls.remove(call).id.unwrap()).unwrap(),
            60..300 if requests[request].id.is_some() => {
                let cost = if round % 7 == 0 { Amount::ZERO } else { cost };
                store.settle_cost(&payer, requests.remove(request).id, (cost, 1), now).unwrap();
                requests.push(Entry {
                    id: None,
                    at: now,
                    server: "",
                    budget: Some(chat),
                    amount: cost,
                });
            }
            300..310 => offset = [0, -7 * HOUR, 23 * HOUR / 4][random.usize(..3)],
            310..313 => now -= HOUR,
            313 => {
                store.reset_budget(budget).unwrap();
                calls.iter_mut().for_each(|it| it.budget = it.budget.filter(|own| *own != chat));
            }
            314 => {
                store.rename_server(SERVERS[1], SERVERS[0]).unwrap();
                calls.iter_mut().for_each(|it| it.server = SERVERS[0]);
            }
            _ => {}
        }
        if round == 700 {
            store.delete_session(&chats[0].id).unwrap();
        }

        let paid = store.spent_from(budget).unwrap().get(server).map(|it| it.amount);
        let (day, month) = store.spent(server, periods).unwrap();
        let read = PeriodAmounts { chat: paid.unwrap_or_default(), day, month };
        assert_eq!(read, sums(&calls, server, chat, periods), "round {round}");
        let expected = sums(&requests, "", chat, periods);
        for period in BudgetPeriod::ALL {
            assert_eq!(store.model_cost(budget, period, periods), Ok(expected.of(period)));
        }
        let ledgers = "SELECT count(DISTINCT ledger) = 2 FROM subtotals";
        rounds_with_subtotals += db.query_row(ledgers, [], |row| row.get::<_, i32>(0)).unwrap();
    }
    assert!(rounds_with_subtotals > 600, "{rounds_with_subtotals}");
}
