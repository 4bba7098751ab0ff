//! Chinese and Japanese for what Hermes says in a chat app.
//!
//! Text is English except inside [`Language::speak`], so the model, the log and the terminal never
//! get a translation. The window reads the files of problems too.

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::LazyLock;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Language, Problem};

/// Each key is English, or a problem's code.
type Table<T> = LazyLock<HashMap<String, T>>;

static PHRASES: Table<[String; 2]> =
    LazyLock::new(|| parsed(include_str!("../translations/phrases.json")));
static PROBLEMS: [Table<Vec<String>>; 2] = [
    LazyLock::new(|| parsed(include_str!("../translations/problems.zh.json"))),
    LazyLock::new(|| parsed(include_str!("../translations/problems.ja.json"))),
];

thread_local! {
    /// The current language's place in each pair of translations. English has none.
    #[allow(clippy::missing_const_for_thread_local, reason = "clippy misreads it for MinGW")]
    static COLUMN: Cell<Option<usize>> = const { Cell::new(None) };
}

fn parsed<T: DeserializeOwned>(json: &str) -> T {
    serde_json::from_str(json).expect("the translations are built in, and tested")
}

/// Like `format!`, in the current language. Every placeholder is named behind the text, as `name`
/// or `name = value`. A text with none stays a `&'static str`.
#[macro_export]
macro_rules! tr {
    ($english:literal) => {
        $crate::translated($english)
    };
    ($english:literal $(, $name:ident $(= $value:expr)?)+ $(,)?) => {{
        $($(let $name = $value;)?)+
        $crate::filled($crate::translated($english), |name| match name {
            $(stringify!($name) => Some($name.to_string()),)+
            _ => None,
        })
    }};
}

impl Language {
    /// Takes a tag such as `zh-CN` too.
    pub fn named(name: &str) -> Option<Self> {
        match name.split(['-', '_']).next()? {
            "en" | "english" => Some(Self::En),
            "zh" | "chinese" => Some(Self::Zh),
            "ja" | "jp" | "japanese" => Some(Self::Ja),
            _ => None,
        }
    }

    /// Runs `write` with this as the current language.
    pub fn speak<T>(self, write: impl FnOnce() -> T) -> T {
        let before = COLUMN.replace([Self::Zh, Self::Ja].iter().position(|it| *it == self));
        let written = write();
        COLUMN.set(before);
        written
    }
}

pub fn translated(english: &str) -> &str {
    COLUMN.get().and_then(|at| Some(PHRASES.get(english)?[at].as_str())).unwrap_or(english)
}

/// A value is never searched for further placeholders.
pub fn filled(template: &str, value_of: impl Fn(&str) -> Option<String>) -> String {
    let mut parts = template.split('{');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, part| {
        let known = part.split_once('}').and_then(|(name, rest)| Some(value_of(name)? + rest));
        text + &known.unwrap_or_else(|| format!("{{{part}"))
    })
}

/// Such as `1 task` or `2 tasks`.
pub fn count(number: usize, noun: &str) -> String {
    let is_plural = number != 1 && COLUMN.get().is_none();
    format!("{number} {}{}", translated(noun), if is_plural { "s" } else { "" })
}

impl Problem {
    /// The cause and the next step, in the current language.
    pub fn translated(&self) -> (String, Option<String>) {
        self.translation().unwrap_or_else(|| (self.to_string(), self.next_step()))
    }

    fn translation(&self) -> Option<(String, Option<String>)> {
        let column = COLUMN.get()?;
        if let Self::FieldInvalid { field, rule } = self {
            return Some((format!("`{field}` {}", translated(&rule.to_string())), None));
        }
        let fields = serde_json::to_value(self).ok()?;
        let templates = PROBLEMS[column].get(fields["code"].as_str()?)?;
        let fill = |template: &String| filled(template, |name| fields.get(name).map(field_text));
        let detail = fields["detail"].as_str().map(|it| format!("：{it}")).unwrap_or_default();
        Some((fill(templates.first()?) + &detail, templates.get(1).map(fill)))
    }
}

fn field_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => Vec::from_iter(items.iter().map(field_text)).join("、"),
        other => other.to_string(),
    }
}
