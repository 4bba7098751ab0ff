//! What the user has forbidden: commands, paths and sites.

use std::path::Path;

use hermes_protocol::{DenyRules, Problem};

use crate::server::read_names;
use crate::snapshot::Snapshot;
use crate::yaml::Value;
use crate::{Config, Result, expand_tilde, read_named_file};

pub(crate) const COMMANDS: [&str; 2] = ["approvals", "deny"];
pub(crate) const PATHS: [&str; 2] = ["approvals", "deny_paths"];
pub(crate) const BLOCKLIST: [&str; 2] = ["security", "website_blocklist"];
const SITES: [&str; 3] = [BLOCKLIST[0], BLOCKLIST[1], "domains"];
const SITES_ON: [&str; 3] = [BLOCKLIST[0], BLOCKLIST[1], "enabled"];
const SITE_FILES: [&str; 3] = [BLOCKLIST[0], BLOCKLIST[1], "shared_files"];
const MAX_SITE_FILE_KIB: u64 = 4096;

impl Config {
    /// The lists in `config.yaml` that are in force, as Settings edits them.
    pub fn deny_rules(&self) -> Result<DenyRules> {
        written_rules(&self.snapshot)
    }

    /// With the sites of `shared_files`. After an error, nothing may run: the list was there to
    /// stop something.
    pub fn all_deny_rules(&self, home: &Path) -> Result<DenyRules> {
        let mut rules = self.deny_rules()?;
        if !blocks_sites(&self.snapshot) {
            return Ok(rules);
        }
        for file in list_at(&self.snapshot, &SITE_FILES)? {
            let bytes = read_named_file(&home.join(expand_tilde(&file)), MAX_SITE_FILE_KIB)?;
            let text = hermes_text::decode(&bytes, None).text;
            let lines = text.lines().map(str::trim);
            let sites = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
            rules.sites.extend(sites.map(str::to_owned));
        }
        Ok(rules)
    }
}

pub(crate) fn written_rules(snapshot: &Snapshot) -> Result<DenyRules> {
    if snapshot.root.at(&BLOCKLIST).is_some_and(|it| it.as_map().is_none()) {
        return Err(Problem::DenyRulesUnreadable { key: SITES.join(".") });
    }
    Ok(DenyRules {
        commands: list_at(snapshot, &COMMANDS)?,
        paths: list_at(snapshot, &PATHS)?,
        sites: if blocks_sites(snapshot) { list_at(snapshot, &SITES)? } else { Vec::new() },
    })
}

/// Leaves alone the lists that are already right, with their comments.
pub(crate) fn write_rules(snapshot: &mut Snapshot, rules: &DenyRules) {
    let old = written_rules(snapshot).ok();
    // Sites that were switched off are not among `old`, and must not be lost unseen.
    let mut sites = match blocks_sites(snapshot) {
        true => Vec::new(),
        false => list_at(snapshot, &SITES).unwrap_or_default(),
    };
    sites.retain(|site| !rules.sites.contains(site));
    sites.extend(rules.sites.iter().cloned());
    let mut set = |path: &[&str], value| {
        *path.iter().fold(&mut snapshot.root, |parent, key| parent.slot(key)) = value;
    };
    if old.as_ref().is_none_or(|old| old.commands != rules.commands) {
        set(&COMMANDS, Value::texts(&rules.commands));
    }
    if old.as_ref().is_none_or(|old| old.paths != rules.paths) {
        set(&PATHS, Value::texts(&rules.paths));
    }
    if old.as_ref().is_none_or(|old| old.sites != rules.sites) {
        set(&SITES_ON, Value::unquoted("true"));
        set(&SITES, Value::texts(&sites));
    }
}

/// A list that does not say holds, since nobody writes one to have it ignored.
fn blocks_sites(snapshot: &Snapshot) -> bool {
    snapshot.root.at(&SITES_ON).and_then(Value::as_bool) != Some(false)
}

fn list_at(snapshot: &Snapshot, path: &[&str]) -> Result<Vec<String>> {
    let Some(written) = snapshot.root.at(path) else { return Ok(Vec::new()) };
    let items = read_names(written);
    let items = items.ok_or_else(|| Problem::DenyRulesUnreadable { key: path.join(".") })?;
    Ok(items.into_iter().filter(|item| !item.is_empty()).collect())
}
