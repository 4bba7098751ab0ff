//! Variables that an earlier command has exported, and that change what a harmless one runs.

use std::path::Path;

use hermes_protocol::{Dialect, ShellCommand};
use hermes_shell::Analysis;

use crate::PolicyContext;

/// Folders that programs and libraries are loaded from.
const SEARCH_PATHS: [&str; 4] =
    ["PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH"];
/// The prefixes of variables that load code, or that name a config which can.
const FOR_ALL: [&str; 4] = ["LD_", "DYLD_", "GCONV_PATH", "HOME="];
#[rustfmt::skip]
const BY_PROGRAM: [(&str, &[&str]); 2] = [
    ("git", &["GIT_", "PAGER=", "LESSOPEN=", "XDG_CONFIG_HOME="]),
    ("rg", &["RIPGREP_CONFIG_PATH="]),
];
const HARMLESS: [&str; 3] = ["GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_TERMINAL_PROMPT="];
const HARMLESS_PAGERS: [&str; 2] = ["PAGER=cat", "GIT_PAGER=cat"];
/// A shell sets this by itself, and only `cd -` reads it.
const SET_BY_SHELL: &str = "OLDPWD";

impl PolicyContext<'_> {
    /// Returns the variables that change what the command runs, each as `NAME=value`. Approving an
    /// `export` did not approve the files that the model may later write where it points.
    pub(crate) fn risky_exports(&self, command: &ShellCommand, analysis: &Analysis) -> Vec<String> {
        let programs = BY_PROGRAM.iter().filter(|(program, _)| analysis.runs(program));
        let starts: Vec<_> = programs.flat_map(|(_, starts)| *starts).chain(&FOR_ALL).collect();
        let is_native = cfg!(windows) && command.dialect == Dialect::PowerShell;
        let separator = if is_native { ';' } else { ':' };
        let risky = |(name, value): &(String, String)| {
            let set = format!("{name}={value}");
            if SEARCH_PATHS.contains(&name.as_str()) {
                let added = self.without_inherited(name, value, command.is_local)?;
                let mut added = added.split(separator);
                let open = added.find(|it| self.takes_programs_unasked(it, command.is_local))?;
                return Some(format!("{name}={open}{separator}…"));
            }
            let is_harmless = HARMLESS_PAGERS.contains(&set.as_str())
                || HARMLESS.iter().any(|start| set.starts_with(start));
            (!is_harmless && starts.iter().any(|start| set.starts_with(**start))).then_some(set)
        };
        command.exports.iter().filter_map(risky).collect()
    }

    /// What confined commands have exported unasked, each as `NAME=value`.
    pub(crate) fn unseen_exports(&self, command: &ShellCommand) -> Vec<String> {
        let is_unseen =
            |name: &String| name != SET_BY_SHELL && command.unseen_exports.contains(name);
        let shown =
            |(name, value): &(String, String)| match self.without_inherited(name, value, true) {
                Some(added) if added != value => format!("{name}={added}:…"),
                _ => format!("{name}={value}"),
            };
        command.exports.iter().filter(|(name, _)| is_unseen(name)).map(shown).collect()
    }

    /// The entries that were put before the user's own `PATH`, which is trusted. `None` if there
    /// are none.
    fn without_inherited<'a>(&self, name: &str, value: &'a str, is_local: bool) -> Option<&'a str> {
        let own = Some(&self.rules.search_path).filter(|_| is_local && name == "PATH");
        match own.and_then(|own| value.strip_suffix(own)) {
            Some("") => None,
            before => Some(before.and_then(|it| it.strip_suffix([':', ';'])).unwrap_or(value)),
        }
    }

    /// Whether the model could put a program there unasked. On another machine we cannot tell a
    /// virtual environment from any other folder, so only relative ones count.
    fn takes_programs_unasked(&self, folder: &str, is_local: bool) -> bool {
        let program = [Path::new(folder).join("ls").display().to_string()];
        let own = self.chat.folder.to_string_lossy();
        !(folder.starts_with('/') || Path::new(folder).is_absolute())
            || is_local && self.assess_write(&program, &[], &own, true) == Ok(None)
    }
}
