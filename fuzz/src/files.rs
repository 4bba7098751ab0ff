//! The other texts that people write or paste.

use std::sync::LazyLock;

use hermes_config::commented_json::strict_json;
use hermes_config::edit::paste;
use hermes_config::variables::Variables;
use hermes_config::{Config, Home, dotenv};
use hermes_library::{Candidate, Catalog, Manifest, front_matter};
use hermes_update::Release;
use serde_json::Value;
use url::Url;

use crate::parts;

pub static CATALOG: LazyLock<Catalog> = LazyLock::new(Catalog::built_in);
static CONFIG: LazyLock<Config> = LazyLock::new(Config::default);

/// A link as it is, and the same text as the config of one.
pub fn link(input: &str) -> bool {
    let wrapped = format!("vscode:mcp/install?{}", input.replace('%', "%25"));
    let card = |link| Candidate::of_link(link, &CATALOG, &CONFIG, &Home::at("/home"));
    let candidates: Vec<_> = [input, &wrapped].into_iter().flat_map(card).collect();
    for candidate in &candidates {
        let name = &candidate.offer.name;
        assert!((1..=64).contains(&name.chars().count()) && !name.contains(['/', '\\']), "{name}");
        // Nothing is saved here, so every variable must have become a field.
        let uses = candidate.secret_uses();
        assert!(uses.iter().all(|it| it.name.starts_with("hermes auth")), "{uses:?}");
    }
    !candidates.is_empty()
}

pub fn manifest(input: &str) -> bool {
    let Ok(manifest) = Manifest::read("demo", input) else { return false };
    let candidate = Candidate::of_manifest(&manifest, &CONFIG, &Home::at("/home"));
    assert_eq!(candidate.map(|it| it.offer.name), Ok("demo".to_owned()));
    true
}

/// A value to save, and the file.
pub fn dotenv(input: &str) -> bool {
    let [value, text] = parts(input);
    let (mut wanted, errors) = dotenv::parse(text);
    assert_eq!(dotenv::rewrite(text, &wanted).as_deref(), Some(text));
    wanted.insert("KEY".into(), value.into());
    // NUL cannot be in an environment, and the last private-use block stands for stray bytes.
    if !errors.is_empty() || value.contains(|c| c == '\0' || c >= '\u{10ff00}') {
        return false;
    }
    let edited = dotenv::rewrite(text, &wanted).expect("a sound file takes any value");
    assert_eq!(dotenv::parse(&edited).0, wanted);
    true
}

/// A text, and `.env`.
pub fn variables(input: &str) -> bool {
    let [text, env] = parts(input);
    let variables = Variables { file: dotenv::values(env), ..Variables::default() };
    let Ok(expanded) = variables.resolve(text, None) else { return false };
    assert!(text.contains("${") || expanded == text);
    for (name, value) in variables.file.iter().filter(|(name, _)| name.len() < 8) {
        assert_eq!(variables.resolve(&format!("${{{name}}}"), None).as_ref(), Ok(value));
    }
    true
}

pub fn loose_json(input: &str) -> bool {
    let strict = strict_json(input);
    assert_eq!(strict.len(), input.len(), "an error's position must stay true");
    if let Ok(value) = serde_json::from_str::<Value>(input) {
        assert_eq!(serde_json::from_str::<Value>(&strict).ok(), Some(value));
    }
    paste::entries(input).is_ok()
}

pub fn skill(input: &str) -> bool {
    let Some((fields, body)) = front_matter::split(input) else { return false };
    assert!(input.trim_end().ends_with(body));
    fields.word("name").is_some()
}

/// An update's manifest leads only to a signed file over TLS, and never to this machine.
pub fn release(input: &str) -> bool {
    let address = Url::parse("https://example.com/latest.json").unwrap();
    let read = Release::from_manifest(input.as_bytes(), &address, "linux-x86_64-deb");
    let Ok(Some(release)) = read else { return false };
    assert_eq!(release.url.scheme(), "https");
    assert!(!hermes_protocol::may_be_this_machine(&release.url));
    assert!(!release.signature.is_empty());
    true
}
