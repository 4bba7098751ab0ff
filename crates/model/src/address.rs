//! A base URL as people write it, and the addresses that follow from it.

use std::net::IpAddr;

use hermes_protocol::{ApiMode, Endpoint, Expected, Problem};
use url::{Host, Url};

use crate::vendor::Vendor;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HostKind {
    ThisMachine,
    PrivateNetwork,
    Internet,
}

#[derive(Clone)]
pub struct Address {
    /// The API's root, such as `https://host/v1`.
    pub base: Url,
    pub host_kind: HostKind,
    pub vendor: Vendor,
}

impl Address {
    pub fn of(endpoint: &Endpoint) -> Result<Self, Problem> {
        let mut base = Url::parse(endpoint.base_url.trim())
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or(Problem::InvalidValue { key: "base_url".into(), expected: Expected::Url })?;
        let host_kind = kind_of_host(&base);
        let vendor = Vendor::of(&endpoint.provider, &base);

        let path = base.path().trim_end_matches('/');
        let pasted = ["/chat/completions", "/responses", "/messages"];
        let path = pasted.iter().find_map(|end| path.strip_suffix(end)).unwrap_or(path);
        let missing = match endpoint.api_mode {
            ApiMode::AnthropicMessages if !path.ends_with("/v1") => "/v1",
            _ if vendor == Vendor::Gemini && path.ends_with("/v1beta") => "/openai",
            _ if path.is_empty() && host_kind != HostKind::Internet => "/v1",
            _ => "",
        };
        base.set_path(&format!("{path}{missing}"));
        Ok(Self { base, host_kind, vendor })
    }

    /// An address under the API's root. The base's query stays, as Azure needs.
    pub fn api(&self, path: &str) -> Url {
        self.with_path(self.base.path(), path)
    }

    /// An address beside `/v1`, where local servers keep their own APIs.
    pub fn native(&self, path: &str) -> Url {
        self.with_path(self.base.path().trim_end_matches("/v1"), path)
    }

    fn with_path(&self, root: &str, path: &str) -> Url {
        let mut url = self.base.clone();
        url.set_path(&format!("{}/{path}", root.trim_end_matches('/')));
        url
    }
}

/// The address without the parts that may hold credentials.
pub fn shown(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

fn kind_of_host(url: &Url) -> HostKind {
    match url.host() {
        Some(Host::Ipv4(ip)) => kind_of_ip(ip.into()),
        Some(Host::Ipv6(ip)) => kind_of_ip(ip.to_canonical()),
        Some(Host::Domain(name)) => match name.trim_end_matches('.').rsplit_once('.') {
            _ if hermes_protocol::is_loopback(url) => HostKind::ThisMachine,
            None | Some((_, "localhost" | "local" | "lan" | "internal" | "arpa")) => {
                HostKind::PrivateNetwork
            }
            Some(_) => HostKind::Internet,
        },
        None => HostKind::Internet,
    }
}

fn kind_of_ip(ip: IpAddr) -> HostKind {
    let private = match ip {
        // 100.64.0.0/10 is where VPNs such as Tailscale put a person's own machines.
        IpAddr::V4(ip) => ip.is_private() || matches!(ip.octets(), [100, 64..=127, ..]),
        IpAddr::V6(ip) => ip.is_unique_local(),
    };
    if ip.is_loopback() || ip.is_unspecified() {
        HostKind::ThisMachine
    } else if private {
        HostKind::PrivateNetwork
    } else {
        HostKind::Internet
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(mode: ApiMode, url: &str) -> Address {
        Address::of(&Endpoint::new("custom", mode, url)).unwrap()
    }

    #[test]
    fn base_urls_are_read_as_meant() {
        use ApiMode::*;
        for (mode, written, meant) in [
            (ChatCompletions, " https://a.example/v1/ ", "https://a.example/v1/x"),
            (ChatCompletions, "https://a.example", "https://a.example/x"),
            (ChatCompletions, "http://localhost:11434", "http://localhost:11434/v1/x"),
            (ChatCompletions, "https://a.example/v4/chat/completions", "https://a.example/v4/x"),
            (Responses, "https://a.example/v1?version=2", "https://a.example/v1/x?version=2"),
            (AnthropicMessages, "https://a.example", "https://a.example/v1/x"),
            (AnthropicMessages, "https://a.example/v1/messages", "https://a.example/v1/x"),
            (AnthropicMessages, "https://a.example/anthropic", "https://a.example/anthropic/v1/x"),
            (
                ChatCompletions,
                "https://generativelanguage.googleapis.com/v1beta",
                "https://generativelanguage.googleapis.com/v1beta/openai/x",
            ),
        ] {
            assert_eq!(address(mode, written).api("x").as_str(), meant);
        }
    }

    #[test]
    fn hosts_are_placed_and_named() {
        for (host, host_kind, vendor) in [
            ("LOCALHOST", HostKind::ThisMachine, Vendor::Other),
            ("127.1.2.3", HostKind::ThisMachine, Vendor::Other),
            ("[::ffff:127.0.0.1]", HostKind::ThisMachine, Vendor::Other),
            ("0.0.0.0", HostKind::ThisMachine, Vendor::Other),
            ("192.168.1.9", HostKind::PrivateNetwork, Vendor::Other),
            ("x.localhost", HostKind::PrivateNetwork, Vendor::Other),
            ("gpu-box", HostKind::PrivateNetwork, Vendor::Other),
            ("localhost.example", HostKind::Internet, Vendor::Other),
            ("api.deepseek.com", HostKind::Internet, Vendor::DeepSeek),
            ("api.moonshot.cn", HostKind::Internet, Vendor::Kimi),
            ("xyz.ai", HostKind::Internet, Vendor::Other),
        ] {
            let address = address(ApiMode::ChatCompletions, &format!("http://{host}/v1"));
            assert_eq!((address.host_kind, address.vendor), (host_kind, vendor), "{host}");
        }
    }
}
