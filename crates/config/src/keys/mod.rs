//! Every key of `config.yaml`, each declared once.
//!
//! A declaration gives the key's reader, its check in `hermes config set`, its default in
//! `hermes config get`, and its row in `docs/configuration.md`. To add a setting, add it to
//! [`settings::GENERAL`], read it with [`crate::Config::get`], and run `npm run docs`.

/// Declares a table of keys. The comment above a key is its text in the manual.
macro_rules! keys {
    ($table:ident = $options:expr; $(
        $(#[doc = $meaning:literal])+
        $key:ident: $type:ty = $($name:literal)|+, $kind:expr
        $(, default $default:literal)? $(, fallback $fallback:literal)?;
    )+) => {
        $(
            $(#[doc = $meaning])+
            pub const $key: &Key<$type> = &Key::new(
                &[$($name),+], $kind, &[$($default)?], &[$($fallback)?], concat!($($meaning),+),
            );
        )+
        pub const $table: &Table =
            &Table { name: stringify!($table), keys: &[$($key),+], ..$options };
    };
}

mod fields;
pub mod gateway;
mod kind;
mod lookup;
pub mod project;
pub mod provider;
pub mod server;
pub mod settings;
pub mod tools;

use hermes_protocol::Expected;

pub use self::fields::{Field, Fields};
use self::kind::{Kind, Parser};
pub(crate) use self::kind::{read_names, read_scopes};
pub use self::lookup::allowed_values;
pub(crate) use self::lookup::{check_written, children, default_at, is_known, outline};
use crate::Result;
use crate::variables::Variables;
use crate::yaml::Value;

pub const TABLES: &[&Table] = &[
    settings::GENERAL,
    settings::RULES,
    tools::TERMINAL,
    tools::SERVICES,
    tools::TOOL_SEARCH,
    server::SERVER,
    server::REMOTE,
    server::REQUESTS,
    server::SANDBOX_BLOCK,
    server::OAUTH,
    server::OAUTH_APP,
    provider::MODEL,
    provider::ENDPOINT,
    provider::PROVIDER,
    provider::TASK,
    provider::PRICES,
    server::BUILT_IN_BUDGET,
    provider::AUTH_PROVIDER,
    project::PROJECT,
    gateway::GATEWAY,
    gateway::WEBHOOK,
    gateway::ROUTE,
    gateway::CHAT_APP,
];

/// Keys that stand in the same blocks of the file, and in one table of the manual.
pub struct Table {
    pub name: &'static str,
    /// The dotted paths of those blocks; the empty path is the top of the file. `NAME` stands for
    /// any name, and other upper-case words for the known ones, which `lookup` lists.
    pub blocks: &'static [&'static str],
    /// An empty text counts as not written.
    pub skips_blank: bool,
    pub keys: &'static [&'static dyn AnyKey],
}

impl Table {
    const fn under(blocks: &'static [&'static str]) -> Self {
        Self { name: "", blocks, skips_blank: false, keys: &[] }
    }

    const fn skipping_blank(self) -> Self {
        Self { skips_blank: true, ..self }
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.keys.iter().map(|key| key.info().names[0])
    }

    /// Also the other spellings of each key.
    pub(crate) fn all_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.keys.iter().flat_map(|key| key.info().names).copied()
    }
}

/// A key whose value is read as a `T`.
pub struct Key<T> {
    pub info: KeyInfo,
    parser: Parser<T>,
}

pub struct KeyInfo {
    /// Dotted, from the table's block down. The first is ours, and the others are read too.
    pub names: &'static [&'static str],
    /// As it would be written in YAML.
    pub default: Option<&'static str>,
    /// Takes the place of an unreadable value where the default would allow too much.
    pub fallback: Option<&'static str>,
    pub expected: Expected,
    /// The allowed values, where `expected` does not say enough.
    pub allowed: Option<&'static str>,
    pub meaning: &'static str,
    fills_placeholders: bool,
}

/// What can be done with a key without knowing the type of its value.
pub trait AnyKey {
    fn info(&self) -> &KeyInfo;
    fn check(&self, fields: &Fields, name: &str) -> Result<()>;
}

impl<T> Key<T> {
    const fn new(
        names: &'static [&'static str],
        kind: Kind<T>,
        default: &[&'static str],
        fallback: &[&'static str],
        meaning: &'static str,
    ) -> Self {
        let Kind { expected, allowed, fills_placeholders, parser } = kind;
        let default = default.first().copied();
        let fallback = fallback.first().copied();
        let info =
            KeyInfo { names, default, fallback, expected, allowed, meaning, fills_placeholders };
        Self { info, parser }
    }

    pub const fn name(&self) -> &'static str {
        self.info.names[0]
    }

    pub fn path(&self) -> Vec<&'static str> {
        self.name().split('.').collect()
    }

    /// Reads `value` as this key's, with its placeholders left as they are.
    pub fn parse(&self, value: &Value) -> Option<T> {
        Fields::new(&Value::Null, &Variables::default()).convert(self, self.name(), value).ok()
    }

    /// Reads the key from `block` with no variable set.
    pub fn read_in(&self, block: &Value) -> Result<T> {
        Fields::new(block, &Variables::default()).read(self)
    }
}

impl<T> AnyKey for Key<T> {
    fn info(&self) -> &KeyInfo {
        &self.info
    }

    fn check(&self, fields: &Fields, name: &str) -> Result<()> {
        fields.read_as(self, name).map(drop)
    }
}

fn declared_value(yaml: &str) -> Value {
    match yaml {
        "[]" => Value::List(Vec::new()),
        "{}" => Value::empty_map(),
        scalar => Value::unquoted(scalar),
    }
}
