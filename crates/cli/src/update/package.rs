//! The file that upgrades a package, and the commands that install it.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use hermes_protocol::Problem;

use super::installation::Package;
use super::plan::Step;
use crate::{Failure, Outcome};

impl Package {
    pub fn describe(&self) -> String {
        match self {
            Self::Deb { name } => format!("the package {name}"),
            Self::AppImage { file } => format!("the AppImage {}", file.display()),
            Self::MacApp { folder } => format!("the app {}", folder.display()),
            Self::WindowsInstaller => "the Windows installer".to_owned(),
        }
    }

    pub fn extension(&self) -> &'static str {
        match self {
            Self::Deb { .. } => "deb",
            Self::AppImage { .. } => "AppImage",
            Self::MacApp { .. } => "dmg",
            Self::WindowsInstaller => "exe",
        }
    }

    /// Checks the file, and returns its absolute path, without which apt takes it for a package
    /// name.
    pub fn checked(&self, file: &Path) -> Outcome<PathBuf> {
        let unreadable = |error| Problem::unreadable(file, &error);
        let whole = std::path::absolute(file).map_err(unreadable)?;
        let is_file = whole.metadata().map_err(unreadable)?.is_file();
        if is_file && self.is_upgraded_by(&whole).map_err(unreadable)? {
            return Ok(whole);
        }
        let file = file.display();
        let extension = self.extension();
        let own = self.describe();
        Err(Failure::Plain(format!("{file} is not the .{extension} file that upgrades {own}.")))
    }

    fn is_upgraded_by(&self, file: &Path) -> std::io::Result<bool> {
        let has_extension =
            file.extension().is_some_and(|it| it.eq_ignore_ascii_case(self.extension()));
        Ok(match self {
            Self::Deb { name } => {
                let mut field = Command::new("dpkg-deb");
                let field = field.arg("--field").arg(file).arg("Package").output()?;
                has_extension && field.stdout.trim_ascii() == name.as_bytes()
            }
            Self::AppImage { .. } => {
                let mut head = Vec::new();
                std::fs::File::open(file)?.take(11).read_to_end(&mut head)?;
                head.starts_with(b"\x7fELF") && head.ends_with(b"AI\x02")
            }
            Self::MacApp { .. } | Self::WindowsInstaller => has_extension,
        })
    }

    pub fn steps(&self, newer: &Path) -> Vec<Step> {
        match self {
            Self::Deb { .. } => {
                let install = match is_root() {
                    true => Step::of("apt-get"),
                    false => Step::of("sudo").with("apt-get"),
                };
                // A later build may have the same version.
                vec![install.with("install").with("--yes").with("--reinstall").with(newer)]
            }
            // It is copied beside the old file first, so that a full disk leaves the old one
            // intact.
            Self::AppImage { file } => {
                let copy = file.with_added_extension("new");
                vec![
                    Step::of("install").with("-m755").with(newer).with(&copy),
                    Step::of("mv").with("-f").with(&copy).with(file),
                ]
            }
            Self::MacApp { .. } => vec![Step::of("open").with(newer)],
            Self::WindowsInstaller => vec![Step::of("explorer").with(newer)],
        }
    }

    /// What the user must do, where the steps only open an installer.
    pub fn manual(&self) -> Option<&'static str> {
        match self {
            Self::Deb { .. } | Self::AppImage { .. } => None,
            Self::MacApp { .. } => {
                Some("Quit Hermes, run this, and drag the new app over the old.")
            }
            Self::WindowsInstaller => Some("Quit Hermes and stop its gateway, then run this."),
        }
    }
}

#[cfg(unix)]
fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

#[cfg(not(unix))]
fn is_root() -> bool {
    false
}
