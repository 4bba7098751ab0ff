//! MCP Apps: the web page with which a server shows a tool's result.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

const MAX_DOMAINS: usize = 32;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct AppPage {
    /// The SHA-256 of its HTML, which names its file in the home.
    pub digest: String,
    pub domains: AppDomains,
}

/// The outside origins that a page has declared, by what it uses them for.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct AppDomains {
    pub connect: Vec<String>,
    pub resources: Vec<String>,
    pub base: Vec<String>,
}

impl AppDomains {
    /// Keeps the plain https and wss origins. Anything else could add to a policy, or name this
    /// machine.
    pub fn checked(self) -> Self {
        let keep = |declared: Vec<String>| -> Vec<String> {
            declared.iter().filter_map(|it| outside_origin(it)).take(MAX_DOMAINS).collect()
        };
        Self { connect: keep(self.connect), resources: keep(self.resources), base: keep(self.base) }
    }

    /// The page's content security policy. It has no origin of its own, and so no storage.
    pub fn policy(&self) -> String {
        let Self { connect, resources, base } = self.clone().checked();
        let or_none = |list: Vec<String>| match list.is_empty() {
            true => "'none'".to_owned(),
            false => list.join(" "),
        };
        let resources = resources.join(" ");
        format!(
            "sandbox allow-scripts allow-forms; default-src 'none'; \
             script-src 'unsafe-inline' {resources}; style-src 'unsafe-inline' {resources}; \
             img-src data: blob: {resources}; media-src data: blob: {resources}; \
             font-src data: {resources}; connect-src {}; frame-src 'none'; base-uri {}; \
             form-action 'none'; webrtc 'block'",
            or_none(connect),
            or_none(base),
        )
    }

    /// The `Connection-Allowlist` header. In WebView2 it stops what no content policy does:
    /// `preconnect` and `dns-prefetch` links, and WebRTC.
    pub fn allowlist(&self) -> String {
        let Self { connect, resources, .. } = self.clone().checked();
        // A socket is matched by its `https` address.
        let pattern = |origin: &String| format!("\"{}\"", origin.replacen("wss:", "https:", 1));
        let patterns: Vec<_> = connect.iter().chain(&resources).map(pattern).collect();
        // The content policy still judges where a redirect leads.
        format!("({});redirects=allow", patterns.join(" "))
    }
}

fn outside_origin(declared: &str) -> Option<String> {
    let declared = declared.trim().trim_end_matches('/').to_ascii_lowercase();
    let (scheme, place) = declared.split_once("://").unwrap_or(("https", &declared));
    let (host, port) = place.split_once(':').unwrap_or((place, "443"));
    let labels: Vec<_> = host.strip_prefix("*.").unwrap_or(host).split('.').collect();
    let is_label =
        |it: &&str| !it.is_empty() && it.chars().all(|it| it.is_ascii_alphanumeric() || it == '-');
    // A last label that starts with a digit makes an IP address.
    let is_named = |top: &&str| top.starts_with(char::is_alphabetic) && *top != "localhost";
    let is_plain = ["https", "wss"].contains(&scheme)
        && port.chars().all(|it| it.is_ascii_digit())
        && port.parse::<u16>().is_ok()
        && labels.len() > 1
        && labels.iter().all(is_label)
        && labels.last().is_some_and(is_named);
    is_plain.then(|| format!("{scheme}://{place}"))
}

/// What an app may ask of its own server.
#[derive(Debug, Clone, PartialEq, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum AppRequest {
    /// `arguments` is JSON.
    CallTool {
        name: String,
        arguments: String,
    },
    ReadResource {
        uri: String,
    },
}
