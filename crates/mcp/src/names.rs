//! The names under which tools are offered to a model.

use std::collections::HashMap;

use sha2::{Digest, Sha256};

/// The strictest limit among the providers.
const MAX_LENGTH: usize = 64;
const DIGEST_BYTES: usize = 4;
/// In a shortened name, the server's part leaves the tool's at least 24 characters.
const SHORT_SERVER_LENGTH: usize = 24;

/// A name for each of `tools`, in the form `mcp__<server>__<tool>`.
///
/// A name that would be too long, unreadable or equal to another ends in a digest of the real
/// names. It depends on the `configured` servers and not on which are connected, so a name never
/// moves from one server to another as they come and go.
pub fn model_names(server: &str, tools: &[&str], configured: &[&str]) -> Vec<String> {
    let own_prefix = prefix(server);
    // Most names differ in a letter or a digit, which is quicker to see.
    let is_alike = |other: &str| {
        other.chars().zip(server.chars()).all(|(a, b)| a == b || !a.is_ascii_alphanumeric())
    };
    let mut alike = configured.iter().filter(|other| **other != server && is_alike(other));
    let shadowed = alike.any(|other| {
        let other_prefix = prefix(other);
        let keeps_tie = other_prefix == own_prefix && clean(server) == server;
        own_prefix.starts_with(&other_prefix) && !keeps_tie
    });
    let mut uses: HashMap<String, usize> = HashMap::new();
    for tool in tools {
        *uses.entry(clean(tool)).or_default() += 1;
    }
    let name_of = |tool: &&str| {
        let cleaned = clean(tool);
        let plain = format!("{own_prefix}{cleaned}");
        let distinct = !shadowed && (cleaned == *tool || uses[&cleaned] == 1);
        if distinct && tool.is_ascii() && plain.len() <= MAX_LENGTH {
            plain
        } else {
            with_digest(server, tool)
        }
    };
    tools.iter().map(name_of).collect()
}

/// `name` without the `mcp__<server>__` or older `mcp_<server>_` that it was copied with.
pub fn without_prefix<'a>(name: &'a str, server: &str) -> &'a str {
    let spellings = [clean(server), server.to_owned()];
    let mut prefixes =
        spellings.iter().flat_map(|it| [format!("mcp__{it}__"), format!("mcp_{it}_")]);
    prefixes.find_map(|prefix| name.strip_prefix(&prefix)).unwrap_or(name)
}

/// How the slash commands of a server's prompts begin.
pub fn command_prefix(server: &str) -> String {
    format!("/{}:", server.replace(char::is_whitespace, "-"))
}

/// A file name for a server, which is distinct even on a file system that ignores case.
pub fn file_name(server: &str) -> String {
    let mut readable = clean(server);
    readable.truncate(SHORT_SERVER_LENGTH);
    format!("{readable}-{}", &digest_of(server)[..16])
}

pub fn digest_of(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

fn with_digest(server: &str, tool: &str) -> String {
    let digest = Sha256::digest(format!("{server}\0{tool}"));
    let suffix = hex::encode(&digest[..DIGEST_BYTES]);
    let mut short_server = clean(server);
    short_server.truncate(SHORT_SERVER_LENGTH);
    let mut name = format!("mcp__{short_server}__{}", clean(tool));
    name.truncate(MAX_LENGTH - suffix.len() - 1);
    format!("{name}_{suffix}")
}

fn prefix(server: &str) -> String {
    format!("mcp__{}__", clean(server))
}

fn clean(name: &str) -> String {
    name.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' }).collect()
}
