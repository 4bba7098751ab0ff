//! Finds what looks like a secret, in text that nothing else is known about.

use super::detect::words;
use super::matches::Matches;
use super::tokens::{is_example_value, looks_random, run_of};
use super::{private_keys, tokens, url_paths};

const MAX_NAME: usize = 64;
const MAX_AUTHORITY: usize = 512;
const MAX_PATH: usize = 512;
/// A name that ends in one of these holds a secret.
#[rustfmt::skip]
const SECRET_NOUNS: &[&str] = &[
    "secret", "password", "passwd", "passphrase", "apikey", "accesskey", "secretkey", "authtoken",
    "authorization", "auth",
];
/// A key or token is a secret after one of these words. Other keys and tokens identify a page, a
/// document or a row.
#[rustfmt::skip]
const SECRET_KINDS: &[&str] = &[
    "access", "account", "admin", "api", "auth", "bearer", "bot", "encryption", "github", "master",
    "oauth", "private", "refresh", "secret", "security", "session", "signing",
];
/// What manuals and sample configs give as a password.
#[rustfmt::skip]
const SAMPLE_PASSWORDS: &[&str] = &[
    "pass", "pwd", "secret", "token", "postgres", "mysql", "root", "admin", "guest", "test", "bar",
];

pub(super) fn search(text: &str, matches: &mut Matches) {
    tokens::search(text, matches);
    private_keys::search(text, matches);
    for (at, _) in text.match_indices("//") {
        search_address(text, at, matches);
    }
    for at in (0..text.len()).filter(|at| matches!(text.as_bytes()[*at], b'=' | b':')) {
        search_assignment(text, at, matches);
    }
    search_last_words(text, matches);
}

/// `//user:password@host/path`
fn search_address(text: &str, slashes: usize, matches: &mut Matches) {
    if slashes > 0 && !text[..slashes].ends_with(':') {
        return;
    }
    let start = slashes + 2;
    let rest = &text[start..text.floor_char_boundary(start + MAX_AUTHORITY)];
    let ends = |c: char| c.is_whitespace() || "/\"'`".contains(c);
    let authority = rest.split(ends).next().unwrap_or_default();
    if start + authority.len() == text.len() {
        matches.hold_from(slashes);
    }
    if let Some((login, _)) = authority.rsplit_once('@')
        && let Some((user, password)) = login.split_once(':')
        && password != user
        && !is_sample_password(password)
    {
        let end = start + login.len();
        matches.add(end - password.len()..end, slashes..end + 1);
    }
    search_path(text, slashes, authority, matches);
}

fn search_path(text: &str, slashes: usize, authority: &str, matches: &mut Matches) {
    let start = slashes + 2 + authority.len();
    let path = run_of(&text[start..text.floor_char_boundary(start + MAX_PATH)], "/_-=%+~.:@");
    let end = start + path.len();
    if end == text.len() {
        matches.hold_from(slashes);
    }
    // Punctuation at the end belongs to the sentence.
    for key in url_paths::keys_in(authority, path.trim_end_matches(['.', ':']), false) {
        let at = key.as_ptr().addr() - text.as_ptr().addr();
        matches.add(at..at + key.len(), slashes..end);
    }
}

fn is_sample_password(password: &str) -> bool {
    let lower = password.to_ascii_lowercase();
    let is_words = lower.chars().all(|c| c.is_ascii_alphabetic() || "_-".contains(c));
    password.len() < 4
        || password.starts_with(['$', '{', '<', '[', '(', '*', '•'])
        || ["${", "#{", "%s", "%(", "..."].iter().any(|mark| password.contains(mark))
        || is_example_value(password)
        || (is_words && SAMPLE_PASSWORDS.iter().any(|word| lower.contains(word)))
}

/// `name = value`, `"name": "value"` or `Authorization: Bearer value`, with a random value.
fn search_assignment(text: &str, sign: usize, matches: &mut Matches) {
    let rest = before_value(&text[sign + 1..]);
    let value = run_of(rest, "+/_-.~").trim_end_matches('.');
    if value.len() < 16 {
        return;
    }
    let start = text.len() - rest.len();
    let after = rest[value.len()..].trim_start_matches('=');
    let (name_start, name) = name_before(&text[..sign]);
    let is_json = text[..sign].ends_with('"');
    let is_path = value.starts_with(['.', '~']) || super::detect::is_path(value);
    if names_secret(name, is_json)
        && !after.starts_with(['(', '['])
        && !is_path
        && looks_random(value)
    {
        let end = text.len() - after.len();
        matches.add(start..end, name_start..end);
    }
}

fn before_value(text: &str) -> &str {
    let text = text.trim_start_matches([' ', '\t', '"', '\'', '\\', '>']);
    let is_scheme =
        |it: &&str| text.get(..it.len()).is_some_and(|start| start.eq_ignore_ascii_case(it));
    &text[["bearer ", "basic ", "token "].into_iter().find(is_scheme).map_or(0, str::len)..]
}

/// The name that `text` ends in, with its offset.
fn name_before(text: &str) -> (usize, &str) {
    let text = text.trim_end_matches([' ', '\t', '"', '\'', '\\']);
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
    let start = text.len() - text.bytes().rev().take(MAX_NAME).take_while(is_in_name).count();
    (start, &text[start..])
}

/// Stricter than the rule for a config, since a server's result is full of keys and tokens that
/// the model must hand back.
fn names_secret(name: &str, is_json: bool) -> bool {
    let words = words(name);
    let is_variable = !name.contains(char::is_lowercase);
    match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [.., noun]
            if SECRET_NOUNS
                .iter()
                .any(|it| noun == *it || (it.len() > 4 && noun.ends_with(it))) =>
        {
            true
        }
        [.., kind, "key" | "token"] if SECRET_KINDS.contains(&kind) => true,
        [.., "secret", "key", "base"] | [.., "client", "key", "data"] => true,
        [.., "page" | "next" | "continuation", "token"] => false,
        ["token"] => !is_json,
        [.., "token"] => is_variable,
        _ => false,
    }
}

/// The unfinished last line may end in a part of an assignment.
fn search_last_words(text: &str, matches: &mut Matches) {
    let line_start = text.rfind('\n').map_or(0, |at| at + 1);
    if text.ends_with(":/") || text == "/" {
        matches.hold_from(text.len() - 1);
    }
    let (start, name) = name_before(text);
    let is_begun = |word: &String| {
        let nouns = SECRET_NOUNS.iter().chain(SECRET_KINDS).chain(&["token", "key"]);
        nouns.into_iter().any(|noun| noun.starts_with(word.as_str()))
    };
    if start >= line_start && (name.contains('_') || words(name).last().is_some_and(is_begun)) {
        matches.hold_from(start);
    }
    // Base64 padding is made of `=` too, so the last three signs are tried.
    let line = &text[line_start..];
    for (sign, _) in line.rmatch_indices(['=', ':']).take(3) {
        let (value, (start, name)) = (before_value(&line[sign + 1..]), name_before(&line[..sign]));
        // A program that asks "Password: " waits for an answer.
        let is_prompt = line[sign..].trim_end() == ":"
            && line[..sign].ends_with(name)
            && !name.contains('_')
            && !name.ends_with("ization");
        if run_of(value, "+/_-.~=") == value && names_secret(name, false) && !is_prompt {
            matches.hold_from(line_start + start);
        }
    }
}
