use std::env;
use std::path::{Path, PathBuf};

use hermes_platform::fs::create_private_folder;
use hermes_protocol::{Expected, Problem};

use crate::text_file::{TextFile, unwritable};
use crate::{Result, invalid};

/// The folder inside a home that holds the checkouts of catalog entries.
pub const INSTALLS: &str = "mcp-installs";

/// The folder that holds `config.yaml`, `.env` and the chats.
#[derive(Clone, Debug)]
pub struct Home {
    path: PathBuf,
    profile: Option<String>,
}

impl Home {
    /// The home that `HERMES_HOME`, `-p NAME` and `active_profile` choose.
    pub fn locate(profile: Option<&str>) -> Result<Self> {
        Self::locate_from(&base_folder(), profile)
    }

    /// Like [`Home::locate`], with `base` in the place of `HERMES_HOME`.
    pub fn locate_from(base: &Path, profile: Option<&str>) -> Result<Self> {
        let home = Self::choose(base, profile)?;
        match &home.profile {
            Some(name) if !home.path.is_dir() => {
                Err(Problem::ProfileUnknown { name: name.clone() })
            }
            _ => Ok(home),
        }
    }

    /// Like [`Home::locate`], but makes the folder.
    pub fn create(profile: Option<&str>) -> Result<Self> {
        let home = Self::choose(&base_folder(), profile)?;
        home.ensure()?;
        Ok(home)
    }

    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), profile: None }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The folder that holds every profile.
    pub fn root(&self) -> &Path {
        split_profile(&self.path).0
    }

    pub fn profile(&self) -> Option<&str> {
        self.profile.as_deref()
    }

    pub fn config_path(&self) -> PathBuf {
        self.path.join("config.yaml")
    }

    pub fn env_path(&self) -> PathBuf {
        self.path.join(".env")
    }

    /// Makes the folder, for its owner alone, unless it is there.
    pub fn ensure(&self) -> Result<()> {
        create_private_folder(&self.path).map_err(|error| unwritable(&self.path, error))
    }

    fn choose(base: &Path, profile: Option<&str>) -> Result<Self> {
        let (root, implied) = split_profile(base);
        let name = match profile.or(implied) {
            Some(name) => name.trim().to_lowercase(),
            None => TextFile::read(&root.join("active_profile"))?.text.trim().to_lowercase(),
        };
        if name == "default" || (name.is_empty() && profile.is_none()) {
            return Ok(Self::at(root));
        }
        if !is_profile_name(&name) {
            return Err(invalid("profile", Expected::ProfileName));
        }
        Ok(Self { path: root.join("profiles").join(&name), profile: Some(name) })
    }
}

/// `HERMES_HOME` may name a profile's own folder.
fn split_profile(base: &Path) -> (&Path, Option<&str>) {
    let name = base.file_name().and_then(|name| name.to_str()).filter(|name| is_profile_name(name));
    let root = base.parent().filter(|parent| parent.ends_with("profiles")).and_then(Path::parent);
    match (root, name) {
        (Some(root), Some(name)) => (root, Some(name)),
        _ => (base, None),
    }
}

fn is_profile_name(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    name.len() <= 64
        && name.starts_with(is_plain)
        && name.chars().all(|c| is_plain(c) || c == '_' || c == '-')
}

fn base_folder() -> PathBuf {
    let given = |name| env::var_os(name).filter(|value| !value.is_empty());
    let folder = match given("HERMES_HOME") {
        Some(value) => value.to_str().map_or_else(|| PathBuf::from(&value), expand_tilde),
        None if cfg!(windows) => given("LOCALAPPDATA")
            .map_or_else(|| user_home().join("AppData").join("Local"), PathBuf::from)
            .join("hermes"),
        None => user_home().join(".hermes"),
    };
    std::path::absolute(&folder).unwrap_or(folder)
}

pub fn user_home() -> PathBuf {
    env::home_dir().unwrap_or_else(|| PathBuf::from("."))
}

/// Replaces a leading `~` or `~/` with the user's home folder.
pub fn expand_tilde(text: &str) -> PathBuf {
    match text.strip_prefix('~') {
        Some("") => user_home(),
        Some(rest) if rest.starts_with(std::path::is_separator) => {
            user_home().join(rest.trim_start_matches(std::path::is_separator))
        }
        _ => PathBuf::from(text),
    }
}
