//! Prices, limits and spending.

use hermes_protocol::{Amount, BudgetPeriod, ChatBudget, Meter, Price, PriceQuote, Usage, tr};

use crate::text::{aligned, one_line};

/// What a question says about the price of a call.
pub fn sentences(quote: &PriceQuote) -> Vec<String> {
    let Price { low, high, note } = &quote.price;
    let Meter { server, unit, used, limits } = &*quote.meter;
    let note = if note.is_empty() { String::new() } else { format!(" ({note})") };
    let price = match low == high {
        true => tr!("Costs about {price}{note}.", price = unit.count(*high), note),
        false => tr!("Costs {low}-{high} {unit}{note}.", low, high, unit = &unit.0, note),
    };
    let spending = quote.used_spans.iter().map(|&period| {
        let used = unit.count(used.of(period));
        let limit = limits.of(period);
        let limit = if limit.is_zero() { String::new() } else { tr!(" (limit {limit})", limit) };
        match period {
            BudgetPeriod::Chat => {
                tr!("This chat has used about {used} on '{server}'{limit}.", used, server, limit)
            }
            BudgetPeriod::Day => tr!("Today all chats have used about {used}{limit}.", used, limit),
            BudgetPeriod::Month => {
                tr!("This month all chats have used about {used}{limit}.", used, limit)
            }
        }
    });
    let passed = quote.passes.iter().map(|&period| {
        tr!(
            "This call would pass {period} of {limit}.",
            period,
            limit = unit.count(limits.of(period))
        )
    });
    [price].into_iter().chain(spending).chain(passed).collect()
}

/// `/budget` without columns, for a chat app.
pub fn chat_summary(budget: &ChatBudget) -> Vec<String> {
    let servers = budget.meters.iter().map(|meter| {
        let [chat, day, month] = BudgetPeriod::ALL.map(|period| spent(meter, period));
        tr!(
            "{server}: {chat} in this chat, {day} today, {month} this month",
            server = &meter.server,
            chat,
            day,
            month
        )
    });
    servers.chain([model_line(budget)]).collect()
}

pub fn chat_table(budget: &ChatBudget) -> Vec<String> {
    let mut lines = meter_table(&budget.meters, &BudgetPeriod::ALL);
    lines.push(model_line(budget));
    lines
}

fn model_line(budget: &ChatBudget) -> String {
    tr!("Model: {usage}", usage = usage(&budget.usage, budget.model_limit))
}

pub fn meter_table(meters: &[Meter], periods: &[BudgetPeriod]) -> Vec<String> {
    if meters.is_empty() {
        return vec!["No server has prices. Give them with `tool_costs` in config.yaml.".into()];
    }
    let heading = |period: &BudgetPeriod| match period {
        BudgetPeriod::Chat => "THIS CHAT",
        BudgetPeriod::Day => "TODAY",
        BudgetPeriod::Month => "THIS MONTH",
    };
    let mut rows =
        vec![["SERVER"].into_iter().chain(periods.iter().map(heading)).map(String::from).collect()];
    for meter in meters {
        let cells = periods.iter().map(|period| spent(meter, *period));
        rows.push([one_line(&meter.server, 40)].into_iter().chain(cells).collect());
    }
    aligned(&rows)
}

/// Such as `6 credits`, or `6 of 10 credits` under a limit.
fn spent(Meter { unit, used, limits, .. }: &Meter, period: BudgetPeriod) -> String {
    match limits.of(period) {
        limit if limit.is_zero() => unit.count(used.of(period)),
        limit => tr!("{used} of {limit}", used = used.of(period), limit = unit.count(limit)),
    }
}

pub fn usage(usage: &Usage, limit: Amount) -> String {
    let Usage { input_tokens, output_tokens, cache_read_tokens, cost, .. } = usage;
    let cost = cost.map(|cost| format!(", ${cost}")).unwrap_or_default();
    let limit = if limit.is_zero() { String::new() } else { tr!(" (limit ${limit})", limit) };
    tr!(
        "{input_tokens} tokens in ({cache_read_tokens} from the cache), {output_tokens} out{cost}{limit}",
        input_tokens,
        cache_read_tokens,
        output_tokens,
        cost,
        limit
    )
}
