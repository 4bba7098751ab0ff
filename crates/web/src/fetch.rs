//! Fetches a URL that a model has named. The guard judges every hop.

use std::time::Duration;

use hermes_net::{client, direct_client, read_body, root_cause};
use reqwest::header::{ACCEPT, ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_TYPE, LOCATION};
use reqwest::{Client, ClientBuilder, Response};
use url::Url;

use crate::Guard;
use crate::guard::Route;

const MAX_REDIRECTS: usize = 10;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const USER_AGENT: &str =
    concat!("Mozilla/5.0 (compatible; hermes/", env!("CARGO_PKG_VERSION"), ")");

pub struct Download {
    /// After redirects.
    pub url: Url,
    /// As the server claims it.
    pub content_type: String,
    pub bytes: Vec<u8>,
}

pub async fn download(guard: &Guard, address: &str, max_bytes: usize) -> Result<Download, String> {
    let mut url = guard.url(address)?;
    for _ in 0..=MAX_REDIRECTS {
        let response = get(guard, &url).await?;
        let status = response.status();
        let header = |name| {
            let value = response.headers().get(name)?;
            Some(String::from_utf8_lossy(value.as_bytes()).into_owned())
        };
        if let Some(location) = header(LOCATION).filter(|_| status.is_redirection()) {
            let next = url.join(&location).map_err(|_| "It redirects to something unreadable.")?;
            url = guard.url(next.as_str())?;
        } else if status.is_success() {
            let is_packed =
                |name: &String| ["gzip", "deflate", "br", "zstd"].contains(&name.as_str());
            if let Some(name) = header(CONTENT_ENCODING).filter(is_packed) {
                return Err(format!("The server sends it only as {name}; open it in the browser."));
            }
            let content_type = header(CONTENT_TYPE).unwrap_or_default();
            return Ok(Download { url, content_type, bytes: body(response, max_bytes).await? });
        } else {
            return Err(format!("The server answered {status}."));
        }
    }
    Err(format!("It redirects more than {MAX_REDIRECTS} times."))
}

async fn get(guard: &Guard, url: &Url) -> Result<Response, String> {
    let host = url.host_str().unwrap_or_default();
    let client = match guard.route_to(url).await? {
        Route::Direct(addresses) => direct_client(url).resolve_to_addrs(host, &addresses),
        Route::Proxied(_) => client(),
    };
    let request = build_client(client)?.get(url.clone());
    let request = request.header(ACCEPT, "text/html, text/markdown, */*;q=0.8");
    let request = request.header(ACCEPT_ENCODING, "identity");
    request.send().await.map_err(|error| format!("{host} did not answer: {}.", root_cause(error)))
}

pub(crate) fn build_client(client: ClientBuilder) -> Result<Client, String> {
    client.user_agent(USER_AGENT).connect_timeout(CONNECT_TIMEOUT).build().map_err(root_cause)
}

pub(crate) async fn body(mut response: Response, max_bytes: usize) -> Result<Vec<u8>, String> {
    read_body(&mut response, max_bytes)
        .await
        .map_err(|error| format!("The download broke off: {}.", root_cause(error)))?
        .ok_or_else(|| format!("It is larger than the limit of {} MiB.", max_bytes >> 20))
}
