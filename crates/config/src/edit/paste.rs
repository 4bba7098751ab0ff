//! Server entries as READMEs and other MCP clients write them.

use hermes_protocol::Problem;
use hermes_secrets::placeholder::{reference, variable_names};

use super::secret_variables::variable_name;
use crate::Result;
use crate::commented_json::without_comments;
use crate::server::Patterns;
use crate::text_file::SyntaxError;
use crate::yaml::{Document, Value};

const SIZE_LIMIT_KIB: usize = 256;
const WRAPPERS: [&[&str]; 5] =
    [&["mcpServers"], &["mcp_servers"], &["servers"], &["mcp", "servers"], &["context_servers"]];
const URL_KEYS: [&str; 4] = ["url", "serverUrl", "httpUrl", "baseUrl"];
const OAUTH_KEYS: [(&str, &str); 7] = [
    ("clientId", "client_id"),
    ("CLIENT_ID", "client_id"),
    ("clientSecret", "client_secret"),
    ("CLIENT_SECRET", "client_secret"),
    ("scopes", "scope"),
    ("callbackPort", "redirect_port"),
    ("redirectUri", "redirect_uri"),
];

/// Each entry in the text, with its name if it has one.
pub fn entries(text: &str) -> Result<Vec<(Option<String>, Value)>> {
    if text.len() > SIZE_LIMIT_KIB * 1024 {
        return Err(unreadable(format!("it is larger than the limit of {SIZE_LIMIT_KIB} KiB")));
    }
    let mut value = parse(without_fence(text))?;
    if is_entry(&value) {
        let name = value.remove("name").and_then(|name| name.as_str().map(str::to_owned));
        return Ok(vec![(name, value)]);
    }
    let wrapped = WRAPPERS.iter().find_map(|path| value.at(path).filter(|map| !is_entry(map)));
    let named = wrapped.unwrap_or(&value);
    if !named.entries().any(|(_, entry)| entry.as_map().is_some()) {
        return Err(Problem::EntryIncomplete);
    }
    Ok(named.entries().map(|(name, entry)| (Some(name.clone()), entry.clone())).collect())
}

fn is_entry(value: &Value) -> bool {
    let has = |key: &&str| value.get(key).is_some_and(|value| value.as_map().is_none());
    URL_KEYS.iter().chain(&["command"]).any(has)
}

fn without_fence(text: &str) -> &str {
    let text = text.trim_start_matches('\u{feff}');
    let fenced = text.trim().strip_prefix("```").and_then(|rest| rest.split_once('\n'));
    fenced.map_or(text, |(_, inner)| inner.trim_end_matches('`'))
}

/// JSON is read as the YAML that it is, which allows its trailing commas.
fn parse(text: &str) -> Result<Value> {
    let explain = |error: SyntaxError| {
        let (line, column) = error.position(text);
        unreadable(format!("line {line}, column {column}: {}", error.detail))
    };
    if text.trim_start().starts_with(['“', '‘']) || text.contains("”:") {
        return Err(unreadable("it has curly quotes; use straight ones".to_owned()));
    }
    let json = without_comments(text);
    let parsed = match json.trim_start().chars().next() {
        Some('{') => Document::parse(&json),
        // A member cut out of a larger object, or YAML that starts with a quoted key.
        Some('"') => Document::parse(&format!("{{{json}\n}}")).or_else(|_| Document::parse(text)),
        _ => Document::parse(text),
    };
    parsed.map(|document| document.value).map_err(explain)
}

/// Whether [`translate`] knows this dotted key of another client, or it means the same to us.
pub fn is_known_key(key: &str) -> bool {
    const SHARED: [&str; 9] =
        ["command", "args", "env", "cwd", "headers", "transport", "enabled", "auth", "oauth"];
    const TRANSLATED: [&str; 5] =
        ["type", "disabled", "includeTools", "excludeTools", "disabledTools"];
    match key.split_once('.') {
        Some(("auth" | "oauth", inner)) => {
            OAUTH_KEYS.iter().any(|(theirs, ours)| inner == *theirs || inner == *ours)
        }
        _ => SHARED.iter().chain(&TRANSLATED).chain(&URL_KEYS).any(|known| key == *known),
    }
}

/// Turns other clients' keys into ours, except those that `old` has as they are.
pub fn translate(entry: &mut Value, old: &Value, prefix: &str) {
    let mut take =
        |key: &str| if entry.get(key) == old.get(key) { None } else { entry.remove(key) };
    let url = URL_KEYS[1..].iter().find_map(|key| take(key));
    let kind = take("type");
    let disabled = take("disabled");
    let mut include = take("includeTools");
    let exclude = take("excludeTools").or_else(|| take("disabledTools"));
    // Other clients apply both lists, but here `include` overrides `exclude`.
    if let (Some(Value::List(included)), Some(excluded)) = (&mut include, &exclude) {
        let excluded = Patterns::new(excluded.scalars().into_iter().map(Into::into).collect());
        included.retain(|name| !name.as_str().is_some_and(|name| excluded.matches(name)));
    }
    if let (Some(url), Value::Map(map)) = (url, &mut *entry)
        && !map.contains_key("url")
    {
        map.shift_insert(0, "url".to_owned(), url);
    }
    if kind.is_some_and(|kind| kind.is_word("sse")) {
        *entry.slot("transport") = Value::text("sse");
    }
    match disabled.map(|value| (value.as_bool(), value)) {
        Some((Some(true), _)) => *entry.slot("enabled") = Value::bare(false),
        Some((None, unreadable)) => *entry.slot("enabled") = unreadable,
        _ => {}
    }
    for (key, names) in [("include", include), ("exclude", exclude)] {
        if let Some(names) = names {
            *entry.slot_at(&["tools", key]) = names;
        }
    }
    translate_oauth(entry, old);
    // VS Code asks for `${input:x}`; a variable that the user can set takes its place.
    for text in entry.texts_mut() {
        for id in variable_names(&text.clone()).filter_map(|name| name.strip_prefix("input:")) {
            *text =
                text.replace(&format!("${{input:{id}}}"), &reference(&variable_name(prefix, id)));
        }
    }
}

/// Translates a registered OAuth app, which some clients keep under `auth` and others under
/// `oauth`.
fn translate_oauth(entry: &mut Value, old: &Value) {
    if entry.get("oauth").is_none()
        && let Some(app @ Value::Map(_)) = entry.get("auth").cloned()
        && OAUTH_KEYS.iter().any(|(theirs, _)| app.get(theirs).is_some())
    {
        *entry.slot("auth") = Value::text("oauth");
        *entry.slot("oauth") = app;
    }
    for (theirs, ours) in OAUTH_KEYS {
        let is_new = entry.at(&["oauth", theirs]) != old.at(&["oauth", theirs]);
        if is_new
            && entry.at(&["oauth", ours]).is_none()
            && let Some(value) = entry.remove_at(&["oauth", theirs])
        {
            *entry.slot_at(&["oauth", ours]) = value;
        }
    }
}

fn unreadable(detail: String) -> Problem {
    Problem::EntryUnreadable { detail }
}
