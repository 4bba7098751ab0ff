//! What surrounds a call that has passed the gate: its checkpoint, its confinement and its masks.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hermes_agent::{ClearedCall, Judged};
use hermes_checkpoints::Expected;
use hermes_config::read_named_file;
use hermes_policy::{FolderFacts, NamedWrites, Run, confinement_for};
use hermes_protocol::{
    CallContext, CallId, ChatContext, Confinement, Effect, Face, Problem, ToolOutcome, ToolOutput,
    blocking,
};

use super::Gatekeeper;
use crate::Masking;
use crate::checkpoints::{Recording, Scope, Survey};

/// The file tools refuse a larger file.
const MAX_BUFFER_KIB: u64 = 32 << 10;
/// Of the folders outside the working folder that one call names, so many are recorded.
const MAX_OTHER_FOLDERS: usize = 8;
const HIDDEN_PATHS_NOTE: &str = "[Credential stores, denied paths and Hermes' own files were hidden \
                           from this command.]";

impl Gatekeeper {
    /// Has `send` make the call. `follows_processes` is set for the tool that works with
    /// background processes, which write while it waits.
    pub(crate) async fn run_cleared(
        self: &Arc<Self>,
        id: CallId,
        ClearedCall { chat, judged, was_approved, cancel, caller }: ClearedCall<'_>,
        follows_processes: bool,
        send: impl AsyncFnOnce(&CallContext) -> ToolOutput,
    ) -> ToolOutput {
        let run = judged.assessment.run.as_ref();
        let named = named_paths(judged);
        if let Err(why) = self.save_buffers(judged, chat).await {
            return ToolOutput::unsent(ToolOutcome::Failed, why);
        }
        let is_open_to_all = follows_processes && self.terminals.has_background(&chat.session);
        let recording = match self.scope_of(judged, chat, is_open_to_all) {
            Some(scope) => match cancel
                .run_until_cancelled(self.checkpoints.record(chat, scope))
                .await
            {
                None => return ToolOutput::stopped_unsent(),
                Some(Err(lack)) if run.is_some_and(|it| it.needs_checkpoint) && !was_approved => {
                    let why = format!("{lack}. Call it again, and the user will be asked");
                    return ToolOutput::unsent(ToolOutcome::Failed, why);
                }
                Some(recording) => recording.ok(),
            },
            None => None,
        };
        let mut of_targets = Vec::new();
        for scope in scopes_of_targets(judged, chat, recording.is_some()).await {
            match cancel.run_until_cancelled(self.checkpoints.record(chat, scope)).await {
                Some(recording) => of_targets.extend(recording),
                None => return ToolOutput::stopped_unsent(),
            }
        }
        let before = recording.as_ref().map(|it| &it.before);
        let confinement = match run {
            Some(run) => {
                match self.confinement(run, chat, before.cloned().unwrap_or_default()).await {
                    Ok(confinement) => confinement,
                    Err(why) => return ToolOutput::unsent(ToolOutcome::Failed, why),
                }
            }
            None => None,
        };
        let is_confined = confinement.is_some();
        let is_watched =
            is_confined && run.is_some_and(|it| it.writes && !it.is_open && !it.checks_out);
        let watch = self.held.begin_watch(chat, before, is_watched, &judged.effects).await;
        let is_allowed_to_create = !is_watched && run.is_some_and(|it| it.writes);
        watch.iter().filter(|_| is_allowed_to_create).for_each(|watch| watch.pause());
        let context = CallContext {
            id,
            session: chat.session.clone(),
            folder: chat.folder.clone(),
            cancel,
            caller,
            secrets: self.secrets.mask_for_call(chat, &named).await,
            confinement,
            was_approved,
            judged_paths: judged.effects.iter().flat_map(paths_of).cloned().collect(),
        };
        let mut output = send(&context).await;
        let after = futures::future::OptionFuture::from(recording.map(Recording::finish)).await;
        for recording in of_targets {
            recording.finish().await;
        }
        if is_confined && run.is_some_and(|it| it.passes_hidden) {
            output.text += &format!("\n{HIDDEN_PATHS_NOTE}");
        }
        if let Some(watch) = watch {
            let after = after.filter(|_| run.is_some() || follows_processes);
            output.text.extend(self.held.end_watch(watch, after.as_ref(), &context).await);
        }
        // The call may have made a `.env` file, or shown where one is.
        let secrets = self.secrets.mask_for_call(chat, &named).await;
        secrets.mask(&mut output.text);
        secrets.mask_view(&mut output.view);
        if let Some(structured) = output.structured.take().filter(|_| context.caller.is_script()) {
            output.structured = blocking(move || secrets.masked_json(structured)).await;
        }
        output
    }

    /// Saves the editor's unsaved text before the checkpoint, so that a rollback brings it back.
    async fn save_buffers(&self, judged: &Judged, chat: &ChatContext) -> Result<(), Problem> {
        let Some(buffers) = self.contexts.buffers.get() else { return Ok(()) };
        let writes =
            judged.effects.iter().filter(|it| matches!(it, Effect::Writes { is_local: true, .. }));
        let paths: Vec<String> = writes.flat_map(paths_of).cloned().collect();
        for path in paths {
            let file = Path::new(&path);
            let Ok(on_disk) = read_named_file(file, MAX_BUFFER_KIB) else { continue };
            if let Some(text) = buffers.unsaved(&chat.session, &path, &on_disk).await {
                if buffers.is_changed_by_agent(&path) {
                    let why = "it has changed on disk, and the editor holds another text. Ask the user to save or reload it";
                    return Err(Problem::unwritable(file, &std::io::Error::other(why)));
                }
                fs::write(file, text).map_err(|error| Problem::unwritable(file, &error))?;
            }
        }
        Ok(())
    }

    /// `None` for a call that writes nothing.
    fn scope_of(
        &self,
        judged: &Judged,
        chat: &ChatContext,
        follows_processes: bool,
    ) -> Option<Scope> {
        if !has_turns(chat) {
            return None;
        }
        let may_write_anywhere = |effect: &Effect| {
            matches!(effect, Effect::CallsServer { is_local: true, is_read_only: false, .. })
        };
        if follows_processes
            || judged.assessment.run.as_ref().is_some_and(|run| run.writes)
            || judged.effects.iter().any(may_write_anywhere)
        {
            let writes = judged.assessment.run.as_ref().map(|run| run.named_writes.clone());
            let NamedWrites { paths, is_complete } = writes.unwrap_or_default();
            let has_background = self.terminals.take_had_background(&chat.session);
            return Some(Scope::Folder(Expected {
                named: [paths, judged.assessment.server_writes.clone()].concat(),
                is_only_named: is_complete && !has_background,
                has_background,
            }));
        }
        judged.effects.iter().find_map(|effect| match effect {
            Effect::Writes { paths, is_local, .. } => {
                Some(Scope::Files { paths: paths.clone(), is_local: *is_local })
            }
            _ => None,
        })
    }

    async fn confinement(
        self: &Arc<Self>,
        run: &Run,
        chat: &ChatContext,
        survey: Survey,
    ) -> Result<Option<Confinement>, String> {
        let path = self.supervisor.search_path().await.as_os_str();
        let search_path = std::env::split_paths(path).filter(|it| it.is_absolute()).collect();
        let gate = self.clone();
        let run = run.clone();
        let folder = chat.folder.clone();
        blocking(move || {
            let Survey { notable, unrecorded } = survey;
            let folder = hermes_platform::real_paths::real_path(&folder);
            let work_tree =
                folder.ancestors().find(|it| it.join(".git").exists()).map(Path::to_owned);
            let git_folders = work_tree.as_deref().map(git_folders).unwrap_or_default();
            let facts = FolderFacts { notable, unrecorded, git_folders, work_tree, search_path };
            confinement_for(&run, &gate.config.guards(&folder), &facts)
        })
        .await
    }
}

/// Whether a call of this chat belongs to a turn that could be rolled back.
fn has_turns(chat: &ChatContext) -> bool {
    !matches!(chat.face, Face::Inspector | Face::App)
}

/// Covers the paths that a server is asked to write, which a checkpoint of the working folder may
/// not hold. `has_checkpoint` says whether there is one.
async fn scopes_of_targets(
    judged: &Judged,
    chat: &ChatContext,
    has_checkpoint: bool,
) -> Vec<Scope> {
    let targets = judged.assessment.server_writes.clone();
    if targets.is_empty() || !has_turns(chat) {
        return Vec::new();
    }
    let own = chat.folder.clone();
    blocking(move || {
        let own = hermes_platform::real_paths::real_path(&own);
        let is_covered = |path: &Path| has_checkpoint && path.starts_with(&own);
        let mut folders: Vec<&PathBuf> =
            targets.iter().filter(|it| it.is_dir() && !is_covered(it)).collect();
        folders.dedup_by(|later, earlier| later.starts_with(earlier));
        let folders = folders.into_iter().take(MAX_OTHER_FOLDERS).cloned().map(Scope::OtherFolder);
        // A walk leaves out large files, and only a walk can follow a folder that is moved.
        let single = targets.iter().filter(|it| it.is_file() || !is_covered(it));
        let paths = single.filter_map(|it| it.to_str()).map(str::to_owned).collect();
        folders.chain([Scope::Files { paths, is_local: true }]).collect()
    })
    .await
}

fn paths_of(effect: &Effect) -> &[String] {
    match effect {
        Effect::Reads { paths, .. } | Effect::Writes { paths, .. } => paths,
        Effect::Runs(command) => std::slice::from_ref(&command.folder),
        _ => &[],
    }
}

/// Those of this machine, among which may be a `.env` file.
pub(crate) fn named_paths(judged: &Judged) -> Vec<PathBuf> {
    let of_effect = |effect: &Effect| match effect {
        Effect::Reads { paths, is_local: true } | Effect::Writes { paths, is_local: true, .. } => {
            paths.iter().map(PathBuf::from).collect()
        }
        Effect::CallsServer { texts, folders, is_local: true, .. } => {
            let names = texts.iter().filter(|it| it.contains("env") && !it.contains('\n'));
            let names = names.map(|it| hermes_config::expand_tilde(it));
            names.flat_map(|name| folders.iter().map(move |folder| folder.join(&name))).collect()
        }
        _ => Vec::new(),
    };
    let of_command = judged.assessment.run.iter().flat_map(|run| run.named.clone());
    judged.effects.iter().flat_map(of_effect).chain(of_command).collect()
}

/// Where a repository keeps its data. A linked worktree has two such places.
fn git_folders(work_tree: &Path) -> Vec<PathBuf> {
    let marker = work_tree.join(".git");
    let named_in = |file: &Path| {
        let text = fs::read_to_string(file).ok()?;
        Some(file.parent()?.join(text.trim().trim_start_matches("gitdir: ")))
    };
    let own = if marker.is_dir() { Some(marker) } else { named_in(&marker) };
    let shared = own.as_ref().and_then(|own| named_in(&own.join("commondir")));
    let repositories = own.into_iter().chain(shared).filter(|it| it.join("HEAD").is_file());
    repositories.filter_map(|it| it.canonicalize().ok()).collect()
}
