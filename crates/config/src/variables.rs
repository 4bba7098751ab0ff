//! The variables that fill the `${…}` placeholders of the config.

use std::path::{MAIN_SEPARATOR_STR, Path};

use hermes_protocol::Problem;
use hermes_secrets::placeholder::{Placeholder, placeholders, variable_names};

use crate::dotenv::{self, Assignments};
use crate::text_file::TextFile;
use crate::yaml::Value;
use crate::{Home, Result, user_home};

/// The most text that the variables of a whole config may expand to.
const EXPANSION_LIMIT_MIB: usize = 4;
/// Without a limit, a file that is no `.env` at all would bury the other warnings.
const ENV_WARNING_LIMIT: usize = 10;

/// `Debug` shows nothing, since it holds secrets.
#[derive(Clone, Default, PartialEq)]
pub struct Variables {
    /// From `.env`, which wins.
    pub file: Assignments,
    pub process: Assignments,
    /// The home's profile, for `identity_header`.
    pub profile: Option<String>,
}

impl std::fmt::Debug for Variables {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Variables").finish_non_exhaustive()
    }
}

impl Variables {
    /// Reads the home's `.env`. What cannot be read of it is left out, and gives a warning.
    pub(crate) fn load(home: &Home, process: Assignments) -> (Self, Vec<Problem>) {
        let (file, warnings) = match TextFile::read(&home.env_path()) {
            Ok(env) => {
                let (assignments, errors) = dotenv::parse(&env.text);
                let errors = errors.into_iter().take(ENV_WARNING_LIMIT);
                (assignments, errors.map(|error| env.problem(error)).collect())
            }
            Err(problem) => (Assignments::new(), vec![problem]),
        };
        (Self { file, process, profile: home.profile().map(str::to_owned) }, warnings)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        let any_case = || self.process.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        let found = self.file.get(name).or_else(|| self.process.get(name));
        let found = found.or_else(|| if cfg!(windows) { Some(any_case()?.1) } else { None });
        found.map(String::as_str)
    }

    /// The trimmed value, unless it is empty.
    pub fn filled(&self, name: &str) -> Option<&str> {
        self.get(name).map(str::trim).filter(|value| !value.is_empty())
    }

    /// A copy that holds only the variables that `texts` name.
    pub fn named_in<'a>(&self, texts: impl IntoIterator<Item = &'a str>) -> Self {
        let names = texts.into_iter().flat_map(variable_names);
        let file = names.filter_map(|name| Some((name.to_owned(), self.get(name)?.to_owned())));
        Self { file: file.collect(), ..Self::default() }
    }

    /// Guards against a long value that is named so often that it would fill the memory.
    pub fn check_expansion<'a>(
        &self,
        texts: impl IntoIterator<Item = &'a str>,
    ) -> Result<(), String> {
        let values = texts.into_iter().flat_map(variable_names).filter_map(|name| self.get(name));
        if values.map(str::len).fold(0, usize::saturating_add) > EXPANSION_LIMIT_MIB << 20 {
            return Err(format!(
                "its variables expand past the limit of {EXPANSION_LIMIT_MIB} MiB"
            ));
        }
        Ok(())
    }

    /// Fills each placeholder once: a variable's value is never searched for more.
    pub fn resolve(&self, text: &str, folder: Option<&Path>) -> Result<String> {
        self.check_expansion([text]).map_err(|detail| Problem::EntryUnreadable { detail })?;
        let unset = |name: &str| Problem::VariableUnset { name: name.to_owned() };
        let folder = || folder.ok_or_else(|| unset("workspaceFolder"));
        let mut resolved = String::new();
        let mut done = 0;
        for (range, placeholder) in placeholders(text) {
            resolved.push_str(&text[done..range.start]);
            done = range.end;
            match placeholder {
                Placeholder::Variable { name, fallback } => {
                    let value = self.get(name).filter(|v| !v.is_empty() || fallback.is_none());
                    resolved.push_str(value.or(fallback).ok_or_else(|| unset(name))?);
                }
                Placeholder::UserHome => resolved.push_str(&user_home().to_string_lossy()),
                Placeholder::Folder => resolved.push_str(&folder()?.to_string_lossy()),
                Placeholder::FolderName => {
                    resolved.push_str(&folder()?.file_name().unwrap_or_default().to_string_lossy());
                }
                Placeholder::Separator => resolved.push_str(MAIN_SEPARATOR_STR),
            }
        }
        Ok(resolved + &text[done..])
    }

    /// Resolves every string in a value that no chat's folder applies to.
    pub fn resolve_all(&self, value: &Value) -> Result<Value> {
        Ok(match value {
            Value::Text(text) => Value::Text(self.resolve(text, None)?),
            Value::List(items) => {
                Value::List(items.iter().map(|item| self.resolve_all(item)).collect::<Result<_>>()?)
            }
            Value::Map(map) => Value::Map(
                map.iter()
                    .map(|(key, value)| Ok((key.clone(), self.resolve_all(value)?)))
                    .collect::<Result<_>>()?,
            ),
            other => other.clone(),
        })
    }
}

pub fn process_environment() -> Assignments {
    let text = |value: std::ffi::OsString| value.into_string().ok();
    let variables = hermes_platform::appimage::user_environment().into_iter();
    variables.filter_map(|(name, value)| Some((text(name)?, text(value)?))).collect()
}
