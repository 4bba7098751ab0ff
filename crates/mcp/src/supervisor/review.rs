//! Where the lists that servers send meet their pins.

use std::sync::Arc;

use hermes_config::{ServerConfig, ServerEntry};
use hermes_protocol::{Problem, ToolReview};

use super::{Change, Supervisor};
use crate::connection::{OnListed, caches_of};
use crate::listing::Listing;
use crate::pins::{PinFile, Pins};

/// Takes back the standing yeses of some tools of a server.
pub type Revoker = Box<dyn Fn(&str, &[String]) -> Result<(), Problem> + Send + Sync>;

impl Supervisor {
    /// `revoke` is called before a changed tool can be. It may change the supervisor's config.
    pub fn on_tools_changed(&self, revoke: Revoker) {
        let _ = self.0.revoker.set(revoke);
    }

    /// Of the list that this process has read last.
    pub fn review(&self, name: &str) -> Result<ToolReview, Problem> {
        self.pins_of(name).map(|(pins, entry)| pins.review(&entry))
    }

    /// `ids` are those of the changes that the user has seen.
    pub fn accept_changes(&self, name: &str, ids: &[String]) -> Result<(), Problem> {
        let (pins, entry) = self.pins_of(name)?;
        pins.accept(ids, &entry, &|tools| self.revoke(name, tools))?;
        self.update(|_| {});
        Ok(())
    }

    /// For a server that is about to be renamed, or with `None`, one that has been removed.
    pub fn move_pins(&self, old: &str, new: Option<&str>) -> Result<(), Problem> {
        let new = new.map(|new| PinFile::of(&self.0.home, new));
        PinFile::of(&self.0.home, old).hand_over(new.as_ref())
    }

    /// Erases what a sandboxed server has downloaded and stored in its private folder.
    pub fn clear_sandbox(&self, name: &str) {
        let _ = std::fs::remove_dir_all(caches_of(&self.0.home, name));
    }

    pub(super) fn observer(&self, name: &str) -> OnListed {
        let (shared, name) = (Arc::downgrade(&self.0), name.to_owned());
        Arc::new(move |listing| {
            if let Some(shared) = shared.upgrade() {
                Self(shared).observe(&name, listing);
            }
        })
    }

    /// The pins of `config`, if it is the saved entry, and not one that is only being tried.
    pub(super) fn saved_pins(&self, config: &ServerConfig) -> Option<Arc<Pins>> {
        let state = self.0.state.lock();
        let server = state.server(&config.name).ok()?;
        (server.in_config && server.config == *config).then(|| server.host.pins.clone())
    }

    /// If they do not, a cached list will not do, since only the server can say what has changed.
    pub(super) fn pins_cover(&self, name: &str, listing: &Listing) -> bool {
        self.pins_of(name).is_ok_and(|(pins, entry)| pins.cover(listing, &entry))
    }

    fn observe(&self, name: &str, listing: &Arc<Listing>) {
        let Ok((pins, entry)) = self.pins_of(name) else { return };
        let configured = {
            let state = self.0.state.lock();
            let configured = state.servers.iter().filter(|server| server.in_config);
            Vec::from_iter(configured.map(|server| server.config.name.clone()))
        };
        let configured = configured.iter().any(|it| it == name).then_some(&configured[..]);
        pins.observe(listing, &entry, configured, &|tools| self.revoke(name, tools));
        if pins.withholds_any(&entry) {
            self.follow_reviews();
        }
    }

    /// Shows a yes that is given in another process. Without the watch it still counts, since pins
    /// are read at each use.
    fn follow_reviews(&self) {
        let mut watcher = self.0.pins_watcher.lock();
        if watcher.is_none() {
            let on_change = self.0.on_change.clone();
            *watcher = PinFile::watch_all(&self.0.home, move || on_change(Change::Servers)).ok();
        }
    }

    fn revoke(&self, server: &str, tools: &[String]) -> Result<(), Problem> {
        self.0.revoker.get().map_or(Ok(()), |revoke| revoke(server, tools))
    }

    fn pins_of(&self, name: &str) -> Result<(Arc<Pins>, ServerEntry), Problem> {
        let state = self.0.state.lock();
        let server = state.server(name)?;
        let entry = server.policy.clone().map_or_else(|| server.config.entry.clone(), Ok)?;
        Ok((server.host.pins.clone(), entry))
    }
}
