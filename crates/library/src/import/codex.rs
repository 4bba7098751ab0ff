//! Codex's `config.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hermes_config::invalid;
use hermes_config::yaml::Value;
use hermes_protocol::Expected;
use hermes_secrets::placeholder::{is_variable_name, reference};

use super::formats::read_toml;
use super::locations::below;
use super::{Findings, ForeignServer, ImportLocations, codex_rules};

pub(super) fn read(found: &mut Findings, places: &ImportLocations) {
    let folder = places.given("CODEX_HOME").unwrap_or_else(|| places.user_home.join(".codex"));
    let config = read_file(found, &folder.join("config.toml"), None, true);
    codex_rules::read(found, &folder);
    let mut projects = BTreeMap::from([(places.folder.clone(), false)]);
    for (path, project) in config.get("projects").into_iter().flat_map(Value::entries) {
        projects.insert(PathBuf::from(path), project.word("trust_level") == Some("trusted"));
    }
    for (project, is_trusted) in projects {
        let path = below(&project, &[".codex", "config.toml"]);
        if !project.is_absolute() || project == places.user_home {
            continue;
        }
        if path.exists() {
            read_file(found, &path, Some(&project), is_trusted);
        }
        codex_rules::read(found, &project.join(".codex"));
    }
}

fn read_file(found: &mut Findings, path: &Path, project: Option<&Path>, is_trusted: bool) -> Value {
    let config = found.load(path, read_toml);
    for mut server in found.servers_under((&config, "mcp_servers"), path, project, convert) {
        if !is_trusted {
            server.switch_off();
        }
        found.servers.push(server);
    }
    let others =
        config.entries().filter(|(key, _)| !["mcp_servers", "projects"].contains(&key.as_str()));
    others.for_each(|(key, _)| found.skip(key, path));
    config
}

fn convert(server: &mut ForeignServer) {
    if let Some(limit) = server.entry.remove("startup_timeout_ms") {
        let seconds = limit.as_number().map(|milliseconds| Value::bare(milliseconds / 1e3));
        *server.entry.slot("connect_timeout") = seconds.unwrap_or(limit);
    }
    server.rename("startup_timeout_sec", &["connect_timeout"]);
    server.rename("tool_timeout_sec", &["timeout"]);
    server.rename("enabled_tools", &["includeTools"]);
    server.rename("disabled_tools", &["excludeTools"]);
    server.rename("http_headers", &["headers"]);
    server.rename("scopes", &["oauth", "scope"]);
    if let Some(port) = server.entry.remove_at(&["oauth", "callback_port"]) {
        *server.entry.slot_at(&["oauth", "redirect_port"]) = port;
    }
    if server.entry.remove("auth").is_some_and(|kind| !kind.is_word("oauth")) {
        server.skip("auth");
    }
    // The server was meant to run on another machine.
    if server.entry.remove("environment_id").is_some_and(|id| !id.is_word("local")) {
        server.skip("environment_id");
        server.switch_off();
    }
    convert_variables(server);
    convert_approvals(server);
    server.keep_known(&["timeout", "connect_timeout", "supports_parallel_tool_calls", "tools"]);
}

/// Codex names variables in keys of their own, where we write `${NAME}`.
fn convert_variables(server: &mut ForeignServer) {
    let passed = server.entry.remove("env_vars");
    let mut take = |key| server.entry.remove(key).unwrap_or_default();
    let headers = take("env_http_headers");
    let bearer = take("bearer_token_env_var");
    let literal = take("bearer_token");
    // People put the token itself where its variable's name belongs.
    let mut placeholder = |key: &str, name: &Value| {
        let name = name.word("name").or(name.as_str()).unwrap_or_default();
        if !is_variable_name(name) || !hermes_secrets::find_secrets("", name).is_empty() {
            server.refusal = Some(invalid(key, Expected::VariableName));
        }
        (name.to_owned(), reference(name))
    };
    let passed = passed.iter().flat_map(Value::items);
    let env: Vec<_> = passed.map(|name| placeholder("env_vars", name)).collect();
    let mut headers: Vec<_> = headers
        .entries()
        .map(|(header, name)| (header.clone(), placeholder("env_http_headers", name).1))
        .collect();
    let token = match bearer {
        Value::Null => literal.as_str().unwrap_or_default().to_owned(),
        name => placeholder("bearer_token_env_var", &name).1,
    };
    if !token.is_empty() {
        headers.push(("Authorization".to_owned(), format!("Bearer {token}")));
    }
    for (name, value) in env {
        if server.entry.at(&["env", &name]).is_none() {
            *server.entry.slot_at(&["env", &name]) = Value::Text(value);
        }
    }
    for (name, value) in headers {
        if let Value::Map(fixed) = server.entry.slot("headers") {
            fixed.retain(|known, _| !known.eq_ignore_ascii_case(&name));
        }
        *server.entry.slot_at(&["headers", &name]) = Value::Text(value);
    }
}

/// Only the rules that make Codex ask are imported. The user must give any approvals again.
fn convert_approvals(server: &mut ForeignServer) {
    let tools = server.entry.remove("tools").unwrap_or_default();
    match server.entry.remove("default_tools_approval_mode") {
        Some(mode) if mode.is_word("prompt") => server.ask_before(vec!["*".to_owned()]),
        // Every imported server asks before a write.
        Some(mode) if mode.is_word("writes") || mode.is_word("auto") => {}
        Some(_) => server.skip("default_tools_approval_mode"),
        None => {}
    }
    for (tool, settings) in tools.entries() {
        for (key, value) in settings.entries() {
            match key == "approval_mode" && (value.is_word("prompt") || value.is_word("writes")) {
                true => server.ask_before(vec![tool.clone()]),
                false => server.skip(&format!("tools.{tool}.{key}")),
            }
        }
    }
}
