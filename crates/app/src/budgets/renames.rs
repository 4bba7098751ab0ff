//! What a server has spent follows it to its new name.

use std::path::Path;
use std::sync::Arc;

use hermes_config::{Launch, ServerConfig};
use hermes_protocol::Problem;
use hermes_store::{Payee, Store};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::Budgets;

impl Budgets {
    pub(crate) fn move_spending(&self, old: &str, new: &str) -> Result<(), Problem> {
        self.database.store()?.rename_server(old, new)
    }

    /// The store, with its bookings under the names that the servers have in the config now.
    pub(super) fn ledger(&self) -> Result<Arc<Store>, Problem> {
        let store = self.database.store()?;
        let config = self.config.current();
        let payees = Vec::from_iter(config.servers.iter().filter_map(payee_of));
        store.follow_payees(&payees, |name| config.server(name).is_none())?;
        Ok(store)
    }
}

/// Only a hash is stored, since an argument or an address may hold a secret.
fn payee_of(server: &ServerConfig) -> Option<Payee> {
    let entry = server.entry.as_ref().ok().filter(|entry| entry.budget.is_paid())?;
    let launch = match entry.launch(Path::new("")).ok()? {
        Launch::Stdio { command, args, .. } => json!([command, args]),
        Launch::Http(remote) => json!(remote.url.as_str()),
    };
    Some(Payee {
        name: server.name.clone(),
        launch: hex::encode(Sha256::digest(launch.to_string())),
    })
}
