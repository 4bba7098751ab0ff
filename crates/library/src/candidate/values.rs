//! The card's fields, and what was typed into them.

use std::collections::BTreeMap;

use hermes_config::masking::refuse_mask;
use hermes_config::variables::Variables;
use hermes_config::{Config, Result, expand_tilde, invalid};
use hermes_protocol::{Expected, Problem, Secret, SetupField};
use url::Url;

use super::Candidate;
use crate::catalog::RequestedValue;

const MAX_VALUE_BYTES: usize = 16 * 1024;

/// The typed values, by variable name. They stay in memory until the server is saved.
#[derive(Clone, Default)]
pub struct SetupValues(BTreeMap<String, Secret>);

impl SetupValues {
    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(Secret::expose)
    }
}

impl Candidate {
    pub fn fields(&self, typed: &SetupValues, config: &Config) -> Vec<SetupField> {
        let field = |wanted: &RequestedValue| {
            let value = wanted.value(typed, &config.snapshot.variables);
            let RequestedValue { name, prompt, help, required, secret, .. } = wanted.clone();
            let has_secret = secret && !value.is_empty();
            let value = if secret { String::new() } else { value };
            SetupField { name, prompt, help, required, secret, value, has_secret }
        };
        self.wanted.iter().map(field).collect()
    }

    /// Merges `input` into `typed` and checks all values. An empty secret keeps the earlier one.
    pub fn fill_in(
        &self,
        typed: &mut SetupValues,
        input: &BTreeMap<String, Secret>,
        config: &Config,
    ) -> Result<()> {
        for (name, value) in input {
            let wanted = self.wanted.iter().find(|it| it.name == *name);
            let wanted = wanted.ok_or_else(|| Problem::UnknownKey { key: name.clone() })?;
            let value = value.expose().trim();
            if value.len() > MAX_VALUE_BYTES || value.contains(char::is_control) {
                return Err(invalid(name, Expected::Line));
            }
            refuse_mask(name, value)?;
            if !wanted.secret || !value.is_empty() {
                typed.0.insert(name.clone(), Secret::new(value));
            }
        }
        self.wanted.iter().try_for_each(|it| it.check(&it.value(typed, &config.snapshot.variables)))
    }

    /// Whether saving would write over a value that is in `.env`.
    pub fn replaces_values(&self, typed: &SetupValues, config: &Config) -> bool {
        let variables = &config.snapshot.variables;
        self.wanted.iter().any(|it| {
            variables.file.get(&it.name).is_some_and(|old| *old != it.value(typed, variables))
        })
    }

    /// Writes the values to `.env`, except those that the environment already gives.
    pub(crate) fn assign(&self, typed: &SetupValues, variables: &mut Variables) {
        for wanted in &self.wanted {
            let value = wanted.value(typed, variables);
            if !value.is_empty() && variables.get(&wanted.name) != Some(&value) {
                variables.file.insert(wanted.name.clone(), value);
            } else if value.is_empty() {
                variables.file.remove(&wanted.name);
            }
        }
    }
}

impl RequestedValue {
    /// What was typed, or else saved earlier, or else the default.
    fn value(&self, typed: &SetupValues, variables: &Variables) -> String {
        let value = typed.get(&self.name).or(variables.filled(&self.name)).unwrap_or(&self.default);
        if self.secret {
            value.to_owned()
        } else {
            expand_tilde(value).to_string_lossy().into_owned()
        }
    }

    fn check(&self, value: &str) -> Result<()> {
        let name = self.name.clone();
        let ending = self.url_ending.trim_end_matches('/');
        if value.is_empty() {
            return if self.required { Err(Problem::ValueNeeded { name }) } else { Ok(()) };
        }
        if ending.is_empty() {
            return Ok(());
        }
        let url = Url::parse(value).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        let url = url.ok_or_else(|| invalid(&name, Expected::Url))?;
        if url.path().trim_end_matches('/').ends_with(ending) {
            return Ok(());
        }
        let suggestion = url.origin().ascii_serialization() + ending;
        Err(Problem::AddressEnding { name, ending: ending.to_owned(), suggestion })
    }
}
