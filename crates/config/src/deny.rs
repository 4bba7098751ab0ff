//! What the user has forbidden: commands, paths and sites.

use std::path::Path;

use hermes_protocol::{DenyRules, Problem};

use crate::keys::settings::{
    BLOCKED_SITE_FILES, BLOCKED_SITES, BLOCKLIST_ENABLED, DENIED_COMMANDS, DENIED_PATHS,
};
use crate::keys::{Fields, Key};
use crate::snapshot::Snapshot;
use crate::yaml::Value;
use crate::{Config, Result, expand_tilde, read_named_file};

pub const BLOCKLIST: [&str; 2] = ["security", "website_blocklist"];
const MAX_SITE_FILE_KIB: u64 = 4096;

impl Config {
    /// The lists in `config.yaml` that are in force, as Settings edits them.
    pub fn deny_rules(&self) -> Result<DenyRules> {
        written_rules(&self.snapshot)
    }

    /// Includes the sites of `shared_files`. After an error no tool may run, since the list was
    /// written to forbid something.
    pub fn all_deny_rules(&self, home: &Path) -> Result<DenyRules> {
        let mut rules = self.deny_rules()?;
        if !blocks_sites(&self.snapshot) {
            return Ok(rules);
        }
        for file in list_at(&self.snapshot, BLOCKED_SITE_FILES)? {
            let bytes = read_named_file(&home.join(expand_tilde(&file)), MAX_SITE_FILE_KIB)?;
            let text = hermes_platform::text::decode(&bytes, None).text;
            let lines = text.lines().map(str::trim);
            let sites = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
            rules.sites.extend(sites.map(str::to_owned));
        }
        Ok(rules)
    }
}

pub fn written_rules(snapshot: &Snapshot) -> Result<DenyRules> {
    if snapshot.root.at(&BLOCKLIST).is_some_and(|it| it.as_map().is_none()) {
        return Err(Problem::DenyRulesUnreadable { key: BLOCKED_SITES.name().to_owned() });
    }
    Ok(DenyRules {
        commands: list_at(snapshot, DENIED_COMMANDS)?,
        paths: list_at(snapshot, DENIED_PATHS)?,
        sites: if blocks_sites(snapshot) { list_at(snapshot, BLOCKED_SITES)? } else { Vec::new() },
    })
}

/// Lists that have not changed are not rewritten, so their comments stay.
pub fn write_rules(snapshot: &mut Snapshot, rules: &DenyRules) {
    let old = written_rules(snapshot).ok();
    // While the blocklist is off its sites are not in `old`, so they are carried over here.
    let mut sites = match blocks_sites(snapshot) {
        true => Vec::new(),
        false => list_at(snapshot, BLOCKED_SITES).unwrap_or_default(),
    };
    sites.retain(|site| !rules.sites.contains(site));
    sites.extend(rules.sites.iter().cloned());
    let mut set = |path: Vec<&str>, value| *snapshot.root.slot_at(&path) = value;
    if old.as_ref().is_none_or(|old| old.commands != rules.commands) {
        set(DENIED_COMMANDS.path(), Value::texts(&rules.commands));
    }
    if old.as_ref().is_none_or(|old| old.paths != rules.paths) {
        set(DENIED_PATHS.path(), Value::texts(&rules.paths));
    }
    if old.as_ref().is_none_or(|old| old.sites != rules.sites) {
        set(BLOCKLIST_ENABLED.path(), Value::unquoted("true"));
        set(BLOCKED_SITES.path(), Value::texts(&sites));
    }
}

/// The blocklist applies unless it is switched off explicitly.
fn blocks_sites(snapshot: &Snapshot) -> bool {
    Fields::root(snapshot).get(BLOCKLIST_ENABLED)
}

fn list_at(snapshot: &Snapshot, key: &Key<Vec<String>>) -> Result<Vec<String>> {
    let list = Fields::root(snapshot).read(key);
    list.map_err(|_| Problem::DenyRulesUnreadable { key: key.name().to_owned() })
}
