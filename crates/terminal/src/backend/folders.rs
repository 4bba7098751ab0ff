//! The folders of this machine that a container may be given.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

const WORKSPACES: &str = "workspaces";

pub struct Folders {
    /// Hermes' home folder.
    pub home: PathBuf,
    pub chat: PathBuf,
}

impl Folders {
    /// The folder that keeps `/workspace` from one container to the next.
    pub fn persistent_workspace(&self) -> Result<PathBuf, String> {
        let name = self.chat.file_name().unwrap_or_default().to_string_lossy();
        let name: String = name.chars().filter(|c| c.is_alphanumeric()).take(32).collect();
        let digest = Sha256::digest(self.chat.as_os_str().as_encoded_bytes());
        let digest = hex::encode(&digest[..6]);
        create_folder(self.home.join(WORKSPACES).join(format!("{name}-{digest}")))
    }

    pub fn empty(&self) -> Result<PathBuf, String> {
        create_folder(self.home.join(WORKSPACES).join("empty"))
    }

    /// The relative path from the chat's folder to Hermes' home, if the home is inside it.
    pub fn home_in_chat(&self) -> Option<PathBuf> {
        let home = self.home.canonicalize().ok()?;
        let chat = self.chat.canonicalize().ok()?;
        // A profile lies inside the home that has the default profile's keys.
        let root = home.parent().filter(|it| it.ends_with("profiles")).and_then(Path::parent);
        root.into_iter().chain([&*home]).find_map(|it| it.strip_prefix(&chat).ok()).map(Into::into)
    }
}

pub fn create_folder(folder: PathBuf) -> Result<PathBuf, String> {
    std::fs::create_dir_all(&folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    Ok(folder)
}
