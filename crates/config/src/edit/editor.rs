use std::fs::File;
use std::path::Path;

use hermes_protocol::{
    Expected, ModelChoice, Preference, ProviderDraft, Secret, ServerDraft, ServerInput,
};
use hermes_secrets::placeholder::is_variable_name;

use super::servers::SECTION;
use super::transaction::{Files, env_replacement, lock};
use super::{Replacement, form, journal, keys, servers};
use crate::keys::settings as key;
use crate::keys::settings::AUTO;
use crate::known_secrets::known_secrets;
use crate::masking::{mask, refuse_mask};
use crate::snapshot::Snapshot;
use crate::text_file::TextFile;
use crate::yaml::Value;
use crate::{Home, Result, ServerConfig, dotenv, invalid, provider, yaml};

/// Each change takes a lock that all processes share, reads the files afresh, and writes them
/// atomically, once the new text has been read back as the intended value. A `config.yaml` that
/// cannot be parsed is never written.
#[derive(Clone, Debug)]
pub struct Editor {
    home: Home,
}

impl Editor {
    pub fn new(home: Home) -> Self {
        Self { home }
    }

    /// Undoes a save that a crash cut short. Every change does this first.
    pub fn recover(&self) -> Result<()> {
        if journal::is_pending(&self.home) { lock(&self.home).map(drop) } else { Ok(()) }
    }

    /// Whether anything in the config names a folder of this name.
    pub fn mentions(&self, folder: &Path) -> Result<bool> {
        self.recover()?;
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        Ok(Files::read(&self.home)?.config.text.contains(&*name))
    }

    /// The value under a dotted key, or its default: placeholders unresolved, secrets masked.
    pub fn get(&self, key: &str) -> Result<serde_json::Value> {
        keys::get(&self.read()?, key)
    }

    /// Sets a dotted key to a value as typed on a command line. An `UPPER_SNAKE` key goes to
    /// `.env`, and so does a secret, which leaves `${VAR}` in its place.
    pub fn set(&self, key: &str, value: &str) -> Result<()> {
        if keys::is_variable(key) {
            return self.set_variable(key, &Secret::new(value));
        }
        self.change(key, |snapshot, _| keys::set(snapshot, key, value))
    }

    pub fn set_variable(&self, name: &str, value: &Secret) -> Result<()> {
        if !is_variable_name(name) {
            return Err(invalid("name", Expected::VariableName));
        }
        refuse_mask(name, value.expose())?;
        self.replace_variable(name, Some(value))
    }

    pub fn remove_variable(&self, name: &str) -> Result<()> {
        self.replace_variable(name, None)
    }

    fn replace_variable(&self, name: &str, value: Option<&Secret>) -> Result<()> {
        let _lock = lock(&self.home)?;
        let env = TextFile::read(&self.home.env_path())?;
        let mut assignments = dotenv::values(&env.text);
        match value {
            Some(value) => drop(assignments.insert(name.to_owned(), value.expose().to_owned())),
            None => assignments.retain(|other, _| other != name),
        }
        journal::replace_all(&self.home, &[env_replacement(&env, &assignments)?])
    }

    pub fn set_preference(&self, preference: &Preference) -> Result<()> {
        let name = match preference {
            Preference::Language(_) => key::LANGUAGE.name(),
            Preference::Theme(_) => key::THEME.name(),
            Preference::AutoReload(_) => key::AUTO_RELOAD.name(),
            Preference::MaxTurns(_) => key::MAX_TURNS.name(),
            Preference::Effort(_) => key::REASONING_EFFORT.name(),
            Preference::ApprovalMode(_) => key::APPROVAL_MODE.name(),
            Preference::ApprovalTimeout(_) => key::APPROVAL_TIMEOUT.name(),
            Preference::ChatCostLimit(_) => key::CHAT_COST_LIMIT.name(),
            Preference::DailyCostLimit(_) => key::DAILY_COST_LIMIT.name(),
            Preference::MonthlyCostLimit(_) => key::MONTHLY_COST_LIMIT.name(),
            Preference::Verbosity(_) => key::TOOL_PROGRESS.name(),
            Preference::CheckForUpdates(_) => key::CHECK_FOR_UPDATES.name(),
        };
        // The config spells each value as the protocol does.
        let typed = match &serde_json::to_value(preference).unwrap_or_default()["value"] {
            serde_json::Value::Null => AUTO.to_owned(),
            serde_json::Value::String(word) if word.trim().is_empty() => "0".to_owned(),
            serde_json::Value::String(word) => word.trim().to_owned(),
            other => other.to_string(),
        };
        self.set(name, &typed)
    }

    pub fn server_draft(&self, name: &str) -> Result<ServerDraft> {
        Ok(form::draft(name, servers::entry(&self.read()?.root, name)?))
    }

    /// The whole entry under its name, as YAML with secrets masked.
    pub fn server_text(&self, name: &str) -> Result<String> {
        let masked = mask(servers::entry(&self.read()?.root, name)?, "");
        Ok(yaml::to_text(&Value::Map([(name.to_owned(), masked)].into())))
    }

    /// Adds servers, or edits or renames `replacing`, and returns their names. A form keeps the
    /// keys that it does not show; text is the whole entry. All or nothing.
    pub fn save_servers(
        &self,
        input: &ServerInput,
        replacing: Option<&str>,
    ) -> Result<Vec<String>> {
        self.change(SECTION, |snapshot, files| {
            servers::save(snapshot, input, replacing, &files.config.text)
        })
    }

    /// What [`Editor::save_servers`] would give, and the secrets to mask. Writes nothing.
    pub fn preview_servers(
        &self,
        input: &ServerInput,
        replacing: Option<&str>,
    ) -> Result<(Vec<ServerConfig>, Vec<Secret>)> {
        let files = Files::read(&self.home)?;
        let mut snapshot = files.snapshot();
        let names = servers::save(&mut snapshot, input, replacing, &files.config.text)?;
        let read = |name: &String| {
            Ok(ServerConfig::read(name, servers::entry(&snapshot.root, name)?, &snapshot))
        };
        Ok((names.iter().map(read).collect::<Result<_>>()?, known_secrets(&snapshot)))
    }

    /// Returns the provider's id. `model` joins its model ids, but does not become the default.
    pub fn save_provider(&self, draft: &ProviderDraft, model: Option<&str>) -> Result<String> {
        self.change("providers", |snapshot, _| provider::save(snapshot, draft, model))
    }

    /// Removes its entry and its key, and the default model if that was its own.
    pub fn remove_provider(&self, id: &str) -> Result<()> {
        self.change("providers", |snapshot, files| {
            provider::remove(snapshot, id, &files.config.text)
        })
    }

    pub fn set_default_model(&self, choice: &ModelChoice) -> Result<()> {
        self.change("model", |snapshot, _| provider::set_default(snapshot, choice))
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    /// Keeps other writers out until the file is dropped.
    pub fn lock(&self) -> Result<File> {
        lock(&self.home)
    }

    /// What the files hold now.
    pub fn read(&self) -> Result<Snapshot> {
        Ok(Files::read(&self.home)?.snapshot())
    }

    /// Saves what `edit` makes of the files. `key` names the change in an error.
    pub fn change<T>(
        &self,
        key: &str,
        edit: impl FnOnce(&mut Snapshot, &Files) -> Result<T>,
    ) -> Result<T> {
        self.change_with_token(key, None, edit)
    }

    /// Like [`Editor::change`], and saves a sign-in's record together with the change.
    pub fn change_with_token<T>(
        &self,
        key: &str,
        token: Option<Replacement>,
        edit: impl FnOnce(&mut Snapshot, &Files) -> Result<T>,
    ) -> Result<T> {
        let _lock = self.lock()?;
        let files = Files::read(&self.home)?;
        let mut snapshot = files.snapshot();
        let outcome = edit(&mut snapshot, &files)?;
        files.write(&snapshot, key, token)?;
        Ok(outcome)
    }
}
