//! An entry as the form shows it, and the form's changes to it.

use hermes_protocol::{DraftPair, MASK, Problem, ServerDraft, Trust};
use hermes_secrets::{is_secret_name, placeholder::variable_names};

use crate::Result;
use crate::keys::server as key;
use crate::masking::mask;
use crate::server::{
    ASK_WRITES, PIN_TOOLS, REMOTE_KEYS, SANDBOX, check_key, sandbox_block, sandbox_draft,
};
use crate::variables::Variables;
use crate::yaml::{Map, Value, to_flow};

const PARALLEL: &str = key::PARALLEL_CALLS.name();
const LAZY: &str = key::LAZY.name();
const IDLE_TIMEOUT: &str = key::IDLE_TIMEOUT.name();
const MAX_LIFETIME: &str = key::MAX_LIFETIME.name();
const LIFECYCLE: &str = "lifecycle";

/// Unreadable values are shown as closely as the form allows, so that they can be fixed there.
pub(super) fn draft(name: &str, entry: &Value) -> ServerDraft {
    let mut entry = entry.clone();
    // As a list, each argument is masked by the flag before it.
    if let (Ok(args), Some(_)) = (key::ARGS.read_in(&entry), entry.word("args")) {
        *entry.slot("args") = Value::texts(&args);
    }
    let entry = mask(&entry, "");
    let text = |key| entry.get(key).map(shown).unwrap_or_default();
    let seconds = |key| entry.get(key).and_then(Value::as_number);
    let span = |key| {
        let written = entry.get(key).or(entry.at(&[LIFECYCLE, key]));
        written.and_then(Value::as_number).filter(|seconds| *seconds != 0.0)
    };
    let trust = entry.get("trust").map(|value| key::TRUST.parse(value).unwrap_or(Trust::Untrusted));
    let is_on = |value: Option<&Value>| value.and_then(Value::as_bool) == Some(true);
    let no_sampling = match entry.get("sampling") {
        Some(block @ Value::Map(_)) => block.get("enabled"),
        other => other,
    }
    .is_some_and(|switch| !is_on(Some(switch)));
    let mut draft = ServerDraft {
        name: name.to_owned(),
        timeout: seconds("timeout"),
        connect_timeout: seconds("connect_timeout"),
        lazy: is_on(entry.get(LAZY)),
        idle_timeout_seconds: span(IDLE_TIMEOUT),
        max_lifetime_seconds: span(MAX_LIFETIME),
        trust: trust.unwrap_or_default(),
        supports_parallel_tool_calls: is_on(entry.get(PARALLEL)),
        roots: is_on(entry.get("roots")),
        no_sampling,
        ask_writes: is_on(entry.at(&["tools", ASK_WRITES])),
        pin_tools: entry.get(PIN_TOOLS).map(|switch| switch.as_bool() != Some(false)),
        ..ServerDraft::default()
    };
    match entry.as_str().filter(|_| !entry.is_null()) {
        Some(url) if url.contains("://") && !url.contains(' ') => draft.url = url.to_owned(),
        Some(command) => draft.command = command.to_owned(),
        None if !text("url").trim().is_empty() => {
            draft.url = text("url");
            draft.headers = pairs(entry.get("headers"));
            draft.oauth =
                entry.get("auth").is_some_and(|auth| key::USES_OAUTH.parse(auth).unwrap_or(true));
        }
        None => {
            draft.command = text("command");
            draft.args = entry.get("args").into_iter().flat_map(Value::items).map(shown).collect();
            draft.env = pairs(entry.get("env"));
            draft.cwd = text("cwd");
            draft.sandbox = sandbox_draft(&entry);
        }
    }
    draft
}

fn shown(value: &Value) -> String {
    match value {
        Value::List(items) => items.iter().map(shown).collect::<Vec<_>>().join(" "),
        other => other.as_str().map_or_else(|| to_flow(other), str::to_owned),
    }
}

fn pairs(written: Option<&Value>) -> Vec<DraftPair> {
    let pair = |name: &str, value: String| {
        let is_secret = |variable: &str| is_secret_name(name) || variable.starts_with("MCP_");
        let secret = value.contains(MASK) || variable_names(&value).any(is_secret);
        DraftPair { name: name.trim().to_owned(), value, secret }
    };
    match written {
        None => Vec::new(),
        Some(Value::Map(map)) => map.iter().map(|(name, value)| pair(name, shown(value))).collect(),
        Some(Value::List(items)) => items.iter().flat_map(|item| pairs(Some(item))).collect(),
        Some(line) => {
            let line = shown(line);
            let (name, value) = line.split_once(['=', ':']).unwrap_or((&line, ""));
            vec![pair(name, value.trim().to_owned())]
        }
    }
}

/// Returns `old` with the fields that the user changed or that were unreadable replaced. Secrets in
/// those fields are still masked.
pub(super) fn apply(new: &ServerDraft, old: &Value, variables: &Variables) -> Result<Value> {
    let base = draft(&new.name, old);
    let mut entry = Value::Map(old.as_map().cloned().unwrap_or_default());
    let mut put = |key: &str, changed: bool, value: Option<Value>| {
        if changed || old.as_map().is_none() || check_key(old, key, variables).is_err() {
            entry.put(key, value);
        }
    };
    let text = |text: &str| Some(text.trim()).filter(|text| !text.is_empty()).map(Value::text);
    let is_http = !new.url.trim().is_empty();
    let switched = is_http == base.url.is_empty();
    if is_http {
        put("url", new.url != base.url, text(&new.url));
        let headers = pair_map("headers", &new.headers, old)?;
        put("headers", switched || differ(&new.headers, &base.headers), headers);
        // A map under `auth` is another client's OAuth app, and rewriting the switch would delete
        // it.
        if new.oauth != base.oauth || old.get("auth").and_then(Value::as_map).is_none() {
            put(
                "auth",
                switched || new.oauth != base.oauth,
                new.oauth.then(|| Value::text("oauth")),
            );
        }
    } else {
        put("command", switched || new.command != base.command, text(&new.command));
        let args = new.args.iter().map(|arg| as_before(arg, old_items(old.get("args"))));
        let args = (!new.args.is_empty()).then(|| Value::List(args.collect()));
        put("args", switched || new.args != base.args, args);
        put("env", switched || differ(&new.env, &base.env), pair_map("env", &new.env, old)?);
        put("cwd", switched || new.cwd != base.cwd, text(&new.cwd));
        put(SANDBOX, new.sandbox != base.sandbox, new.sandbox.as_ref().map(sandbox_block));
    }
    put("timeout", new.timeout != base.timeout, new.timeout.map(Value::bare));
    let connect_timeout = new.connect_timeout.map(Value::bare);
    put("connect_timeout", new.connect_timeout != base.connect_timeout, connect_timeout);
    for (key, seconds, before) in [
        (IDLE_TIMEOUT, new.idle_timeout_seconds, base.idle_timeout_seconds),
        (MAX_LIFETIME, new.max_lifetime_seconds, base.max_lifetime_seconds),
    ] {
        // Without this key, the entry would fall back on the value under `lifecycle`.
        let never = old.at(&[LIFECYCLE, key]).map(|_| 0.0);
        put(key, seconds != before, seconds.or(never).map(Value::bare));
    }
    let is_untrusted = new.trust == Trust::Untrusted;
    let trust = Value::text(if is_untrusted { "untrusted" } else { "full" });
    put(
        "trust",
        new.trust != base.trust,
        Some(trust).filter(|_| is_untrusted || old.get("trust").is_some()),
    );
    for (key, is_on, was_on) in [
        (PARALLEL, new.supports_parallel_tool_calls, base.supports_parallel_tool_calls),
        ("roots", new.roots, base.roots),
        (LAZY, new.lazy, base.lazy),
    ] {
        put(key, is_on != was_on, (is_on || old.get(key).is_some()).then(|| Value::bare(is_on)));
    }
    put(PIN_TOOLS, new.pin_tools != base.pin_tools, new.pin_tools.map(Value::bare));
    put("sampling", new.no_sampling != base.no_sampling, sampling(old, !new.no_sampling));
    if new.ask_writes != base.ask_writes {
        *entry.slot_at(&["tools", ASK_WRITES]) = Value::bare(new.ask_writes);
    }
    if switched {
        let others =
            if is_http { &["command", "args", "env", "cwd", SANDBOX] } else { REMOTE_KEYS };
        others.iter().chain(&["transport", "type"]).for_each(|key| drop(entry.remove(key)));
        if !is_http {
            entry.remove("url");
        }
    }
    Ok(entry)
}

/// The `sampling` block of `old` with its switch set, and its caps as they are.
fn sampling(old: &Value, enabled: bool) -> Option<Value> {
    let mut block = old.get("sampling").cloned().unwrap_or_default();
    if !enabled || block.get("enabled").is_some() {
        *block.slot("enabled") = Value::bare(enabled);
    }
    block.as_map().is_some().then_some(block)
}

/// The dotted keys of the values that the user marked as secrets and typed out.
pub(super) fn flagged(draft: &ServerDraft) -> Vec<String> {
    let env = draft.env.iter().map(|pair| ("env", pair));
    env.chain(draft.headers.iter().map(|pair| ("headers", pair)))
        .filter(|(_, pair)| pair.secret && !pair.value.contains(MASK))
        .map(|(key, pair)| format!("{key}.{}", pair.name.trim()))
        .collect()
}

fn differ(a: &[DraftPair], b: &[DraftPair]) -> bool {
    !a.iter()
        .map(|pair| (&pair.name, &pair.value))
        .eq(b.iter().map(|pair| (&pair.name, &pair.value)))
}

fn pair_map(key: &str, pairs: &[DraftPair], old: &Value) -> Result<Option<Value>> {
    let mut map = Map::new();
    for pair in pairs.iter().filter(|pair| !pair.name.trim().is_empty() || !pair.value.is_empty()) {
        let name = pair.name.trim();
        let before = old.get(key).and_then(Value::as_map).and_then(|map| map.get(name));
        if map.insert(name.to_owned(), as_before(&pair.value, before)).is_some() {
            return Err(Problem::EntryUnreadable {
                detail: format!("`{key}.{name}` is given twice"),
            });
        }
    }
    Ok((!map.is_empty()).then_some(Value::Map(map)))
}

fn old_items(list: Option<&Value>) -> &[Value] {
    match list {
        Some(Value::List(items)) => items,
        _ => &[],
    }
}

/// An unquoted `8080` that the user left alone stays unquoted.
fn as_before<'a>(text: &str, old: impl IntoIterator<Item = &'a Value>) -> Value {
    let same = old.into_iter().find(|value| value.as_str() == Some(text));
    same.cloned().unwrap_or_else(|| Value::text(text))
}
