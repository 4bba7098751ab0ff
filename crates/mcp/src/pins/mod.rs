//! Remembers what each tool of a server was, so that a change cannot pass unseen.
//!
//! Every server's tools are recorded, since a tool that changes loses its "always allow". Without
//! `pin_tools` the record then follows the server. With it, only the user's review updates the
//! record.

mod definition;
mod diff;
mod file;

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::{Arc, Weak};

use hermes_config::ServerEntry;
use hermes_protocol::{Permission, Problem, ToolReview, visible};
use parking_lot::Mutex;

pub use self::definition::Definition;
pub use self::file::PinFile;
use self::file::{LoadedRecord, Record};
use crate::listing::{Listing, ServerTool};
use crate::names::digest_of;

/// Revokes the saved approvals of these tools.
pub type Revoke<'a> = &'a dyn Fn(&[String]) -> Result<(), Problem>;

pub struct Pins {
    server: String,
    file: PinFile,
    known: Mutex<Known>,
}

/// What this process has seen.
#[derive(Default)]
struct Known {
    latest: Arc<Listing>,
    /// The list that was read from disk last.
    offered: Weak<Listing>,
    /// The digest last seen of each tool. Another process may update the record first, and the
    /// approvals in our own chats must still end.
    digests: HashMap<String, String>,
    /// Changed tools whose approval could not be removed from the config.
    unrevoked: BTreeSet<String>,
    unsaved: Option<Problem>,
}

/// The pins as they stand at one moment. `None` for a server that is not pinned.
pub struct PinStatus(Option<LoadedRecord>);

impl PinStatus {
    pub const UNPINNED: Self = Self(None);

    /// Without a record that can be read, every tool of the server's own is withheld.
    pub fn withholds(&self, tool: &ServerTool) -> bool {
        let (Some(loaded), Some(now)) = (&self.0, &tool.definition) else { return false };
        pinned(loaded, &tool.name).is_none_or(|pin| pin.digest != now.digest)
    }
}

impl Pins {
    pub fn new(home: &Path, server: &str) -> Self {
        Self { server: server.to_owned(), file: PinFile::of(home, server), known: Mutex::default() }
    }

    pub fn pin_status(&self, entry: &ServerEntry) -> PinStatus {
        PinStatus(entry.pin_tools.then(|| self.file.read()))
    }

    /// Checks the tool both as the turn was offered it and as the server describes it now.
    pub fn withheld(&self, offered: &ServerTool, entry: &ServerEntry) -> Option<Problem> {
        let pin_status = self.pin_status(entry);
        let latest = self.known.lock().latest.clone();
        let mut versions = latest.tool(&offered.name).into_iter().chain([offered]);
        let server = self.server.clone();
        let tools = vec![visible(&offered.name)];
        versions
            .any(|it| pin_status.withholds(it))
            .then_some(Problem::ToolsWithheld { server, tools })
    }

    pub fn permission(&self, offered: &ServerTool, entry: &ServerEntry) -> Permission {
        if self.withheld(offered, entry).is_some() {
            return Permission::Off;
        }
        let known = self.known.lock();
        let now = known.latest.tool(&offered.name).unwrap_or(offered);
        let is_revoked =
            known.unrevoked.contains(&now.name) && entry.asks_by_itself(&now.name, now.hints());
        match offered.permission(entry) {
            Permission::Allow if is_revoked => Permission::Ask,
            Permission::Allow => now.permission(entry),
            other => other,
        }
    }

    /// The app's page that was recorded with the tool, or null.
    pub fn recorded_page(&self, tool: &str) -> serde_json::Value {
        pinned(&self.file.read(), tool).map(Definition::page).unwrap_or_default()
    }

    /// Changes whenever the server describes the tool anew.
    pub fn digest_seen(&self, tool: &str) -> Option<String> {
        self.known.lock().digests.get(tool).cloned()
    }

    /// Whether the server has a record, and no changed tool needs its approval revoked or waits for
    /// a review.
    pub fn covers(&self, listing: &Listing, entry: &ServerEntry) -> bool {
        if !entry.pin_tools && entry.asking.always_allowed().is_empty() {
            return self.file.exists();
        }
        let loaded = self.file.read();
        let matters = |name: &String| {
            (entry.pin_tools && entry.filter.allows(name))
                || entry.asking.always_allowed().contains(name)
        };
        matches!(loaded, Ok(Some(_)))
            && !differences(listing, &loaded).any(|(name, ..)| matters(name))
    }

    /// A list from disk counts as seen, so that an approval given for it ends if the server then
    /// describes the tool otherwise.
    pub fn note_offered(&self, listing: &Arc<Listing>) {
        let Known { digests, offered, .. } = &mut *self.known.lock();
        *offered = Arc::downgrade(listing);
        for (name, offered) in own_tools(listing) {
            digests.entry(name.clone()).or_insert_with(|| offered.digest.clone());
        }
    }

    /// The list from disk, if it can take the place of the `live` one that has just been recorded.
    /// That spares a second copy, and the definitions' texts, which only a review needs.
    pub fn offered_equal(&self, live: &Listing, entry: &ServerEntry) -> Option<Arc<Listing>> {
        let mut known = self.known.lock();
        let is_settled = !entry.pin_tools && known.unsaved.is_none() && known.unrevoked.is_empty();
        known.latest = known.offered.upgrade().filter(|it| is_settled && it.can_stand_for(live))?;
        Some(known.latest.clone())
    }

    pub fn withholds_any(&self, entry: &ServerEntry) -> bool {
        let pin_status = self.pin_status(entry);
        self.known.lock().latest.pinnable().any(|tool| pin_status.withholds(tool))
    }

    pub fn warnings(&self, listing: &Listing, entry: &ServerEntry) -> Vec<Problem> {
        let pin_status = self.pin_status(entry);
        let withheld = listing.pinnable().filter(|it| it.is_on(entry) && pin_status.withholds(it));
        let tools: Vec<_> = withheld.map(|tool| visible(&tool.name)).collect();
        if tools.is_empty() {
            return Vec::new();
        }
        let cause =
            pin_status.0.and_then(Result::err).or_else(|| self.known.lock().unsaved.clone());
        cause
            .into_iter()
            .chain([Problem::ToolsWithheld { server: self.server.clone(), tools }])
            .collect()
    }

    /// Records a tool list, before anybody is offered its tools. `configured` names all servers. It
    /// is `None` when this server has left the config, and then nothing is recorded.
    pub fn observe(
        &self,
        listing: &Arc<Listing>,
        entry: &ServerEntry,
        configured: Option<&[String]>,
        revoke: Revoke<'_>,
    ) {
        let source = digest_of(&entry.target());
        let gone = || Problem::ServerUnknown { name: self.server.clone() };
        let saved = configured.ok_or_else(gone).and_then(|configured| {
            let lock = self.file.lock()?;
            if self.file.read() == Ok(None) {
                self.file.adopt(&source, configured, &lock)?;
            }
            Ok(lock)
        });
        let loaded = self.file.read();
        let changed = self.note_changes(listing, &loaded);
        let revoked = if changed.is_empty() { Ok(()) } else { revoke(&changed) };
        let saved = saved.and_then(|lock| {
            let old = loaded.clone().ok().flatten();
            let mut record = Record { source, ..old.as_deref().cloned().unwrap_or_default() };
            if loaded == Ok(None) || (!entry.pin_tools && revoked.is_ok()) {
                record.tools.retain(|name, _| entry.asking.always_allowed().contains(name));
                record
                    .tools
                    .extend(own_tools(listing).map(|(name, it)| (name.clone(), it.clone())));
            } else if loaded.is_err() {
                return Ok(());
            }
            if old.as_deref() == Some(&record) { Ok(()) } else { self.file.write(&record, &lock) }
        });
        if !entry.pin_tools {
            self.file.unload();
        }
        let mut known = self.known.lock();
        known.unsaved = saved.err();
        if revoked.is_ok() {
            known.unrevoked.clear();
        }
    }

    /// Returns the tools whose approvals must be revoked because their definition changed. Until
    /// that is saved, those approvals are ignored.
    fn note_changes(&self, listing: &Arc<Listing>, loaded: &LoadedRecord) -> Vec<String> {
        let mut known = self.known.lock();
        known.latest = listing.clone();
        for (name, now) in own_tools(listing) {
            let seen = known.digests.insert(name.clone(), now.digest.clone());
            let pin = pinned(loaded, name).map(|pin| &pin.digest);
            if loaded.is_err() || seen.as_ref().into_iter().chain(pin).any(|it| *it != now.digest) {
                known.unrevoked.insert(name.clone());
            }
        }
        known.unrevoked.iter().cloned().collect()
    }

    /// Pins the tools that a setup card has shown, for a server that has just been saved.
    pub fn start_with(&self, listing: &Listing, entry: &ServerEntry) -> Result<(), Problem> {
        let tools = own_tools(listing).map(|(name, it)| (name.clone(), it.clone())).collect();
        let record = Record { source: digest_of(&entry.target()), tools };
        self.file.write(&record, &self.file.lock()?)
    }

    pub fn review(&self, entry: &ServerEntry) -> ToolReview {
        let PinStatus(Some(loaded)) = self.pin_status(entry) else {
            return ToolReview { changes: Vec::new(), problem: None };
        };
        let latest = self.known.lock().latest.clone();
        let changes =
            differences(&latest, &loaded).map(|(name, old, new)| diff::change(name, old, new));
        ToolReview { changes: changes.collect(), problem: loaded.as_ref().err().cloned() }
    }

    /// Accepts all of `ids` or none. Each must still match the difference between the pin and the
    /// tool.
    pub fn accept(
        &self,
        ids: &[String],
        entry: &ServerEntry,
        revoke: Revoke<'_>,
    ) -> Result<(), Problem> {
        let lock = self.file.lock()?;
        let loaded = self.file.read();
        let latest = self.known.lock().latest.clone();
        let accepted: Vec<_> = differences(&latest, &loaded)
            .filter(|(name, old, new)| ids.contains(&diff::change_id(name, *old, new)))
            .map(|(name, _, new)| (name.clone(), new.clone()))
            .collect();
        if accepted.len() != BTreeSet::from_iter(ids).len() {
            return Err(Problem::ReviewOutdated { server: self.server.clone() });
        }
        revoke(&Vec::from_iter(accepted.iter().map(|(name, _)| name.clone())))?;
        let mut tools = loaded.ok().flatten().map(|it| it.tools.clone()).unwrap_or_default();
        tools.extend(accepted);
        self.file.write(&Record { source: digest_of(&entry.target()), tools }, &lock)
    }
}

fn pinned<'a>(loaded: &'a LoadedRecord, tool: &str) -> Option<&'a Definition> {
    loaded.as_ref().ok()?.as_ref()?.tools.get(tool)
}

fn own_tools(listing: &Listing) -> impl Iterator<Item = (&String, &Definition)> {
    listing.pinnable().filter_map(|tool| Some((&tool.name, tool.definition.as_ref()?)))
}

fn differences<'a>(
    listing: &'a Listing,
    loaded: &'a LoadedRecord,
) -> impl Iterator<Item = (&'a String, Option<&'a Definition>, &'a Definition)> {
    let all = own_tools(listing).map(|(name, new)| (name, pinned(loaded, name), new));
    all.filter(|(_, old, new)| old.is_none_or(|old| old.digest != new.digest))
}
