//! Files that a command has made, kept in Hermes' home until the user decides.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use hermes_platform::real_paths::real_path;
use hermes_protocol::{
    CallView, ChatContext, FileDiff, HeldChange, HeldKind, LogError, Problem, Redact,
};
use hermes_store::{HeldAction, HeldBody};

use super::HeldChanges;
use crate::checkpoints::Scope;

const FOLDER: &str = "held";
const MAX_PREVIEW_BYTES: u64 = 16 * 1024;
const MAX_PREVIEWS: usize = 20;

impl HeldChanges {
    /// Takes the files out of the working folder. What cannot be kept is deleted all the same,
    /// since it must not stay there.
    pub(crate) async fn hold_files(
        &self,
        chat: &ChatContext,
        files: Vec<PathBuf>,
    ) -> Option<HeldChange> {
        let paths: Vec<String> = files.iter().map(|it| it.display().to_string()).collect();
        let secrets = self.secrets.mask_for_call(chat, &[]).await;
        let diffs = files.iter().take(MAX_PREVIEWS).filter_map(|it| preview_of(it, &*secrets));
        let preview = Some(CallView::Diff { files: diffs.collect() });
        // The removal is recorded, so that the turn's changes do not list these files.
        let recording = self
            .checkpoints
            .record(chat, Scope::Files { paths: paths.clone(), is_local: true })
            .await;
        let parent = self.config.home.path().join(FOLDER);
        let kept = fs::create_dir_all(&parent).and_then(|()| tempfile::tempdir_in(&parent));
        let kept = kept.map(tempfile::TempDir::keep).ok();
        for (index, file) in files.iter().enumerate() {
            let is_kept = kept
                .as_ref()
                .is_some_and(|it| move_file(file, &it.join(index.to_string())).is_ok());
            if !is_kept {
                remove_from_locked(file);
            }
        }
        if let Ok(recording) = recording {
            recording.finish().await;
        }
        let action = HeldAction::Files { folder: kept?.file_name()?.to_str()?.to_owned() };
        let id =
            self.keep(chat, &HeldBody { kind: HeldKind::File, paths, preview, action }).ok()?;
        self.list().ok()?.into_iter().find(|it| it.id == id)
    }

    pub(super) fn settle_files(
        &self,
        folder: &str,
        paths: &[String],
        applies: bool,
    ) -> Result<(), Problem> {
        let folder = self.config.home.path().join(FOLDER).join(folder);
        let pairs = paths
            .iter()
            .enumerate()
            .map(|(index, it)| (folder.join(index.to_string()), Path::new(it)));
        let pairs: Vec<_> =
            pairs.filter(|(kept, _)| applies && kept.symlink_metadata().is_ok()).collect();
        let is_taken = |path: &&Path| path.symlink_metadata().is_ok() || real_path(path) != **path;
        if let Some(path) = pairs.iter().map(|(_, path)| *path).find(is_taken) {
            let detail = format!("something else is at {} now", path.display());
            return Err(Problem::HeldOutdated { detail });
        }
        self.note_allowed(&Vec::from_iter(pairs.iter().map(|(_, path)| path.to_path_buf())));
        for (kept, path) in &pairs {
            let made = path.parent().map_or(Ok(()), fs::create_dir_all);
            made.and_then(|()| move_file(kept, path))
                .map_err(|it| Problem::unwritable(path, &it))?;
        }
        // A link is known by its target, which it has only now.
        self.note_allowed(&Vec::from_iter(pairs.iter().map(|(_, path)| path.to_path_buf())));
        match fs::remove_dir_all(&folder) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(Problem::unwritable(&folder, &error))
            }
            _ => Ok(()),
        }
    }
}

/// Also from one disk to another. A link is moved, and never followed.
fn move_file(from: &Path, to: &Path) -> io::Result<()> {
    if fs::rename(from, to).is_ok() {
        return Ok(());
    }
    match fs::read_link(from) {
        #[cfg(unix)]
        Ok(target) => std::os::unix::fs::symlink(target, to)?,
        _ if from.is_file() => drop(fs::copy(from, to)?),
        _ => return Err(io::ErrorKind::Unsupported.into()),
    }
    remove_from_locked(from);
    Ok(())
}

/// The command may have made the file's folder read-only, to keep it there.
fn remove_from_locked(file: &Path) {
    let Some(folder) = file.parent().filter(|_| fs::remove_file(file).is_err()) else { return };
    #[cfg(unix)]
    fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))
        .log_error("open a folder that a command has locked");
    fs::remove_file(folder.join(file.file_name().unwrap_or_default()))
        .log_error("take away a file that a command has made");
}

fn preview_of(file: &Path, secrets: &dyn Redact) -> Option<FileDiff> {
    let mut bytes = Vec::new();
    let kind = fs::symlink_metadata(file).ok()?;
    match fs::read_link(file) {
        Ok(target) => bytes.extend(format!("a link to {}", target.display()).bytes()),
        Err(_) if kind.is_file() => {
            fs::File::open(file).ok()?.take(MAX_PREVIEW_BYTES).read_to_end(&mut bytes).ok()?;
        }
        Err(_) => return None,
    }
    let text = secrets.redact(&hermes_platform::text::decode(&bytes, None).text);
    let added = text.lines().count() as u32;
    let lines: String = text.lines().map(|line| format!("+{line}\n")).collect();
    Some(FileDiff {
        path: file.display().to_string(),
        hunks: format!("@@ -0,0 +1,{added} @@\n{lines}"),
        added,
        removed: 0,
        is_cut: kind.len() > MAX_PREVIEW_BYTES,
    })
}
