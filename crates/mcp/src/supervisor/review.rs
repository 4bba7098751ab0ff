//! Checks the tool lists that servers send against their pins.

use std::sync::Arc;

use hermes_config::{ServerConfig, ServerEntry};
use hermes_protocol::{LogError, Problem, ToolReview};

use super::{Change, Supervisor, offer_cache};
use crate::connection::{OnListed, sandbox_folder};
use crate::listing::Listing;
use crate::pins::{PinFile, Pins};

/// Revokes the saved approvals of some tools of a server.
pub type Revoker = Box<dyn Fn(&str, &[String]) -> Result<(), Problem> + Send + Sync>;

impl Supervisor {
    /// `revoke` runs before a changed tool can be called. It may change the supervisor's config.
    pub fn on_tools_changed(&self, revoke: Revoker) {
        let _ = self.0.revoker.set(revoke);
    }

    /// The changes in the tool list that this process read last.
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

    /// Moves the pins of a server that is being renamed. With `None`, removes those of a deleted
    /// server. Either way its cached tools are removed.
    pub fn move_pins(&self, old: &str, new: Option<&str>) -> Result<(), Problem> {
        offer_cache::remove_files(&self.0.home, old, 0);
        let new = new.map(|new| PinFile::of(&self.0.home, new));
        PinFile::of(&self.0.home, old).move_or_remove(new.as_ref())
    }

    /// Erases what a sandboxed server has downloaded and stored in its private folder.
    pub fn clear_sandbox(&self, name: &str) {
        let folder = sandbox_folder(&self.0.home, name);
        if folder.exists() {
            std::fs::remove_dir_all(folder).log_error("erase a server's private folder");
        }
    }

    pub(super) fn observer(&self, name: &str) -> OnListed {
        let shared = Arc::downgrade(&self.0);
        let name = name.to_owned();
        Arc::new(move |listing| match shared.upgrade() {
            Some(shared) => Self(shared).observe(&name, listing),
            None => listing,
        })
    }

    /// The pins of `config`, if it is the saved entry, and not one that is only being tried.
    pub(super) fn saved_pins(&self, config: &ServerConfig) -> Option<Arc<Pins>> {
        let state = self.0.state.lock();
        let server = state.server(&config.name).ok()?;
        (server.in_config && server.config == *config).then(|| server.host.pins.clone())
    }

    /// Whether a cached list may be offered. If not, the server must show what has changed.
    pub(super) fn admit_cached(&self, name: &str, listing: &Arc<Listing>) -> bool {
        let current = self.pins_of(name).ok().filter(|(pins, entry)| pins.covers(listing, entry));
        current.inspect(|(pins, _)| pins.note_offered(listing)).is_some()
    }

    fn observe(&self, name: &str, listing: Arc<Listing>) -> Arc<Listing> {
        let Ok((pins, entry)) = self.pins_of(name) else { return listing };
        let configured = {
            let state = self.0.state.lock();
            let configured = state.servers.iter().filter(|server| server.in_config);
            Vec::from_iter(configured.map(|server| server.config.name.clone()))
        };
        let configured = configured.iter().any(|it| it == name).then_some(&configured[..]);
        pins.observe(&listing, &entry, configured, &|tools| self.revoke(name, tools));
        if pins.withholds_any(&entry) {
            self.follow_reviews();
        }
        pins.offered_equal(&listing, &entry).unwrap_or(listing)
    }

    /// Watches for reviews accepted in another process, to update the display. They take effect
    /// even without this, since pins are read at each use.
    fn follow_reviews(&self) {
        let mut watcher = self.0.pins_watcher.lock();
        if watcher.is_none() {
            let on_change = self.0.on_change.clone();
            *watcher = PinFile::watch_all(&self.0.home, move || on_change(Change::Servers))
                .log_error("watch the pins");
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
