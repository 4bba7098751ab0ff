use indexmap::IndexMap;

pub type Map = IndexMap<String, Value>;

/// A YAML value with its aliases and merges resolved. It has no `Debug`: it may hold secrets.
#[derive(Clone, Default)]
pub enum Value {
    /// Nothing was written.
    #[default]
    Null,
    /// An unquoted scalar that YAML 1.1 may take for a number, a date, a boolean or null.
    Bare(String),
    Text(String),
    List(Vec<Value>),
    Map(Map),
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Bare(a), Self::Bare(b)) | (Self::Text(a), Self::Text(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Map(a), Self::Map(b)) => a == b,
            _ => self.is_null() && other.is_null(),
        }
    }
}

impl Value {
    /// What `text` means when it is written without quotes.
    pub fn unquoted(text: &str) -> Self {
        const WORDS: [&str; 13] = [
            "~", "null", "true", "false", "yes", "no", "on", "off", "y", "n", ".inf", "-.inf",
            ".nan",
        ];
        let numeric = text.trim_start_matches(['+', '-', '.']).starts_with(char::is_numeric)
            && text.chars().all(|c| c.is_ascii_hexdigit() || "xoTZ_.:+-".contains(c))
            && !text.ends_with(':');
        if numeric || WORDS.iter().any(|word| word.eq_ignore_ascii_case(text)) {
            Self::Bare(text.to_owned())
        } else {
            Self::text(text)
        }
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn bare(value: impl ToString) -> Self {
        Self::Bare(value.to_string())
    }

    pub fn texts(items: &[String]) -> Self {
        Self::List(items.iter().map(Self::text).collect())
    }

    pub fn empty_map() -> Self {
        Self::Map(Map::new())
    }

    pub fn is_null(&self) -> bool {
        match self {
            Self::Null => true,
            Self::Bare(text) => matches!(text.as_str(), "~" | "null" | "Null" | "NULL"),
            _ => false,
        }
    }

    /// A scalar as it was written.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Null => Some(""),
            Self::Bare(text) | Self::Text(text) => Some(text),
            Self::List(_) | Self::Map(_) => None,
        }
    }

    /// Whether it is `word`, in any case.
    pub fn is_word(&self, word: &str) -> bool {
        self.as_str().is_some_and(|text| text.trim().eq_ignore_ascii_case(word))
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self.as_str()?.trim().to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Some(true),
            "false" | "no" | "off" | "0" => Some(false),
            _ => None,
        }
    }

    pub fn as_number(&self) -> Option<f64> {
        self.as_str()?.trim().replace('_', "").parse().ok().filter(|n: &f64| n.is_finite())
    }

    pub fn as_whole_number(&self) -> Option<u32> {
        let fits = |n: &f64| n.fract() == 0.0 && (0.0..=f64::from(u32::MAX)).contains(n);
        self.as_number().filter(fits).map(|n| n as u32)
    }

    pub fn as_map(&self) -> Option<&Map> {
        match self {
            Self::Map(map) => Some(map),
            _ => None,
        }
    }

    /// A map's entries; none for any other value.
    pub fn entries(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.as_map().into_iter().flatten()
    }

    /// A list's items. Any other value stands for a list of one.
    pub fn items(&self) -> &[Value] {
        if let Self::List(items) = self { items } else { std::slice::from_ref(self) }
    }

    /// A map's entry or a list's item. A null counts as absent.
    pub fn get(&self, key: &str) -> Option<&Value> {
        let found = match self {
            Self::Map(map) => map.get(key),
            Self::List(items) => items.get(key.parse::<usize>().ok()?),
            _ => None,
        };
        found.filter(|value| !value.is_null())
    }

    pub fn at(&self, path: &[impl AsRef<str>]) -> Option<&Value> {
        path.iter().try_fold(self, |value, key| value.get(key.as_ref()))
    }

    /// The trimmed text under `key`, unless it is empty.
    pub fn word(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str().map(str::trim).filter(|text| !text.is_empty())
    }

    /// The value under `key`, created if it is missing. Anything but a map, or a list with that
    /// index, is first replaced by a map.
    pub fn slot(&mut self, key: &str) -> &mut Value {
        let index = match &*self {
            Self::List(items) => key.parse().ok().filter(|index: &usize| *index < items.len()),
            _ => None,
        };
        match (self, index) {
            (Self::List(items), Some(index)) => &mut items[index],
            (Self::Map(map), _) => map.entry(key.to_owned()).or_default(),
            (other, _) => {
                *other = Self::empty_map();
                other.slot(key)
            }
        }
    }

    pub fn slot_at(&mut self, path: &[impl AsRef<str>]) -> &mut Value {
        path.iter().fold(self, |value, key| value.slot(key.as_ref()))
    }

    pub fn remove(&mut self, key: &str) -> Option<Value> {
        match self {
            Self::Map(map) => map.shift_remove(key),
            Self::List(items) => {
                key.parse().ok().filter(|index| *index < items.len()).map(|i| items.remove(i))
            }
            _ => None,
        }
    }

    pub fn remove_at(&mut self, path: &[impl AsRef<str>]) -> Option<Value> {
        let (key, parent) = path.split_last()?;
        self.at(parent)?;
        self.slot_at(parent).remove(key.as_ref())
    }

    /// Sets `key`, or removes it for `None`.
    pub fn put(&mut self, key: &str, value: Option<Value>) {
        match value {
            Some(value) => *self.slot(key) = value,
            None => drop(self.remove(key)),
        }
    }

    /// The text of every scalar in it.
    pub fn scalars(&self) -> Vec<&str> {
        match self {
            Self::List(items) => items.iter().flat_map(Self::scalars).collect(),
            Self::Map(map) => map.values().flat_map(Self::scalars).collect(),
            scalar => scalar.as_str().into_iter().collect(),
        }
    }

    /// Every [`Value::Text`] in it. No other scalar can hold a placeholder.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::List(items) => items.iter_mut().flat_map(Self::texts_mut).collect(),
            Self::Map(map) => map.values_mut().flat_map(Self::texts_mut).collect(),
            Self::Text(text) => vec![text],
            Self::Null | Self::Bare(_) => Vec::new(),
        }
    }

    /// A scalar such as `1.10` or `0042`, which JSON would respell, stays text.
    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Map(map) => map.iter().map(|(key, value)| (key, value.to_json())).collect(),
            Self::Text(text) => text.as_str().into(),
            Self::Bare(text) if !self.is_null() => match text.parse::<serde_json::Number>() {
                Ok(number) if number.to_string() == *text => number.into(),
                _ => self.as_bool().map_or_else(|| text.as_str().into(), Into::into),
            },
            _ => serde_json::Value::Null,
        }
    }
}
