//! Shows a local server's edit of a file as a diff, before the user allows it.
//!
//! The window asks for this itself. It is not in the question, which other programs may read.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use derive_new::new;
use hermes_config::expand_tilde;
use hermes_protocol::{AskId, EditPreview, Effect, Question, blocking};
use serde_json::{Map, Value};

use crate::{ChatContexts, ChatSecrets, Database, LiveTurns, Toolboxes};

const MAX_FILE_BYTES: u64 = 1 << 20;
/// A tool without one of these in its name may append its text, or do something else with it.
const REPLACING_WORDS: [&str; 3] = ["write", "create", "save"];

#[derive(new)]
pub struct EditPreviews {
    contexts: Arc<ChatContexts>,
    database: Arc<Database>,
    live: Arc<LiveTurns>,
    secrets: Arc<ChatSecrets>,
    toolboxes: Arc<Toolboxes>,
}

impl EditPreviews {
    /// `None` unless the question is about a call that plainly edits one file of this machine.
    pub async fn of(&self, ask: AskId) -> Option<EditPreview> {
        let (session, Question::Approval { tool, arguments, .. }) = self.live.question(ask)? else {
            return None;
        };
        let arguments: Map<String, Value> = serde_json::from_str(&arguments).ok()?;
        let folder = PathBuf::from(self.database.session(&session).ok()?.options.folder);
        let effect = self.toolboxes.of_servers(&folder).await.server_effect(&tool, &arguments);
        let Effect::CallsServer { targets, folders, is_local: true, .. } = effect else {
            return None;
        };
        let [target] = <[String; 1]>::try_from(targets).ok()?;
        let path = only_file(&target, &folders)?;
        let chat = self.contexts.of(&session, folder);
        let secrets = self.secrets.mask_for_call(&chat, std::slice::from_ref(&path)).await;
        blocking(move || {
            let before = text_at(&path)?;
            let (name, after) = edited(&before, &tool.name, &arguments)?;
            let [shown_before, shown_after] = [&before, &after].map(|it| secrets.redact(it));
            let diff = hermes_files::diff_of(&target, &shown_before, &shown_after);
            let is_whole = !diff.is_cut && diff.added + diff.removed > 0;
            Some(EditPreview { diff, covers: Vec::from_iter(is_whole.then_some(name)) })
        })
        .await
    }
}

/// We cannot know which folder a server starts from, so a relative path must fit just one file.
fn only_file(target: &str, folders: &[PathBuf]) -> Option<PathBuf> {
    let path = expand_tilde(target);
    if path.is_absolute() {
        return hermes_platform::windows_paths::share_of(&path).is_none().then_some(path);
    }
    let mut found = folders.iter().map(|it| it.join(&path)).filter(|it| it.is_file());
    found.next().filter(|_| found.next().is_none())
}

/// Empty for a file that does not exist yet.
fn text_at(path: &Path) -> Option<String> {
    match std::fs::metadata(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Some(String::new()),
        Ok(file) if file.is_file() && file.len() <= MAX_FILE_BYTES => {
            Some(std::fs::read_to_string(path).ok()?.replace("\r\n", "\n"))
        }
        _ => None,
    }
}

/// The argument that holds the change, and the file's text after it.
fn edited(before: &str, tool: &str, arguments: &Map<String, Value>) -> Option<(String, String)> {
    // Another argument, such as a mode or an offset, may change what the call means.
    let mut others =
        arguments.values().filter(|it| !matches!(it, Value::Null | Value::Bool(false)));
    if others.nth(2).is_some() {
        return None;
    }
    let replaces = REPLACING_WORDS.iter().any(|word| tool.to_lowercase().contains(word));
    arguments.iter().find_map(|(name, value)| {
        let after = match value {
            Value::String(text) if replaces && name.starts_with("content") => text.clone(),
            Value::Array(edits) => edits.iter().try_fold(before.to_owned(), replaced_once)?,
            _ => return None,
        };
        Some((name.clone(), after))
    })
}

/// `edit` is a pair such as `oldText` and `newText`.
fn replaced_once(text: String, edit: &Value) -> Option<String> {
    let pair = edit.as_object().filter(|it| it.len() == 2)?;
    let side = |start: &str| pair.iter().find(|(key, _)| key.starts_with(start))?.1.as_str();
    let (old, new) = (side("old")?, side("new")?);
    (text.matches(old).count() == 1).then(|| text.replacen(old, new, 1))
}
