//! `patch`

mod envelope;
mod matching;
mod notebook;

use std::path::Path;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use crate::changes::{Change, ChangeRequest, CurrentFile};
use crate::disk::Disk;
use crate::masked;
use crate::text::without_crlf;
use envelope::{Action, Line, Section};
pub use matching::{Edits, plain_character};

#[derive(Deserialize, JsonSchema)]
pub struct Patch {
    #[schemars(required)]
    mode: Option<Mode>,
    path: Option<String>,
    old_string: Option<String>,
    new_string: Option<String>,
    replace_all: Option<bool>,
    patch: Option<String>,
}

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Replace,
    Patch,
}

impl Patch {
    fn envelope(&self) -> Option<&str> {
        let is_implied = self.mode.is_none() && self.old_string.is_none() && self.patch.is_some();
        (self.mode == Some(Mode::Patch) || is_implied)
            .then(|| self.patch.as_deref().unwrap_or_default())
    }
}

#[async_trait]
impl ChangeRequest for Patch {
    const NAME: &str = "patch";
    const DESCRIPTION: &str = "Edits files. Mode replace: `old_string` must occur once in `path`, unless \
        `replace_all`. Mode patch: `patch` is *** Begin Patch, then sections *** Update File: PATH \
        (hunks that start with @@, lines with a space, - or +), *** Add File: PATH or \
        *** Delete File: PATH, then *** End Patch.";

    fn paths(&self) -> Vec<String> {
        match self.envelope() {
            Some(text) => envelope::parse(text).iter().flatten().flat_map(Section::paths).collect(),
            None => self.path.iter().cloned().collect(),
        }
    }

    async fn plan(&self, disk: Disk<'_>) -> Result<Vec<Change>, String> {
        if let Some(text) = self.envelope() {
            return plan_sections(disk, envelope::parse(text)?).await;
        }
        let (Some(path), Some(old), Some(new)) = (&self.path, &self.old_string, &self.new_string)
        else {
            return Err("Mode replace needs `path`, `old_string` and `new_string`.".to_owned());
        };
        let found = CurrentFile::at(disk, path).await?;
        let old = without_crlf(old);
        let new = without_crlf(new);
        let all = self.replace_all.unwrap_or(false);
        let edited =
            masked::edit(found.existing_text(disk).await?, &**disk.scope.secrets, |text| {
                let (old, new) = notebook::as_saved(text, &old, &new).unwrap_or((old, new));
                matching::replacements(text, &as_spelled_in(text, &old), &new, all)
            })?;
        Ok(vec![found.change_to(Some(edited))?])
    }
}

async fn plan_sections(disk: Disk<'_>, sections: Vec<Section>) -> Result<Vec<Change>, String> {
    let mut changes = Vec::new();
    let secrets = &**disk.scope.secrets;
    for Section { path, action } in sections {
        let found = CurrentFile::at(disk, &path).await?;
        let leaves = matches!(action, Action::Delete | Action::Update { moved_to: Some(_), .. });
        if leaves && is_link(disk, &path, &found).await? {
            return Err(format!("{path} is a link. Delete or move it in the terminal."));
        }
        match action {
            Action::Add { content } => changes.push(found.overwrite(disk, &content).await?),
            Action::Delete => {
                let text = found.existing_text(disk).await?.plain();
                if secrets.redact(&text) != text {
                    return Err(format!(
                        "{path} holds a hidden secret. Delete it in the terminal."
                    ));
                }
                let mut deletion = found.change_to(None)?;
                deletion.discards = true;
                changes.push(deletion);
            }
            Action::Update { mut hunks, moved_to } => {
                let text = found.existing_text(disk).await?;
                let edited = masked::edit(text, secrets, |text| {
                    for line in hunks.iter_mut().flat_map(|hunk| &mut hunk.lines) {
                        if let Line::Kept(old) | Line::Removed(old) = line {
                            *old = as_spelled_in(text, old);
                        }
                    }
                    matching::of_hunks(text, &hunks)
                });
                let edited = edited.map_err(|why| format!("{path}: {why}"))?;
                let Some(target) = moved_to else {
                    changes.push(found.change_to(Some(edited))?);
                    continue;
                };
                let target = CurrentFile::at(disk, &target).await?;
                changes.push(target.receive_move(disk, edited, &found).await?);
                changes.push(found.change_to(None)?);
            }
        }
    }
    for (index, change) in changes.iter().enumerate() {
        if changes[..index].iter().any(|earlier| earlier.path == change.path) {
            return Err(format!(
                "The patch names {} twice. Put its hunks in one section.",
                change.path
            ));
        }
    }
    Ok(changes)
}

/// `ü` is one character or two. A model sends one, and macOS often saves two.
fn as_spelled_in(text: &str, old: &str) -> String {
    let split: String = old.nfd().collect();
    let is_saved_split = split != old && !text.contains(old) && text.contains(&split);
    if is_saved_split { split } else { old.to_owned() }
}

/// Paths are followed through links, so deleting one would delete the file behind it.
async fn is_link(disk: Disk<'_>, written: &str, found: &CurrentFile) -> Result<bool, String> {
    let written = Path::new(written);
    let folder = disk.resolve(&written.with_file_name(".").to_string_lossy()).await?;
    Ok(Path::new(&folder).join(written.file_name().unwrap_or_default()) != Path::new(&found.path))
}
