//! Every secret that a project's files have held since the program started.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use hermes_config::read_named_file;
use hermes_secrets::{FileSecret, Redactor, ResultMask, SecretFile};
use hermes_store::Reveal;

use super::search::settled_time;

const MAX_FILE_KIB: u64 = 1024;
const MAX_KEPT_MASKS: usize = 8;

#[derive(Default)]
pub struct Values {
    files: HashMap<PathBuf, File>,
    /// Masks are slow to build, so they are cached, by the secrets that they leave visible.
    masks: Vec<(Vec<FileSecret>, Arc<ResultMask>)>,
}

#[derive(Default)]
struct File {
    /// Its length and its time when it was last read.
    stamp: Option<(u64, SystemTime)>,
    secrets: BTreeSet<FileSecret>,
}

impl Values {
    /// Reads it only if it has changed.
    pub fn read(&mut self, path: &Path) {
        let Ok(metadata) = fs::metadata(path) else { return };
        let stamp = settled_time(&metadata).map(|time| (metadata.len(), time));
        if stamp.is_some() && self.files.get(path).is_some_and(|file| file.stamp == stamp) {
            return;
        }
        if let Some(text) = read_text(path) {
            self.learn(path, kind_of(path).unwrap_or(SecretFile::Other), &text);
            self.files.entry(path.to_owned()).or_default().stamp = stamp;
        }
    }

    pub fn learn(&mut self, path: &Path, kind: SecretFile, text: &str) {
        let known = &mut self.files.entry(path.to_owned()).or_default().secrets;
        let before = known.len();
        known.extend(kind.find_secrets(text, hermes_config::dotenv::values));
        if known.len() > before {
            self.masks.clear();
        }
    }

    /// With an empty `name`, all of the file's.
    pub fn of(&self, path: &Path, name: &str) -> Vec<FileSecret> {
        let all = self.files.get(path).into_iter().flat_map(|file| &file.secrets);
        all.filter(|secret| name.is_empty() || secret.name == name).cloned().collect()
    }

    pub fn mask(
        &mut self,
        own: &Redactor,
        reveals: &[Reveal],
        template: Option<&str>,
    ) -> Arc<ResultMask> {
        let mut shown = Vec::new();
        for Reveal { path, name } in reveals {
            self.read(Path::new(path));
            shown.extend(self.of(Path::new(path), name));
        }
        let all = || self.files.values().flat_map(|file| &file.secrets);
        if let Some(template) = template {
            shown.extend(all().filter(|secret| secret.is_in_template(template)).cloned());
        }
        if let Some((_, mask)) = self.masks.iter().find(|(kept, _)| *kept == shown) {
            return mask.clone();
        }
        let all: Vec<FileSecret> = all().cloned().collect();
        let mask = Arc::new(ResultMask::new(own.clone(), &all, &shown));
        self.masks.truncate(MAX_KEPT_MASKS - 1);
        self.masks.insert(0, (shown, mask.clone()));
        mask
    }
}

pub fn kind_of(path: &Path) -> Option<SecretFile> {
    SecretFile::named(&path.file_name()?.to_string_lossy())
}

/// `None` if it is too large, or no regular file.
pub fn read_text(path: &Path) -> Option<String> {
    let bytes = read_named_file(path, MAX_FILE_KIB).ok()?;
    Some(hermes_platform::text::decode(&bytes, None).text.into_owned())
}
