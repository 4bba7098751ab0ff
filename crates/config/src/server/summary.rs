//! A summary of what an entry allows its server, for the user to review.

use std::collections::BTreeSet;
use std::path::Path;

use hermes_protocol::{SandboxDraft, ServerAccess, TlsCheck, Trust, TrustSummary, visible};
use hermes_secrets::{mask_text, placeholder::variable_names};
use url::Url;

use super::launch::Template;
use super::remote::RemoteTemplate;
use super::{ServerEntry, Verify};
use crate::is_loopback;

/// For these programs the arguments decide whose code runs, so the whole command line is shown.
#[rustfmt::skip]
const RUNNERS: &[&str] = &[
    "bun", "bunx", "cmd", "deno", "docker", "npm", "npx", "pipx", "pnpm", "pnpx", "podman", "uv",
    "uvx", "yarn",
];

impl ServerEntry {
    /// An entry does not know the approval mode, so `is_waived` is for the caller to set.
    pub fn trust_summary(&self) -> TrustSummary {
        let (reach, pairs) = match &self.template {
            Template::Http(remote) => (remote_reach(remote), &remote.headers),
            Template::Stdio { command, env, .. } => {
                let sandbox = self.sandbox.as_ref().map(|sandbox| SandboxDraft {
                    read: shown(&sandbox.read),
                    write: shown(&sandbox.write),
                    network: sandbox.network,
                });
                let name = Path::new(command).file_stem().unwrap_or_default();
                let program = match RUNNERS.iter().any(|it| name.eq_ignore_ascii_case(it)) {
                    true => self.target(),
                    false => mask_text("command", command),
                };
                (ServerAccess::Local { program: visible(&program), sandbox }, env)
            }
        };
        let saved: BTreeSet<_> = self.template.texts().flat_map(variable_names).collect();
        TrustSummary {
            reach,
            names: shown(pairs.iter().map(|(name, _)| name)),
            saved_values: shown(saved),
            provider: self.provider_token.as_ref().map(|token| visible(&token.provider.name)),
            knows_folder: self.uses_folder(),
            may_use_model: self.sampling.enabled,
            trust: self.trust,
            is_waived: false,
            asks_before_writes: self.asking.writes,
            asks_before_destructive: self.asks_before_destructive,
            always_allowed: shown(self.asking.always_allowed()),
            is_pinned: self.pin_tools,
            is_cautious: self.trust == Trust::Untrusted && self.pin_tools && !self.sampling.enabled,
        }
    }
}

fn shown(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    texts.into_iter().map(|text| visible(text.as_ref())).collect()
}

fn remote_reach(remote: &RemoteTemplate) -> ServerAccess {
    let host = host_of(&remote.url);
    let start = remote.url.split("${").next().unwrap_or_default();
    let tls = match (Url::parse(start), &remote.tls.verify) {
        (Ok(url), _) if url.scheme() == "http" && host.is_some() && is_loopback(&url) => {
            TlsCheck::Loopback
        }
        _ if start.to_lowercase().starts_with("http:") => TlsCheck::Unencrypted,
        (_, Verify::Off) => TlsCheck::Unchecked,
        _ if !start.to_lowercase().starts_with("https:") => TlsCheck::Unknown,
        (_, Verify::Ca(_)) => TlsCheck::OwnAuthority,
        (_, Verify::System) => TlsCheck::Checked,
    };
    let host = host.unwrap_or_else(|| visible(&mask_text("url", &remote.url)));
    ServerAccess::Remote { host, tls, signs_in: remote.uses_oauth }
}

/// The host of an address. `None` if a placeholder comes before the path, since its value could
/// change the host.
pub fn host_of(url: &str) -> Option<String> {
    let before = url.split("${").next().unwrap_or_default();
    let is_settled = before == url
        || before.split_once("://")?.1.trim_start_matches(['/', '\\']).contains(['/', '?', '#']);
    Url::parse(before).ok().filter(|_| is_settled)?.host_str().map(str::to_owned)
}
