//! Finds the key in an address's path, as a webhook or a hosted MCP server has one.
//!
//! Most random segments name a commit, a page or a file, which the model must be able to hand back.
//! So a segment is a key only by its place in the address.

use super::tokens::{is_example_value, looks_random};

const HOOK_WORDS: &[&str] = &["hook", "hooks", "webhook", "webhooks", "webhookb2"];
const SERVER_WORDS: &[&str] = &["mcp", "sse"];
const KEY_WORDS: &[&str] = &["key", "apikey", "api-key", "api_key", "secret"];
/// After one of these, in the singular or the plural, a segment is an id.
#[rustfmt::skip]
const ID_WORDS: &[&str] = &[
    "account", "app", "archive", "asset", "blob", "commit", "compare", "deliverie", "environment", "event", "file",
    "genie", "job", "run", "org", "organization", "project", "space", "team", "tenant", "tree", "workspace",
];

/// The keys in `path`, as slices of it. With `is_endpoint`, the address is known to be a server's
/// or a webhook's.
pub(super) fn keys_in<'a>(host: &str, path: &'a str, is_endpoint: bool) -> Vec<&'a str> {
    let segments: Vec<&str> = path.split('/').filter(|it| !it.is_empty()).collect();
    let is_in = |words: &[&str], word: &str| words.iter().any(|it| it.eq_ignore_ascii_case(word));
    let host_has = |words: &[&str]| host.split('.').any(|label| is_in(words, label));
    let ends_as_server = segments.last().is_some_and(|it| is_in(SERVER_WORDS, it));
    let mut is_hook = host_has(HOOK_WORDS);
    let mut keys = Vec::new();
    for (at, segment) in segments.iter().copied().enumerate() {
        let previous = segments[..at].last().copied().unwrap_or_default();
        let is_last = at + 1 == segments.len();
        let follows_server = match at {
            0 => host_has(SERVER_WORDS),
            _ => is_in(SERVER_WORDS, previous),
        };
        // A repository may have a folder `hooks` or `mcp`, and its commits have 40 digits.
        let is_commit = segment.len() == 40 && segment.bytes().all(|it| it.is_ascii_hexdigit());
        let is_placed = is_endpoint
            || is_in(KEY_WORDS, previous)
            || !is_commit && (is_hook || ends_as_server || is_last && follows_server);
        // An API names a webhook by its id, and a key comes only after that.
        let is_id = is_in(ID_WORDS, previous.trim_end_matches('s'))
            || !is_endpoint && previous == "webhooks";
        if is_placed && !is_id && is_key(segment) {
            keys.push(segment);
        } else if host == "api.telegram.org" && segment.starts_with("bot") {
            keys.extend(segment.split_once(':').map(|(_, key)| key).filter(|it| is_key(it)));
        }
        is_hook |= is_in(HOOK_WORDS, segment);
    }
    keys
}

fn is_key(segment: &str) -> bool {
    let is_uuid = segment.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && segment.bytes().all(|it| it == b'-' || it.is_ascii_hexdigit());
    // A name with a dot is a file's.
    segment.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-=%+~".contains(&it))
        && (looks_random(segment) || is_uuid && !is_example_value(segment))
}
