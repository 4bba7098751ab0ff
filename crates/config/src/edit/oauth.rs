//! Turning OAuth on for a server, and saving the app that the user registered for it or a provider.

use hermes_protocol::{MASK, Problem, Secret};

use super::servers::{SECTION, entry_mut, secret_prefix};
use super::{Editor, remove_unused_variables, store_secrets, variable_prefix};
use crate::masking::unmask;
use crate::yaml::Value;
use crate::{Result, auth_providers};

/// Writes `auth: oauth`, and returns the entry.
fn turn_on<'a>(root: &'a mut Value, name: &str) -> Result<&'a mut Value> {
    let entry = entry_mut(root, name)?;
    if entry.word("url").is_none() {
        return Err(Problem::KeyUnset { key: format!("{SECTION}.{name}.url") });
    }
    if !entry.get("auth").is_some_and(|auth| auth.is_word("oauth")) {
        *entry.slot("auth") = Value::text("oauth");
    }
    Ok(entry)
}

impl Editor {
    /// Writes `auth: oauth`, unless it is there.
    pub fn set_server_oauth(&self, name: &str) -> Result<()> {
        self.change(&format!("{SECTION}.{name}.auth"), |snapshot, _| {
            turn_on(&mut snapshot.root, name).map(drop)
        })
    }

    /// Saves an app that the user registered, and writes `auth: oauth`. The secret goes to `.env`.
    /// Without one, the saved secret stays only if the client is the same; an empty one removes
    /// it. Without a port, the saved port stays.
    pub fn set_oauth_client(
        &self,
        name: &str,
        client_id: &str,
        secret: Option<&Secret>,
        redirect_port: Option<u16>,
    ) -> Result<()> {
        let id = client_id.trim();
        self.change(&format!("{SECTION}.{name}.oauth"), |snapshot, files| {
            if id.is_empty() {
                return Err(Problem::KeyUnset { key: "oauth.client_id".to_owned() });
            }
            let old = turn_on(&mut snapshot.root, name)?.clone();
            let mut entry = old.clone();
            let block = entry.slot("oauth");
            let is_same_client = block.word("client_id").is_some_and(|saved| {
                saved == id || snapshot.variables.resolve(saved, None).is_ok_and(|old| old == id)
            });
            if !is_same_client {
                *block.slot("client_id") = Value::text(id);
            }
            match secret.map(|secret| secret.expose().trim()) {
                None if is_same_client => {}
                None | Some("") => drop(block.remove("client_secret")),
                Some(secret) => *block.slot("client_secret") = Value::text(secret),
            }
            if let Some(port) = redirect_port {
                *block.slot("redirect_port") = Value::bare(port);
            }
            unmask(&mut entry, &old)?;
            let prefix = secret_prefix(name);
            let typed = secret.filter(|secret| secret.expose() != MASK);
            let flagged = typed.map(|_| "oauth.client_secret".to_owned());
            let path = [SECTION.to_owned(), name.to_owned()];
            store_secrets(snapshot, &path, entry, &prefix, flagged.as_slice());
            if let Some(secret) = old.at(&["oauth", "client_secret"]) {
                remove_unused_variables(snapshot, secret, &prefix, &files.config.text);
            }
            Ok(())
        })
    }

    /// Saves the user's app for a provider. The secret goes to `.env`; without one, the saved one
    /// stays.
    pub fn set_provider_client(&self, name: &str, id: &str, secret: Option<&Secret>) -> Result<()> {
        let path = [auth_providers::SECTION, name];
        let key = path.join(".");
        let id = id.trim();
        self.change(&key, |snapshot, _| {
            let saved = auth_providers::find(snapshot, name)?.app;
            if id.is_empty() {
                return Err(Problem::KeyUnset { key: format!("{key}.client_id") });
            }
            let old = snapshot.root.at(&path).cloned().unwrap_or_else(Value::empty_map);
            let mut row = old.clone();
            if saved.client_id.as_deref() != Some(id) {
                *row.slot("client_id") = Value::text(id);
            }
            let secret = secret.map(|it| it.expose().trim()).filter(|it| !it.is_empty());
            if let Some(secret) = secret {
                *row.slot("client_secret") = Value::text(secret);
            }
            unmask(&mut row, &old)?;
            let flagged = secret.filter(|it| *it != MASK).map(|_| "client_secret".to_owned());
            let prefix = variable_prefix(&path);
            store_secrets(snapshot, &path.map(str::to_owned), row, &prefix, flagged.as_slice());
            Ok(())
        })
    }
}
