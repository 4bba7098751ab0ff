//! Rules such as `Bash(git push:*)` and `Read(./.env)`, as Claude Code and Cursor write them.

use std::path::Path;

use hermes_config::yaml::Value;

use super::rules::{DenyList, with_any_arguments, with_stars_only};
use super::{Findings, ImportLocations};

type Converted = Option<(DenyList, Vec<String>)>;

/// A settings file.
pub(super) struct Source<'a> {
    pub path: &'a Path,
    /// `None` for the user's own.
    pub project: Option<&'a Path>,
    pub places: &'a ImportLocations,
}

/// `is_with_server` holds for a rule that has become part of a server's entry.
pub(super) fn read(
    found: &mut Findings,
    permissions: &Value,
    source: &Source,
    is_with_server: impl Fn(&Findings, &str) -> bool,
) {
    read_lists(found, permissions, source, is_with_server, |tool, detail| match tool {
        "Bash" | "PowerShell" => source.command(detail),
        "WebFetch" => site(detail.strip_prefix("domain:")?),
        // One slash means the folder of the settings file. People also use it for the root, so both
        // are denied.
        _ if is_file_tool(tool) => match detail.strip_prefix('/') {
            Some(rest) if rest.starts_with('/') => source.paths(&[rest]),
            Some(rest) if source.project.is_some() => source.paths(&[&format!("./{rest}")]),
            Some(rest) => {
                source.paths(&[&format!("{}/{rest}", literal(source.path.parent()?)), detail])
            }
            None => source.paths(&[detail]),
        },
        _ => None,
    });
}

pub(super) fn read_cursor(found: &mut Findings, permissions: &Value, source: &Source) {
    let convert = |tool: &str, detail: &str| match tool {
        // It names a program, and perhaps after a colon its arguments.
        "Shell" => match detail.split_once(':').unwrap_or((detail, "*")) {
            ("*" | "**" | "", _) => source.command("*"),
            (program, arguments) => source.command(&format!("{program} {arguments}")),
        },
        "WebFetch" => site(detail),
        _ if is_file_tool(tool) => source.paths(&[detail]),
        _ => None,
    };
    read_lists(found, permissions, source, |_, _| false, convert);
}

/// Claude Code's sandbox has lists of its own, in which one slash is the root.
pub(super) fn read_sandbox(found: &mut Findings, sandbox: &Value, source: &Source) {
    for (section, value) in sandbox.entries() {
        if value.as_map().is_none() {
            found.skip(&format!("sandbox.{section}"), source.path);
        }
        for (key, list) in value.entries() {
            let name = format!("sandbox.{section}.{key}");
            let convert: &dyn Fn(&str) -> Converted = match key.as_str() {
                "denyRead" => &|path| source.paths(&[&path.replacen("//", "/", 1)]),
                "deniedDomains" => &site,
                _ => {
                    found.skip(&name, source.path);
                    continue;
                }
            };
            for item in list.scalars() {
                found.add_rule(&format!("{name}: {item}"), source.path, convert(item));
            }
        }
    }
}

fn read_lists(
    found: &mut Findings,
    permissions: &Value,
    source: &Source,
    is_with_server: impl Fn(&Findings, &str) -> bool,
    convert: impl Fn(&str, &str) -> Converted,
) {
    for (key, value) in
        permissions.entries().filter(|(_, it)| !it.is_null() && !it.scalars().is_empty())
    {
        if key != "deny" && key != "ask" {
            found.skip(&format!("permissions.{key}"), source.path);
            continue;
        }
        for rule in value.scalars().into_iter().map(str::trim) {
            let parts = rule.strip_suffix(')').and_then(|rule| rule.split_once('('));
            let (tool, detail) = parts.unwrap_or((rule, ""));
            match convert(tool, detail.trim()).filter(|_| key == "deny") {
                ours @ Some(_) => found.add_rule(rule, source.path, ours),
                None if is_with_server(found, rule) => {}
                None => found.skip(&format!("permissions.{key}: {rule}"), source.path),
            }
        }
    }
}

/// Our one list forbids reading and writing alike.
fn is_file_tool(tool: &str) -> bool {
    ["Read", "Edit", "Write", "MultiEdit", "NotebookEdit", "Glob", "Grep"].contains(&tool)
}

fn site(domain: &str) -> Converted {
    let domain = domain.trim().trim_start_matches("*.");
    (!domain.is_empty()).then(|| (DenyList::Sites, vec![domain.to_owned()]))
}

fn literal(folder: &Path) -> String {
    let text = folder.to_string_lossy();
    globset::escape(&if cfg!(windows) { text.replace('\\', "/") } else { text.into_owned() })
}

impl Source<'_> {
    fn command(&self, rule: &str) -> Converted {
        let prefix = rule.strip_suffix(":*").or(rule.strip_suffix(" *"));
        let is_parameter = |(name, _): (&str, &str)| name.contains('_') && !name.contains(' ');
        let patterns = match prefix {
            Some(prefix) => with_any_arguments(&with_stars_only(prefix)),
            // Our rules hold in every folder, and one project must not switch off all commands.
            None if ["", "*"].contains(&rule) => {
                self.project.is_none().then(|| vec!["*".into()])?
            }
            // Such as `run_in_background:true`, which is no command.
            None if rule.split_once(':').is_some_and(is_parameter) => return None,
            None => vec![with_stars_only(rule)],
        };
        Some((DenyList::Commands, patterns))
    }

    fn paths(&self, rules: &[&str]) -> Converted {
        let patterns: Option<_> = rules.iter().map(|rule| self.path_pattern(rule)).collect();
        Some((DenyList::Paths, patterns?))
    }

    /// A project's rule is tied to that project's folder.
    fn path_pattern(&self, rule: &str) -> Option<String> {
        let is_everything = rule.chars().all(|c| "*./".contains(c));
        if is_everything || rule.starts_with('!') {
            return None;
        }
        if let [b'/', drive, b'/', ..] = rule.as_bytes()
            && self.places.system == "windows"
        {
            return Some(format!("{}:{}", drive.to_ascii_uppercase() as char, &rule[2..]));
        }
        if rule.starts_with(['/', '~']) {
            return Some(rule.to_owned());
        }
        let name = rule.trim_end_matches("/**").trim_end_matches('/');
        Some(match self.project.map(literal) {
            Some(project) if !name.contains('/') => format!("{project}/**/{name}"),
            Some(project) => format!("{project}/{}", name.trim_start_matches("./")),
            None => name.to_owned(),
        })
    }
}
