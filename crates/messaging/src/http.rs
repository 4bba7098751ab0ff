//! Requests to a chat app, with its rate limits obeyed and its tokens kept out of errors.

use std::time::Duration;

use hermes_config::{Bot, is_loopback};
use hermes_protocol::{MASK, Problem, root_cause};
use reqwest::{Client, RequestBuilder, Response, StatusCode};
use serde_json::Value;
use url::Url;

use crate::MAX_DOWNLOAD_BYTES;

const CONNECT_LIMIT: Duration = Duration::from_secs(20);
/// Longer than a long poll, and enough for an upload.
pub const REQUEST_LIMIT: Duration = Duration::from_secs(90);
const ATTEMPTS: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_WAIT_SECONDS: u64 = 300;

pub struct Http {
    pub client: Client,
    pub bot: Bot,
}

impl Http {
    pub fn new(bot: &Bot) -> Result<Self, Problem> {
        let mut builder = Client::builder()
            .user_agent(concat!("hermes/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_LIMIT)
            // A WebSocket is an upgrade of HTTP/1.1.
            .http1_only()
            .redirect(reqwest::redirect::Policy::none());
        let own_address = bot.base_url.as_deref().and_then(|it| Url::parse(it).ok());
        if own_address.as_ref().is_some_and(is_loopback) {
            builder = builder.no_proxy();
        }
        let client = builder.build().map_err(|error| failure(bot, &root_cause(&error)))?;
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

    pub fn broken(&self, error: reqwest::Error) -> Problem {
        self.failure(&root_cause(&error.without_url()))
    }

    /// The status and the JSON body, or `Null`. A request that timed out is not sent again, since
    /// its message may be showing.
    pub async fn send(
        &self,
        request: impl Fn(&Client) -> RequestBuilder,
    ) -> Result<(StatusCode, Value), Problem> {
        let mut attempt = 0;
        loop {
            let (pause, is_last) = (FIRST_PAUSE * 2_u32.pow(attempt), attempt + 1 == ATTEMPTS);
            attempt += 1;
            let response = match request(&self.client).timeout(REQUEST_LIMIT).send().await {
                Ok(response) => response,
                Err(error) if error.is_connect() && !is_last => {
                    tokio::time::sleep(pause).await;
                    continue;
                }
                Err(error) => return Err(self.broken(error)),
            };
            let status = response.status();
            let header = response.headers().get("retry-after");
            let header = header.and_then(|it| it.to_str().ok()?.parse().ok());
            let body = serde_json::from_slice(&self.bytes(response).await?).unwrap_or(Value::Null);
            let asked: Option<u64> = body["parameters"]["retry_after"].as_u64().or(header);
            match status.as_u16() {
                429 if is_last || asked > Some(LONGEST_WAIT_SECONDS) => {
                    return Err(Problem::ChatAppLimiting {
                        platform: self.bot.platform.to_string(),
                        seconds: asked.unwrap_or(1),
                    });
                }
                429 => tokio::time::sleep(asked.map_or(pause, Duration::from_secs)).await,
                502 | 503 if !is_last => tokio::time::sleep(pause).await,
                _ => return Ok((status, body)),
            }
        }
    }

    pub async fn download(&self, request: RequestBuilder) -> Result<Vec<u8>, Problem> {
        let sent = request.timeout(REQUEST_LIMIT).send().await;
        match sent.map_err(|error| self.broken(error))? {
            response if response.status().is_success() => self.bytes(response).await,
            response => Err(self.failure(&format!("HTTP {}", response.status()))),
        }
    }

    async fn bytes(&self, mut response: Response) -> Result<Vec<u8>, Problem> {
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.broken(error))? {
            bytes.extend(chunk);
            if bytes.len() > MAX_DOWNLOAD_BYTES {
                return Err(self.failure(&format!("it is over {} MiB", MAX_DOWNLOAD_BYTES >> 20)));
            }
        }
        Ok(bytes)
    }
}

fn failure(bot: &Bot, detail: &str) -> Problem {
    let tokens = [&bot.token].into_iter().chain(&bot.app_token);
    let detail = tokens.fold(detail.to_owned(), |text, token| text.replace(token.expose(), MASK));
    Problem::ChatAppFailed { platform: bot.platform.to_string(), detail }
}
