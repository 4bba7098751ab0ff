//! OAuth with a provider such as GitHub, for the servers that use its token.

use hermes_mcp::SignInAttempt;
use hermes_protocol::{AuthProvider, Problem, ProviderGrant, ProviderToken, Secret, TokenStorage};

use super::SignIns;
use crate::Masking;

impl SignIns {
    pub fn auth_provider_names(&self) -> Vec<String> {
        self.config.current().auth_provider_names()
    }

    pub fn auth_provider(&self, name: &str) -> Result<AuthProvider, Problem> {
        self.config.usable()?.auth_provider(name)
    }

    /// The provider whose token a server uses.
    pub fn provider_of_server(&self, server: &str) -> Option<String> {
        Some(self.config.server(server).ok()?.entry.ok()?.provider_token?.provider.name)
    }

    /// What to ask for when the user names no scope: the provider's own, and the enabled servers'.
    pub fn usual_provider_scopes(&self, name: &str) -> Result<Vec<String>, Problem> {
        let mut scopes = self.auth_provider(name)?.scopes;
        for server in self.config.current().servers.iter().filter(|server| server.enabled) {
            let token = server.entry.as_ref().ok().and_then(|entry| entry.provider_token.as_ref());
            if let Some(ProviderToken { provider, scopes: needed, .. }) = token
                && provider.name == name
            {
                scopes.retain(|scope| !needed.contains(scope));
                scopes.extend_from_slice(needed);
            }
        }
        Ok(scopes)
    }

    /// `None` while the user is not signed in.
    pub async fn provider_grant(&self, name: &str) -> Result<Option<ProviderGrant>, Problem> {
        self.supervisor.provider_account(&self.auth_provider(name)?, &[])?.grant().await
    }

    /// Saves the user's app. The secret goes to `.env`; without one, the saved one stays.
    pub fn set_provider_client(
        &self,
        name: &str,
        client_id: &str,
        client_secret: Option<&Secret>,
    ) -> Result<(), Problem> {
        self.config.edit(|editor| editor.set_provider_client(name, client_id, client_secret))
    }

    /// Asks for `scopes`, and for those granted before.
    pub async fn begin_with_provider(
        &self,
        name: &str,
        scopes: &[String],
    ) -> Result<SignInAttempt, Problem> {
        let provider = self.auth_provider(name)?;
        let attempt = self.supervisor.begin_provider_sign_in(&provider, scopes).await;
        attempt.map_err(|problem| self.redactor.masked_problem(problem))
    }

    /// Waits for the user.
    pub async fn finish_with_provider(
        &self,
        attempt: &SignInAttempt,
    ) -> Result<TokenStorage, Problem> {
        attempt.finished().await.map_err(|problem| self.redactor.masked_problem(problem))
    }

    /// Those of `scopes` that the user has not granted.
    pub async fn missing_provider_scopes(
        &self,
        name: &str,
        scopes: &[String],
    ) -> Result<Vec<String>, Problem> {
        let account = self.supervisor.provider_account(&self.auth_provider(name)?, scopes)?;
        Ok(account.grant().await?.map_or_else(|| scopes.to_vec(), |it| account.missing_from(&it)))
    }

    pub async fn sign_out_of_provider(&self, name: &str) -> Result<(), Problem> {
        self.supervisor.provider_account(&self.auth_provider(name)?, &[])?.sign_out().await
    }
}
