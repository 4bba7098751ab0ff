//! The part that `write_file` and `patch` share. A call becomes a list of changes, which the gate
//! can show, and which is applied whole or not at all.

use std::marker::PhantomData;
use std::time::Duration;

use async_trait::async_trait;
use hermes_media::{Kind, kind_of, read_notebook};
use hermes_protocol::{CallContext, CallView, Effect, FileDiff, MASK, Tool, ToolOutput, ToolScope};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use similar::{ChangeTag, TextDiff};

use crate::copied_marks::adds_cut_mark;
use crate::disk::{Disk, MAX_BYTES};
use crate::reads::{WHOLE, digest};
use crate::text::Text;
use crate::{Files, TIMEOUT};

const MAX_DIFF_BYTES: usize = 64 * 1024;
/// After this, the diff is still right but no longer the shortest.
const DIFF_TIMEOUT: Duration = Duration::from_millis(500);

/// The arguments of a tool that changes files.
#[async_trait]
pub trait ChangeRequest: DeserializeOwned + JsonSchema + Send + Sync {
    const NAME: &str;
    const DESCRIPTION: &str;

    /// The paths as the model wrote them. They are known even when no plan can be made.
    fn paths(&self) -> Vec<String>;

    async fn plan(&self, disk: Disk<'_>) -> Result<Vec<Change>, String>;
}

pub struct Change {
    pub path: String,
    /// The file that this one takes its mode and its old text from. That is the file itself, or the
    /// source of a move.
    pub template: String,
    /// Whether the change loses all that is at `path` now.
    pub discards: bool,
    /// Whether the model sent all of the new text.
    is_authored: bool,
    before: Option<Vec<u8>>,
    after: Option<Vec<u8>>,
    texts: [String; 2],
}

/// A file as it is now.
pub struct CurrentFile {
    pub path: String,
    bytes: Option<Vec<u8>>,
    /// `None` for a file that is missing or binary.
    pub text: Option<Text>,
}

impl CurrentFile {
    pub async fn at(disk: Disk<'_>, path: &str) -> Result<Self, String> {
        let path = disk.target(path).await?;
        let bytes = disk.read(&path).await?;
        Ok(Self { path, text: bytes.as_deref().and_then(Text::decode), bytes })
    }

    /// Fails if the file is missing or is not text.
    pub async fn existing_text(&self, disk: Disk<'_>) -> Result<&Text, String> {
        match (&self.text, &self.bytes) {
            (Some(text), _) => Ok(text),
            (None, Some(bytes)) if kind_of(bytes) == Kind::Text => Err(format!(
                "{} holds NUL bytes, which read_file leaves out. Change it in the terminal.",
                self.path
            )),
            (None, Some(_)) => Err(format!("{} is not a text file.", self.path)),
            (None, None) => Err(disk.missing("file", &self.path).await),
        }
    }

    /// Creates the file, or replaces its text while keeping its encoding and line endings.
    pub async fn overwrite(self, disk: Disk<'_>, content: &str) -> Result<Change, String> {
        // read_file shows the text of a PDF or a DOCX, and writing that back would destroy it.
        let text = match self.bytes {
            Some(_) => self.existing_text(disk).await?.with_content(content),
            None => Text::new(content),
        };
        Ok(Change { discards: true, is_authored: true, ..self.change_to(Some(text))? })
    }

    /// The change for the destination of a move.
    pub async fn receive_move(
        self,
        disk: Disk<'_>,
        text: Text,
        from: &Self,
    ) -> Result<Change, String> {
        if self.bytes.is_some() {
            self.existing_text(disk).await?;
        }
        let old = from.text.as_ref().map(Text::plain);
        let change = self.change_from(Some(text), old.as_deref())?;
        Ok(Change { template: from.path.clone(), discards: true, ..change })
    }

    /// The change that gives the file this text. `None` deletes it.
    pub fn change_to(self, text: Option<Text>) -> Result<Change, String> {
        self.change_from(text, None)
    }

    /// `origin` is the text that `text` was made from, unless that is this file's own.
    fn change_from(self, text: Option<Text>, origin: Option<&str>) -> Result<Change, String> {
        let refusal = |why: &str| format!("Cannot change {}: {why}.", self.path);
        let after = text.as_ref().map(Text::encode).transpose().map_err(|why| refusal(&why))?;
        let texts = [&self.text, &text].map(|it| it.as_ref().map(Text::plain).unwrap_or_default());
        let old = origin.unwrap_or(&texts[0]);
        let new = &texts[1];
        if adds_cut_mark(old, new) {
            return Err(refusal(
                "the new text has the mark of a cut, so a part is missing from it. Read that part, and leave the mark out",
            ));
        }
        if text.is_some() && read_notebook(old).is_some() && read_notebook(new).is_none() {
            return Err(refusal(
                "it would no longer be a notebook, which is JSON. Edit a cell's text with patch, mode replace",
            ));
        }
        if new.matches(MASK).count() > old.matches(MASK).count() {
            return Err(refusal(&format!(
                "{MASK} stands for a hidden secret; patch around that line"
            )));
        }
        if after.as_ref().is_some_and(|bytes| bytes.len() > MAX_BYTES) {
            return Err(refusal(&format!("it would be over {} MiB", MAX_BYTES >> 20)));
        }
        let template = self.path.clone();
        let path = self.path;
        let before = self.bytes;
        Ok(Change { path, template, discards: false, is_authored: false, before, after, texts })
    }
}

pub struct ChangeTool<R>(Files, PhantomData<R>);

impl<R> ChangeTool<R> {
    pub fn new(files: Files) -> Self {
        Self(files, PhantomData)
    }
}

impl Files {
    /// Refuses to overwrite text that the chat has not read, or cannot see. Returns, for each
    /// change, whether the chat will know all of the new text. Patching one line does not count as
    /// reading the others.
    async fn check_changes(
        &self,
        call: &CallContext,
        changes: &[Change],
    ) -> Result<Vec<bool>, String> {
        let mut read = Vec::new();
        for Change { path, before, discards, is_authored, texts, .. } in changes {
            if *is_authored {
                self.check_unnumbered(call, path, &texts[1]).await?;
            }
            let before = before.as_deref().unwrap_or_default();
            match self.check_read(call, path, before).await {
                Ok(()) => read.push(path),
                Err(why) if *discards => return Err(why),
                Err(_) => {}
            }
            // Keeping the secret is no way out, or a write could test a guess at it.
            if *discards
                && call.secrets.redact(&texts[0]) != texts[0]
                && self.own_texts.lock().await.get(path) != Some(&digest(before))
            {
                return Err(format!(
                    "{path} holds a hidden secret, which replacing the file would delete. Change \
                     the text around it with patch."
                ));
            }
        }
        Ok(changes.iter().map(|it| read.contains(&&it.template)).collect())
    }
}

impl<R: ChangeRequest> Tool for ChangeTool<R> {
    type Input = R;
    const NAME: &str = R::NAME;
    const DESCRIPTION: &str = R::DESCRIPTION;

    async fn effects(&self, request: &R, scope: ToolScope<'_>) -> Vec<Effect> {
        let disk = self.0.disk(scope);
        let mut paths = Vec::new();
        for path in request.paths() {
            // A path that cannot be resolved counts as outside the working folder, so the gate asks.
            paths.push(disk.resolve(&path).await.unwrap_or(format!("?{path}")));
        }
        let mut preview = None;
        let mut replaced = Vec::new();
        if let Ok(changes) = request.plan(disk).await {
            preview = Some(CallView::Diff { files: diffs(disk, &changes).await });
            let is_whole = |it: &&Change| it.discards || it.after.is_none();
            let whole = changes.iter().filter(is_whole).filter(|it| it.before.is_some());
            replaced.extend(whole.map(|it| it.path.clone()));
        }
        let folder = disk.resolve(".").await.unwrap_or_else(|why| why);
        vec![Effect::Writes { paths, replaced, folder, is_local: disk.is_local(), preview }]
    }

    async fn call(&self, request: R, context: &CallContext) -> Result<ToolOutput, String> {
        let disk = self.0.disk_for_call(context);
        let mut planned = None;
        let plan = async {
            let lock = self.0.lock(&context.judged_paths).await;
            let unchanged = |why| why + " Nothing was changed.";
            let changes = request.plan(disk).await.map_err(unchanged)?;
            let known = self.0.check_changes(context, &changes).await.map_err(unchanged)?;
            planned = Some((changes, known, lock));
            Ok(ToolOutput::done(""))
        };
        let unplanned = context.within(TIMEOUT, plan).await;
        let Some((changes, known, lock)) = planned else { return Ok(unplanned) };
        // Stop is ignored while writing, so that a patch is never left half applied.
        let written = tokio::time::timeout(TIMEOUT, apply_changes(disk, &changes)).await;
        written.map_err(|_| "Writing timed out. Check the files.")??;
        drop(lock);
        for (change, is_known) in changes.iter().zip(known) {
            if let Some(after) = change.after.as_ref().filter(|_| is_known) {
                self.0.record_read(context, &change.path, digest(after), vec![WHOLE]).await;
            }
            if let Some(after) = change.after.as_ref().filter(|_| change.is_authored) {
                self.0.own_texts.lock().await.insert(change.path.clone(), digest(after));
            }
        }
        let files = diffs(disk, &changes).await;
        let lines = changes.iter().zip(&files).map(|(change, diff)| {
            let verb = match (&change.before, &change.after) {
                (None, _) => "Created",
                (_, None) => "Deleted",
                _ => "Changed",
            };
            format!("{verb} {} (+{} -{})", diff.path, diff.added, diff.removed)
        });
        let summary = lines.collect::<Vec<_>>().join("\n");
        Ok(ToolOutput::done(summary).with_view(CallView::Diff { files }))
    }
}

async fn apply_changes(disk: Disk<'_>, changes: &[Change]) -> Result<(), String> {
    for (index, change) in changes.iter().enumerate() {
        let forth = [&change.before, &change.after].map(Option::as_deref);
        let Err(mut why) = disk.put(&change.path, forth, &change.template).await else { continue };
        for done in changes[..index].iter().rev() {
            let back = [&done.after, &done.before].map(Option::as_deref);
            if let Err(stuck) = disk.put(&done.path, back, &done.path).await {
                why += &format!(" An earlier file could not be put back: {stuck}");
            }
        }
        return Err(why);
    }
    Ok(())
}

async fn diffs(disk: Disk<'_>, changes: &[Change]) -> Vec<FileDiff> {
    let folder = disk.resolve(".").await.unwrap_or_default();
    let diff = |change: &Change| {
        let [before, after] = change.texts.each_ref().map(|it| disk.scope.secrets.redact(it));
        let inside = std::path::Path::new(&change.path).strip_prefix(&folder).ok();
        diff_of(inside.and_then(|it| it.to_str()).unwrap_or(&change.path), &before, &after)
    };
    changes.iter().map(diff).collect()
}

pub fn diff_of(path: &str, before: &str, after: &str) -> FileDiff {
    let diff = TextDiff::configure().timeout(DIFF_TIMEOUT).diff_lines(before, after);
    let count = |tag| diff.iter_all_changes().filter(|change| change.tag() == tag).count() as u32;
    let mut hunks = diff.unified_diff().to_string();
    let is_cut = hunks.len() > MAX_DIFF_BYTES;
    hunks.truncate(hunks.floor_char_boundary(MAX_DIFF_BYTES));
    let added = count(ChangeTag::Insert);
    let removed = count(ChangeTag::Delete);
    FileDiff { path: path.to_owned(), hunks, added, removed, is_cut }
}
