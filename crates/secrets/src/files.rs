//! Which files hold a project's secrets, and which of their values are secret.

use std::collections::BTreeMap;

use super::detect::{is_distinctive, is_ordinary, is_path, words};
use super::matches::Matches;
use super::placeholder::is_variable_name;
use super::tokens::{is_example_value, looks_random};
use super::{find_secrets, is_secret_name, patterns};

/// In a file's name, these say that it holds no real values.
const TEMPLATE_WORDS: &[&str] =
    &["example", "examples", "sample", "template", "tpl", "dist", "defaults", "schema"];
const CODE_ENDINGS: &[&str] = &["js", "cjs", "mjs", "ts", "py", "md", "pub"];
/// A name that ends in one of these holds a secret, whatever stands before it.
#[rustfmt::skip]
const SECRET_ENDINGS: &[&str] = &[
    "password", "passwords", "passwd", "pass", "pw", "pin", "secret", "secrets", "token", "tokens",
    "keys", "salt", "pepper", "mnemonic",
];
const SUBJECTS: &[&str] = &["auth", "authorization", "cookie", "jwt", "signature"];
const TIME_WORDS: &[&str] =
    &["expires", "expire", "expiry", "expiration", "lifetime", "age", "minutes", "hours", "days"];
/// Under a name with one of these, a random value is no secret.
#[rustfmt::skip]
const HARMLESS_WORDS: &[&str] = &[
    "id", "uuid", "guid", "sha", "commit", "rev", "revision", "ref", "hash", "digest", "checksum",
    "version", "tag", "image", "public", "publishable", "host", "bucket", "name", "address", "arn",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SecretFile {
    /// `.env`, `.env.local`, `prod.env` and the like.
    Env,
    /// `.env.example` and the like.
    EnvTemplate,
    /// Any other file. Only values that look like secrets count in it.
    Other,
}

/// It has no `Debug`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileSecret {
    /// Empty if it stands in no assignment.
    pub name: String,
    pub(super) value: String,
    /// For a weak value, the start of its line. Such a value is masked only after that text.
    pub(super) before: String,
}

impl SecretFile {
    /// `None` for a file whose name gives no reason to read it.
    pub fn named(file_name: &str) -> Option<Self> {
        let has =
            |part: &[u8]| file_name.as_bytes().windows(3).any(|it| it.eq_ignore_ascii_case(part));
        if ![b"env", b"var", b"pem", b"key", b"id_"].iter().any(|part| has(*part)) {
            return None;
        }
        let name = file_name.to_ascii_lowercase();
        let parts: Vec<&str> = name.trim_end_matches('~').split(['.', '-', '_']).collect();
        let is_env = match parts[..] {
            [.., ending] if CODE_ENDINGS.contains(&ending) => return None,
            ["", "env" | "envrc" | "flaskenv", ..] | ["", "dev", "vars", ..] => true,
            _ => name.contains(".env.") || name.ends_with(".env"),
        };
        match parts[..] {
            _ if is_env && parts.iter().any(|it| TEMPLATE_WORDS.contains(it)) => {
                Some(Self::EnvTemplate)
            }
            _ if is_env => Some(Self::Env),
            [_, .., "pem" | "key"] | ["id", "rsa" | "ecdsa" | "ed25519", ..] => Some(Self::Other),
            _ => None,
        }
    }

    /// `parse_env` gives the values of a `.env` file.
    pub fn find_secrets(
        self,
        text: &str,
        parse_env: fn(&str) -> BTreeMap<String, String>,
    ) -> Vec<FileSecret> {
        let mut secrets = Vec::new();
        if self == Self::Env {
            // Programs parse these files differently, and a comment may hold an old key. So both
            // the raw lines and the parsed values are searched.
            for (name, before, value) in text.lines().filter_map(assignment) {
                add_assigned(name, before, value, &mut secrets);
            }
            for (name, value) in parse_env(text) {
                add_assigned(&name, &format!("{name}="), &value, &mut secrets);
            }
        }
        let mut matches = Matches::default();
        patterns::search(text, &mut matches);
        for value in matches.all.into_iter().map(|found| &text[found.hidden]) {
            if !secrets.iter().any(|secret| secret.value == value) && is_strong(value) {
                secrets.push(FileSecret {
                    name: String::new(),
                    value: value.into(),
                    before: String::new(),
                });
            }
        }
        secrets.sort();
        secrets.dedup();
        secrets
    }
}

impl FileSecret {
    /// Whether it is a weak value that `template` also holds, and so is public.
    pub fn is_in_template(&self, template: &str) -> bool {
        !self.before.is_empty() && template.contains(&[&*self.before, &self.value].concat())
    }

    pub fn is_masked_by(&self, secrets: &dyn hermes_protocol::Redact) -> bool {
        secrets.redact(&self.value) != self.value
    }
}

/// Splits a line into its name, the text before its value, and the value without quotes or a
/// comment.
fn assignment(line: &str) -> Option<(&str, &str, &str)> {
    let bare = line.trim_start_matches(['\u{feff}', '#', ' ', '\t']);
    let bare = bare.strip_prefix("export ").unwrap_or(bare).trim_start();
    let sign = bare
        .find(['=', ':'])
        .filter(|at| !line.starts_with('#') || bare[*at..].starts_with('='))?;
    let name = Some(bare[..sign].trim_end()).filter(|name| is_variable_name(name))?;
    let written = bare[sign + 1..].trim_start();
    let rest = written.strip_prefix(['"', '\'', '`', '“', '‘']).unwrap_or(written);
    let value = match written.chars().next().filter(|_| rest.len() < written.len()) {
        Some(quote) => {
            let ends_value = |at: &usize| {
                let after = rest[*at..].chars().skip(1).find(|c| !c.is_whitespace());
                after.is_none_or(|c| c == '#')
            };
            let mut quotes = rest.match_indices([quote, '”', '’']).map(|(at, _)| at);
            &rest[..quotes.find(ends_value).unwrap_or(rest.len())]
        }
        None if rest.starts_with("# ") => "",
        None => rest.split(" #").next()?.split("\t#").next()?,
    };
    Some((name, &bare[..bare.len() - rest.len()], value.trim_end()))
}

fn add_assigned(name: &str, before: &str, value: &str, secrets: &mut Vec<FileSecret>) {
    let words = words(name);
    let has = |set: &[&str]| words.iter().any(|word| set.contains(&word.as_str()));
    let is_named = names_secret(name, &words);
    let is_password = words.last().is_some_and(|it| it.contains("pass"));
    let is_reference = value.starts_with("$(") || (value.starts_with("${") && value.ends_with('}'));
    let is_setting = (is_ordinary(value) && !(is_password && is_path(value)))
        || (words.first().is_some_and(|it| it == "max") && value.parse::<u64>().is_ok());
    let mut ranges: Vec<_> = match is_named && !is_setting && !is_reference {
        true => std::iter::once(0..value.len()).collect(),
        false => find_secrets("", value).into_iter().map(|found| found.range).collect(),
    };
    let mut matches = Matches::default();
    patterns::search(value, &mut matches);
    ranges.extend(matches.all.into_iter().map(|found| found.hidden));
    if ranges.is_empty() && !has(HARMLESS_WORDS) && !is_path(value) {
        // Of an address, only a part of the path can be the secret, as in a webhook's.
        let parts: Vec<_> = match value.split_once("://") {
            Some((_, rest)) => rest.split(['/', '?', '&', '=']).skip(1).collect(),
            None => vec![value],
        };
        for part in parts.into_iter().filter(|part| !part.contains(' ') && looks_random(part)) {
            let start = part.as_ptr().addr() - value.as_ptr().addr();
            ranges.push(start..start + part.len());
        }
    }
    for range in ranges {
        let secret = &value[range.clone()];
        // Skip empty values, and the first line of a value that spans several.
        if secret.trim().is_empty()
            || (secret.starts_with("-----") && secret.len() < 48)
            || ["{", "["].contains(&secret)
        {
            continue;
        }
        let before = if is_strong(secret) {
            String::new()
        } else {
            [before, &value[..range.start]].concat()
        };
        secrets.push(FileSecret { name: name.to_owned(), value: secret.to_owned(), before });
    }
}

fn names_secret(name: &str, words: &[String]) -> bool {
    let Some((last, before)) = words.split_last() else { return false };
    let is_in = |set: &[&str], word: &String| set.contains(&word.as_str());
    // In `JWT_AUDIENCE`, the first word is only the subject of a setting.
    let has_subject_only = before.iter().any(|word| is_in(SUBJECTS, word))
        && !words.iter().any(|word| !is_in(SUBJECTS, word) && is_secret_name(word))
        && !is_in(SUBJECTS, last);
    let is_setting = has_subject_only || words.iter().any(|word| is_in(TIME_WORDS, word));
    // `CACHE_KEY` may be harmless, but `CACHE_PASSWORD` never is.
    is_in(SECRET_ENDINGS, last) || (is_secret_name(name) && (!is_setting || last == "key"))
}

/// Whether it can be masked wherever it stands, without harm to ordinary text.
fn is_strong(value: &str) -> bool {
    is_distinctive(value) && (value.len() > 40 || !is_example_value(value))
}
