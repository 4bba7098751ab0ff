//! A server's Budget page, and the prices of models.

use hermes_protocol::{BudgetDraft, Expected, ModelPriceDraft, PriceDraft};

use super::Editor;
use super::servers::{SECTION, entry, entry_mut};
use crate::keys::provider::PRICES;
use crate::server::{BUDGET_KEYS, COSTS, LIMITS, UNIT, check_key, read_range};
use crate::yaml::{Map, Value, to_flow};
use crate::{Result, invalid, model_prices};

impl Editor {
    /// Unreadable values are shown as written, so that they can be fixed on that page.
    pub fn budget_draft(&self, name: &str) -> Result<BudgetDraft> {
        Ok(draft_of(entry(&self.read()?.root, name)?))
    }

    /// Rewrites only the values that the user has changed.
    pub fn save_budget(&self, name: &str, draft: &BudgetDraft) -> Result<()> {
        self.change(&format!("{SECTION}.{name}.{COSTS}"), |snapshot, _| {
            let entry = entry_mut(&mut snapshot.root, name)?;
            let old = draft_of(entry);
            let costs = costs_of(&draft.prices, entry.get(COSTS));
            if !costs.is_empty() || entry.get(COSTS).is_some_and(|it| *it != Value::empty_map()) {
                entry.put(COSTS, (!costs.is_empty()).then_some(Value::Map(costs)));
            }
            let keys = [UNIT, LIMITS[0], LIMITS[1], LIMITS[2]];
            for (key, (new, old)) in keys.iter().zip(texts(draft).into_iter().zip(texts(&old))) {
                if new != old || check_key(entry, key, &snapshot.variables).is_err() {
                    entry.put(key, typed(new));
                }
            }
            BUDGET_KEYS.iter().try_for_each(|key| check_key(entry, key, &snapshot.variables))
        })
    }

    pub fn set_model_price(&self, draft: &ModelPriceDraft) -> Result<()> {
        let ModelPriceDraft { model, input, output, cache_read, cache_write } = draft;
        let model = model.trim();
        let mut rates = Value::Null;
        if model.is_empty() {
            return Err(invalid("model", Expected::Text));
        }
        for (rate, text) in PRICES.names().zip([input, output, cache_read, cache_write]) {
            rates.put(rate, typed(text));
        }
        self.change(model_prices::SECTION, |snapshot, _| {
            let path = [model_prices::SECTION, model];
            if rates.is_null() {
                snapshot.root.remove_at(&path);
            } else {
                model_prices::read_one(model, &rates)?;
                *snapshot.root.slot_at(&path) = rates;
            }
            Ok(())
        })
    }
}

fn texts(draft: &BudgetDraft) -> [&String; 4] {
    [&draft.unit, &draft.chat_limit, &draft.daily_limit, &draft.monthly_limit]
}

fn typed(text: &str) -> Option<Value> {
    Some(text.trim()).filter(|text| !text.is_empty()).map(Value::unquoted)
}

fn shown(value: Option<&Value>) -> String {
    match value {
        Some(Value::List(ends)) if ends.len() == 2 => {
            format!("{}-{}", shown(ends.first()), shown(ends.last()))
        }
        Some(value) => value.as_str().map_or_else(|| to_flow(value), str::to_owned),
        None => String::new(),
    }
}

fn draft_of(entry: &Value) -> BudgetDraft {
    let prices = entry.get(COSTS).into_iter().flat_map(Value::entries);
    let [chat_limit, daily_limit, monthly_limit] = LIMITS.map(|key| shown(entry.get(key)));
    BudgetDraft {
        prices: prices.map(|(tool, written)| price_draft(tool, written)).collect(),
        unit: shown(entry.get(UNIT)),
        chat_limit,
        daily_limit,
        monthly_limit,
    }
}

/// A map with an unknown key is shown whole, so that saving cannot drop a price unnoticed.
fn price_draft(tool: &str, written: &Value) -> PriceDraft {
    let is_ours = written.entries().all(|(key, _)| key == "credits" || key == "note");
    let (price, note) = match written.get("credits").filter(|_| is_ours) {
        Some(credits) => (shown(Some(credits)), shown(written.get("note"))),
        None => (shown(Some(written)), String::new()),
    };
    PriceDraft { tool: tool.to_owned(), price, note }
}

fn costs_of(prices: &[PriceDraft], old: Option<&Value>) -> Map {
    let priced = prices.iter().filter(|draft| !draft.price.trim().is_empty());
    let mut costs: Map = priced
        .map(|draft| {
            let before = old.and_then(|old| old.get(&draft.tool));
            let same = before.filter(|before| price_draft(&draft.tool, before) == *draft);
            (draft.tool.clone(), same.cloned().unwrap_or_else(|| price_of(draft)))
        })
        .collect();
    // The page lists tools in the server's order, which is no reason to move lines.
    let order = old.and_then(Value::as_map);
    costs.sort_by_cached_key(|tool, _| {
        order.and_then(|old| old.get_index_of(tool)).unwrap_or(usize::MAX)
    });
    costs
}

fn price_of(draft: &PriceDraft) -> Value {
    let text = Value::text(draft.price.trim());
    let credits = match read_range(&text) {
        Some((low, high)) if low == high => Value::bare(high),
        Some((low, high)) => Value::List(vec![Value::bare(low), Value::bare(high)]),
        None => text,
    };
    match draft.note.trim() {
        "" => credits,
        note => {
            Value::Map(Map::from([("credits".into(), credits), ("note".into(), Value::text(note))]))
        }
    }
}
