//! Requests to Daytona's v2 API, and to the toolbox inside a sandbox.

use std::time::Duration;

use hermes_config::DaytonaAccount;
use hermes_net::{retry_after, root_cause};
use hermes_protocol::{Need, Secret, is_loopback};
use parking_lot::Mutex;
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use serde_json::{Value, json};
use url::Url;

const CLOUD: &str = "https://api.daytona.com";
const REQUEST_TIMEOUT: Duration = Duration::from_secs(90);
const MAX_RETRY_WAIT: Duration = Duration::from_secs(10);
const MAX_TRIES: u64 = 4;
const MESSAGE_CHARACTERS: usize = 500;

#[derive(Clone)]
pub struct Account {
    url: Url,
    key: Secret,
}

impl Account {
    pub fn new(account: DaytonaAccount) -> Result<Self, Need> {
        let key = account.key.ok_or_else(|| Need::one_of(&["DAYTONA_API_KEY"], &[]))?;
        let url =
            safe_url(account.url.as_deref().unwrap_or(CLOUD)).ok_or_else(|| Need::Service {
                name: "Daytona".to_owned(),
                detail: "DAYTONA_V2_API_URL must start with https://".to_owned(),
            })?;
        Ok(Self { url, key })
    }
}

#[derive(Clone)]
pub struct Api {
    account: Account,
    http: reqwest::Client,
}

impl Api {
    pub fn new(account: Account) -> Result<Self, String> {
        Ok(Self { http: client_for(&account.url)?, account })
    }

    pub fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let request = self.http.request(method, under(&self.account.url, path));
        request.bearer_auth(self.account.key.expose()).timeout(REQUEST_TIMEOUT)
    }
}

/// The API inside a sandbox. It gets the sandbox's token, never the account's key.
pub struct Toolbox {
    api: Api,
    sandbox: String,
    url: Url,
    http: reqwest::Client,
    token: Mutex<Option<String>>,
}

impl Toolbox {
    pub fn new(api: Api, sandbox: &str, base: &str, token: Option<&str>) -> Result<Self, String> {
        let filled = base.replace("{sandbox_id}", sandbox).replace("{sandboxId}", sandbox);
        let url = safe_url(&filled).ok_or("the sandbox has no https address")?;
        let url = if filled == base { under(&url, &[sandbox]) } else { url };
        let token = Mutex::new(token.map(Into::into));
        Ok(Self { api, sandbox: sandbox.to_owned(), http: client_for(&url)?, url, token })
    }

    pub async fn post(&self, path: &[&str], body: Value) -> Result<Response, String> {
        let request = self.http.post(under(&self.url, path));
        self.send(request.json(&body).timeout(REQUEST_TIMEOUT)).await
    }

    /// A process's log as server-sent events, from after `cursor`.
    pub async fn follow(&self, process: &str, cursor: Option<&str>) -> Result<Response, String> {
        let mut url = under(&self.url, &["processes", process, "logs"]);
        let query = [("encoding", "base64"), ("follow", "true")];
        url.query_pairs_mut().extend_pairs(query).extend_pairs(cursor.map(|it| ("cursor", it)));
        self.send(self.http.get(url).header("Accept", "text/event-stream")).await
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response, String> {
        let held = self.token.lock().clone();
        if let (Some(token), Some(request)) = (held, request.try_clone()) {
            let response = attempt(request.bearer_auth(token)).await?;
            if response.status() != StatusCode::UNAUTHORIZED {
                return accepted(response).await;
            }
        }
        let mint = self.api.request(Method::POST, &["sandboxes", &self.sandbox, "access-token"]);
        let token = text_in(&answer(mint.json(&json!({}))).await?, "access_token")?;
        *self.token.lock() = Some(token.clone());
        accepted(attempt(request.bearer_auth(token)).await?).await
    }
}

/// A client serves one origin, since its proxy and its certificates depend on that.
fn client_for(url: &Url) -> Result<reqwest::Client, String> {
    hermes_net::client_for(url).connect_timeout(Duration::from_secs(15)).build().map_err(root_cause)
}

pub async fn answer(request: RequestBuilder) -> Result<Value, String> {
    body_of(accepted(attempt(request).await?).await?).await
}

pub async fn body_of(response: Response) -> Result<Value, String> {
    let body = response.bytes().await.map_err(root_cause)?;
    Ok(serde_json::from_slice(&body).unwrap_or_default())
}

pub fn text_in(body: &Value, field: &str) -> Result<String, String> {
    let text = body[field].as_str().filter(|text| !text.is_empty());
    text.map(str::to_owned).ok_or_else(|| format!("Daytona's answer has no `{field}`"))
}

/// Retries a request only if it had no effect, or if repeating it is harmless.
async fn attempt(request: RequestBuilder) -> Result<Response, String> {
    let (http, request) = request.build_split();
    let request = request.map_err(root_cause)?;
    let is_repeatable =
        request.method() != Method::POST || request.headers().contains_key("Idempotency-Key");
    let mut tries = 0;
    loop {
        tries += 1;
        let result = http.execute(request.try_clone().ok_or("the request is a stream")?).await;
        let (may_retry, asked) = match &result {
            Ok(response) => {
                let status = response.status();
                let is_busy = status == StatusCode::TOO_MANY_REQUESTS;
                let may_retry = is_busy || (is_repeatable && status.is_server_error());
                (may_retry, retry_after(response.headers()))
            }
            Err(error) => (is_repeatable && !error.is_connect(), None),
        };
        if !may_retry || tries == MAX_TRIES {
            return result.map_err(root_cause);
        }
        tokio::time::sleep(asked.unwrap_or(Duration::from_secs(tries)).min(MAX_RETRY_WAIT)).await;
    }
}

async fn accepted(response: Response) -> Result<Response, String> {
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    }
    let body = body_of(response).await.unwrap_or_default();
    let message = body["message"].as_str().or(body["error"].as_str()).unwrap_or_default();
    let message: String = message.chars().take(MESSAGE_CHARACTERS).collect();
    let hint = if status == StatusCode::UNAUTHORIZED { " Check DAYTONA_API_KEY." } else { "" };
    Err(format!("Daytona answered {status}: {message}{hint}"))
}

fn under(base: &Url, path: &[&str]) -> Url {
    let mut url = base.clone();
    if let Ok(mut segments) = url.path_segments_mut() {
        segments.pop_if_empty().extend(path);
    }
    url
}

/// Parses a URL, if it is safe to send a credential to.
fn safe_url(text: &str) -> Option<Url> {
    let url = Url::parse(text).ok()?;
    (url.scheme() == "https" || (url.scheme() == "http" && is_loopback(&url))).then_some(url)
}
