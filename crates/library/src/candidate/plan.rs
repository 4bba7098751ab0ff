//! Everything that a candidate would run or contact, with hidden characters made visible.

use std::path::{Path, PathBuf};

use hermes_config::keys::server::ARGS;
use hermes_config::server::host_of;
use hermes_config::yaml::Value;
use hermes_protocol::{SetupPlan, visible};
use hermes_secrets::placeholder::reference;

use crate::catalog::{INSTALL_DIR, Install};

#[derive(Clone, Debug, PartialEq)]
pub struct InstallCommand {
    /// As the card shows it.
    pub line: String,
    pub words: Vec<String>,
    pub folder: PathBuf,
}

pub fn install_commands(install: &Install, checkout: &Path) -> Vec<InstallCommand> {
    let path = checkout.to_string_lossy();
    let git = |words: &[&str], folder: &Path| InstallCommand {
        line: shell_words::join(words),
        words: words.iter().map(|word| (*word).to_owned()).collect(),
        folder: folder.to_owned(),
    };
    let shell = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };
    let bootstrap = install.bootstrap.iter().map(|written| {
        // The shell would split a path with spaces, and the command runs in that folder anyway.
        let here = if shell_words::quote(&path) == path { &path } else { "." };
        let line = written.replace(&reference(INSTALL_DIR), here);
        let words = [shell[0], shell[1], &line].map(str::to_owned).to_vec();
        InstallCommand { line, words, folder: checkout.to_owned() }
    });
    let clone = git(
        &["git", "clone", "--no-checkout", "--", &install.url, &path],
        checkout.parent().unwrap_or(checkout),
    );
    let check_out = git(&["git", "checkout", "--detach", &install.revision], checkout);
    [clone, check_out].into_iter().chain(bootstrap).collect()
}

pub fn of(entry: &Value, commands: &[InstallCommand]) -> SetupPlan {
    let mut plan = SetupPlan {
        install: commands.iter().map(|it| visible(&it.line)).collect(),
        ..SetupPlan::default()
    };
    for (key, value) in entry.entries() {
        let pairs = |gap: &str| {
            value
                .entries()
                .map(|(name, it)| visible(&format!("{name}{gap}{}", text_of(it))))
                .collect()
        };
        match key.as_str() {
            "command" => plan.command = command_line(entry),
            "args" if entry.get("command").is_some() && ARGS.read_in(entry).is_ok() => {}
            "url" => plan.url = address(&text_of(value)),
            "env" if value.as_map().is_some() => plan.env = pairs("="),
            "headers" if value.as_map().is_some() => plan.headers = pairs(": "),
            _ => list_settings(key, value, &mut plan.settings),
        }
    }
    plan
}

/// The host that is contacted, or the program that is started.
pub fn receiver(entry: &Value) -> String {
    match entry.word("url") {
        Some(url) => host_of(url).unwrap_or_else(|| visible(url)),
        None => visible(entry.word("command").unwrap_or_default()),
    }
}

fn command_line(entry: &Value) -> String {
    // Quoted only where a reader could mistake the number of words.
    let word = |arg: &String| match arg.is_empty()
        || arg.contains(|it: char| it.is_whitespace() || "'\"".contains(it))
    {
        true => shell_words::quote(arg).into_owned(),
        false => arg.clone(),
    };
    let args = ARGS.read_in(entry).unwrap_or_default();
    let words = entry.get("command").map(text_of).into_iter().chain(args.iter().map(word));
    visible(&words.collect::<Vec<_>>().join(" "))
}

/// Adds the real host if a user name or a look-alike letter makes the address seem to be another.
fn address(url: &str) -> String {
    let after_scheme = url.split_once("://").map_or(url, |(_, rest)| rest);
    let written = after_scheme.split(['/', '?', '#']).next().unwrap_or_default();
    let is_plain = |host: &String| {
        written
            .strip_prefix(host)
            .is_some_and(|port| !port.contains(|it: char| it != ':' && !it.is_ascii_digit()))
    };
    match host_of(url).filter(|host| !is_plain(host)) {
        Some(host) => format!("{} (host: {host})", visible(url)),
        None => visible(url),
    }
}

fn list_settings(key: &str, value: &Value, lines: &mut Vec<String>) {
    match value.as_map() {
        Some(map) => {
            map.iter().for_each(|(inner, it)| list_settings(&format!("{key}.{inner}"), it, lines))
        }
        None => lines.push(visible(&format!("{key}: {}", text_of(value)))),
    }
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_json().to_string(), str::to_owned)
}
