//! The paths in a call to a server, which reads and writes with the user's rights.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hermes_protocol::{AskReason, ChatMode, Concern};
use percent_encoding::percent_decode_str;

use crate::disk::{glob_matches, is_within};
use crate::{Guards, PolicyContext, Refusal};

/// No system takes a longer path.
const MAX_PATH_BYTES: usize = 4096;
/// How many of a call's own arguments count as folders that the others may start from.
const MAX_BASES: usize = 8;

impl PolicyContext<'_> {
    pub(crate) fn assess_server_call(
        &self,
        texts: &[String],
        targets: &[String],
        folders: &[PathBuf],
        is_local: bool,
        is_read_only: bool,
    ) -> Result<Option<Concern>, Refusal> {
        let guards = self.guards;
        let writes = !is_read_only;
        let named = if is_local { self.paths_in(texts, folders) } else { Vec::new() };
        let mut found = Vec::new();
        for (text, path) in &named {
            // On Windows, an XPath such as `//div/span` would read as a network share.
            if text.starts_with("//")
                && !targets.contains(text)
                && guards.disk.is_on_other_share(path)
            {
                continue;
            }
            found.extend(guards.guard(path, writes).map(|guard| (guard, path)));
            // Moving a folder would carry a guarded one out from under its name.
            if writes && !is_within(&guards.user_home, &guards.disk.real_path(path)) {
                let is_own_folder = guards.disk.real_path(path) == guards.folder;
                let below = if is_own_folder { Vec::new() } else { guards.guards_below(path) };
                found.extend(below.into_iter().map(|guard| (guard, path)));
            }
        }
        let lines = |mut paths: Vec<&PathBuf>| {
            paths.dedup();
            paths.iter().map(|it| it.display().to_string()).collect::<Vec<_>>().join("\n")
        };
        if let Some((strictest, _)) = found.iter().max() {
            let paths = found.iter().map(|(_, path)| *path).collect();
            return Ok(Some(Concern::new(strictest.reason()?, lines(paths))));
        }
        if !writes {
            return Ok(None);
        }
        let is_startup_file = |(text, path): &&(&String, PathBuf)| {
            let real = guards.disk.real_path(path);
            targets.contains(text) && real != guards.folder && guards.is_startup_file(&real)
        };
        let startup_files: Vec<_> =
            named.iter().filter(is_startup_file).map(|(_, path)| path).collect();
        Ok(match startup_files.first() {
            Some(first) => Some(Concern::new(AskReason::StartupFile, lines(vec![first]))),
            None => (self.rules.chat_mode == ChatMode::Ask)
                .then(|| Concern::new(AskReason::Edit, String::new())),
        })
    }

    /// The real paths that `targets` may mean.
    pub(crate) fn server_writes(&self, targets: &[String], folders: &[PathBuf]) -> Vec<PathBuf> {
        let Guards { disk, user_home, folder, .. } = self.guards;
        let real_paths = |folders: &[PathBuf]| -> BTreeSet<PathBuf> {
            self.paths_in(targets, folders).iter().map(|(_, path)| disk.real_path(path)).collect()
        };
        let away_from_home: Vec<PathBuf> =
            folders.iter().filter(|it| disk.real_path(it) != *user_home).cloned().collect();
        let likely = real_paths(&away_from_home);
        // Recording a folder is slow, so a word such as `src` is not taken for `~/src`.
        let is_worth_recording = |path: &PathBuf| {
            !disk.stat(path).is_some_and(|it| it.is_folder)
                || likely.contains(path) && !is_within(user_home, path) && !is_within(folder, path)
        };
        real_paths(folders).into_iter().filter(is_worth_recording).collect()
    }

    /// Each text that could be a path, with every file that it could mean.
    fn paths_in<'t>(&self, texts: &'t [String], folders: &[PathBuf]) -> Vec<(&'t String, PathBuf)> {
        let disk = &*self.guards.disk;
        let could_be_path = |it: &&String| it.len() <= MAX_PATH_BYTES && !it.trim().contains('\n');
        let paths: Vec<(&String, PathBuf)> =
            texts.iter().filter(could_be_path).map(|text| (text, self.as_path(text))).collect();
        let is_folder =
            |it: &&PathBuf| it.is_absolute() && disk.stat(it).is_some_and(|it| it.is_folder);
        let own = paths.iter().map(|(_, path)| path).filter(is_folder).take(MAX_BASES);
        let bases: Vec<&PathBuf> = folders.iter().chain(own).collect();
        let mut all = Vec::new();
        for (text, path) in paths.iter().filter(|(_, path)| !path.as_os_str().is_empty()) {
            let placed: Vec<PathBuf> = match path.is_absolute() {
                true => vec![path.clone()],
                false => bases.iter().map(|base| base.join(path)).collect(),
            };
            for path in placed {
                // A server may resolve `..` textually, while the system follows a link first.
                let spelled = Some(without_dots(&path)).filter(|it| *it != path);
                let has_glob = text.contains(['/', '\\']) && text.contains(['*', '?']);
                let matches = has_glob.then(|| glob_matches(disk, &path)).flatten();
                let meant = matches.into_iter().flatten().chain(spelled).chain([path]);
                all.extend(meant.map(|path| (*text, path)));
            }
        }
        all
    }

    fn as_path(&self, text: &str) -> PathBuf {
        let text = text.trim().trim_matches(['"', '\'']);
        let scheme = text.get(..5).filter(|it| it.eq_ignore_ascii_case("file:"));
        if let Some(scheme) = scheme {
            let rest = &text[scheme.len()..];
            let path = rest.strip_prefix("//").map_or(rest, |it| &it[it.find('/').unwrap_or(0)..]);
            let path = path.split(['?', '#']).next().unwrap_or(path);
            let path = percent_decode_str(path).decode_utf8_lossy();
            return PathBuf::from(if cfg!(windows) { path.trim_start_matches('/') } else { &path });
        }
        let in_home = |start: &&str| {
            let rest = text.strip_prefix(*start)?;
            let rest = rest.strip_prefix(['/', '\\']).or(rest.is_empty().then_some(rest))?;
            Some(self.guards.user_home.join(rest.trim_start_matches('/')))
        };
        ["~", "$HOME", "${HOME}", "%USERPROFILE%"].iter().find_map(in_home).unwrap_or(text.into())
    }
}

fn without_dots(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut plain, part| {
        match part {
            std::path::Component::ParentDir => drop(plain.pop()),
            _ => plain.push(part),
        }
        plain
    })
}
