//! Sends a request with its token, and says what a refusal means.

use hermes_protocol::{Problem, Secret, SignIn};
use reqwest::header::AUTHORIZATION;
use reqwest::{Response, StatusCode};

use super::{HttpClient, HttpError, Inner, Outgoing, challenge_of};
use crate::supervisor::Change;

impl HttpClient {
    pub(super) async fn send_authorized(&self, request: &Outgoing) -> Result<Response, HttpError> {
        let Inner { account, uses_oauth, provider, host, .. } = &*self.0;
        let token = self.token().await.map_err(HttpError::NotProcessed)?;
        let mut response = self.follow(request, token.as_ref()).await?;
        // A request that got a 401 was not acted on, so it is safe to send again.
        if let (StatusCode::UNAUTHORIZED, Some(rejected)) = (response.status(), &token)
            && let Some(fresh) = self.renew(rejected).await.map_err(HttpError::NotProcessed)?
        {
            response = self.follow(request, Some(&fresh)).await?;
        }
        let status = response.status();
        let challenge = challenge_of(&response);
        let wants_scope = challenge.as_ref().is_some_and(|it| it.contains("insufficient_scope"));
        if !matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
            // A provider's sign-in is shared, so it is not shown as this server's.
            if *uses_oauth && provider.is_none() && self.sign_in() == SignIn::NotUsed {
                let place = account.place().await;
                self.set_sign_in(place.map_or(SignIn::Needed, |kept_in| SignIn::Done { kept_in }));
            }
            return Ok(response);
        }
        let has_own_key = !uses_oauth && self.0.headers.contains_key(AUTHORIZATION);
        if has_own_key || response.url().origin() != self.0.url.origin() {
            return Err(HttpError::NotProcessed(Problem::ServerUnauthorized));
        }
        if status == StatusCode::FORBIDDEN && !wants_scope {
            return Err(HttpError::RetryLater(Problem::ServerUnauthorized));
        }
        let challenge = challenge.map(|it| host.log.redact(&it));
        let problem = match provider {
            Some(provider) => provider.sign_in_needed(challenge.as_deref()),
            None => {
                self.0.cache.change(|cache| cache.challenge = challenge);
                self.set_sign_in(SignIn::Needed);
                Problem::SignInNeeded { name: host.name.clone() }
            }
        };
        let kind = if wants_scope { HttpError::RetryLater } else { HttpError::NotProcessed };
        Err(kind(problem))
    }

    fn set_sign_in(&self, state: SignIn) {
        *self.0.sign_in.lock() = state;
        (self.0.host.on_change)(Change::Servers);
    }

    async fn token(&self) -> Result<Option<Secret>, Problem> {
        match &self.0.provider {
            Some(provider) => provider.token().await.map(Some),
            None if self.0.uses_oauth => self.0.account.token().await,
            None => Ok(None),
        }
    }

    async fn renew(&self, rejected: &Secret) -> Result<Option<Secret>, Problem> {
        match &self.0.provider {
            Some(provider) => provider.renew(rejected).await,
            None => self.0.account.renew(rejected).await,
        }
    }
}
