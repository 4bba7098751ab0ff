//! The diff of recorded turns, with secrets masked on both sides.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use hermes_checkpoints::{ChangedFile as Recorded, State, Version};
use hermes_protocol::{
    ChangeKind, ChangedFile, CheckpointId, ContentKind, FileDiff, Problem, Redact, SessionId,
    TurnDiff, blocking,
};
use similar::{ChangeTag, TextDiff};

use super::Checkpoints;
use super::selection::{ChangeSelector, History};

/// After this the diff is still right, but may be longer than it need be.
const TIMEOUT: Duration = Duration::from_millis(500);
const MAX_FILE_DIFF_BYTES: usize = 256 << 10;
const MAX_DIFF_BYTES: usize = 4 << 20;
const FILES_PER_BATCH: usize = 32;

impl Checkpoints {
    pub(crate) async fn diff(
        self: &Arc<Self>,
        id: &SessionId,
        selector: ChangeSelector,
    ) -> Result<TurnDiff, Problem> {
        let history = self.history_of(id).await?;
        let (history, chosen, mut files) = blocking(move || {
            let or_reverted = matches!(selector, ChangeSelector::Turn(..));
            let chosen = match history.choose(&selector, or_reverted) {
                Err(Problem::NoChanges | Problem::PathUnchanged { .. }) => {
                    history.choose(&selector, true)?
                }
                chosen => chosen?,
            };
            let files = history.ask(|it| it.changed_files(&chosen.turns))?;
            history.learn_secrets(&files)?;
            Ok::<_, Problem>((history, chosen, files))
        })
        .await?;
        if let Some(named) = &chosen.path {
            files.retain(|it| it.old_path.iter().chain([&it.path]).any(|it| it.starts_with(named)));
        }
        if files.is_empty() {
            return Err(Problem::NoChanges);
        }
        let local = files.iter().filter(|it| it.is_local);
        let paths: Vec<PathBuf> = local.map(|it| it.path.clone()).collect();
        let secrets = self.secrets.mask_for_call(&history.chat, &paths).await;
        let files = blocking(move || history.diffs(&files, &*secrets)).await?;
        Ok(TurnDiff { turns: chosen.turns.into_iter().map(CheckpointId).collect(), files })
    }
}

impl History {
    /// A value that a `.env` once had may be on disk no more, and may have been copied elsewhere.
    fn learn_secrets(&self, files: &[Recorded]) -> Result<(), Problem> {
        for batch in files.chunks(FILES_PER_BATCH) {
            let versions: Vec<Version> =
                self.ask(|store| batch.iter().map(|it| store.versions(it)).collect())?;
            let mut texts = Vec::new();
            for (file, Version { before, after }) in batch.iter().zip(&versions) {
                let sides =
                    [(file.old_path.as_ref().unwrap_or(&file.path), before), (&file.path, after)];
                texts.extend(sides.into_iter().filter_map(|(path, it)| Some((path, text_of(it)?))));
            }
            let texts: Vec<_> =
                texts.iter().map(|(path, text)| (path.as_path(), &**text)).collect();
            self.checkpoints.secrets.mask_knowing(&self.chat.session, &texts);
        }
        Ok(())
    }

    fn diffs(&self, files: &[Recorded], secrets: &dyn Redact) -> Result<Vec<ChangedFile>, Problem> {
        // A path may have been denied since it was recorded.
        let is_private = self.checkpoints.config.private_paths(&self.folder);
        let mut room = MAX_DIFF_BYTES;
        let diff = |file: &Recorded| {
            let is_hidden =
                is_private(&file.path) || file.before.reason().or(file.after.reason()).is_some();
            let version = self.ask(|it| it.versions(file))?;
            let texts = texts_of(&version).filter(|_| !is_hidden);
            let mut diff = FileDiff {
                path: self.name(&file.path, file.is_local),
                hunks: String::new(),
                added: 0,
                removed: 0,
                is_cut: false,
            };
            if let Some(texts) = &texts {
                let [before, after] = texts.each_ref().map(|it| secrets.redact(it));
                let lines = TextDiff::configure().timeout(TIMEOUT).diff_lines(&before, &after);
                diff.hunks = lines.unified_diff().to_string().replace("\r\n", "\n");
                let end = diff.hunks.floor_char_boundary(room.min(MAX_FILE_DIFF_BYTES));
                (diff.is_cut, room) = (end < diff.hunks.len(), room - end);
                diff.hunks.truncate(end);
                (diff.added, diff.removed) = line_counts(&version);
            }
            Ok(ChangedFile {
                path: file.path.to_string_lossy().into_owned(),
                is_local: file.is_local,
                diff,
                change: change_of(file),
                content: if is_hidden {
                    ContentKind::Unrecorded
                } else {
                    content_of(file, texts.is_some())
                },
                old_name: file.old_path.as_ref().map(|it| self.name(it, file.is_local)),
                modes: modes_of(file),
                is_uncertain: file.is_uncertain,
                is_reverted: file.is_reverted,
            })
        };
        files.iter().map(diff).collect()
    }
}

/// The lines that were added, and those that were removed.
pub fn line_counts(version: &Version) -> (u32, u32) {
    let Some([before, after]) = texts_of(version) else { return (0, 0) };
    let lines = TextDiff::configure().timeout(TIMEOUT).diff_lines(&*before, &*after);
    let count = |tag| lines.iter_all_changes().filter(|it| it.tag() == tag).count() as u32;
    (count(ChangeTag::Insert), count(ChangeTag::Delete))
}

/// `None` if either side is binary.
fn texts_of(version: &Version) -> Option<[Cow<'_, str>; 2]> {
    Some([text_of(&version.before)?, text_of(&version.after)?])
}

fn text_of(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let is_binary = bytes.contains(&0) && hermes_platform::text::Encoding::for_bom(bytes).is_none();
    (!is_binary).then(|| hermes_platform::text::decode(bytes, None).text)
}

fn change_of(file: &Recorded) -> ChangeKind {
    match (file.before, file.after) {
        _ if file.old_path.is_some() => ChangeKind::Renamed,
        (State::Absent, _) => ChangeKind::Added,
        (_, State::Absent) => ChangeKind::Deleted,
        _ => ChangeKind::Modified,
    }
}

fn content_of(file: &Recorded, is_text: bool) -> ContentKind {
    match if file.after == State::Absent { file.before } else { file.after } {
        State::Folder { .. } => ContentKind::Folder,
        State::Link { .. } => ContentKind::Link,
        _ if is_text => ContentKind::Text,
        _ => ContentKind::Binary,
    }
}

fn modes_of(file: &Recorded) -> Option<(u32, u32)> {
    match (file.before, file.after) {
        (State::File { mode: old, .. }, State::File { mode: new, .. })
        | (State::Folder { mode: old }, State::Folder { mode: new }) => {
            (old != new).then_some((old, new))
        }
        _ => None,
    }
}
