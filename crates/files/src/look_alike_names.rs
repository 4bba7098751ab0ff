//! Finds the file that was meant, where a name differs only by characters that look alike.

use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::disk::Disk;
use crate::patch::plain_character;
use crate::real_path;

impl Disk<'_> {
    /// The error for a path where no `kind` of thing exists, with a hint.
    pub async fn missing(&self, kind: &str, path: &str) -> String {
        let hint = match self.look_alike_path(Path::new(path)).await.filter(|near| near != path) {
            Some(near) => format!(" This one looks like it: {}", escaped(&near)),
            None if self.is_in_shared_tmp(Path::new(path)) => {
                " A confined command has a /tmp of its own: read what it wrote there with `cat` \
                 in the terminal."
                    .to_owned()
            }
            None => " search_files finds files by name.".to_owned(),
        };
        format!("There is no {kind} {path}.{hint}")
    }

    fn is_in_shared_tmp(&self, path: &Path) -> bool {
        cfg!(target_os = "linux")
            && self.is_local()
            && path.starts_with("/tmp")
            && !path.starts_with(real_path(self.scope.folder))
    }

    async fn look_alike_path(&self, path: &Path) -> Option<String> {
        let mut ancestors = path.ancestors().skip(1);
        let (start, mut names) = loop {
            let folder = ancestors.next()?;
            if let Some(names) = self.list(folder.to_str()?).await {
                break (folder, names);
            }
        };
        let mut near = PathBuf::from(start);
        let mut wanted = path.strip_prefix(start).ok()?.iter().peekable();
        while let Some(name) = wanted.next() {
            let name = normalize_look_alikes(name.to_str()?).to_lowercase();
            near.push(names.iter().find(|it| normalize_look_alikes(it).to_lowercase() == name)?);
            if wanted.peek().is_some() {
                names = self.list(near.to_str()?).await?;
            }
        }
        near.into_os_string().into_string().ok()
    }
}

pub fn normalize_look_alikes(name: &str) -> String {
    name.nfkc().map(plain_character).collect()
}

/// Escapes look-alike characters, since a model tends to turn them into plain ones as it copies.
fn escaped(path: &str) -> String {
    let escape = |c: char| match c {
        _ if c.is_ascii() || c.is_alphanumeric() || c > '\u{ffff}' => c.to_string(),
        _ => format!("\\u{:04x}", u32::from(c)),
    };
    serde_json::Value::from(path).to_string().chars().map(escape).collect()
}
