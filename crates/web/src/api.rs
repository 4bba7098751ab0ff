//! Requests to a service that the user has set up. Its address is trusted, and no other gets its key.

use std::time::Duration;

use hermes_config::{Redactor, Service};
use hermes_net::{client_for, retry_after, root_cause};
use hermes_protocol::Redact;
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode};
use serde_json::Value;

use crate::Surroundings;
use crate::fetch::{body, build_client};

const RETRIES: u32 = 2;
const LONGEST_WAIT: Duration = Duration::from_secs(10);
const MOST_BYTES: usize = 50 << 20;
const MOST_ERROR_BYTES: usize = 1 << 20;
const ERROR_CHARACTERS: usize = 400;
/// Where each service puts the words of an error.
const ERROR_PLACES: [&str; 7] = [
    "/error/message",
    "/error/detail",
    "/detail/error",
    "/detail/0/msg",
    "/detail",
    "/error",
    "/message",
];

pub struct Api {
    service: Service,
    client: Client,
    redactor: Redactor,
}

/// Which failures are worth another try.
#[derive(Clone, Copy, PartialEq)]
pub enum Repeat {
    /// A rate limit alone. After any other failure the work may have been done, and billed.
    IfTurnedAway,
    AfterServerErrorsToo,
}

impl Api {
    pub fn new(service: Service, surroundings: &dyn Surroundings) -> Result<Self, String> {
        let redactor = surroundings.redactor().clone();
        // A key from the environment is in no file, so nothing else has told the redactor.
        redactor.learn(service.key.clone());
        let client = build_client(client_for(&service.base_url))?;
        Ok(Self { service, client, redactor })
    }

    pub fn service(&self) -> &Service {
        &self.service
    }

    pub fn get(&self, path: &str, query: &[(&str, &str)]) -> RequestBuilder {
        self.request(Method::GET, path, query)
    }

    pub fn post(&self, path: &str) -> RequestBuilder {
        self.request(Method::POST, path, &[])
    }

    /// Puts the key, if there is one, in `header` after `prefix`.
    pub fn signed(&self, request: RequestBuilder, header: &str, prefix: &str) -> RequestBuilder {
        match &self.service.key {
            Some(key) => request.header(header, format!("{prefix}{}", key.expose().trim())),
            None => request,
        }
    }

    pub async fn json(&self, request: RequestBuilder, repeat: Repeat) -> Result<Value, String> {
        let name = self.service.name;
        serde_json::from_slice(&self.bytes(request, repeat).await?)
            .map_err(|_| format!("{name} did not answer with JSON; its address may be wrong."))
    }

    pub async fn bytes(&self, request: RequestBuilder, repeat: Repeat) -> Result<Vec<u8>, String> {
        let name = self.service.name;
        let mut retries = 0;
        loop {
            let attempt = request.try_clone();
            let attempt =
                attempt.ok_or_else(|| format!("{name}'s key is not fit for a request header."))?;
            let response = attempt.send().await;
            let response =
                response.map_err(|it| format!("{name} did not answer: {}.", root_cause(it)))?;
            let status = response.status();
            if status.is_success() {
                return body(response, MOST_BYTES).await;
            }
            let asked = retry_after(response.headers());
            let wait = asked.unwrap_or(Duration::from_secs(1 << retries));
            let may_pass = status == StatusCode::TOO_MANY_REQUESTS
                || status.is_server_error() && repeat == Repeat::AfterServerErrorsToo;
            if !may_pass || retries == RETRIES || wait > LONGEST_WAIT {
                return Err(self.failure(response, asked).await);
            }
            tokio::time::sleep(wait).await;
            retries += 1;
        }
    }

    fn request(&self, method: Method, path: &str, query: &[(&str, &str)]) -> RequestBuilder {
        let mut url = self.service.base_url.clone();
        let base = url.path().trim_end_matches('/');
        // People paste the whole address of an endpoint as often as its base.
        let base = base.strip_suffix(path).unwrap_or(base).to_owned();
        url.set_path(&format!("{base}{path}"));
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        self.client.request(method, url)
    }

    async fn failure(&self, response: Response, asked_wait: Option<Duration>) -> String {
        let status = response.status().as_u16();
        let meaning = match status {
            300..=399 => "redirects elsewhere, so its address needs correcting",
            401 | 403 if self.service.key.is_some() => "refused the key",
            402 | 432 | 433 => "says that the plan's credit is used up",
            429 => "is at its rate limit",
            500.. => "failed",
            _ => "refused the request",
        };
        let bytes = body(response, MOST_ERROR_BYTES).await.unwrap_or_default();
        let error: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        let words = ERROR_PLACES.iter().find_map(|place| error.pointer(place)?.as_str());
        let words = words.map(|words| self.redactor.redact(words)).unwrap_or_default();
        let words: String = words.chars().take(ERROR_CHARACTERS).collect();
        let wait = asked_wait.map(|wait| format!(" Try again in {} s.", wait.as_secs()));
        let text = format!("{} {meaning} (HTTP {status}). {words}", self.service.name);
        text.trim_end().to_owned() + &wait.unwrap_or_default()
    }
}
