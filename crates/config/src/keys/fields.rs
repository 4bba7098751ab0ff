//! Reads declared keys from one block of the file.

use hermes_protocol::{Expected, Problem};

use super::{Key, KeyInfo, Parser, Table, declared_value, kind};
use crate::snapshot::Snapshot;
use crate::variables::Variables;
use crate::yaml::Value;
use crate::{Result, invalid};

/// A block of the file, with the variables that fill its placeholders.
pub struct Fields<'a> {
    pub written: &'a Value,
    pub variables: &'a Variables,
    /// The block's dotted path, which problems put before a key's name.
    path: String,
    /// At the top of the file, a section that is not a map counts as empty and gets one warning.
    is_root: bool,
}

/// One key, as a custom parser sees it.
pub struct Field<'a> {
    pub name: &'a str,
    pub value: &'a Value,
    pub block: &'a Fields<'a>,
}

impl Field<'_> {
    /// Trimmed. An empty text is `None`.
    pub(crate) fn text(&self) -> Result<Option<String>> {
        kind::text(self.value).ok_or_else(|| invalid(self.name, Expected::Text))
    }
}

impl<'a> Fields<'a> {
    pub fn new(written: &'a Value, variables: &'a Variables) -> Self {
        Self::named(written, variables, String::new())
    }

    pub fn named(written: &'a Value, variables: &'a Variables, path: String) -> Self {
        Self { written, variables, path, is_root: false }
    }

    pub fn root(snapshot: &'a Snapshot) -> Self {
        Self::at(snapshot, &[])
    }

    pub fn at(snapshot: &'a Snapshot, path: &[&str]) -> Self {
        let written = snapshot.root.at(path).unwrap_or(&Value::Null);
        let fields = Self::named(written, &snapshot.variables, path.join("."));
        Self { is_root: path.is_empty(), ..fields }
    }

    /// The map under `name`, which may be absent.
    pub fn block(&self, name: &str) -> Result<Self> {
        match self.written.get(name) {
            Some(value) if value.as_map().is_none() => {
                Err(invalid(self.full_name(name), Expected::Map))
            }
            map => {
                Ok(Self::named(map.unwrap_or(&Value::Null), self.variables, self.full_name(name)))
            }
        }
    }

    /// The written value, or else the default.
    pub fn read<T>(&self, key: &Key<T>) -> Result<T> {
        self.read_as(key, self.written_name(&key.info).unwrap_or(key.name()))
    }

    /// `None` when the key is not written.
    pub fn optional<T>(&self, key: &Key<T>) -> Result<Option<T>> {
        self.has(key).then(|| self.read(key)).transpose()
    }

    /// Never fails: an unreadable value gives way to the key's fallback, or else its default.
    pub fn get<T: Default>(&self, key: &Key<T>) -> T {
        let substitute = || key.parse(&declared_value(key.info.fallback.or(key.info.default)?));
        self.read(key).ok().or_else(substitute).unwrap_or_default()
    }

    pub fn has<T>(&self, key: &Key<T>) -> bool {
        self.written_name(&key.info).is_some()
    }

    /// Reads the key under one of its names.
    pub fn read_as<T>(&self, key: &Key<T>, name: &str) -> Result<T> {
        self.convert(key, name, &self.value(&key.info, name)?)
    }

    /// Parses a value that was found elsewhere, such as in a variable.
    pub fn convert<T>(&self, key: &Key<T>, name: &str, value: &Value) -> Result<T> {
        let parsed = match key.parser {
            Parser::Simple(parse) => parse(value).ok_or_else(|| invalid(name, key.info.expected)),
            Parser::Custom(parse) => parse(&Field { name, value, block: self }),
        };
        parsed.map_err(|problem| self.with_full_name(problem))
    }

    /// The problems of the table's keys that are written here.
    pub(crate) fn problems(&self, table: &Table) -> impl Iterator<Item = Problem> {
        table.keys.iter().filter_map(|key| key.check(self, self.written_name(key.info())?).err())
    }

    pub(crate) fn full_name(&self, name: &str) -> String {
        if self.path.is_empty() { name.to_owned() } else { format!("{}.{name}", self.path) }
    }

    /// What is parsed for the key: the written value with its placeholders filled, or the default.
    pub(crate) fn value(&self, key: &KeyInfo, name: &str) -> Result<Value> {
        match self.find(name)? {
            Some(value) if key.fills_placeholders => self.variables.resolve_all(value),
            Some(value) => Ok(value.clone()),
            None => Ok(key.default.map(declared_value).unwrap_or_default()),
        }
    }

    pub(crate) fn written_name(&self, key: &KeyInfo) -> Option<&'static str> {
        key.names.iter().copied().find(|name| !matches!(self.find(name), Ok(None)))
    }

    fn find(&self, name: &str) -> Result<Option<&'a Value>> {
        match name.split_once('.') {
            Some((block, inner)) if !self.is_root => self.block(block)?.find(inner),
            _ => Ok(name.split('.').try_fold(self.written, Value::get)),
        }
    }

    fn with_full_name(&self, mut problem: Problem) -> Problem {
        if let Problem::InvalidValue { key, .. }
        | Problem::KeyUnset { key }
        | Problem::UnknownKey { key }
        | Problem::NumberOutOfRange { key, .. } = &mut problem
        {
            *key = self.full_name(key);
        }
        problem
    }
}
