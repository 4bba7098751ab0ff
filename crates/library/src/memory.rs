//! `memories/MEMORY.md` and `memories/USER.md`, in the format of Hermes Agent.

use std::fs::{self, File};
use std::path::PathBuf;

use hermes_config::keys::settings as key;
use hermes_config::text_file::{unwritable, write_file};
use hermes_config::{Config, Home, Result};
use hermes_platform::fs::Access;
use hermes_protocol::{MASK, MemoryChange, MemoryTarget, Problem, Redact};
use hermes_secrets::mask_prose;

use crate::prose;

const MARK: &str = "§";
/// The separator counts towards the limit.
pub const MEMORY_SEPARATOR: &str = "\n§\n";

pub struct MemoryFile {
    pub path: PathBuf,
    pub is_on: bool,
    /// In characters.
    pub limit: u32,
}

impl MemoryFile {
    pub fn new(config: &Config, home: &Home, target: MemoryTarget) -> Self {
        let (name, switch, limit) = match target {
            MemoryTarget::Memory => ("MEMORY.md", key::MEMORY_ENABLED, key::MEMORY_LIMIT),
            MemoryTarget::User => ("USER.md", key::USER_PROFILE_ENABLED, key::USER_PROFILE_LIMIT),
        };
        let path = home.path().join("memories").join(name);
        Self { path, is_on: config.get(switch), limit: config.get(limit) }
    }

    /// Secrets are masked, since a person or another program may have written one to the file.
    pub fn entries(&self, secrets: &dyn Redact) -> Result<Vec<String>> {
        Ok(self.read()?.iter().map(|entry| mask_prose(entry, secrets)).collect())
    }

    pub fn size_of(entries: &[String]) -> u32 {
        entries.join(MEMORY_SEPARATOR).chars().count() as u32
    }

    /// Applies all changes or none. Only the final size must fit the limit. It waits for other
    /// writers.
    pub fn change(&self, changes: &[MemoryChange], secrets: &dyn Redact) -> Result<()> {
        let _lock = self.lock()?;
        let (before, entries) = self.plan(changes, secrets)?;
        if entries == before {
            return Ok(());
        }
        write_file(&self.path, entries.join(MEMORY_SEPARATOR).as_bytes(), Access::Unchanged)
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
    if mask_prose(&content, secrets).contains(MASK) || content.contains("PRIVATE KEY-----") {
        return Err(Problem::MemoryHoldsSecret);
    }
    let entries = split(&content);
    if entries.is_empty() {
        return Err(Problem::MemoryEntryEmpty);
    }
    Ok(entries)
}

/// Searches the masked text, so that a secret cannot be guessed a letter at a time.
fn find(entries: &[String], text: &str, secrets: &dyn Redact) -> Result<usize> {
    let shown: Vec<_> = entries.iter().map(|entry| mask_prose(entry, secrets)).collect();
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
