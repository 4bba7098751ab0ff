//! Exchanges a code or a refresh token for tokens, and revokes tokens.

use std::borrow::Cow;
use std::pin::Pin;
use std::time::Duration;

use hermes_protocol::{LogError, Problem, RevokeMethod, split_scopes};
use oauth2::basic::{BasicClient, BasicErrorResponse, BasicTokenResponse};
use oauth2::{
    AsyncHttpClient, AuthType, AuthorizationCode, ClientId, ClientSecret, EndpointNotSet,
    EndpointSet, HttpRequest, HttpResponse, PkceCodeVerifier, RedirectUrl, RefreshToken,
    RequestTokenError, TokenResponse, TokenUrl,
};
use reqwest::StatusCode;
use reqwest::header::CONTENT_TYPE;
use serde_json::{Value, json};
use url::form_urlencoded;

use crate::grant::{AuthMethod, Expiry, Grant, Tokens};
use crate::web::{self, Http, Reply};

const REVOCATION_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The service understood, and said no. `error` is its OAuth error code.
    #[error("{detail}")]
    Refused { error: Option<String>, detail: String },
    /// The service gave no clear answer, so the same request may work later.
    #[error(transparent)]
    Unavailable(#[from] Problem),
}

pub struct TokenEndpoint<'a> {
    pub http: &'a Http,
    pub grant: &'a Grant,
}

type TokenClient =
    BasicClient<EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointSet>;

impl TokenEndpoint<'_> {
    /// Also returns the scopes that the reply lists.
    pub async fn redeem(
        &self,
        code: &str,
        verifier: PkceCodeVerifier,
        redirect: &RedirectUrl,
    ) -> Result<(Tokens, Vec<String>), Failure> {
        let client = self.client();
        let mut request = client
            .exchange_code(AuthorizationCode::new(code.to_owned()))
            .set_pkce_verifier(verifier)
            .set_redirect_uri(Cow::Borrowed(redirect));
        if let Some(resource) = &self.grant.resource {
            request = request.add_extra_param("resource", resource);
        }
        let outcome = request.request_async(self).await;
        let listed = outcome.iter().filter_map(TokenResponse::scopes).flatten();
        let scopes = listed.flat_map(|list| split_scopes(list)).map(str::to_owned).collect();
        Ok((self.tokens(outcome)?, scopes))
    }

    pub async fn refresh(&self, refresh_token: &str) -> Result<Tokens, Failure> {
        let client = self.client();
        let token = RefreshToken::new(refresh_token.to_owned());
        let mut request = client.exchange_refresh_token(&token);
        if let Some(resource) = &self.grant.resource {
            request = request.add_extra_param("resource", resource);
        }
        let mut tokens = self.tokens(request.request_async(self).await)?;
        tokens.refresh.get_or_insert(token.into_secret());
        Ok(tokens)
    }

    /// Best effort (RFC 7009): signing out must work offline too.
    pub async fn revoke(&self) {
        let Some(tokens) = &self.grant.tokens else { return };
        let both = async {
            if self.grant.revocation_method == RevokeMethod::Delete {
                return self.delete(&tokens.access).await;
            }
            if let Some(refresh) = &tokens.refresh {
                self.revoke_one(refresh, "refresh_token").await;
            }
            self.revoke_one(&tokens.access, "access_token").await;
        };
        tokio::time::timeout(REVOCATION_TIMEOUT, both).await.log_error("revoke a token");
    }

    async fn delete(&self, token: &str) {
        let Some(url) = &self.grant.revocation_endpoint else { return };
        let app = &self.grant.client;
        let body = json!({"access_token": token});
        let sent = web::send(self.http, url, |client| {
            client.delete(url.clone()).basic_auth(&app.id, app.secret.as_ref()).json(&body)
        });
        sent.await.log_error("revoke a token");
    }

    /// The oauth2 crate's own request refuses a loopback service without TLS.
    async fn revoke_one(&self, token: &str, kind: &str) {
        let Some(url) = &self.grant.revocation_endpoint else { return };
        let app = &self.grant.client;
        let encode =
            |text: &str| String::from_iter(form_urlencoded::byte_serialize(text.as_bytes()));
        let sent = web::send(self.http, url, |client| {
            let mut request = client.post(url.clone());
            let mut form = vec![("token", token), ("token_type_hint", kind)];
            match (app.method, app.secret.as_deref()) {
                (AuthMethod::Basic, Some(secret)) => {
                    request = request.basic_auth(encode(&app.id), Some(encode(secret)));
                }
                (AuthMethod::Post, Some(secret)) => {
                    form.extend([("client_id", app.id.as_str()), ("client_secret", secret)]);
                }
                _ => form.push(("client_id", &app.id)),
            }
            let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish();
            request.header(CONTENT_TYPE, web::FORM).body(body)
        });
        sent.await.log_error("revoke a token");
    }

    fn client(&self) -> TokenClient {
        let app = &self.grant.client;
        let client = BasicClient::new(ClientId::new(app.id.clone()))
            .set_token_uri(TokenUrl::from_url(self.grant.token_endpoint.clone()));
        let (secret, auth_type) = match (&app.secret, app.method) {
            (Some(secret), AuthMethod::Basic) => (secret, AuthType::BasicAuth),
            (Some(secret), AuthMethod::Post) => (secret, AuthType::RequestBody),
            _ => return client,
        };
        client.set_client_secret(ClientSecret::new(secret.clone())).set_auth_type(auth_type)
    }

    fn tokens(
        &self,
        outcome: Result<BasicTokenResponse, RequestTokenError<Failure, BasicErrorResponse>>,
    ) -> Result<Tokens, Failure> {
        match outcome {
            Ok(reply) => Ok(Tokens {
                access: reply.access_token().secret().clone(),
                refresh: reply.refresh_token().map(|token| token.secret().clone()),
                expiry: reply.expires_in().map(Expiry::after),
            }),
            Err(RequestTokenError::Request(failure)) => Err(failure),
            Err(other) => Err(self.unavailable(other.to_string())),
        }
    }

    /// Rewrites a reply to the letter of RFC 6749, which the oauth2 crate insists on. Real services
    /// quote `expires_in`, leave out `token_type`, and send errors with status 200.
    fn standard_reply(&self, reply: &Reply) -> Result<Value, Failure> {
        if let Some(token) = reply.text("access_token").filter(|_| reply.status.is_success()) {
            if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
                return Err(self.unavailable("its token cannot be sent in a header".into()));
            }
            let seconds = reply.fields.get("expires_in").and_then(|value| match value {
                Value::String(text) => text.parse().ok(),
                _ => value.as_f64(),
            });
            return Ok(json!({
                "access_token": token,
                "token_type": "bearer",
                "refresh_token": reply.text("refresh_token"),
                "scope": reply.text("scope"),
                "expires_in": seconds.map(|seconds: f64| seconds as u64).filter(|&s| s > 0),
            }));
        }
        let error = reply.text("error").map(str::to_owned);
        // An endpoint that is gone has moved to a new issuer, which only a sign-in finds.
        let refused = matches!(
            reply.status,
            StatusCode::BAD_REQUEST
                | StatusCode::UNAUTHORIZED
                | StatusCode::NOT_FOUND
                | StatusCode::GONE
        );
        if !reply.is_outage() && (refused || error.is_some()) {
            return Err(Failure::Refused { error, detail: reply.error_text() });
        }
        Err(self.unavailable(format!("it sent no token: {}", reply.error_text())))
    }

    fn unavailable(&self, detail: String) -> Failure {
        web::unreachable(&self.grant.token_endpoint, detail).into()
    }
}

impl<'c> AsyncHttpClient<'c> for TokenEndpoint<'_> {
    type Error = Failure;
    type Future = Pin<Box<dyn Future<Output = Result<HttpResponse, Failure>> + Send + 'c>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(async move {
            let url = &self.grant.token_endpoint;
            let (head, body) = request.into_parts();
            let reply = web::send(self.http, url, |client| {
                client.post(url.clone()).headers(head.headers).body(body)
            })
            .await?;
            Ok(HttpResponse::new(self.standard_reply(&reply)?.to_string().into_bytes()))
        })
    }
}
