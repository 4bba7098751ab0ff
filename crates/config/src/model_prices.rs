//! `model_prices`: what a model costs where its provider does not say.

use hermes_protocol::{ModelPrice, Problem};

use crate::Result;
use crate::keys::Fields;
use crate::keys::provider::{
    CACHE_READ_PRICE, CACHE_WRITE_PRICE, INPUT_PRICE, OUTPUT_PRICE, PRICES,
};
use crate::variables::Variables;
use crate::yaml::Value;

pub(crate) const SECTION: &str = "model_prices";

/// A model whose prices cannot be read gets a warning and no prices.
pub(crate) fn read(root: &Value, warnings: &mut Vec<Problem>) -> Vec<ModelPrice> {
    let written = root.get(SECTION).into_iter().flat_map(Value::entries);
    let read = written.map(|(model, rates)| read_one(model, rates));
    read.filter_map(|price| price.map_err(|problem| warnings.push(problem)).ok()).collect()
}

pub(crate) fn read_one(model: &str, rates: &Value) -> Result<ModelPrice> {
    let variables = Variables::default();
    let fields = Fields::named(rates, &variables, format!("{SECTION}.{model}"));
    if let Some((other, _)) = rates.entries().find(|(rate, _)| PRICES.names().all(|it| it != *rate))
    {
        return Err(Problem::UnknownKey { key: fields.full_name(other) });
    }
    Ok(ModelPrice {
        model: model.to_owned(),
        input: fields.read(INPUT_PRICE)?,
        output: fields.read(OUTPUT_PRICE)?,
        cache_read: fields.optional(CACHE_READ_PRICE)?,
        cache_write: fields.optional(CACHE_WRITE_PRICE)?,
    })
}
