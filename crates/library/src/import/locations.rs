//! Where other programs keep their files, on each system.

use std::fs;
use std::path::{Path, PathBuf};

use hermes_config::dotenv::Assignments;
use hermes_config::user_home;
use hermes_config::variables::process_environment;

/// It has no `Debug`: the environment holds secrets.
pub struct ImportLocations {
    pub user_home: PathBuf,
    /// The working folder, which counts as a project.
    pub folder: PathBuf,
    /// As [`std::env::consts::OS`] names it.
    pub system: &'static str,
    pub environment: Assignments,
}

impl ImportLocations {
    pub fn here(folder: PathBuf) -> Self {
        let system = std::env::consts::OS;
        let environment = process_environment();
        Self { user_home: user_home(), folder, system, environment }
    }

    /// The folder that a variable names.
    pub(super) fn given(&self, variable: &str) -> Option<PathBuf> {
        let value = Path::new(self.environment.get(variable).filter(|value| !value.is_empty())?);
        Some(match value.strip_prefix("~") {
            Ok(rest) => self.user_home.join(rest),
            Err(_) => self.folder.join(value),
        })
    }

    /// The folder in which desktop programs keep their settings.
    pub(super) fn settings(&self) -> PathBuf {
        let (given, usual): (_, &[&str]) = match self.system {
            "windows" => (self.given("APPDATA"), &["AppData", "Roaming"]),
            "macos" => (None, &["Library", "Application Support"]),
            _ => (self.given("XDG_CONFIG_HOME"), &[".config"]),
        };
        given.unwrap_or_else(|| below(&self.user_home, usual))
    }

    /// The private copies of [`Self::settings`] that packaged Windows programs see.
    pub(super) fn packaged_settings(&self, package_prefix: &str) -> Vec<PathBuf> {
        if self.system != "windows" {
            return Vec::new();
        }
        let local = self.given("LOCALAPPDATA");
        let local = local.unwrap_or_else(|| below(&self.user_home, &["AppData", "Local"]));
        let is_its_own = |package: &PathBuf| {
            package.file_name().is_some_and(|it| it.to_string_lossy().starts_with(package_prefix))
        };
        let packages = children(&local.join("Packages")).into_iter().filter(is_its_own);
        packages.map(|package| below(&package, &["LocalCache", "Roaming"])).collect()
    }
}

pub(super) fn below(folder: &Path, names: &[&str]) -> PathBuf {
    names.iter().fold(folder.to_owned(), |path, name| path.join(name))
}

/// In order of name.
pub(super) fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
