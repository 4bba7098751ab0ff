//! A confined command cannot change a file that other programs obey, but it can make a new one.
//! Such a file is taken away until the user says yes.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use hermes_platform::real_paths::real_path;
use hermes_policy::{is_plain_git_config, may_be_startup_file};
#[cfg(unix)]
use hermes_protocol::LogError;
use hermes_protocol::{
    Answer, AskReason, CallContext, ChatContext, Concern, Effect, HeldChange, Question, ToolRef,
    blocking,
};
use parking_lot::Mutex;

use super::HeldChanges;
use crate::checkpoints::{Scope, Survey};

/// How often the top of the folder is looked at while an unasked command runs in the background.
const POLL: Duration = Duration::from_secs(1);

pub struct Watch {
    chat: ChatContext,
    /// What was there before, or has been allowed since.
    known: Mutex<BTreeSet<Entry>>,
    /// Whether `known` covers more than the top of the folder.
    is_deep: bool,
    /// A command runs that has been allowed to make such files.
    is_paused: AtomicBool,
}

impl Watch {
    /// Until the end of the call, after which all that is there counts as allowed.
    pub(crate) fn pause(&self) {
        self.is_paused.store(true, Ordering::Relaxed);
    }
}

/// A link's target is part of it, since a link cannot be made read-only.
type Entry = (PathBuf, Option<PathBuf>);

impl HeldChanges {
    /// `None` if nothing that needs watching runs, or is about to.
    pub(crate) async fn begin_watch(
        &self,
        chat: &ChatContext,
        before: Option<&Survey>,
        is_watched: bool,
        effects: &[Effect],
    ) -> Option<Arc<Watch>> {
        let running = self.watches.lock().get(&chat.session).cloned();
        let watch = match running {
            Some(watch) => watch,
            None if is_watched => {
                let known = Mutex::new(self.obeyed_entries(chat, before).await);
                Arc::new(Watch {
                    chat: chat.clone(),
                    known,
                    is_deep: before.is_some(),
                    is_paused: false.into(),
                })
            }
            None => return None,
        };
        // These paths have been approved as writes of their own.
        for effect in effects {
            if let Effect::Writes { paths, .. } = effect {
                let above = paths.iter().flat_map(|path| Path::new(path).ancestors());
                watch.known.lock().extend(above.map(|path| (path.to_owned(), None)));
            }
        }
        Some(watch)
    }

    /// Returns what the model is told about the files that were taken away.
    pub(crate) async fn end_watch(
        self: &Arc<Self>,
        watch: Arc<Watch>,
        after: Option<&Survey>,
        call: &CallContext,
    ) -> Option<String> {
        if watch.is_paused.load(Ordering::Relaxed) {
            let now = self.obeyed_entries(&watch.chat, after).await;
            watch.known.lock().extend(now);
            watch.is_paused.store(false, Ordering::Relaxed);
            return None;
        }
        let is_waived =
            self.approvals.is_waived(&watch.chat.session, &ToolRef::built_in("terminal"));
        let held = if is_waived { None } else { self.hold_created(&watch, after).await };
        if !is_waived && self.terminals.has_unapproved_command(&call.session) {
            self.keep_watching(&watch);
        }
        let change = held?;
        let names = change.paths.join("\n");
        let concern =
            Concern { preview: change.preview, ..Concern::new(AskReason::Created, names) };
        let question = Question::Approval {
            call_id: call.id.clone(),
            tool: ToolRef::built_in("terminal"),
            arguments: "{}".to_owned(),
            reason: AskReason::Created,
            quote: None,
            concern: Some(Box::new(concern)),
            label: None,
            similar: Vec::new(),
        };
        let names = change.paths.join(", ");
        let answer = call.cancel.run_until_cancelled(call.caller.ask(question)).await.flatten();
        let Some(answer) = answer else {
            return Some(format!(
                "\n[Held until the user says yes, since other programs run or obey them: {names}. \
                 They are not in the folder now. Do not make them again.]"
            ));
        };
        let is_yes = answer == Answer::AllowOnce;
        match self.settle(change.id, is_yes).await {
            Err(problem) => Some(format!("\n[{names} could not be put in place: {problem}.]")),
            Ok(()) if is_yes => None,
            Ok(()) => Some(format!("\n[The user did not allow {names}, so they were deleted.]")),
        }
    }

    /// Files that the user has allowed are no longer new to a command that still runs.
    pub(crate) fn note_allowed(&self, paths: &[PathBuf]) {
        for watch in self.watches.lock().values() {
            watch.known.lock().extend(paths.iter().flat_map(|it| it.ancestors()).map(entry));
        }
    }

    /// Scans each watched folder a last time, once all commands have ended.
    pub(crate) async fn end_watches(&self) {
        let watches = std::mem::take(&mut *self.watches.lock());
        for watch in watches.into_values() {
            self.scan_whole_folder(&watch).await;
        }
    }

    fn keep_watching(self: &Arc<Self>, watch: &Arc<Watch>) {
        let session = watch.chat.session.clone();
        if self.watches.lock().insert(session.clone(), watch.clone()).is_some() {
            return;
        }
        let held = self.clone();
        let watch = watch.clone();
        self.tasks.runtime.spawn(async move {
            while held.terminals.has_unapproved_command(&session) {
                held.hold_created(&watch, None).await;
                tokio::time::sleep(POLL).await;
            }
            held.scan_whole_folder(&watch).await;
            held.watches.lock().remove(&session);
        });
    }

    /// Takes a walk of the whole folder, which a checkpoint makes anyway.
    async fn scan_whole_folder(&self, watch: &Watch) {
        let recording = self.checkpoints.record(&watch.chat, Scope::background()).await;
        let survey = match recording {
            Ok(recording) => Some(recording.finish().await),
            Err(_) => None,
        };
        self.hold_created(watch, survey.as_ref()).await;
    }

    async fn hold_created(&self, watch: &Watch, survey: Option<&Survey>) -> Option<HeldChange> {
        let now = self.obeyed_entries(&watch.chat, survey.filter(|_| watch.is_deep)).await;
        let known = watch.known.lock().clone();
        let folder = real_path(&watch.chat.folder);
        let files_of = |(path, _): &Entry| match is_locked(path) {
            true => {
                let inside = obeyed_files_in(path).into_iter();
                inside
                    .filter(|it| it.strip_prefix(&folder).is_ok_and(may_be_startup_file))
                    .collect()
            }
            false => obeyed_files_in(path),
        };
        let files = now.difference(&known).flat_map(files_of);
        let files: BTreeSet<PathBuf> = files.filter(|it| !known.contains(&entry(it))).collect();
        if files.is_empty() || watch.is_paused.load(Ordering::Relaxed) {
            return None;
        }
        self.hold_files(&watch.chat, files.into_iter().collect()).await
    }

    async fn obeyed_entries(&self, chat: &ChatContext, survey: Option<&Survey>) -> BTreeSet<Entry> {
        let found = survey.iter().flat_map(|it| it.notable.iter().chain(&it.unrecorded));
        let (found, folder): (Vec<PathBuf>, _) = (found.cloned().collect(), chat.folder.clone());
        blocking(move || {
            let folder = real_path(&folder);
            let home = real_path(&hermes_config::user_home());
            let is_obeyed = |path: &PathBuf| {
                let in_home = path.strip_prefix(&home).ok().filter(|it| it.iter().count() == 1);
                path.strip_prefix(&folder).is_ok_and(may_be_startup_file)
                    || in_home
                        .is_some_and(|it| hermes_policy::starts_programs_in_home(it.as_os_str()))
                    || is_locked(path)
            };
            let tops = [Some(&folder), Some(&home).filter(|home| home.starts_with(&folder))];
            let tops = tops.into_iter().flatten().flat_map(fs::read_dir).flatten().flatten();
            tops.map(|it| it.path()).chain(found).filter(is_obeyed).map(|it| entry(&it)).collect()
        })
        .await
    }
}

fn entry(path: &Path) -> Entry {
    (path.to_owned(), fs::read_link(path).ok())
}

/// Whether it is a folder that cannot be listed, and so could hide any file.
fn is_locked(path: &Path) -> bool {
    !path.is_symlink() && path.is_dir() && fs::read_dir(path).is_err()
}

/// The files and links at or below `path`. Of a new repository, only those that name programs.
fn obeyed_files_in(path: &Path) -> Vec<PathBuf> {
    let Ok(kind) = fs::symlink_metadata(path) else { return Vec::new() };
    if !kind.is_dir() {
        return vec![path.to_owned()];
    }
    #[cfg(unix)]
    if is_locked(path) {
        let mode = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        fs::set_permissions(path, mode).log_error("open a folder that a command has locked");
    }
    let inside =
        |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
    if !path.ends_with(".git") {
        return inside(path).flat_map(|it| obeyed_files_in(&it)).collect();
    }
    let is_plain = |file: &PathBuf| match file.extension() {
        Some(ending) => ending == "sample",
        None => {
            file.ends_with("config")
                && fs::read_to_string(file).is_ok_and(|it| is_plain_git_config(&it))
        }
    };
    let named =
        ["config", "config.worktree", "commondir", "hooks", "modules"].map(|it| path.join(it));
    named
        .iter()
        .flat_map(|it| obeyed_files_in(it))
        .filter(|it| it.is_symlink() || !is_plain(it))
        .collect()
}
