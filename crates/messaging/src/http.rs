//! Requests to a chat app, with its rate limits obeyed and its tokens kept out of errors.

use std::time::Duration;

use hermes_config::Bot;
use hermes_net::{may_redirect, read_body, retry_after, root_cause};
use hermes_protocol::{MASK, Problem, is_loopback};
use reqwest::header::LOCATION;
use reqwest::{Client, RequestBuilder, Response, StatusCode};
use serde_json::Value;
use url::Url;

use crate::MAX_DOWNLOAD_BYTES;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// Longer than a long poll, and enough for an upload.
pub const REQUEST_TIMEOUT: Duration = Duration::from_secs(90);
const MAX_REDIRECTS: u32 = 5;
const MAX_ATTEMPTS: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const MAX_WAIT: Duration = Duration::from_secs(300);

pub struct Http {
    pub client: Client,
    pub bot: Bot,
}

impl Http {
    pub fn new(bot: &Bot) -> Result<Self, Problem> {
        // A WebSocket is an upgrade of HTTP/1.1.
        let mut builder = hermes_net::client().connect_timeout(CONNECT_TIMEOUT).http1_only();
        let own_address = bot.base_url.as_deref().and_then(|it| Url::parse(it).ok());
        if own_address.as_ref().is_some_and(is_loopback) {
            builder = builder.no_proxy();
        }
        let client = builder.build().map_err(|error| failure(bot, &root_cause(error)))?;
        Ok(Self { client, bot: bot.clone() })
    }

    pub fn failure(&self, detail: &str) -> Problem {
        failure(&self.bot, detail)
    }

    pub fn token_refused(&self, variable: &str) -> Problem {
        let platform = self.bot.platform;
        Problem::ChatAppTokenRefused {
            platform: platform.to_string(),
            variable: platform.variable(variable),
        }
    }

    /// For a failure that says nothing about the request, so that a later try may succeed.
    pub fn down(&self, detail: &str) -> Problem {
        let detail = without_tokens(&self.bot, detail);
        Problem::ChatAppDown { platform: self.bot.platform.to_string(), detail }
    }

    pub fn transport_error(&self, error: reqwest::Error) -> Problem {
        self.down(&root_cause(error))
    }

    /// The status and the JSON body, or `Null`. A request that timed out is not sent again, since
    /// its message may be showing.
    pub async fn send(
        &self,
        request: impl Fn(&Client) -> RequestBuilder,
    ) -> Result<(StatusCode, Value), Problem> {
        let mut attempt = 0;
        loop {
            let pause = FIRST_PAUSE * 2_u32.pow(attempt);
            let is_last = attempt + 1 == MAX_ATTEMPTS;
            attempt += 1;
            let response = match request(&self.client).timeout(REQUEST_TIMEOUT).send().await {
                Ok(response) => response,
                Err(error) if error.is_connect() && !is_last => {
                    tokio::time::sleep(pause).await;
                    continue;
                }
                Err(error) => return Err(self.transport_error(error)),
            };
            let status = response.status();
            let header = retry_after(response.headers());
            let body = serde_json::from_slice(&self.bytes(response).await?).unwrap_or(Value::Null);
            let asked =
                body["parameters"]["retry_after"].as_u64().map(Duration::from_secs).or(header);
            match status.as_u16() {
                429 if is_last || asked > Some(MAX_WAIT) => {
                    return Err(Problem::ChatAppLimiting {
                        platform: self.bot.platform.to_string(),
                        seconds: asked.map_or(1, |wait| wait.as_secs()),
                    });
                }
                429 => tokio::time::sleep(asked.unwrap_or(pause)).await,
                502 | 503 if !is_last => tokio::time::sleep(pause).await,
                408 | 500.. => return Err(self.down(&format!("HTTP {status}"))),
                _ => return Ok((status, body)),
            }
            tracing::info!("{} answered HTTP {status}; trying again", self.bot.platform);
        }
    }

    /// Follows redirects. `request` makes each hop's request, or refuses its address.
    pub async fn download(
        &self,
        address: &str,
        request: impl Fn(&Url) -> Result<RequestBuilder, Problem>,
    ) -> Result<Vec<u8>, Problem> {
        let mut url = Url::parse(address).map_err(|error| self.failure(&error.to_string()))?;
        for _ in 0..MAX_REDIRECTS {
            let sent = request(&url)?.timeout(REQUEST_TIMEOUT).send().await;
            let response = sent.map_err(|error| self.transport_error(error))?;
            let status = response.status();
            if status.is_success() {
                return self.bytes(response).await;
            }
            let location = response.headers().get(LOCATION).filter(|_| status.is_redirection());
            let next = location.and_then(|it| url.join(it.to_str().ok()?).ok());
            url = next
                .filter(|next| may_redirect(&url, next))
                .ok_or_else(|| self.failure(&format!("HTTP {status}")))?;
        }
        Err(self.failure("the file's address redirects too often"))
    }

    async fn bytes(&self, mut response: Response) -> Result<Vec<u8>, Problem> {
        let bytes = read_body(&mut response, MAX_DOWNLOAD_BYTES).await;
        let too_large = || self.failure(&format!("it is over {} MiB", MAX_DOWNLOAD_BYTES >> 20));
        bytes.map_err(|error| self.transport_error(error))?.ok_or_else(too_large)
    }
}

fn failure(bot: &Bot, detail: &str) -> Problem {
    Problem::ChatAppFailed {
        platform: bot.platform.to_string(),
        detail: without_tokens(bot, detail),
    }
}

fn without_tokens(bot: &Bot, detail: &str) -> String {
    let tokens = [&bot.token].into_iter().chain(&bot.app_token);
    tokens.fold(detail.to_owned(), |text, token| text.replace(token.expose(), MASK))
}
