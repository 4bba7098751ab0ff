//! Reads a manifest strictly, so that a mistake in one fails a test before it reaches a user.

use hermes_config::yaml::Value;

/// An error is a sentence that names the key.
pub type Checked<T> = Result<T, String>;

/// A value, and the dotted key that leads to it.
pub struct Node<'a> {
    pub value: &'a Value,
    key: String,
}

impl<'a> Node<'a> {
    pub fn root(value: &'a Value) -> Self {
        Self { value, key: String::new() }
    }

    pub fn at(&self, key: &str) -> Self {
        let dot = if self.key.is_empty() { "" } else { "." };
        Self {
            value: self.value.get(key).unwrap_or(&Value::Null),
            key: format!("{}{dot}{key}", self.key),
        }
    }

    pub fn is_given(&self) -> bool {
        !self.value.is_null()
    }

    pub fn require(&self, holds: bool, rule: &str) -> Checked<()> {
        if holds { Ok(()) } else { Err(format!("`{}` {rule}", self.key)) }
    }

    /// A map with no other keys than `known`, or nothing.
    pub fn only(self, known: &str) -> Checked<Self> {
        self.require(self.value.as_map().is_some() || !self.is_given(), "must be a map")?;
        for (key, _) in self.value.entries() {
            self.at(key).require(known.split(' ').any(|it| it == key), "is not a known key")?;
        }
        Ok(self)
    }

    pub fn text(&self) -> Checked<String> {
        self.require(self.value.as_str().is_some(), "must be text")?;
        Ok(self.value.as_str().unwrap_or_default().trim().to_owned())
    }

    pub fn filled(&self) -> Checked<String> {
        let text = self.text()?;
        self.require(!text.is_empty(), "is required").map(|()| text)
    }

    pub fn flag(&self, default: bool) -> Checked<bool> {
        self.require(self.value.as_bool().is_some() || !self.is_given(), "must be true or false")?;
        Ok(self.value.as_bool().unwrap_or(default))
    }

    pub fn items(&self) -> Checked<Vec<Self>> {
        match self.value {
            Value::List(items) => Ok((0..items.len()).map(|at| self.at(&at.to_string())).collect()),
            _ => self.require(!self.is_given(), "must be a list").map(|()| Vec::new()),
        }
    }

    pub fn texts(&self) -> Checked<Vec<String>> {
        self.items()?.iter().map(Self::filled).collect()
    }

    pub fn limited_texts(&self, max_items: usize, max_chars: usize) -> Checked<Vec<String>> {
        let texts = self.texts()?;
        let is_short = |text: &String| text.chars().count() <= max_chars;
        let rule = format!("takes {max_items} items of {max_chars} characters at most");
        self.require(texts.len() <= max_items && texts.iter().all(is_short), &rule).map(|()| texts)
    }
}
