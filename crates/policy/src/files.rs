//! Which reads and writes of files ask.

use std::path::{Path, PathBuf};

use hermes_protocol::{AskReason, Concern};

use crate::disk::is_within;
use crate::{Guard, PolicyContext, Refusal};

impl PolicyContext<'_> {
    /// The question about a credential store or Hermes' own files, which comes in every mode.
    pub(crate) fn guarded(
        &self,
        paths: &[String],
        is_local: bool,
        writes: bool,
    ) -> Result<Option<Concern>, Refusal> {
        let guard = |path: &String| match is_local {
            true => self.guards.guard(Path::new(path), writes),
            false => self.guards.guard_elsewhere(Path::new(path)),
        };
        let Some(guard) = paths.iter().filter_map(guard).max() else { return Ok(None) };
        // Once approved, a search of a guarded folder skips nothing in it, so guards below it count
        // too.
        let local = paths.iter().filter(|_| is_local).map(Path::new);
        let guard = local.flat_map(|it| self.guards.guards_below(it)).fold(guard, Guard::max);
        Ok(Some(Concern::new(guard.reason()?, paths.join("\n"))))
    }

    pub(crate) fn assess_write(
        &self,
        paths: &[String],
        replaced: &[String],
        folder: &str,
        is_local: bool,
    ) -> Result<Option<Concern>, Refusal> {
        if let Some(concern) = self.guarded(paths, is_local, true)? {
            return Ok(Some(concern));
        }
        let real = |path: &str| match is_local {
            true => self.guards.disk.real_path(Path::new(path)),
            false => PathBuf::from(path),
        };
        let files: Vec<PathBuf> = paths.iter().map(|path| real(path)).collect();
        let is_startup_file = files.iter().any(|file| match is_local {
            true => self.guards.is_startup_file(file),
            false => crate::may_be_startup_file(file.strip_prefix(folder).unwrap_or(file)),
        });
        let allowed = self.rules.allowed(AskReason::OutsideFolder).map(PathBuf::from);
        let open: Vec<PathBuf> = allowed.chain([real(folder)]).collect();
        let outside = files.iter().filter(|file| !open.iter().any(|it| file.starts_with(it)));
        // A lasting approval never covers the root, or a path that could not be resolved.
        let scope = |file: &PathBuf| {
            let parent = file.parent().filter(|it| it.has_root() && it.parent().is_some());
            parent.map(|it| it.display().to_string())
        };
        let outside: Vec<Option<String>> = outside.map(scope).collect();
        let concern = |reason| Concern::new(reason, paths.join("\n"));
        Ok(if !outside.is_empty() {
            let scopes = outside.into_iter().collect::<Option<Vec<_>>>();
            let mut scopes = scopes.filter(|_| !is_startup_file).unwrap_or_default();
            scopes.sort();
            scopes.dedup();
            Some(Concern { scopes, ..concern(AskReason::OutsideFolder) })
        } else if is_startup_file {
            Some(concern(AskReason::StartupFile))
        } else if is_local && !replaced.is_empty() && self.works_in_home() {
            Some(concern(AskReason::Replace))
        } else {
            self.rules.asks_before_edits().then(|| concern(AskReason::Edit))
        })
    }

    /// Whether a write to these paths is saved for later approval. In an unattended chat, other
    /// writes that would ask are denied.
    pub(crate) fn holds(&self, paths: &[String]) -> bool {
        let real = paths.iter().map(|path| self.guards.disk.real_path(Path::new(path)));
        let (instructions, others): (Vec<_>, Vec<_>) =
            real.partition(|it| self.guards.is_instructions(it));
        self.is_unwatched()
            && !instructions.is_empty()
            && others.iter().all(|it| self.guards.guard(it, true).is_none())
    }

    /// Whether the working folder is the user's home, or holds it.
    pub(crate) fn works_in_home(&self) -> bool {
        is_within(&self.guards.user_home, &self.guards.folder)
    }
}
