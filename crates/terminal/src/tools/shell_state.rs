//! The folder and the variables that carry over from one command to the next.

use std::path::Path;

use hermes_config::expand_tilde;
use hermes_platform::real_paths::real_path;
use hermes_protocol::{CallContext, ToolScope};

use crate::job::JobResult;
use crate::run::{Exports, Run};
use crate::{ScriptRunner, Terminal};

impl Terminal {
    pub(super) async fn start_folder(
        &self,
        workdir: Option<&str>,
        scope: ToolScope<'_>,
    ) -> Result<String, String> {
        // The shell would drop the NUL, and so use another folder than the one that the gate
        // checked.
        if workdir.is_some_and(|folder| folder.contains('\0')) {
            return Err("Not run: `workdir` holds a NUL character.".to_owned());
        }
        let kept = self.shell(scope).folder.clone();
        let current = match kept {
            Some(folder) => folder,
            None => self.folder(scope).await?,
        };
        Ok(match workdir {
            _ if self.is_local() => {
                let mut folder = Path::new(&current).to_owned();
                folder.extend(workdir.map(expand_tilde));
                real_path(&folder).to_string_lossy().into_owned()
            }
            None => current,
            Some(folder) if folder.starts_with('/') => folder.to_owned(),
            Some(folder) if folder.starts_with('~') => {
                return Err("Not run: give `workdir` without `~`.".to_owned());
            }
            Some(folder) => format!("{}/{folder}", current.trim_end_matches('/')),
        })
    }

    /// Variables that a confined command exported reach an unconfined one only if the user approved
    /// the call.
    pub(super) fn exports_for(&self, call: &CallContext) -> Exports {
        let mut shell = self.shell(call.scope());
        let mut exports = shell.exports.clone();
        if call.confinement.is_some() {
            return exports;
        }
        let is_unseen =
            |name: &String, value: &mut Option<_>| value.is_some() && shell.unseen.contains(name);
        let unseen: Exports = exports.extract_if(.., is_unseen).collect();
        if call.was_approved {
            shell.unseen.clear();
            exports.extend(unseen);
            return exports;
        }
        drop(shell);
        let names: Vec<String> = unseen.into_keys().filter(|name| name != "OLDPWD").collect();
        if !names.is_empty() {
            let names = names.join(", ");
            let notice = format!("It ran without {names}, which a confined command had exported");
            self.chat(&call.session).notices.push(notice);
        }
        exports
    }

    /// A command never runs in another folder than the one that the gate was told.
    pub(super) fn check_folder(
        &self,
        run: &Run,
        folder: &str,
        workdir: Option<&str>,
        scope: ToolScope<'_>,
    ) -> Result<(), String> {
        if !matches!(run.job.result(), Some(JobResult::NoFolder)) {
            return Ok(());
        }
        let was_kept = workdir.is_none() && self.shell(scope).folder.take().is_some();
        let next = if was_kept { " The next command starts in the working folder." } else { "" };
        Err(format!("Not run: the folder {folder} does not exist, or cannot be entered.{next}"))
    }

    /// Keeps a finished command's variables for the next one, and its folder if `may_move`.
    /// Returns the new folder, if the command left `start`.
    pub(super) fn carry_over(
        &self,
        run: &Run,
        start: &str,
        may_move: bool,
        scope: ToolScope<'_>,
    ) -> Option<String> {
        let (folder, exports) = run.final_state().filter(|_| self.settings.keeps_state)?;
        let mut shell = self.shell(scope);
        shell.unseen.retain(|name| !exports.contains_key(name));
        shell.unseen.extend(exports.keys().filter(|_| run.confinement.is_some()).cloned());
        shell.exports.extend(exports);
        let folder = folder.filter(|folder| may_move && folder != start)?;
        shell.folder = Some(folder.clone());
        Some(folder)
    }
}
