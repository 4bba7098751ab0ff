//! Choosing the default model, without losing what `model` said about the one before.

use hermes_protocol::{Expected, ModelChoice};

use super::Providers;
use super::change::{
    ENDPOINT_FIELDS, clear_endpoint, entry_path, find, free_entry_name, remove_field, set_api_mode,
    set_field,
};
use super::entry::{API_MODE, Block, CONTEXT, KEY_ENV, Provider, URL};
use super::read::CUSTOM;
use crate::snapshot::Snapshot;
use crate::yaml::Value;
use crate::{Result, invalid};

pub(crate) fn set_default(snapshot: &mut Snapshot, choice: &ModelChoice) -> Result<()> {
    let model = choice.model.trim();
    if model.is_empty() {
        return Err(invalid("model.default", Expected::Text));
    }
    let chosen = find(snapshot, &choice.provider)?;
    let providers = Providers::read(snapshot);
    let old_model = providers.model_id();
    let context = providers.model.field(CONTEXT).map(|(_, length)| length.clone());
    let is_same_provider = chosen.overrides.is_some();
    let is_same_model = providers.is_default(&chosen) && old_model.as_deref() == Some(model);
    let context = old_model.zip(context).filter(|_| !is_same_model);
    let mut id = chosen.id.clone();
    let mut home_of_old = entry_path(&chosen).filter(|_| is_same_provider);
    // An unnamed endpoint that stays the default has no entry yet in which to keep the old model's
    // context size.
    if !is_same_provider || (home_of_old.is_none() && context.is_some()) {
        home_of_old = described_by_model(&providers).and_then(|old| preserve(snapshot, &old));
        if let Some(path) = home_of_old.as_ref().filter(|_| is_same_provider) {
            id = format!("{CUSTOM}:{}", path[1]);
        }
        clear_endpoint(snapshot);
    }
    if let Some((old_model, length)) = context {
        remove_field(snapshot.root.slot("model"), CONTEXT);
        if let Some(path) = home_of_old {
            remember_context(snapshot, path, &old_model, length);
        }
    }
    let block = snapshot.root.slot("model");
    set_field(block, &["default", "model"], Value::text(model));
    *block.slot("provider") = Value::text(id);
    Ok(())
}

/// The provider that the keys of `model` apply to. An address and a key that apply to none that
/// we support count as a bare endpoint, so that the key is kept.
fn described_by_model(providers: &Providers) -> Option<Provider> {
    let default = providers.default_id.as_ref().and_then(|id| providers.find(id).ok());
    default.filter(|provider| provider.overrides.is_some()).cloned().or_else(|| {
        let bare = providers.bare_endpoint();
        (bare.key_block().is_some() && providers.model.field(URL).is_some()).then_some(bare)
    })
}

/// Copies what `model` says about `old` to its entry, and returns where that is or would be.
fn preserve(snapshot: &mut Snapshot, old: &Provider) -> Option<Vec<String>> {
    let overrides = old.overrides.as_ref()?;
    let variables = &snapshot.variables;
    let is_own_endpoint = overrides.field(URL).is_some()
        && match old.preset {
            Some(preset) => !old.url(variables).is_ok_and(|url| url == preset.base_url),
            None => old.entry.is_none(),
        };
    let mode = old.api_mode(variables).ok();
    let is_implied = |field| {
        field == URL || (field == API_MODE && old.preset.is_some_and(|p| Some(p.api_mode) == mode))
    };
    let fields = ENDPOINT_FIELDS.into_iter().filter(|field| is_own_endpoint || !is_implied(*field));
    let fields = fields.filter_map(|field| Some((field, overrides.field(field)?.1.clone())));
    if !is_own_endpoint {
        let path = entry_path(old)?;
        fields.for_each(|(field, value)| set_field(snapshot.root.slot_at(&path), field, value));
        return Some(path);
    }
    let providers = Providers::read(snapshot);
    let mut entry = Value::empty_map();
    *entry.slot("name") = Value::Text(providers.bare_endpoint().label);
    fields.for_each(|(field, value)| set_field(&mut entry, field, value));
    entry.put("default_model", providers.model_id().map(Value::Text));
    let mut name = CUSTOM.to_owned();
    // This is a preset behind a proxy, so the config already allows the preset's key to go there.
    if let Some(preset) = old.preset {
        name = format!("{}-{CUSTOM}", preset.id);
        set_api_mode(&mut entry, mode.unwrap_or(preset.api_mode));
        if old.key_block().is_none() && matches!(old.key(variables), Ok(Some(_))) {
            entry.put(KEY_ENV[0], old.key_variable(variables).map(Value::Text));
        }
    }
    let path = vec!["providers".to_owned(), free_entry_name(snapshot, &name)];
    *snapshot.root.slot_at(&path) = entry;
    Some(path)
}

/// `model.context_length` describes one model, so it moves to that model's own settings.
fn remember_context(snapshot: &mut Snapshot, path: Vec<String>, model: &str, length: Value) {
    let entry = snapshot.root.slot_at(&path);
    if entry.get("models").and_then(Value::as_map).is_none() {
        let block = Block { path, value: entry.clone() };
        let listed = block.models().into_iter().map(|(id, settings)| {
            (id.to_owned(), Value::Map(settings.as_map().cloned().unwrap_or_default()))
        });
        *entry.slot("models") = Value::Map(listed.collect());
    }
    *entry.slot_at(&["models", model, CONTEXT[0]]) = length;
}
