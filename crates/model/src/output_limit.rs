//! How long a reply may be.

use hermes_protocol::{Endpoint, ModelCapabilities, ModelRequest, Usage};

use crate::body::OUTPUT_LIMIT_FIELDS;
use crate::refusal::Refusal;
use crate::vendor::Vendor;

/// The limit, and whether it may be left out where the context has no room for it.
pub fn output_limit(
    endpoint: &Endpoint,
    request: ModelRequest<'_>,
    vendor: Vendor,
    facts: &ModelCapabilities,
    refusals: &[Refusal],
) -> (Option<u64>, bool) {
    let extra = &endpoint.extra_body;
    let is_ours = !OUTPUT_LIMIT_FIELDS.iter().any(|field| extra.contains_key(field.name()));
    // If the context has no room for a cap, the context is the tighter one.
    let has_room = !refusals.contains(&Refusal::DefaultOutput);
    let cap = request.max_output_tokens.filter(|_| has_room);
    let given = cap.or(endpoint.max_tokens.filter(|_| is_ours));
    let default = vendor
        .default_output_tokens()
        .filter(|_| is_ours && given.is_none() && has_room)
        .map(|tokens| tokens.min(facts.context_length.unwrap_or(u64::MAX) / 2));
    let affordable = refusals.iter().filter_map(|refusal| match refusal {
        Refusal::Unaffordable(tokens) => Some(*tokens),
        _ => None,
    });
    let limit = given.into_iter().chain(default).chain(affordable).min();
    let ceiling = facts.max_output_tokens.unwrap_or(u64::MAX);
    (limit.map(|tokens| tokens.min(ceiling).max(1)), default.or(cap).is_some())
}

/// The limit that `extra_body` sets.
pub fn extra_limit(endpoint: &Endpoint) -> Option<u64> {
    OUTPUT_LIMIT_FIELDS.iter().find_map(|field| endpoint.extra_body.get(field.name())?.as_u64())
}

/// Whether a reply has used all that its `limit` or a local server's context left it.
pub fn has_run_out(usage: &Usage, limit: Option<u64>, facts: &ModelCapabilities) -> bool {
    // llama.cpp may stop one token short of its context.
    let filled = usage.input_tokens.saturating_add(usage.output_tokens).saturating_add(1);
    // Some providers leave reasoning out of the limit, so more than the limit proves nothing.
    limit == Some(usage.output_tokens)
        || (facts.host.is_some() && facts.context_length.is_some_and(|size| filled >= size))
}
