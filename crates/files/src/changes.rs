//! What `write_file` and `patch` share: a plan that the gate can show, carried out whole or not at all.

use std::marker::PhantomData;
use std::time::Duration;

use async_trait::async_trait;
use hermes_protocol::{
    BuiltIn, CallContext, CallView, Effect, FileDiff, MASK, Place, ToolOutput, ToolSpec,
    arguments_as,
};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use similar::{ChangeTag, TextDiff};
use tokio::sync::Mutex;

use crate::disk::{Disk, MOST_BYTES};
use crate::text::Text;
use crate::{Files, TIME_LIMIT};

const DIFF_BYTES: usize = 64 * 1024;
/// After this, the diff is still right but no longer the shortest.
const DIFF_PATIENCE: Duration = Duration::from_millis(500);

/// Chats and sub-agents may edit one file, and each must plan from what the last one wrote.
static ONE_AT_A_TIME: Mutex<()> = Mutex::const_new(());

/// The arguments of a tool that changes files.
#[async_trait]
pub trait Request: DeserializeOwned + Send + Sync {
    /// Whether it edits by text that the model has seen, which never includes a secret.
    const KEEPS_SECRETS: bool;

    fn spec() -> ToolSpec;

    /// As written. They are known even when no plan can be made.
    fn paths(&self) -> Vec<String>;

    async fn plan(&self, disk: Disk<'_>) -> Result<Vec<Change>, String>;
}

pub struct Change {
    pub path: String,
    /// The file whose mode it gets: itself, unless it is moved.
    pub like: String,
    before: Option<Vec<u8>>,
    after: Option<Vec<u8>>,
    texts: [String; 2],
}

/// A file as it is now.
pub struct Found {
    pub path: String,
    bytes: Option<Vec<u8>>,
    /// `None` for a file that is missing or binary.
    pub text: Option<Text>,
}

impl Found {
    pub async fn at(disk: Disk<'_>, path: &str) -> Result<Self, String> {
        let path = disk.resolve(path).await?;
        let bytes = disk.read(&path).await?;
        Ok(Self { path, text: bytes.as_deref().and_then(Text::decode), bytes })
    }

    pub fn exists(&self) -> bool {
        self.bytes.is_some()
    }

    pub fn existing_text(&self) -> Result<&Text, String> {
        self.text.as_ref().ok_or_else(|| match self.exists() {
            true => format!("{} is not a text file.", self.path),
            false => format!("There is no file {}.", self.path),
        })
    }

    /// `None` deletes it.
    pub fn becomes(self, text: Option<Text>) -> Result<Change, String> {
        let refusal = |why: &str| format!("Cannot change {}: {why}.", self.path);
        let after = text.as_ref().map(Text::encode).transpose().map_err(|why| refusal(&why))?;
        let texts = [&self.text, &text].map(|it| it.as_ref().map(Text::plain).unwrap_or_default());
        if texts[1].matches(MASK).count() > texts[0].matches(MASK).count() {
            return Err(refusal(&format!(
                "{MASK} stands for a hidden secret; patch around that line"
            )));
        }
        if after.as_ref().is_some_and(|bytes| bytes.len() > MOST_BYTES) {
            return Err(refusal(&format!("it would be over {} MiB", MOST_BYTES >> 20)));
        }
        Ok(Change { like: self.path.clone(), path: self.path, before: self.bytes, after, texts })
    }
}

pub struct Changing<R>(Files, PhantomData<R>);

impl<R> Changing<R> {
    pub fn new(files: Files) -> Self {
        Self(files, PhantomData)
    }

    async fn diffs(&self, disk: Disk<'_>, changes: &[Change]) -> Vec<FileDiff> {
        let folder = disk.resolve(".").await.unwrap_or_default();
        let diff = |change: &Change| {
            let [before, after] = change.texts.each_ref().map(|it| self.0.secrets.redact(it));
            let inside = std::path::Path::new(&change.path).strip_prefix(&folder).ok();
            diff_of(inside.and_then(|it| it.to_str()).unwrap_or(&change.path), &before, &after)
        };
        changes.iter().map(diff).collect()
    }
}

#[async_trait]
impl<R: Request> BuiltIn for Changing<R> {
    fn spec(&self) -> ToolSpec {
        R::spec()
    }

    fn is_read_only(&self) -> bool {
        false
    }

    async fn effects(&self, arguments: &Map<String, Value>, place: Place<'_>) -> Vec<Effect> {
        let Ok(request) = arguments_as::<R>(arguments) else { return Vec::new() };
        let (disk, mut paths) = (self.0.disk(place), Vec::new());
        for path in request.paths() {
            // What cannot be placed is not inside the working folder, and so it asks.
            paths.push(disk.resolve(&path).await.unwrap_or(format!("?{path}")));
        }
        let (mut preview, mut replaced) = (None, Vec::new());
        if let Ok(changes) = request.plan(disk).await {
            preview = Some(CallView::Diff { files: self.diffs(disk, &changes).await });
            let is_whole = |it: &&Change| !R::KEEPS_SECRETS || it.after.is_none();
            let whole = changes.iter().filter(is_whole).filter(|it| it.before.is_some());
            replaced.extend(whole.map(|it| it.path.clone()));
        }
        let folder = disk.resolve(".").await.unwrap_or_else(|why| why);
        vec![Effect::Writes { paths, replaced, folder, is_local: disk.is_local(), preview }]
    }

    async fn call(&self, arguments: Map<String, Value>, context: &CallContext) -> ToolOutput {
        let (disk, mut planned) = (self.0.disk(context.place()), None);
        let plan = async {
            let (request, turn) = (arguments_as::<R>(&arguments)?, ONE_AT_A_TIME.lock().await);
            let changes = request.plan(disk).await.map_err(|why| why + " Nothing was changed.")?;
            let secrets = |side: usize| -> usize {
                changes
                    .iter()
                    .map(|it| self.0.secrets.redact(&it.texts[side]).matches(MASK).count())
                    .sum()
            };
            // A secret that is cut in two is neither masked nor usable any more.
            if R::KEEPS_SECRETS && secrets(1) < secrets(0) {
                return Err(
                    "This would change or delete a hidden secret. Nothing was changed.".to_owned()
                );
            }
            planned = Some((changes, turn));
            Ok(ToolOutput::done(""))
        };
        let unplanned = context.within(TIME_LIMIT, plan).await;
        let Some((changes, _turn)) = planned else { return unplanned };
        // Stop does not come between the files of one patch.
        let written = tokio::time::timeout(TIME_LIMIT, carry_out(disk, &changes)).await;
        if let Err(why) = written.unwrap_or(Err("Writing timed out. Check the files.".to_owned())) {
            return ToolOutput::failed(why);
        }
        let files = self.diffs(disk, &changes).await;
        let lines = changes.iter().zip(&files).map(|(change, diff)| {
            let verb = match (&change.before, &change.after) {
                (None, _) => "Created",
                (_, None) => "Deleted",
                _ => "Changed",
            };
            format!("{verb} {} (+{} -{})", diff.path, diff.added, diff.removed)
        });
        ToolOutput::done(lines.collect::<Vec<_>>().join("\n")).with_view(CallView::Diff { files })
    }
}

async fn carry_out(disk: Disk<'_>, changes: &[Change]) -> Result<(), String> {
    for (index, change) in changes.iter().enumerate() {
        let Err(mut why) = disk.put(&change.path, change.after.as_deref(), &change.like).await
        else {
            continue;
        };
        for done in changes[..index].iter().rev() {
            if let Err(stuck) = disk.put(&done.path, done.before.as_deref(), &done.path).await {
                why += &format!(" An earlier file could not be put back: {stuck}");
            }
        }
        return Err(why);
    }
    Ok(())
}

fn diff_of(path: &str, before: &str, after: &str) -> FileDiff {
    let diff = TextDiff::configure().timeout(DIFF_PATIENCE).diff_lines(before, after);
    let count = |tag| diff.iter_all_changes().filter(|change| change.tag() == tag).count() as u32;
    let mut hunks = diff.unified_diff().to_string();
    let is_cut = hunks.len() > DIFF_BYTES;
    hunks.truncate(hunks.floor_char_boundary(DIFF_BYTES));
    let (added, removed) = (count(ChangeTag::Insert), count(ChangeTag::Delete));
    FileDiff { path: path.to_owned(), hunks, added, removed, is_cut }
}
