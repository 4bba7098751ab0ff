//! HTTP to one endpoint: the shared pools, credentials, redirects and bounded bodies.

use std::sync::OnceLock;
use std::time::Duration;

use hermes_net::{read_body, retry_after, root_cause};
use hermes_protocol::{ApiMode, Endpoint, Expected, Problem, Retry};
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, LOCATION};
use reqwest::{Response, redirect};
use serde_json::Value;
use url::Url;

use crate::address::{Address, HostKind, shown};
use crate::api_error::ApiError;
use crate::failure::Failure;
use crate::secrets::Secrets;
use crate::vendor::Vendor;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
const ERROR_BODY_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_ERROR_BODY_BYTES: usize = 1 << 20;
const MAX_METADATA_BYTES: usize = 32 << 20;
const MAX_REDIRECTS: usize = 5;

pub struct Connection {
    pub address: Address,
    pub secrets: Secrets,
    headers: HeaderMap,
}

impl Connection {
    pub fn to(endpoint: &Endpoint) -> Result<Self, Problem> {
        let address = Address::of(endpoint)?;
        let secrets = Secrets::of(endpoint, &address.base);
        let headers = headers(endpoint, address.vendor)?;
        Ok(Self { address, secrets, headers })
    }

    /// GETs, or POSTs a JSON body. Any status but a success is a failure.
    pub async fn send(&self, url: Url, body: Option<Vec<u8>>) -> Result<Response, Failure> {
        let unreachable = |cause, retry| Failure::Unreachable { url: shown(&url), cause, retry };
        let pool = pool(&self.address).map_err(|cause| unreachable(cause, Retry::No))?;
        let request = match body {
            Some(body) => {
                pool.post(url.clone()).header(CONTENT_TYPE, "application/json").body(body)
            }
            None => pool.get(url.clone()),
        };
        match request.headers(self.headers.clone()).send().await {
            Ok(response) if response.status().is_success() => Ok(response),
            Ok(response) => Err(rejection(response).await),
            Err(error) if error.is_connect() => {
                let cause = root_cause(error);
                // A retry would not start a local server or fix a certificate.
                let is_permanent = self.address.host_kind == HostKind::ThisMachine
                    || cause.contains("certificate");
                Err(unreachable(cause, if is_permanent { Retry::No } else { Retry::WithBackoff }))
            }
            Err(error) => Err(Failure::from_transport(error)),
        }
    }

    /// One JSON document, within a time limit for the whole exchange.
    pub async fn fetch(
        &self,
        url: Url,
        body: Option<Value>,
        limit: Duration,
    ) -> Result<Value, Failure> {
        let exchange = async {
            let body = body.map(|body| body.to_string().into_bytes());
            let text = read_text(self.send(url.clone(), body).await?, MAX_METADATA_BYTES).await?;
            let value = serde_json::from_str(&text).map_err(|_| not_an_api(&url))?;
            ApiError::within(&value).map_or(Ok(value), |error| Err(Failure::Reported(error)))
        };
        tokio::time::timeout(limit, exchange).await.unwrap_or_else(|_| {
            let cause = format!("no answer in {} s", limit.as_secs());
            Err(Failure::Unreachable { url: shown(&url), cause, retry: Retry::WithBackoff })
        })
    }
}

pub fn not_an_api(url: &Url) -> Failure {
    Failure::Unusable(format!(
        "{} does not answer like a model API; check the base URL",
        shown(url)
    ))
}

async fn read_text(mut response: Response, limit: usize) -> Result<String, Failure> {
    let bytes = read_body(&mut response, limit).await.map_err(Failure::from_transport)?;
    let bytes = bytes.ok_or_else(|| Failure::too_large("the response", limit))?;
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
}

async fn rejection(response: Response) -> Failure {
    let status = response.status();
    let location = response.headers().get(LOCATION).and_then(|value| value.to_str().ok());
    let target = location.and_then(|location| response.url().join(location).ok());
    if let Some(target) = target.filter(|_| status.is_redirection()) {
        return Failure::Unusable(format!(
            "it redirects to {}; if you trust that address, use it in the base URL",
            shown(&target)
        ));
    }
    let asked_wait = retry_after(response.headers());
    let body =
        tokio::time::timeout(ERROR_BODY_TIMEOUT, read_text(response, MAX_ERROR_BODY_BYTES)).await;
    let body = body.ok().and_then(Result::ok).unwrap_or_default();
    let mut error = ApiError::from_body(status.as_u16(), &body);
    error.retry_after = asked_wait.or(error.retry_after);
    Failure::Reported(error)
}

fn headers(endpoint: &Endpoint, vendor: Vendor) -> Result<HeaderMap, Problem> {
    let mut headers = HeaderMap::new();
    let mut set = |name: &str, value: &str, key: &str| {
        let invalid = || Problem::InvalidValue { key: key.into(), expected: Expected::Header };
        let name = HeaderName::try_from(name).map_err(|_| invalid())?;
        let mut value = HeaderValue::try_from(value.trim()).map_err(|_| invalid())?;
        value.set_sensitive(true);
        headers.insert(name, value);
        Ok::<_, Problem>(())
    };
    let anthropic_api = endpoint.api_mode == ApiMode::AnthropicMessages;
    if anthropic_api {
        set("anthropic-version", "2023-06-01", "api_mode")?;
    }
    if let Some(key) = endpoint.api_key.as_ref().map(|key| key.expose().trim())
        && !key.is_empty()
    {
        // Anthropic takes keys in one header and access tokens in the other. Its imitators
        // differ, so they get both.
        let in_own_header = anthropic_api && !key.starts_with("sk-ant-oat");
        if in_own_header {
            set("x-api-key", key, "api_key")?;
        }
        if !in_own_header || vendor != Vendor::Anthropic {
            set("authorization", &format!("Bearer {key}"), "api_key")?;
        }
    }
    for (name, value) in &endpoint.extra_headers {
        set(name, value.expose(), &format!("extra_headers.{name}"))?;
    }
    Ok(headers)
}

/// The process's pool for this kind of address, built on first use.
fn pool(address: &Address) -> Result<reqwest::Client, String> {
    static POOLS: [[OnceLock<reqwest::Client>; 2]; 2] =
        [const { [const { OnceLock::new() }; 2] }; 2];
    let direct = address.host_kind == HostKind::ThisMachine;
    let plain = address.base.scheme() == "http";
    let slot = &POOLS[usize::from(direct)][usize::from(plain)];
    if let Some(pool) = slot.get() {
        return Ok(pool.clone());
    }
    let mut builder = hermes_net::client()
        .connect_timeout(CONNECT_TIMEOUT)
        .redirect(redirect::Policy::custom(within_origin));
    if direct {
        builder = builder.no_proxy();
    }
    if plain {
        // Reading the system's roots is the slowest part of a start.
        builder = builder.tls_certs_only([]);
    }
    let pool = builder.build().map_err(root_cause)?;
    Ok(slot.get_or_init(|| pool).clone())
}

/// Only 307 and 308 within the origin are followed. Another origin would get the chat and every
/// custom header, and other statuses drop the body.
fn within_origin(attempt: redirect::Attempt<'_>) -> redirect::Action {
    let visited = attempt.previous();
    let follow = matches!(attempt.status().as_u16(), 307 | 308)
        && visited.len() <= MAX_REDIRECTS
        && visited.first().is_some_and(|first| first.origin() == attempt.url().origin());
    if follow { attempt.follow() } else { attempt.stop() }
}
