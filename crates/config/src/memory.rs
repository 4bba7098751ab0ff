//! `memories/MEMORY.md` and `memories/USER.md`, in the format of Hermes Agent.

use std::fs::{self, File};
use std::path::PathBuf;

use hermes_protocol::{Expected, MASK, MemoryChange, MemoryTarget, Problem, Redact};

use crate::settings::{Reader, whole_number};
use crate::staged::{Access, Staged};
use crate::text_file::unwritable;
use crate::yaml::Value;
use crate::{Config, Home, Result, prose};

pub(crate) const NOTES_ON: [&str; 2] = ["memory", "memory_enabled"];
pub(crate) const PROFILE_ON: [&str; 2] = ["memory", "user_profile_enabled"];
pub(crate) const NOTES_LIMIT: [&str; 2] = ["memory", "memory_char_limit"];
pub(crate) const PROFILE_LIMIT: [&str; 2] = ["memory", "user_char_limit"];

const MARK: &str = "§";
/// It counts towards the limit.
pub const MEMORY_SEPARATOR: &str = "\n§\n";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MemorySettings {
    /// Whether it is on, and its limit.
    notes: (bool, u32),
    profile: (bool, u32),
}

impl MemorySettings {
    pub(crate) fn read(reader: &mut Reader) -> Self {
        let mut read = |switch, limit| {
            let is_on = reader.read_or_none(switch, Expected::Boolean, Value::as_bool);
            (is_on.unwrap_or(false), reader.read(limit, Expected::WholeNumber, whole_number))
        };
        Self { notes: read(NOTES_ON, NOTES_LIMIT), profile: read(PROFILE_ON, PROFILE_LIMIT) }
    }
}

pub struct MemoryFile {
    pub path: PathBuf,
    pub is_on: bool,
    /// In characters.
    pub limit: u32,
}

impl Config {
    pub fn memory_file(&self, home: &Home, target: MemoryTarget) -> MemoryFile {
        let (name, (is_on, limit)) = match target {
            MemoryTarget::Memory => ("MEMORY.md", self.settings.memory.notes),
            MemoryTarget::User => ("USER.md", self.settings.memory.profile),
        };
        MemoryFile { path: home.path().join("memories").join(name), is_on, limit }
    }
}

impl MemoryFile {
    /// With secrets masked, since a person or another program may have written one there.
    pub fn entries(&self, secrets: &dyn Redact) -> Result<Vec<String>> {
        Ok(self.read()?.iter().map(|entry| prose::masked(entry, secrets)).collect())
    }

    pub fn size_of(entries: &[String]) -> u32 {
        entries.join(MEMORY_SEPARATOR).chars().count() as u32
    }

    /// All or nothing, and only the outcome must fit. It waits for other writers.
    pub fn change(&self, changes: &[MemoryChange], secrets: &dyn Redact) -> Result<()> {
        let _lock = self.lock()?;
        let (before, entries) = self.plan(changes, secrets)?;
        if entries == before {
            return Ok(());
        }
        Staged::of(&self.path, entries.join(MEMORY_SEPARATOR).as_bytes(), Access::Unchanged)?
            .commit()
    }

    /// The entries as they are, and as they would be after `changes`. They are not masked.
    pub fn plan(
        &self,
        changes: &[MemoryChange],
        secrets: &dyn Redact,
    ) -> Result<(Vec<String>, Vec<String>)> {
        let before = self.read()?;
        let mut entries = before.clone();
        for change in changes {
            apply(&mut entries, change, secrets)?;
        }
        // A file that is over its limit already may still shrink.
        let size = Self::size_of(&entries);
        if size > self.limit.max(Self::size_of(&before)) {
            return Err(Problem::MemoryFull { characters: size, limit: self.limit });
        }
        Ok((before, entries))
    }

    fn read(&self) -> Result<Vec<String>> {
        Ok(split(&prose::read(&self.path)?))
    }

    /// Hermes Agent locks the same file.
    fn lock(&self) -> Result<File> {
        let path = self.path.with_extension("md.lock");
        let locked = fs::create_dir_all(path.parent().unwrap_or(&path)).and_then(|()| {
            let file = File::options().create(true).truncate(false).write(true).open(&path)?;
            file.lock().map(|()| file)
        });
        locked.map_err(|error| unwritable(&path, error))
    }
}

fn split(text: &str) -> Vec<String> {
    let lines: Vec<&str> = text.lines().collect();
    let entries = lines.split(|line| line.trim() == MARK).map(|it| it.join("\n").trim().to_owned());
    entries.filter(|entry| !entry.is_empty()).collect()
}

fn apply(entries: &mut Vec<String>, change: &MemoryChange, secrets: &dyn Redact) -> Result<()> {
    let (old_text, content) = match change {
        MemoryChange::Add { content } => (None, Some(content)),
        MemoryChange::Replace { old_text, content } => (Some(old_text), Some(content)),
        MemoryChange::Remove { old_text } => (Some(old_text), None),
    };
    let mut new = content.map(|it| checked(it, secrets)).transpose()?.unwrap_or_default();
    let mut at = entries.len();
    if let Some(old_text) = old_text {
        at = find(entries, old_text.trim(), secrets)?;
        entries.remove(at);
    }
    new.retain(|entry| !entries.contains(entry));
    entries.splice(at..at, new);
    Ok(())
}

/// Characters that hide text from the person who reads it in Settings are dropped.
fn checked(content: &str, secrets: &dyn Redact) -> Result<Vec<String>> {
    let hides = |it: char| {
        (it.is_control() && !matches!(it, '\n' | '\t'))
            || matches!(it as u32, 0x202a..=0x202e | 0x2066..=0x2069 | 0xe0000..=0xe0fff)
    };
    let content = content.replace(hides, "");
    if prose::masked(&content, secrets).contains(MASK) || content.contains("PRIVATE KEY-----") {
        return Err(Problem::MemoryHoldsSecret);
    }
    let entries = split(&content);
    if entries.is_empty() {
        return Err(Problem::MemoryEntryEmpty);
    }
    Ok(entries)
}

/// It goes by the masked text, so that no secret can be guessed a letter at a time.
fn find(entries: &[String], text: &str, secrets: &dyn Redact) -> Result<usize> {
    let shown: Vec<_> = entries.iter().map(|entry| prose::masked(entry, secrets)).collect();
    if let Some(at) = shown.iter().position(|entry| entry == text) {
        return Ok(at);
    }
    let found: Vec<_> =
        (0..shown.len()).filter(|at| !text.is_empty() && shown[*at].contains(text)).collect();
    match found[..] {
        [at] => Ok(at),
        _ => Err(Problem::MemoryEntryUnclear { matches: found.len() as u32 }),
    }
}
