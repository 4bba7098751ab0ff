//! The user's sign-in to a provider such as GitHub, whose token any number of servers share.

use std::time::Duration;

use hermes_protocol::{
    AuthProvider, LogError, Problem, ProviderGrant, Secret, is_plain_word, split_scopes,
};
use url::{Url, form_urlencoded};

use crate::account::Account;
use crate::authorization::{Authorization, Kind, Request, previous_grant};
use crate::callback::{self, Ports, Redirect};
use crate::challenge::Challenge;
use crate::grant::{Age, AuthMethod, Client, Grant};
use crate::vault::Vault;
use crate::web::Http;
use crate::{address, scopes};

/// A program cannot be handed a new token, so it starts with one that lasts at least this long.
/// A refresh at every start would be worse: GitHub's ends the token that other programs hold.
const MIN_PROGRAM_TOKEN_LIFETIME: Duration = Duration::from_secs(30 * 60);

/// A provider's token, for a caller that needs `scopes` of it.
pub struct ProviderAccount {
    account: Account,
    provider: AuthProvider,
    scopes: Vec<String>,
    token_url: Url,
}

impl ProviderAccount {
    pub fn new(
        vault: &Vault,
        provider: &AuthProvider,
        scopes: &[String],
        http: Http,
    ) -> Result<Self, Problem> {
        let token_url = secure(&provider.token_url)?;
        // No server has this scheme, so none of their sign-outs can reach the token.
        let mut key = Url::parse("provider:").expect("a scheme alone is an address");
        key.query_pairs_mut().append_pair(&provider.name, token_url.as_str());
        let site = secure(&provider.authorize_url)?;
        let account = Account::in_slot(vault.slot(&key, None), site, provider.app.clone(), http);
        Ok(Self { account, provider: provider.clone(), scopes: scopes.to_vec(), token_url })
    }

    /// See [`Vault::sign_in_id`].
    pub fn sign_in_id(&self) -> Option<String> {
        self.account.0.slot.file.sign_in_id()
    }

    /// Refuses a server to which the token would travel in the clear.
    pub fn check_recipient(server: &Url) -> Result<(), Problem> {
        secure(&address::origin(server)).map(drop)
    }

    /// The token to send, refreshed if it is about to expire.
    pub async fn token(&self) -> Result<Secret, Problem> {
        let token = match self.grant().await? {
            Some(grant) if self.missing_from(&grant).is_empty() => self.account.token().await?,
            _ => None,
        };
        token.ok_or_else(|| self.sign_in_needed(None))
    }

    /// The token for a program that is about to start.
    pub async fn lasting_token(&self) -> Result<Secret, Problem> {
        if let Some(tokens) = self.account.0.slot.tokens().await?
            && tokens.age() == Age::Fresh
            && tokens.ends_within(MIN_PROGRAM_TOKEN_LIFETIME)
        {
            // If this fails, the token that is there still serves.
            self.account.renew(&tokens.bearer()).await.log_error("refresh a provider's token");
        }
        self.token().await
    }

    /// As [`Account::renew`].
    pub async fn renew(&self, rejected: &Secret) -> Result<Option<Secret>, Problem> {
        self.account.renew(rejected).await
    }

    /// `challenge` is the `WWW-Authenticate` value of a server that has refused the token.
    pub fn sign_in_needed(&self, challenge: Option<&str>) -> Problem {
        let challenge = Challenge::parse(challenge.unwrap_or_default());
        let more = challenge.scope.as_deref().filter(|_| challenge.wants_more_rights());
        let more = split_scopes(more.unwrap_or_default()).filter(|scope| is_plain_word(scope));
        let scopes = scopes::distinct(self.scopes.iter().map(String::as_str).chain(more));
        Problem::ProviderSignInNeeded { provider: self.provider.name.clone(), scopes }
    }

    /// `None` when there is no token, or it is known to be dead. It makes no request.
    pub async fn grant(&self) -> Result<Option<ProviderGrant>, Problem> {
        let Some(saved_grant) = self.account.0.slot.load().await? else { return Ok(None) };
        let tokens = saved_grant.grant.tokens.as_ref();
        let is_alive = tokens.is_some_and(|it| it.refresh.is_some() || it.age() != Age::Expired);
        let scopes = saved_grant.grant.scopes.clone();
        let kept_in = saved_grant.place.clone();
        Ok(is_alive.then_some(ProviderGrant { scopes, kept_in }))
    }

    /// The caller's scopes that `grant` lacks.
    pub fn missing_from(&self, grant: &ProviderGrant) -> Vec<String> {
        let wide = self.provider.includes.iter().filter(|(scope, _)| grant.scopes.contains(scope));
        let granted: Vec<_> =
            wide.flat_map(|(_, included)| included).chain(&grant.scopes).collect();
        self.scopes.iter().filter(|scope| !granted.contains(scope)).cloned().collect()
    }

    /// Prepares a sign-in for the caller's scopes and those granted before. It opens no browser.
    pub async fn begin(&self) -> Result<Authorization, Problem> {
        let context = &self.account.0;
        let provider = &self.provider;
        let client = self.client()?;
        let id = String::from_iter(form_urlencoded::byte_serialize(client.id.as_bytes()));
        let revoke_url = provider.revoke_url.as_ref().map(|url| url.replace("{client_id}", &id));
        let earlier = previous_grant(context).await?;
        let scopes =
            earlier.iter().flat_map(|saved_grant| &saved_grant.grant.scopes).chain(&self.scopes);
        let grant = Grant {
            issuer: address::origin(&context.server),
            resource: None,
            token_endpoint: self.token_url.clone(),
            revocation_endpoint: revoke_url.as_deref().map(secure).transpose()?,
            revocation_method: provider.revoke_method,
            client,
            scopes: scopes::distinct(scopes.map(String::as_str)),
            tokens: None,
            dpop_key: None,
        };
        let request = Request {
            endpoint: context.server.clone(),
            parameters: provider.authorize_params.clone(),
            grant,
            redirect: Redirect::bind(&provider.app, Ports::Stable).await?,
            kind: Kind::Provider,
        };
        Ok(Authorization::start(context.clone(), request))
    }

    /// As [`Account::sign_out`].
    pub async fn sign_out(&self) -> Result<(), Problem> {
        self.account.sign_out().await
    }

    fn client(&self) -> Result<Client, Problem> {
        let AuthProvider { app, needs_secret, .. } = &self.provider;
        let needed = |detail: &str| {
            let redirect_uri = callback::uri_for_own_app(app)?;
            Err(Problem::ClientIdNeeded { redirect_uri, detail: detail.to_owned() })
        };
        let Some(id) = app.client_id.clone() else { return needed("no client ID is saved") };
        let secret = app.client_secret.as_ref().map(|secret| secret.expose().to_owned());
        let chosen = app.token_endpoint_auth_method.as_deref().and_then(AuthMethod::named);
        let method = match secret {
            None if *needs_secret => return needed("no client secret is saved"),
            None => AuthMethod::None,
            Some(_) => chosen.unwrap_or(AuthMethod::Basic),
        };
        Ok(Client { key_file: None, id, secret, method })
    }
}

/// The user wrote the address, so unlike one that a server names, it may be on this computer.
fn secure(text: &str) -> Result<Url, Problem> {
    address::trusted(text, &Url::parse("http://localhost").expect("it is an address"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_leaves_this_computer_only_over_https() {
        for (server, may_have_it) in [
            ("https://mcp.example/mcp", true),
            ("http://127.0.0.1:8000/mcp", true),
            ("http://mcp.example/mcp", false),
        ] {
            let checked = ProviderAccount::check_recipient(&Url::parse(server).unwrap());
            assert_eq!(checked.is_ok(), may_have_it, "{server}");
        }
    }
}
