//! Downloads that are bounded in size and time.

use std::time::{Duration, Instant};

use hermes_protocol::{Problem, Progress, is_loopback};
use url::Url;

const REPORT_INTERVAL: Duration = Duration::from_millis(100);

pub struct Limits {
    pub bytes: u64,
    pub time: Duration,
}

pub fn require_safe(url: &Url) -> Result<(), Problem> {
    match url.scheme() {
        "https" => Ok(()),
        "http" if is_loopback(url) => Ok(()),
        _ => Err(Problem::UpdateAddressUnsafe { url: shown(url) }),
    }
}

/// Without the password and the query, which may hold a token.
pub fn shown(url: &Url) -> String {
    format!("{}://{}", url.scheme(), &url[url::Position::BeforeHost..url::Position::AfterPath])
}

pub async fn fetch(
    url: &Url,
    limits: Limits,
    report: impl Fn(Progress),
) -> Result<Vec<u8>, Problem> {
    require_safe(url)?;
    let unreachable = |detail| Problem::UpdateUnreachable { url: shown(url), detail };
    let failed = |error| unreachable(hermes_net::root_cause(error));
    let client = hermes_net::download_client(url).map_err(failed)?;
    let mut response = client.get(url.clone()).timeout(limits.time).send().await.map_err(failed)?;
    require_safe(response.url())?;
    if !response.status().is_success() {
        return Err(unreachable(format!("HTTP {}", response.status())));
    }
    let require_fit = |length: u64| match length <= limits.bytes {
        true => Ok(()),
        false => Err(Problem::UpdateTooLarge { url: shown(url) }),
    };
    let total = response.content_length();
    require_fit(total.unwrap_or_default())?;
    let mut bytes = Vec::new();
    let mut reported: Option<Instant> = None;
    while let Some(chunk) = response.chunk().await.map_err(failed)? {
        let done = (bytes.len() + chunk.len()) as u64;
        require_fit(done)?;
        bytes.extend_from_slice(&chunk);
        if Some(done) == total || reported.is_none_or(|at| at.elapsed() >= REPORT_INTERVAL) {
            reported = Some(Instant::now());
            let total = total.map(|total| total as f64);
            report(Progress { done: done as f64, total, message: String::new() });
        }
    }
    Ok(bytes)
}
