//! Signing in to a server or a provider, and out.

use std::path::Path;

use hermes_config::{Launch, ServerConfig};
use hermes_oauth::{Authorization, ProviderAccount};
use hermes_protocol::{AuthProvider, Problem, ProviderToken, SignInLink, TokenStorage};

use super::Supervisor;
use super::server::resolve_target;
use crate::connection::{Host, HttpClient, for_providers};

/// A sign-in that waits for the user. Dropping it gives it up.
pub struct SignInAttempt {
    authorization: Authorization,
    /// `None` for a provider.
    client: Option<HttpClient>,
}

impl SignInAttempt {
    pub fn link(&self) -> SignInLink {
        self.authorization.link()
    }

    pub fn paste(&self, redirect_url: &str) -> Result<(), Problem> {
        self.authorization.paste(redirect_url)
    }

    /// Returns once the token is saved.
    pub async fn finished(&self) -> Result<TokenStorage, Problem> {
        let place = self.authorization.finished().await?;
        self.client.iter().for_each(HttpClient::forget_challenge);
        Ok(place)
    }
}

impl Supervisor {
    /// Finds out how to sign in, and makes the link. It opens no browser.
    pub async fn begin_sign_in(
        &self,
        config: &ServerConfig,
        folder: &Path,
    ) -> Result<SignInAttempt, Problem> {
        self.begin_sign_in_as(&self.host_to_try(&config.name), config, folder).await
    }

    pub(super) async fn begin_sign_in_as(
        &self,
        host: &Host,
        config: &ServerConfig,
        folder: &Path,
    ) -> Result<SignInAttempt, Problem> {
        if let Ok(entry) = &config.entry
            && let Some(ProviderToken { provider, scopes, .. }) = &entry.provider_token
        {
            return Err(self.provider_account(provider, scopes)?.sign_in_needed(None));
        }
        self.0.vault.retry();
        let client = client_of(host, config, folder)?;
        let authorization = client.account().begin(client.challenge().await.as_deref()).await?;
        Ok(SignInAttempt { authorization, client: Some(client) })
    }

    /// The user's sign-in to a provider, for a caller that needs `scopes` of it.
    pub fn provider_account(
        &self,
        provider: &AuthProvider,
        scopes: &[String],
    ) -> Result<ProviderAccount, Problem> {
        ProviderAccount::new(&self.0.vault, provider, scopes, for_providers())
    }

    /// Makes the link. It opens no browser.
    pub async fn begin_provider_sign_in(
        &self,
        provider: &AuthProvider,
        scopes: &[String],
    ) -> Result<SignInAttempt, Problem> {
        self.0.vault.retry();
        let authorization = self.provider_account(provider, scopes)?.begin().await?;
        Ok(SignInAttempt { authorization, client: None })
    }

    /// A running turn's next call finds no token either. A provider's token is not the server's, and
    /// stays.
    pub async fn sign_out(&self, config: &ServerConfig, folder: &Path) -> Result<(), Problem> {
        self.0.vault.retry();
        client_of(&self.host_to_try(&config.name), config, folder)?.account().sign_out().await
    }

    /// Tells the server's connections that a token was added or removed. An open connection stays
    /// open, so that a running turn can use the new rights at once.
    pub fn token_changed(&self, name: &str) {
        self.update(|state| {
            let Ok(server) = state.server_mut(name) else { return };
            let connections = server.runs.iter().filter_map(|run| run.connection());
            connections.filter_map(|it| it.http.as_ref()).for_each(HttpClient::recheck_sign_in);
            server.refresh();
        });
    }
}

fn client_of(host: &Host, config: &ServerConfig, folder: &Path) -> Result<HttpClient, Problem> {
    let target = resolve_target(config, folder, folder)?;
    let Launch::Http(remote) = &target.launch else {
        let detail = "it is a local program, and takes its keys from `env`".to_owned();
        return Err(Problem::OAuthUnavailable { detail });
    };
    HttpClient::new(remote, &target, host)
}
