//! Remembers what each tool of a server was, so that a change cannot pass unseen.
//!
//! Every server's tools are remembered, since any changed tool loses its standing yeses. Without
//! `pin_tools` the record then follows the server; with it, only the user moves the record.

mod definition;
mod difference;
mod file;

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use hermes_config::ServerEntry;
use hermes_protocol::{Permission, Problem, ToolReview, visible};
use parking_lot::Mutex;

pub use self::definition::Definition;
pub use self::file::PinFile;
use self::file::{Reading, Record};
use crate::listing::{Listing, ServerTool};
use crate::names::digest_of;

/// Takes back the standing yeses of these tools.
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
    /// Another process may move the record first, and our own chats' yeses must still end.
    digests: HashMap<String, String>,
    /// Changed tools whose yes could not be taken out of the config.
    unrevoked: BTreeSet<String>,
    unsaved: Option<Problem>,
}

/// The pins as they stand at one moment. `None` for a server that is not pinned.
pub struct Standing(Option<Reading>);

impl Standing {
    pub const UNPINNED: Self = Self(None);

    /// Without a record that can be read, every tool of the server's own is withheld.
    pub fn withholds(&self, tool: &ServerTool) -> bool {
        let (Some(reading), Some(now)) = (&self.0, &tool.definition) else { return false };
        pinned(reading, &tool.name).is_none_or(|pin| pin.digest != now.digest)
    }
}

impl Pins {
    pub fn new(home: &Path, server: &str) -> Self {
        Self { server: server.to_owned(), file: PinFile::of(home, server), known: Mutex::default() }
    }

    pub fn standing(&self, entry: &ServerEntry) -> Standing {
        Standing(entry.pin_tools.then(|| self.file.read()))
    }

    /// For a tool as a turn was offered it. The server may have said otherwise since.
    pub fn withheld(&self, offered: &ServerTool, entry: &ServerEntry) -> Option<Problem> {
        let (standing, latest) = (self.standing(entry), self.known.lock().latest.clone());
        let mut versions = latest.tool(&offered.name).into_iter().chain([offered]);
        let (server, tools) = (self.server.clone(), vec![visible(&offered.name)]);
        versions
            .any(|it| standing.withholds(it))
            .then_some(Problem::ToolsWithheld { server, tools })
    }

    pub fn permission(&self, offered: &ServerTool, entry: &ServerEntry) -> Permission {
        if self.withheld(offered, entry).is_some() {
            return Permission::Off;
        }
        let known = self.known.lock();
        let now = known.latest.tool(&offered.name).unwrap_or(offered);
        let has_lost_yes =
            known.unrevoked.contains(&now.name) && entry.asks_by_itself(&now.name, now.hints());
        match offered.permission(entry) {
            Permission::Allow if has_lost_yes => Permission::Ask,
            Permission::Allow => now.permission(entry),
            other => other,
        }
    }

    /// Changes whenever the server describes the tool anew.
    pub fn digest_seen(&self, tool: &str) -> Option<String> {
        self.known.lock().digests.get(tool).cloned()
    }

    /// Whether they have met the server, and no tool has a yes to lose, or is on and waits for a
    /// review.
    pub fn cover(&self, listing: &Listing, entry: &ServerEntry) -> bool {
        let reading = self.file.read();
        let matters = |name: &String| {
            (entry.pin_tools && entry.filter.allows(name))
                || entry.asking.always_allowed().contains(name)
        };
        matches!(reading, Ok(Some(_)))
            && !differences(listing, &reading).any(|(name, ..)| matters(name))
    }

    pub fn withholds_any(&self, entry: &ServerEntry) -> bool {
        let standing = self.standing(entry);
        self.known.lock().latest.tools.iter().any(|tool| standing.withholds(tool))
    }

    pub fn warnings(&self, listing: &Listing, entry: &ServerEntry) -> Vec<Problem> {
        let standing = self.standing(entry);
        let withheld = listing.tools.iter().filter(|it| it.is_on(entry) && standing.withholds(it));
        let tools: Vec<_> = withheld.map(|tool| visible(&tool.name)).collect();
        if tools.is_empty() {
            return Vec::new();
        }
        let cause = standing.0.and_then(Result::err).or_else(|| self.known.lock().unsaved.clone());
        cause
            .into_iter()
            .chain([Problem::ToolsWithheld { server: self.server.clone(), tools }])
            .collect()
    }

    /// Takes note of a list, before anybody is offered its tools. `configured` names all servers,
    /// and is `None` when this one has left the config, and so must leave no record.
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
            let turn = self.file.take_turn()?;
            if self.file.read() == Ok(None) {
                self.file.adopt(&source, configured, &turn)?;
            }
            Ok(turn)
        });
        let reading = self.file.read();
        let changed = self.note_changes(listing, &reading);
        let revoked = if changed.is_empty() { Ok(()) } else { revoke(&changed) };
        let saved = saved.and_then(|turn| {
            let old = reading.clone().ok().flatten();
            let mut record = Record { source, ..old.as_deref().cloned().unwrap_or_default() };
            if reading == Ok(None) || (!entry.pin_tools && revoked.is_ok()) {
                record.tools.retain(|name, _| entry.asking.always_allowed().contains(name));
                record
                    .tools
                    .extend(own_tools(listing).map(|(name, it)| (name.clone(), it.clone())));
            } else if reading.is_err() {
                return Ok(());
            }
            if old.as_deref() == Some(&record) { Ok(()) } else { self.file.write(&record, &turn) }
        });
        let mut known = self.known.lock();
        known.unsaved = saved.err();
        if revoked.is_ok() {
            known.unrevoked.clear();
        }
    }

    /// The tools that have lost their yeses. Until those are taken back, they count for nothing.
    fn note_changes(&self, listing: &Arc<Listing>, reading: &Reading) -> Vec<String> {
        let mut known = self.known.lock();
        known.latest = listing.clone();
        for (name, now) in own_tools(listing) {
            let seen = known.digests.insert(name.clone(), now.digest.clone());
            let pin = pinned(reading, name).map(|pin| &pin.digest);
            if reading.is_err() || seen.as_ref().into_iter().chain(pin).any(|it| *it != now.digest)
            {
                known.unrevoked.insert(name.clone());
            }
        }
        known.unrevoked.iter().cloned().collect()
    }

    /// Pins the tools that a setup card has shown, for a server that has just been saved.
    pub fn start_with(&self, listing: &Listing, entry: &ServerEntry) -> Result<(), Problem> {
        let tools = own_tools(listing).map(|(name, it)| (name.clone(), it.clone())).collect();
        let record = Record { source: digest_of(&entry.target()), tools };
        self.file.write(&record, &self.file.take_turn()?)
    }

    pub fn review(&self, entry: &ServerEntry) -> ToolReview {
        let Standing(Some(reading)) = self.standing(entry) else {
            return ToolReview { changes: Vec::new(), problem: None };
        };
        let latest = self.known.lock().latest.clone();
        let changes = differences(&latest, &reading)
            .map(|(name, old, new)| difference::change(name, old, new));
        ToolReview { changes: changes.collect(), problem: reading.as_ref().err().cloned() }
    }

    /// All of `ids` or none: each must still be the difference between the pin and the tool.
    pub fn accept(
        &self,
        ids: &[String],
        entry: &ServerEntry,
        revoke: Revoke<'_>,
    ) -> Result<(), Problem> {
        let turn = self.file.take_turn()?;
        let (reading, latest) = (self.file.read(), self.known.lock().latest.clone());
        let accepted: Vec<_> = differences(&latest, &reading)
            .filter(|(name, old, new)| ids.contains(&difference::change_id(name, *old, new)))
            .map(|(name, _, new)| (name.clone(), new.clone()))
            .collect();
        if accepted.len() != BTreeSet::from_iter(ids).len() {
            return Err(Problem::ReviewOutdated { server: self.server.clone() });
        }
        revoke(&Vec::from_iter(accepted.iter().map(|(name, _)| name.clone())))?;
        let mut tools = reading.ok().flatten().map(|it| it.tools.clone()).unwrap_or_default();
        tools.extend(accepted);
        self.file.write(&Record { source: digest_of(&entry.target()), tools }, &turn)
    }
}

fn pinned<'a>(reading: &'a Reading, tool: &str) -> Option<&'a Definition> {
    reading.as_ref().ok()?.as_ref()?.tools.get(tool)
}

fn own_tools(listing: &Listing) -> impl Iterator<Item = (&String, &Definition)> {
    listing.tools.iter().filter_map(|tool| Some((&tool.name, tool.definition.as_ref()?)))
}

fn differences<'a>(
    listing: &'a Listing,
    reading: &'a Reading,
) -> impl Iterator<Item = (&'a String, Option<&'a Definition>, &'a Definition)> {
    let all = own_tools(listing).map(|(name, new)| (name, pinned(reading, name), new));
    all.filter(|(_, old, new)| old.is_none_or(|old| old.digest != new.digest))
}
