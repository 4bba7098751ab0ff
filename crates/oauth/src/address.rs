//! Which addresses a sign-in may use.

use std::net::IpAddr;

use hermes_protocol::{Problem, is_loopback, may_be_this_machine};
use url::{Host, Position, Url};

use crate::web::excerpt;

/// Parses an address that `server`, or a document that it led to, has named.
pub fn trusted(text: &str, server: &Url) -> Result<Url, Problem> {
    let refuse = |why: &str| Problem::SignInUnsafe { detail: format!("{} {why}", excerpt(text)) };
    let url = Url::parse(text).map_err(|_| refuse("is not a web address"))?;
    if url.scheme() != "https" && !(url.scheme() == "http" && is_loopback(&url)) {
        return Err(refuse("does not use https"));
    }
    if may_be_this_machine(&url) && !may_be_this_machine(server) {
        return Err(refuse("is on this computer, and the server is not"));
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err(refuse("holds a user name"));
    }
    Ok(url)
}

pub fn ip(url: &Url) -> Option<IpAddr> {
    match url.host()? {
        Host::Domain(_) => None,
        Host::Ipv4(ip) => Some(ip.into()),
        Host::Ipv6(ip) => Some(ip.to_canonical()),
    }
}

/// The address with no user name, query or fragment, any of which may hold a secret.
pub fn canonical(url: &Url) -> String {
    let path = if url.path() == "/" { "" } else { url.path() };
    format!("{}{path}", origin(url))
}

pub fn origin(url: &Url) -> String {
    format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterPort])
}

/// Whether a token for `resource` is meant for `server`: it names the server or a path above it.
pub fn covers(resource: &str, server: &Url) -> bool {
    let folder = |url: &Url| format!("{}/", url.path().trim_end_matches('/'));
    Url::parse(resource).is_ok_and(|resource| {
        resource.origin() == server.origin() && folder(server).starts_with(&folder(&resource))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remote_server_may_name_only_remote_https_addresses() {
        let remote = Url::parse("https://mcp.example/mcp").unwrap();
        let local = Url::parse("http://127.0.0.1:8000/mcp").unwrap();
        for (address, by_remote, by_local) in [
            ("https://login.example/token", true, true),
            ("https://localhost.example/token", true, true),
            ("http://login.example/token", false, false),
            ("http://localhost.example/token", false, false),
            ("http://localhost:9000/token", false, true),
            ("http://x.localhost/token", false, false),
            ("http://localhost./token", false, false),
            ("http://[::1]:9000/token", false, true),
            ("https://LOCALHOST./token", false, true),
            ("https://app.localhost/token", false, true),
            ("https://127.8.9.1/token", false, true),
            ("https://2130706433/token", false, true),
            ("https://[::1]/token", false, true),
            ("https://[::ffff:127.0.0.1]/token", false, true),
            ("https://0.0.0.0/token", false, true),
            ("https://[::]/token", false, true),
            ("https://login.example@other.example/", false, false),
            ("javascript:alert(1)", false, false),
            ("file://localhost/token", false, false),
            ("/token", false, false),
        ] {
            let allowed = (trusted(address, &remote).is_ok(), trusted(address, &local).is_ok());
            assert_eq!(allowed, (by_remote, by_local), "{address}");
        }
    }

    #[test]
    fn a_resource_covers_the_paths_below_it() {
        let server = Url::parse("https://mcp.example/team/mcp?key=1").unwrap();
        for (resource, expected) in [
            ("https://mcp.example/team/mcp", true),
            ("https://mcp.example/team/mcp/", true),
            ("https://MCP.example:443/team", true),
            ("https://mcp.example", true),
            ("https://mcp.example/te", false),
            ("https://mcp.example/team/mcp/more", false),
            ("https://mcp.example:8443/team/mcp", false),
            ("http://mcp.example/team/mcp", false),
            ("https://other.example/team/mcp", false),
            ("team", false),
        ] {
            assert_eq!(covers(resource, &server), expected, "{resource}");
        }
    }

    #[test]
    fn the_canonical_address_holds_no_secret() {
        let canonical = |text| canonical(&Url::parse(text).unwrap());
        assert_eq!(canonical("https://u:p@mcp.example:8/a/?key=1#x"), "https://mcp.example:8/a/");
        assert_eq!(canonical("https://mcp.example/"), "https://mcp.example");
    }
}
