//! Where a model's requests may go, and what they may carry.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use hermes_config::WebSettings;
use hermes_protocol::{MASK, Problem, Redact};
use hermes_secrets::Redactor;
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use percent_encoding::percent_decode_str;
use url::{Host, Url};

use crate::{AddressKind, ToolHost, address_kind};

const MAX_URL_BYTES: usize = 8192;

pub struct Guard {
    allows_private: bool,
    /// The private hosts that are allowed. A host without a port is allowed on any port.
    exceptions: Vec<(Host, Option<u16>)>,
    /// `security.website_blocklist`, or why it cannot be read.
    blocked: Result<Vec<String>, Problem>,
    redactor: Redactor,
}

pub(crate) enum Route {
    /// The addresses that were checked. The name must not be looked up again.
    Direct(Vec<SocketAddr>),
    /// Through the user's proxy.
    Proxied(Box<Intercept>),
}

impl Guard {
    pub fn new(settings: &WebSettings, redactor: Redactor) -> Self {
        let exceptions = settings.private_hosts.iter().filter_map(|it| exception(it)).collect();
        let allows_private = settings.allows_private;
        Self { allows_private, exceptions, blocked: Ok(Vec::new()), redactor }
    }

    pub fn of(tool_host: &dyn ToolHost) -> Self {
        let config = tool_host.config();
        let blocked = config.all_deny_rules(tool_host.home()).map(|rules| rules.sites);
        Self { blocked, ..Self::new(&config.settings.web, tool_host.redactor().clone()) }
    }

    /// Allows a server that the user has named in the config.
    pub fn trusting(mut self, server: &Url) -> Self {
        let port = server.port_or_known_default();
        self.exceptions.extend(server.host().map(|host| (host.to_owned(), port)));
        self
    }

    /// `what` names the text in the refusal. A mask counts too: it stands where a secret was.
    pub fn refuse_secrets(&self, what: &str, text: &str) -> Result<(), String> {
        let decoded = percent_decode_str(text).decode_utf8_lossy();
        match [text, &decoded].iter().any(|text| self.redactor.redact(text).contains(MASK)) {
            true => Err(format!("Not sent: {what} holds one of the user's secrets.")),
            false => Ok(()),
        }
    }

    /// Checks the argument `name`, whose text is sent to a service as it is.
    pub fn check_argument(
        &self,
        name: &str,
        text: &str,
        max_characters: usize,
    ) -> Result<(), String> {
        if !(1..=max_characters).contains(&text.chars().count()) {
            return Err(format!("Not run: `{name}` must have 1 to {max_characters} characters."));
        }
        self.refuse_secrets(&format!("the {name}"), text)
    }

    /// The web address in `text`, where a bare `example.com/page` means https.
    pub fn url(&self, text: &str) -> Result<Url, String> {
        let text = text.trim();
        if text.len() > MAX_URL_BYTES {
            return Err(format!("The URL is longer than the limit of {MAX_URL_BYTES} bytes."));
        }
        self.refuse_secrets("the URL", text)?;
        let has_scheme = text.split_once(':').is_some_and(|(before, after)| {
            let port = after.split(['/', '?', '#']).next().unwrap_or_default();
            !before.contains(['/', '?', '#', '[']) && port.parse::<u16>().is_err()
        });
        if text.starts_with(['/', '.', '~', '\\']) {
            return Err(format!("{text} is a path; give an http or https URL."));
        }
        let url =
            if has_scheme { Url::parse(text) } else { Url::parse(&format!("https://{text}")) };
        let url = url.map_err(|error| format!("`{text}` is not a URL: {error}."))?;
        // Parsing drops tabs and line ends, which could have split a secret.
        self.refuse_secrets("the URL", url.as_str())?;
        match url.scheme() {
            "http" | "https" => Ok(url),
            other => Err(format!("Refused: only http and https URLs are opened, not {other}:.")),
        }
    }

    /// Whether `host` may be reached, if these are its addresses. One bad address is enough.
    pub fn check_addresses(
        &self,
        host: &Host,
        port: u16,
        addresses: &[IpAddr],
    ) -> Result<(), String> {
        let is_listed = |(listed, only): &(Host, Option<u16>)| {
            listed == host && only.is_none_or(|only| only == port)
        };
        let kind = match addresses.iter().copied().map(address_kind).max() {
            _ if self.exceptions.iter().any(is_listed) => return Ok(()),
            Some(AddressKind::Metadata) => "a link-local or cloud metadata address",
            Some(AddressKind::Private) if !self.allows_private => "a private address",
            _ => return Ok(()),
        };
        Err(format!(
            "Refused: {host} is {kind}. The user can allow it by adding \"{host}:{port}\" to \
             `security.allowed_private_hosts` in config.yaml."
        ))
    }

    pub(crate) async fn route_to(&self, url: &Url) -> Result<Route, String> {
        let (host, port) =
            url.host().zip(url.port_or_known_default()).ok_or("The URL names no host.")?;
        self.route(url.scheme(), &host.to_owned(), port).await
    }

    pub(crate) async fn route(
        &self,
        scheme: &str,
        host: &Host,
        port: u16,
    ) -> Result<Route, String> {
        let blocked = self.blocked.as_ref().map_err(|problem| format!("Refused: {problem}."))?;
        if let Some(rule) = hermes_policy::blocked_site(blocked, &host.to_string()) {
            return Err(format!(
                "Refused: the user has blocked {host} (`{rule}` in security.website_blocklist)."
            ));
        }
        let addresses = addresses_of(host).await;
        self.check_addresses(host, port, &addresses)?;
        // Behind a proxy, outside names often cannot be looked up here at all.
        let is_outside =
            addresses.iter().all(|address| address_kind(*address) == AddressKind::Public);
        let target = format!("{scheme}://{host}:{port}").parse().ok().filter(|_| is_outside);
        match target.and_then(|target| Matcher::from_system().intercept(&target)) {
            Some(proxy) => Ok(Route::Proxied(Box::new(proxy))),
            None if addresses.is_empty() => Err(format!("The host {host} was not found.")),
            None => Ok(Route::Direct(addresses.into_iter().map(|ip| (ip, port).into()).collect())),
        }
    }
}

async fn addresses_of(host: &Host) -> Vec<IpAddr> {
    let is_under = |name: &str, top| name.trim_end_matches('.').rsplit('.').next() == Some(top);
    match host {
        Host::Ipv4(address) => vec![(*address).into()],
        Host::Ipv6(address) => vec![(*address).into()],
        // Browsers treat these as this machine, whatever DNS says.
        Host::Domain(name) if is_under(name, "localhost") => {
            vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]
        }
        // Reserved never to exist, so no name server is asked.
        Host::Domain(name) if is_under(name, "invalid") => Vec::new(),
        Host::Domain(name) => {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await;
            found.into_iter().flatten().map(|address| address.ip()).collect()
        }
    }
}

/// `host`, `host:port`, or a whole URL.
fn exception(text: &str) -> Option<(Host, Option<u16>)> {
    if let Ok(address) = text.parse() {
        return Some((Host::Ipv6(address), None));
    }
    // A scheme without a usual port keeps every port that is written.
    let url = if text.contains("://") { text.to_owned() } else { format!("any://{text}") };
    let url = Url::parse(&url).ok()?;
    Some((Host::parse(url.host_str()?).ok()?, url.port_or_known_default()))
}
