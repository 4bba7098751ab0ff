//! Which turns and files the user means.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hermes_checkpoints::{ChangedFile, Error, Store, Turn, TurnId};
use hermes_config::expand_tilde;
use hermes_platform::real_paths::real_path;
use hermes_protocol::{ChatContext, CheckpointId, MessageId, Problem, Redact, SessionId};

use super::Checkpoints;
use super::remote::RemoteDisk;

/// What to show or to take back.
#[derive(Clone)]
pub enum ChangeSelector {
    /// The turns that `/undo` has just taken back, or else the last one that changed files.
    Last,
    /// The last so many that changed files.
    Count(usize),
    /// A file or folder as the user has typed it, in the last turn that changed it.
    Path(String),
    /// One turn, or one of its files by its absolute path.
    Turn(CheckpointId, Option<String>),
    /// The turns from a message on.
    Since(MessageId),
    /// A rollback, or the last one.
    Rollback(Option<CheckpointId>),
}

impl ChangeSelector {
    /// The argument of `/diff` and `/rollback`. `None` for a number that counts nothing.
    pub fn parse(argument: &str) -> Option<Self> {
        let digits = argument.strip_prefix('-').unwrap_or(argument);
        if argument.is_empty() {
            Some(Self::Last)
        } else if digits.bytes().all(|it| it.is_ascii_digit()) {
            argument.parse().ok().filter(|count| *count > 0).map(Self::Count)
        } else {
            let inside = |quote: char| argument.strip_prefix(quote)?.strip_suffix(quote);
            let unquoted = ['"', '\''].into_iter().find_map(inside).filter(|it| !it.is_empty());
            Some(Self::Path(unquoted.unwrap_or(argument).to_owned()))
        }
    }
}

/// One chat's checkpoints. Its methods block.
pub struct History {
    pub checkpoints: Arc<Checkpoints>,
    pub chat: ChatContext,
    pub remote: Option<RemoteDisk>,
    /// The working folder, with no link in it.
    pub folder: PathBuf,
}

pub struct Chosen {
    /// Newest first.
    pub turns: Vec<TurnId>,
    pub path: Option<PathBuf>,
}

impl Checkpoints {
    pub(super) fn local_history(self: &Arc<Self>, session: &SessionId) -> Result<History, Problem> {
        let folder = PathBuf::from(self.database.session(session)?.options.folder);
        let (folder, chat) = (real_path(&folder), self.contexts.of(session, folder));
        Ok(History { checkpoints: self.clone(), chat, remote: None, folder })
    }

    pub(super) async fn history_of(
        self: &Arc<Self>,
        session: &SessionId,
    ) -> Result<History, Problem> {
        let history = self.local_history(session)?;
        Ok(History { remote: RemoteDisk::of(self, &history.chat).await, ..history })
    }
}

impl History {
    pub fn id(&self) -> &str {
        &self.chat.session.0
    }

    pub fn ask<T>(&self, work: impl FnOnce(&Store) -> Result<T, Error>) -> Result<T, Problem> {
        work(self.checkpoints.store()).map_err(|error| self.checkpoints.problem(&error))
    }

    /// Completes what a kill, or a recording that was dropped, has left open.
    pub fn recover(&self) -> Result<(), Problem> {
        let rules = |folder: &Path| self.checkpoints.rules(folder);
        self.ask(|store| store.recover(self.id(), super::disk(&self.remote), rules, &self.folder))
    }

    /// A path as the user sees it.
    pub fn name(&self, path: &Path, is_local: bool) -> String {
        let folder = match is_local {
            true => Some(&*self.folder),
            false => self.remote.as_ref().and_then(RemoteDisk::folder),
        };
        let name = match folder.and_then(|it| path.strip_prefix(it).ok()) {
            Some(inside) if inside.as_os_str().is_empty() => Path::new("."),
            inside => inside.unwrap_or(path),
        };
        self.checkpoints.redactor.redact(&name.to_string_lossy())
    }

    /// With `or_reverted`, turns that were taken back count too.
    pub fn choose(&self, selector: &ChangeSelector, or_reverted: bool) -> Result<Chosen, Problem> {
        if !self.checkpoints.store().exists() {
            return Err(Problem::NoChanges);
        }
        self.recover()?;
        let (turns, rollbacks): (Vec<Turn>, Vec<Turn>) =
            self.ask(|it| it.turns(self.id()))?.into_iter().partition(|it| it.message.is_some());
        let files = |turn: TurnId| {
            self.ask(|it| {
                if or_reverted { it.changed_files(&[turn]) } else { it.unreverted_files(&[turn]) }
            })
        };
        let open = || turns.iter().filter(|it| or_reverted || !it.is_reverted);
        let mut chosen = Chosen { turns: Vec::new(), path: None };
        // Takes turns until `count` of them have changes that are surely theirs. One that cannot
        // be undone counts too, or the user would lose an earlier turn in its place.
        let mut take = |candidates: &mut dyn Iterator<Item = &Turn>, mut count: usize| {
            while count > 0
                && let Some(turn) = candidates.next()
            {
                let files = files(turn.id)?;
                count -= usize::from(files.iter().any(|it| !it.is_uncertain));
                chosen.turns.extend((!files.is_empty()).then_some(turn.id));
            }
            Ok::<(), Problem>(())
        };
        match selector {
            ChangeSelector::Last if open().any(|it| it.is_offered) => {
                take(&mut open().filter(|it| it.is_offered), usize::MAX)?;
            }
            ChangeSelector::Last => take(&mut open(), 1)?,
            ChangeSelector::Count(count) => take(&mut open(), *count)?,
            ChangeSelector::Since(from) => {
                take(&mut open().filter(|it| it.message >= Some(from.0)), usize::MAX)?;
            }
            ChangeSelector::Rollback(id) => {
                let is_meant = |it: &&Turn| match id {
                    Some(id) => it.id == id.0,
                    None => it.undoes.is_none() && !it.is_reverted,
                };
                take(&mut rollbacks.iter().filter(is_meant), 1)?;
            }
            ChangeSelector::Path(typed) => {
                for turn in &turns {
                    if let Some(path) = self.path_in(&files(turn.id)?, typed) {
                        return Ok(Chosen { turns: vec![turn.id], path: Some(path) });
                    }
                }
                return Err(Problem::PathUnchanged { path: typed.clone() });
            }
            ChangeSelector::Turn(id, named) if self.may_see(id.0)? => {
                let files = files(id.0)?;
                chosen.turns.extend((!files.is_empty()).then_some(id.0));
                if let Some(named) = named {
                    let unchanged = || Problem::PathUnchanged { path: named.clone() };
                    chosen.path = Some(self.path_in(&files, named).ok_or_else(unchanged)?);
                }
            }
            ChangeSelector::Turn(..) => {}
        }
        if chosen.turns.is_empty() { Err(Problem::NoChanges) } else { Ok(chosen) }
    }

    /// A branch has copies of the notes of the chat that it came from.
    fn may_see(&self, turn: TurnId) -> Result<bool, Problem> {
        let Some(owner) = self.ask(|it| it.chat_of(turn))? else { return Ok(false) };
        let budget = |id: &SessionId| self.checkpoints.database.session(id).map(|it| it.budget_id);
        Ok(budget(&SessionId(owner)).ok() == Some(budget(&self.chat.session)?))
    }

    /// The recorded path that `typed` stands for, if one of `files` is there or below it.
    fn path_in(&self, files: &[ChangedFile], typed: &str) -> Option<PathBuf> {
        let whole = self.folder.join(expand_tilde(typed));
        // The last name may be a link, which is then meant itself.
        let direct = whole.parent().zip(whole.file_name()).map(|(up, it)| real_path(up).join(it));
        let mut meant = Vec::from_iter(direct.into_iter().chain([real_path(&whole), whole]));
        if files.iter().any(|it| !it.is_local) {
            meant.extend(self.remote.as_ref().and_then(|it| Some(it.folder()?.join(typed))));
        }
        let paths = || files.iter().flat_map(|it| [Some(&it.path), it.old_path.as_ref()]).flatten();
        // A name that is not UTF-8 can only be given as it is shown.
        let shown =
            || paths().find(|it| meant.iter().any(|one| *one == Path::new(&*it.to_string_lossy())));
        meant.iter().find(|one| paths().any(|it| it.starts_with(one))).or_else(shown).cloned()
    }
}
