//! Variables that an earlier command has exported, and that change what a harmless one runs.

use std::path::Path;

use hermes_protocol::{AskReason, Place, shortened};
use hermes_shell::Judgement;

use crate::App;

/// Folders that programs and libraries are loaded from.
const SEARCH_PATHS: [&str; 4] =
    ["PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH"];
/// How the names begin that load code, or name a config that can.
const FOR_ALL: [&str; 4] = ["LD_", "DYLD_", "GCONV_PATH", "HOME="];
#[rustfmt::skip]
const BY_PROGRAM: [(&str, &[&str]); 2] = [
    ("git", &["GIT_", "PAGER=", "LESSOPEN=", "XDG_CONFIG_HOME="]),
    ("rg", &["RIPGREP_CONFIG_PATH="]),
];
const HARMLESS: [&str; 3] = ["GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_TERMINAL_PROMPT="];
const HARMLESS_PAGERS: [&str; 2] = ["PAGER=cat", "GIT_PAGER=cat"];
const SHOWN_CHARACTERS: usize = 200;

impl App {
    /// Each as `NAME=value`. The yes to an `export` did not cover what the model may write
    /// afterwards where it points.
    pub(super) fn steering_exports(
        &self,
        exports: &[(String, String)],
        command: &Judgement,
        place: Place<'_>,
        is_local: bool,
    ) -> Vec<String> {
        let programs = BY_PROGRAM.iter().filter(|(program, _)| command.runs(program));
        let starts: Vec<_> = programs.flat_map(|(_, starts)| *starts).chain(&FOR_ALL).collect();
        let steering = |(name, value): &(String, String)| {
            let set = format!("{name}={value}");
            if SEARCH_PATHS.contains(&name.as_str()) {
                let mut added = self.without_inherited(name, value, is_local)?.split(':');
                let open = added.find(|it| self.takes_programs_unasked(it, place, is_local))?;
                return Some(format!("{name}={open}:…"));
            }
            let is_harmless = HARMLESS_PAGERS.contains(&set.as_str())
                || HARMLESS.iter().any(|start| set.starts_with(start));
            (!is_harmless && starts.iter().any(|start| set.starts_with(**start))).then_some(set)
        };
        let shown = |set: String| shortened(&self.without_secrets(&set), SHOWN_CHARACTERS);
        exports.iter().filter_map(steering).map(shown).collect()
    }

    /// What was put before the user's own `PATH`, which is theirs to judge. `None` if nothing was.
    fn without_inherited<'a>(&self, name: &str, value: &'a str, is_local: bool) -> Option<&'a str> {
        let own = self.0.supervisor.known_search_path().filter(|_| is_local && name == "PATH");
        match own.and_then(|own| value.strip_suffix(own.as_os_str().to_str()?)) {
            Some("") => None,
            before => Some(before.and_then(|it| it.strip_suffix(':')).unwrap_or(value)),
        }
    }

    /// Whether the model could put a program there unasked. On another machine we cannot tell a
    /// virtual environment from any other folder, so only relative ones count.
    fn takes_programs_unasked(&self, folder: &str, place: Place<'_>, is_local: bool) -> bool {
        let program = [Path::new(folder).join("ls").display().to_string()];
        let allowed = self.scopes_allowed(place.session, AskReason::OutsideFolder);
        let own = place.folder.to_string_lossy();
        !folder.starts_with('/')
            || is_local && self.concern_about_writing(&program, &own, true, &allowed).is_none()
    }
}
