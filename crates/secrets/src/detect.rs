//! Which names and values look like secrets.

use std::ops::Range;

use hermes_protocol::MASK;

use super::placeholder::placeholder_spans;
use super::url_paths::keys_in;

/// The names of values that are secrets by their place, whatever they look like.
pub const CLIENT_SECRET: &str = "oauth.client_secret";
pub const CERT_PASSWORD: &str = "client_cert.password";

#[rustfmt::skip]
const SECRET_WORDS: &[&str] = &[
    "auth", "authorization", "bearer", "cookie", "credential", "credentials", "jwt", "key", "pass",
    "passphrase", "passwd", "pat", "pwd", "sig", "signature",
];
const SECRET_ENDINGS: &[&str] = &["accesskey", "apikey", "password", "secret", "token"];
/// A name that ends in one of these only describes a secret, as `TOKEN_FILE` does.
#[rustfmt::skip]
const DESCRIBING_WORDS: &[&str] = &[
    "algorithm", "budget", "cmd", "command", "count", "dir", "domain", "email", "enabled",
    "endpoint", "env", "file", "header", "helper", "host", "id", "issuer", "length", "limit",
    "method", "mode", "name", "path", "port", "prefix", "provider", "region", "scheme", "scope",
    "scopes", "seconds", "sock", "stdin", "timeout", "ttl", "type", "uri", "url", "user",
    "username", "var",
];
/// After one of these words a key or token is no secret, as in `SORT_KEY` or `--no-auth`.
const ORDINARY_QUALIFIERS: &[&str] =
    &["cache", "max", "no", "partition", "primary", "project", "public", "record", "skip", "sort"];
#[rustfmt::skip]
const TOKEN_PREFIXES: &[&str] = &[
    "AIza", "gho_", "ghp_", "ghs_", "github_pat_", "glpat-", "hf_", "ntn_", "rk_live_", "sk-",
    "sk_live_", "sk_test_", "xoxb-", "xoxp-",
];
#[rustfmt::skip]
const DUMMY_KEYS: &[&str] = &[
    "dummy-key", "llama.cpp", "lm-studio", "no-key-required", "not-needed", "not-required",
    "sk-no-key-required", "your-api-key",
];
/// Of a longer name, only the end counts.
const MAX_NAME_BYTES: usize = 128;
const MIN_MASKED_BYTES: usize = 8;
const MIN_MASKED_WORD_BYTES: usize = 12;

/// A literal secret inside a string.
pub struct FoundSecret {
    pub range: Range<usize>,
    /// The name that the secret has at that place, such as a flag or a header.
    pub label: String,
}

pub fn is_secret_name(name: &str) -> bool {
    let words = words(name);
    let is_secret = |word: &String| {
        SECRET_WORDS.contains(&word.as_str())
            || SECRET_ENDINGS.iter().any(|end| word.ends_with(end))
    };
    let Some(at) = words.iter().rposition(is_secret) else { return false };
    let is_in =
        |word: Option<&String>, set: &[&str]| word.is_some_and(|w| set.contains(&w.as_str()));
    !is_in(words.last(), DESCRIBING_WORDS) && !is_in(words[..at].last(), ORDINARY_QUALIFIERS)
}

/// The lower-case words of `snake_case`, `kebab-case` or `camelCase`.
pub(super) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for c in name.chars() {
        if c.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_ascii_alphabetic() { c.to_ascii_lowercase() } else { ' ' });
        previous = c;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// The secrets in `text`, in order. `name` is its key, or the flag before it.
pub fn find_secrets(name: &str, text: &str) -> Vec<FoundSecret> {
    // The name is shortened because each secret that is found holds a copy of it.
    let name = &name[name.ceil_char_boundary(name.len().saturating_sub(MAX_NAME_BYTES))..];
    let mut search = Search { text, placeholders: placeholder_spans(text), found: Vec::new() };
    if [CLIENT_SECRET, CERT_PASSWORD].contains(&name) {
        search.add(name, text);
    } else if !search.named(name, text) && !search.pair(text) {
        search.words(name);
    }
    search.found
}

/// Every `&str` that its methods take is a slice of `text`.
struct Search<'a> {
    text: &'a str,
    placeholders: Vec<Range<usize>>,
    found: Vec<FoundSecret>,
}

impl<'a> Search<'a> {
    fn add(&mut self, label: &str, value: &'a str) -> bool {
        if value.is_empty() {
            return false;
        }
        let start = value.as_ptr().addr() - self.text.as_ptr().addr();
        let next = self.placeholders.partition_point(|span| span.end <= start);
        if self.placeholders.get(next).is_some_and(|span| span.start < start + value.len()) {
            return false;
        }
        self.found.push(FoundSecret { range: start..start + value.len(), label: label.to_owned() });
        true
    }

    fn named(&mut self, name: &str, value: &'a str) -> bool {
        let value = value.trim();
        let token = without_scheme(value);
        let is_bearer = token.len() < value.len()
            && value.get(..6).is_some_and(|scheme| scheme.eq_ignore_ascii_case("bearer"))
            && !token.contains(' ');
        (is_bearer || (is_secret_name(name) && !is_ordinary(token))) && self.add(name, token)
    }

    /// `NAME=value`, `--flag=value` or `Header: value`, as a whole.
    fn pair(&mut self, text: &'a str) -> bool {
        text.split_once(['=', ':']).is_some_and(|(name, value)| {
            let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
            let is_one_value = !without_scheme(value.trim()).contains([' ', ';']);
            is_name && is_one_value && !value.starts_with("//") && self.named(name, unquoted(value))
        })
    }

    /// A command line, a connection string or JSON inside one string.
    fn words(&mut self, name: &str) {
        let mut label = "";
        let mut after_scheme = false;
        for raw in self.text.split([' ', '\t', '\r', '\n', ';', ',']).filter(|raw| !raw.is_empty())
        {
            let word = unquoted(raw);
            if SCHEMES.iter().any(|scheme| word.eq_ignore_ascii_case(scheme)) && !label.is_empty() {
                after_scheme = true;
                continue;
            }
            let is_value = !word.starts_with('-') || after_scheme;
            let _ = (is_value && self.named(label, word))
                || self.quoted_pair(word)
                || self.pair(word)
                || self.url(name, word)
                || (is_known_token(word)
                    && self.add(if name.is_empty() { "token" } else { name }, word));
            let introduces = word.ends_with(':') || (word.starts_with('-') && !word.contains('='));
            label = if introduces { word.rsplit('=').next().unwrap_or(word) } else { "" };
            after_scheme = false;
        }
    }

    /// Finds `name":"value`, which is what remains of compact JSON once the outer quotes are gone.
    fn quoted_pair(&mut self, word: &'a str) -> bool {
        word.split_once("\":\"").is_some_and(|(name, value)| self.named(name, value))
    }

    /// `name` is the key that the whole text stands under.
    fn url(&mut self, name: &str, word: &'a str) -> bool {
        let Some((_, rest)) = word.split_once("://") else { return false };
        let before = self.found.len();
        let (address, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (authority, path) = address.split_once('/').unwrap_or((address, ""));
        match authority.rsplit_once('@').map(|(user, _)| (user, user.split_once(':'))) {
            Some((_, Some((_, password)))) => drop(self.add("password", password)),
            Some((user, None)) if is_random(user) => drop(self.add("token", user)),
            _ => {}
        }
        let path = path.split('#').next().unwrap_or(path);
        let is_endpoint = name == "url" || name.to_ascii_lowercase().contains("webhook");
        // The mask stands where a key was, and is given that key back when the address is saved.
        let known = path.split('/').filter(|it| is_known_token(it) || *it == MASK);
        let mut keys: Vec<&str> = known.chain(keys_in(authority, path, is_endpoint)).collect();
        keys.sort_by_key(|it| it.as_ptr());
        keys.dedup_by_key(|it| it.as_ptr());
        for key in keys {
            self.add("token", key);
        }
        for (name, value) in query.split(['&', '#']).filter_map(|pair| pair.split_once('=')) {
            self.named(name, value);
        }
        self.found.len() > before
    }
}

const SCHEMES: [&str; 3] = ["bearer", "basic", "token"];

/// The credential of `Bearer x`, `Basic x` or `Token x`; any other text as it is.
pub fn without_scheme(value: &str) -> &str {
    match value.split_once(' ') {
        Some((first, rest)) if SCHEMES.iter().any(|s| first.eq_ignore_ascii_case(s)) => rest.trim(),
        _ => value,
    }
}

fn unquoted(word: &str) -> &str {
    let inner = word.trim_start_matches(['{', '"', '\'']);
    let closed = inner.trim_end_matches('}');
    let inner = if closed.ends_with(['"', '\'']) { closed } else { inner };
    inner.trim_end_matches(['"', '\''])
}

fn is_known_token(word: &str) -> bool {
    TOKEN_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
        && is_random(word)
}

/// Whether the text holds a long run of letters mixed with digits.
pub(super) fn is_random(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphanumeric()).any(|run| {
        run.len() >= 16 && run.contains(char::is_numeric) && run.contains(char::is_alphabetic)
    })
}

/// Whether it is a switch, a small number, an address or a path. These often have a secret's name
/// without being one.
pub(super) fn is_ordinary(value: &str) -> bool {
    const SETTINGS: [&str; 12] =
        ["true", "false", "yes", "no", "on", "off", "none", "null", "~", "oauth", "header", "auto"];
    SETTINGS.iter().any(|word| word.eq_ignore_ascii_case(value))
        || (value.len() <= 3 && value.parse::<f64>().is_ok())
        || is_plain_address(value)
        || is_path(value)
}

pub fn is_plain_address(value: &str) -> bool {
    value.contains("://") && !is_random(value)
}

pub fn is_path(value: &str) -> bool {
    match value.as_bytes() {
        [b'~' | b'.', b'/' | b'\\', ..] | [b'.', b'.', b'/' | b'\\', ..] => true,
        [drive, b':', b'/' | b'\\', ..] => drive.is_ascii_alphabetic(),
        // Base64 can start with a slash too, but hardly with a whole word after it.
        [b'/', ..] => {
            let folder = value[1..].split('/').next().unwrap_or_default();
            folder.len() >= 3 && folder.bytes().skip(1).all(|byte| byte.is_ascii_lowercase())
        }
        _ => {
            !value.contains(':')
                && [".json", ".key", ".p12", ".pem"].iter().any(|end| value.ends_with(end))
        }
    }
}

/// Whether masking this value wherever it occurs would hide a secret and not ordinary text.
pub fn is_distinctive(value: &str) -> bool {
    let is_word = value.chars().all(|c| c.is_ascii_digit())
        || (value.starts_with(char::is_alphabetic)
            && value.chars().skip(1).all(|c| c.is_ascii_lowercase()))
        || value.chars().all(|c| c.is_ascii_uppercase());
    value.len() >= if is_word { MIN_MASKED_WORD_BYTES } else { MIN_MASKED_BYTES }
        && !is_path(value)
        && !DUMMY_KEYS.iter().any(|key| key.eq_ignore_ascii_case(value))
}
