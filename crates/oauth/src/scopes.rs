//! Which scopes a sign-in asks for.

use crate::challenge::Challenge;
use crate::discovery::Discovery;
use crate::grant::Grant;

pub const OFFLINE_ACCESS: &str = "offline_access";

/// `earlier` is the grant that this sign-in replaces, if it came from the same issuer.
pub fn choose(
    configured: Option<&str>,
    challenge: &Challenge,
    found: &Discovery,
    earlier: Option<&Grant>,
) -> Vec<String> {
    let configured = configured.filter(|scope| !scope.trim().is_empty());
    let challenged = challenge.scope.as_deref();
    let mut lists = Vec::from_iter(configured);
    // The user's own list is widened only when the server says that it is not enough.
    if configured.is_none() || challenge.wants_more_rights() {
        // A dead grant may name scopes that the service has since dropped.
        let alive = earlier.filter(|grant| grant.tokens.is_some());
        lists.extend(alive.iter().flat_map(|grant| &grant.scopes).map(String::as_str));
        lists.extend(challenged);
    }
    if configured.is_none() && challenged.is_none() {
        lists.extend(found.resource_scopes.iter().map(String::as_str));
    }
    // Asked for alone, it would take the place of the service's default scopes.
    if !lists.is_empty() && found.service.scopes.iter().any(|scope| scope == OFFLINE_ACCESS) {
        lists.push(OFFLINE_ACCESS);
    }
    distinct(lists.into_iter().flat_map(str::split_whitespace))
}

pub fn distinct<'a>(scopes: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    scopes.filter(|scope| seen.insert(*scope)).map(str::to_owned).collect()
}
