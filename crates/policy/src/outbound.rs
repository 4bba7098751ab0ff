//! Checks data that leaves the machine. Once a chat holds private content, a model could put it in
//! a URL or a message.

use hermes_protocol::{AskReason, Concern};
use url::Url;

use crate::{PolicyContext, Refusal, blocked_site};

impl PolicyContext<'_> {
    /// `server` is the one that is given the addresses. A built-in tool has none.
    pub(crate) fn assess_addresses(
        &self,
        addresses: &[String],
        server: Option<&str>,
    ) -> Result<Option<Concern>, Refusal> {
        let mut composed = Vec::new();
        let mut hosts = Vec::new();
        for address in addresses {
            // The tools do not open an invalid address, so it needs no check.
            let Some(host) = host_of(address) else { continue };
            if let Some(rule) = blocked_site(&self.rules.deny.sites, &host) {
                return Err(Refusal::DeniedSite { rule: rule.clone() });
            }
            if self.could_leak_to(&host) && !self.provenance.is_trusted_address(address, server) {
                composed.push(address.as_str());
                hosts.extend((!hosts.contains(&host)).then_some(host));
            }
        }
        let concern =
            Concern { scopes: hosts, ..Concern::new(AskReason::Address, composed.join("\n")) };
        Ok((!composed.is_empty()).then_some(concern))
    }

    pub(crate) fn assess_typing(&self, text: &str, address: &str) -> Option<Concern> {
        let host = host_of(address).unwrap_or_else(|| address.to_owned());
        let asks =
            !text.is_empty() && self.could_leak_to(&host) && !self.provenance.is_users(&[text]);
        asks.then(|| Concern { scopes: vec![host], ..Concern::new(AskReason::Typing, text.into()) })
    }

    pub(crate) fn assess_message(&self, text: &str, target: &str) -> Option<Concern> {
        let asks = self.could_leak_to(target) && !self.provenance.is_users(&[target]);
        let scopes = vec![target.to_owned()];
        asks.then(|| Concern { scopes, ..Concern::new(AskReason::Message, text.into()) })
    }

    /// An approval to open a host's address also covers typing there, and the other way round.
    fn could_leak_to(&self, place: &str) -> bool {
        let is_allowed =
            |(reason, scope): &(AskReason, String)| reason.is_outbound() && scope == place;
        self.provenance.has_private() && !self.rules.scopes.iter().any(is_allowed)
    }
}

/// A bare `example.com/page` means https, as it does to the tools.
fn host_of(address: &str) -> Option<String> {
    let address = address.trim();
    let whole = Url::parse(address).ok().filter(Url::has_host);
    let url = whole.or_else(|| Url::parse(&format!("https://{address}")).ok())?;
    url.host_str().map(|host| host.trim_end_matches('.').to_owned())
}
