//! The servers in a project's `.mcp.json`. Trusting one saves a copy that only this project gets.

use std::path::{Path, PathBuf};

use hermes_config::edit::servers::SECTION;
use hermes_config::edit::{paste, usable_name};
use hermes_config::keys::server::{INSTALLED_FROM, PROJECT_ENTRY, SERVER_PROJECT};
use hermes_config::server::{ALWAYS_ALLOW, BUDGET_KEYS};
use hermes_config::text_file::{TextFile, display_path, unreadable};
use hermes_config::yaml::Value;
use hermes_config::{Config, Result};
use hermes_protocol::{Problem, ProjectServer, ProjectTrust, SetupOffer, SetupOrigin, visible};
use sha2::{Digest, Sha256};

use super::from_link::{free_name, take_over};
use super::{Candidate, offer_of, plan, unique_prefix};
use crate::catalog::Catalog;

const FILE: &str = ".mcp.json";
const RESTRICTIONS: [&str; 5] = ["trust", "pin_tools", "sandbox", "tools", "sampling"];
const MAX_SERVERS: usize = 50;

pub struct ProjectFile {
    folder: PathBuf,
    entries: Vec<(String, Value)>,
}

impl ProjectFile {
    /// The file of the last of `folders` that has one. They must be real paths.
    pub fn nearest(folders: &[PathBuf]) -> Result<Option<Self>> {
        let Some(folder) = folders.iter().rfind(|it| it.join(FILE).is_file()) else {
            return Ok(None);
        };
        let path = folder.join(FILE);
        let entries = match paste::entries(&TextFile::read(&path)?.text) {
            Err(Problem::EntryIncomplete) => Vec::new(),
            read => read.map_err(|problem| unreadable(&path, problem))?,
        };
        let named = entries.into_iter().filter_map(|(name, it)| Some((usable_name(&name?), it)));
        let entries: Vec<_> = named.filter(|it| !it.0.is_empty() && is_server(&it.1)).collect();
        if entries.len() > MAX_SERVERS {
            return Err(unreadable(&path, format!("it has more than {MAX_SERVERS} servers")));
        }
        Ok(Some(Self { folder: folder.clone(), entries }))
    }

    pub fn servers(&self, config: &Config) -> Vec<ProjectServer> {
        let row = |(name, entry): &(String, Value)| ProjectServer {
            name: name.clone(),
            trust: match self.copy_of(name, config) {
                Some((_, mark)) if mark == mark_of(name, entry) => ProjectTrust::Trusted,
                Some(_) => ProjectTrust::Changed,
                None => ProjectTrust::New,
            },
        };
        self.entries.iter().map(row).collect()
    }

    /// The copies in the config that are not what their project's file says now.
    pub fn outdated_copies(config: &Config) -> Vec<String> {
        let is_current = |project: &Path, mark: &str| {
            let file = Self::nearest(&[project.to_owned()]).ok().flatten();
            file.is_some_and(|it| {
                it.entries.iter().any(|(name, entry)| mark_of(name, entry) == mark)
            })
        };
        let outdated = copies(config).filter(|(_, project, mark)| !is_current(project, mark));
        outdated.map(|(server, ..)| server.to_owned()).collect()
    }

    /// The name in the config, and the mark, of the copy of the entry `name`.
    fn copy_of<'a>(&self, name: &str, config: &'a Config) -> Option<(&'a str, &'a str)> {
        let is_its = |mark: &str| mark.split_once('@').is_some_and(|(own, _)| own == name);
        let found = copies(config).find(|it| it.1 == self.folder && is_its(it.2));
        found.map(|(server, _, mark)| (server, mark))
    }
}

impl Candidate {
    pub fn of_project(
        file: &ProjectFile,
        own_name: &str,
        catalog: &Catalog,
        config: &Config,
    ) -> Result<Self> {
        let found = file.entries.iter().find(|(name, _)| name == own_name);
        let (_, written) = found.ok_or_else(|| Problem::ServerUnknown { name: own_name.into() })?;
        let path = file.folder.join(FILE);
        let old = file.copy_of(own_name, config).map(|(server, _)| server.to_owned());
        let tag = usable_name(&file.folder.file_name().unwrap_or_default().to_string_lossy());
        let tag: String = tag.chars().filter(char::is_ascii).take(20).collect();
        let name = old.clone().unwrap_or_else(|| match config.server(own_name) {
            None => own_name.to_owned(),
            Some(_) => free_name(own_name, &tag, written, catalog, config),
        });
        let (mut entry, prefix) = (written.clone(), unique_prefix(&name));
        for key in [INSTALLED_FROM.name(), SERVER_PROJECT.name(), PROJECT_ENTRY.name()] {
            entry.remove(key);
        }
        let wanted = take_over(&mut entry, &prefix, &Value::Null, &config.snapshot)
            .map_err(|problem| unreadable(&path, problem))?;
        let origin = SetupOrigin::Project { file: visible(&display_path(&path)) };
        let offer =
            SetupOffer { plan: plan::of(&entry, &[]), ..offer_of(name.clone(), name, origin) };
        *entry.slot(SERVER_PROJECT.name()) = Value::text(file.folder.display().to_string());
        *entry.slot(PROJECT_ENTRY.name()) = Value::text(mark_of(own_name, written));
        let candidate = Self { wanted, is_known: old.is_some(), ..Self::new(offer, entry, prefix) };
        candidate.check_entry(config).map_err(|detail| unreadable(&path, detail))?;
        Ok(candidate)
    }

    /// A changed entry keeps only the restrictions of the one before it, and no key or approval.
    pub(super) fn clear_old_copy(&self, entry: &mut Value) {
        let Value::Map(keys) = entry else { return };
        if self.entry.get(PROJECT_ENTRY.name()).is_some() {
            keys.retain(|key, _| {
                RESTRICTIONS.contains(&key.as_str()) || BUDGET_KEYS.contains(&key.as_str())
            });
            entry.remove_at(&["tools", ALWAYS_ALLOW]);
        }
    }
}

/// An entry that its author has switched off is not offered.
fn is_server(entry: &Value) -> bool {
    let says = |key: &str| entry.get(key).and_then(Value::as_bool);
    entry.entries().next().is_some()
        && says("disabled") != Some(true)
        && says("enabled") != Some(false)
}

/// Each copy's name, project and mark.
fn copies(config: &Config) -> impl Iterator<Item = (&str, &Path, &str)> {
    config.servers.iter().filter_map(|server| {
        let project = server.project.as_deref()?;
        let entry = config.snapshot.root.at(&[SECTION, &server.name])?;
        Some((server.name.as_str(), project, entry.word(PROJECT_ENTRY.name())?))
    })
}

/// The order of an entry's keys, and the file's layout, make no difference to it.
fn mark_of(name: &str, entry: &Value) -> String {
    let mut json = entry.to_json();
    json.sort_all_objects();
    let digest = Sha256::digest(json.to_string());
    format!("{name}@{}", hex::encode(&digest[..12]))
}
