//! What the declaration of a key promises, tried on every key.

use std::fs;
use std::path::Path;

use hermes_config::keys::{KeyInfo, TABLES, Table, allowed_values};
use hermes_protocol::{Expected, Problem};

use crate::scratch::Scratch;

/// One entry of each kind, so that every key has a place to go.
const ENTRIES: &str = "mcp_servers: {x: {command: run}}
providers: {x: {base_url: 'http://localhost/a'}}
custom_providers: [{name: y, base_url: 'http://localhost/b'}]
model_prices: {x: {input: 1, output: 1}}
auth_providers: {x: {authorize_url: 'http://localhost/a', token_url: 'http://localhost/t'}}
platforms: {webhook: {extra: {routes: {x: {secret: s}}}}}
";

/// Every key, at each of its places and under each of its names.
fn all_keys() -> Vec<(String, &'static KeyInfo)> {
    let mut all = Vec::new();
    for table in TABLES {
        for (block, key) in
            table.blocks.iter().flat_map(|it| table.keys.iter().map(move |key| (it, key)))
        {
            for name in key.info().names {
                let path = format!("{block}.{name}")
                    .replace("custom_providers.NAME", "custom_providers.0")
                    .replace("NAME", "x")
                    .replace("APP", "slack")
                    .replace("GROUPS", "allowed_channels")
                    .replace("PLATFORM", "cron")
                    .replace("TASK", "compression");
                all.push((path.trim_start_matches('.').to_owned(), key.info()));
            }
        }
    }
    all
}

#[test]
fn set_refuses_a_bad_value_for_every_key_and_names_the_key() {
    let scratch = Scratch::new(ENTRIES);
    let mut accepted = Vec::new();
    for (path, key) in all_keys() {
        let bad = match key.expected {
            Expected::Text | Expected::List | Expected::Name | Expected::Unit => "[[banana]]",
            _ => "ripe banana",
        };
        match scratch.editor.set(&path, bad) {
            Err(Problem::InvalidValue { key: named, expected }) => {
                assert!(path.ends_with(&named), "{path} was refused as {named}");
                assert!(expected != Expected::Choice || allowed_values(&named).is_some(), "{path}");
                assert_eq!((scratch.yaml(), scratch.env()), (ENTRIES.into(), String::new()));
            }
            Err(other) => assert_eq!(path, "model.provider", "{other}"),
            Ok(()) => {
                accepted.push(path.rsplit('.').next().unwrap().to_owned());
                fs::write(scratch.home.config_path(), ENTRIES).unwrap();
                fs::write(scratch.home.env_path(), "").unwrap();
            }
        }
    }
    // These take any text: `set` reads no list in them, or any text is a path or has a meaning.
    let any_text = "api_key client_cert client_id client_key client_name client_secret command cwd \
        default model models name provider ssl_verify transport type value";
    accepted.sort();
    accepted.dedup();
    assert_eq!(accepted.join(" "), any_text);
}

#[test]
fn get_gives_every_default_and_set_takes_it_and_every_allowed_word() {
    let untouched = Scratch::new(ENTRIES);
    for (path, key) in all_keys() {
        if let Some(default) = key.default {
            let value = untouched.editor.get(&path).unwrap();
            assert_eq!(value.as_str().map_or_else(|| value.to_string(), Into::into), default);
        }
        let choices =
            key.allowed.filter(|it| key.expected == Expected::Choice && !it.contains("path"));
        let words = choices.into_iter().flat_map(|it| it.split([',', ' ']));
        let words = words.filter(|word| !["", "or"].contains(word));
        for value in key.default.into_iter().chain(key.fallback).chain(words) {
            assert_eq!(Scratch::new(ENTRIES).editor.set(&path, value), Ok(()), "{path}: {value}");
        }
    }
}

#[test]
fn set_checks_inside_a_block_and_refuses_a_scalar_for_one() {
    let scratch = Scratch::new(ENTRIES);
    for (key, value, message) in [
        ("approvals", "{client_may_answer: banana}", "`approvals.client_may_answer` must be true"),
        ("providers", "{z: {enabled: banana}}", "`providers.z.enabled` must be true"),
        ("tts.openai", "banana", "`tts.openai` must be a map"),
        ("platforms.webhook.extra.port", "70000", "65535"),
        ("platforms.webhook.extra.routes.x.deliver", "banana", "banana"),
        ("timezone", "Mars/Olympus", "Mars/Olympus"),
    ] {
        let problem = scratch.editor.set(key, value).unwrap_err().to_string();
        assert!(problem.contains(message), "{problem}");
    }
    for (key, value) in [("tools.tool_search", "off"), ("tts.provider", "${NOT_SET_YET}")] {
        assert_eq!(scratch.editor.set(key, value), Ok(()));
    }
}

/// The manual defines its short words once. An error message has to spell them out.
fn short_kind(key: &KeyInfo) -> String {
    let word = match key.expected {
        Expected::Boolean => "boolean",
        Expected::Seconds => "seconds",
        Expected::WholeNumber => "integer",
        Expected::List => "list",
        Expected::Map => "map",
        Expected::Url => "URL",
        Expected::VariableName => "variable name",
        Expected::Amount => "amount",
        other => &other.to_string(),
    };
    key.allowed.unwrap_or(word).replace("a whole number", "integer")
}

fn rows(table: &Table) -> String {
    let code = |text: &str| format!("`{text}`");
    let mut rows = "| Key | Takes | Default | Meaning |\n|---|---|---|---|\n".to_owned();
    for key in table.keys.iter().map(|key| key.info()) {
        let names = Vec::from_iter(key.names.iter().map(|name| code(name))).join(", ");
        let takes = short_kind(key);
        let mut default = key.default.filter(|it| !it.is_empty()).map(code).unwrap_or_default();
        if let Some(fallback) = key.fallback {
            default += &format!("; `{fallback}` if unreadable");
        }
        rows += &format!("| {names} | {takes} | {default} | {} |\n", key.meaning.trim());
    }
    rows
}

#[test]
fn the_manual_has_a_current_row_for_every_key() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/configuration.md");
    let saved = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let mut page = saved.clone();
    for table in TABLES {
        let opening = format!("<!-- generated from the keys of {} -->\n", table.name);
        let start = page.find(&opening).unwrap_or_else(|| panic!("add {opening}")) + opening.len();
        let end = start + page[start..].find("<!-- end -->").unwrap();
        page.replace_range(start..end, &format!("\n{}\n", rows(table)));
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, page).unwrap();
    } else {
        assert!(page == saved, "docs/configuration.md is stale: run `npm run docs`");
    }
}
