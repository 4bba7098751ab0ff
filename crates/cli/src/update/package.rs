//! The file that upgrades a package, and the commands that install it.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use hermes_protocol::Problem;
use hermes_update::{APT_INSTALL, Package, Privilege};

use super::plan::Step;
use crate::{Failure, Outcome};

pub fn describe(package: &Package) -> String {
    match package {
        Package::Deb { name } => format!("the package {name}"),
        Package::AppImage { file } => format!("the AppImage {}", file.display()),
        Package::MacApp { folder } => format!("the app {}", folder.display()),
        Package::WindowsInstaller => "the Windows installer".to_owned(),
    }
}

pub fn extension(package: &Package) -> &'static str {
    match package {
        Package::Deb { .. } => "deb",
        Package::AppImage { .. } => "AppImage",
        Package::MacApp { .. } => "dmg",
        Package::WindowsInstaller => "exe",
    }
}

/// Checks the file, and returns its absolute path, without which apt takes it for a package
/// name.
pub fn checked(package: &Package, file: &Path) -> Outcome<PathBuf> {
    let unreadable = |error| Problem::unreadable(file, &error);
    let whole = std::path::absolute(file).map_err(unreadable)?;
    let is_file = whole.metadata().map_err(unreadable)?.is_file();
    if is_file && is_upgraded_by(package, &whole).map_err(unreadable)? {
        return Ok(whole);
    }
    let file = file.display();
    let extension = extension(package);
    let own = describe(package);
    Err(Failure::Plain(format!("{file} is not the .{extension} file that upgrades {own}.")))
}

fn is_upgraded_by(package: &Package, file: &Path) -> std::io::Result<bool> {
    let has_extension =
        file.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension(package)));
    Ok(match package {
        Package::Deb { name } => {
            let mut field = Command::new("dpkg-deb");
            let field = field.arg("--field").arg(file).arg("Package").output()?;
            has_extension && field.stdout.trim_ascii() == name.as_bytes()
        }
        Package::AppImage { .. } => {
            let mut head = Vec::new();
            std::fs::File::open(file)?.take(11).read_to_end(&mut head)?;
            package.is_release_file(&head)
        }
        Package::MacApp { .. } | Package::WindowsInstaller => has_extension,
    })
}

pub fn steps(package: &Package, newer: &Path) -> Vec<Step> {
    match package {
        Package::Deb { .. } => {
            let words = [privilege().prefix(), &APT_INSTALL].concat();
            vec![words[1..].iter().fold(Step::of(words[0]), Step::with).with(newer)]
        }
        // It is copied beside the old file first, so that a full disk leaves the old one
        // intact.
        Package::AppImage { file } => {
            let copy = file.with_added_extension("new");
            vec![
                Step::of("install").with("-m755").with(newer).with(&copy),
                Step::of("mv").with("-f").with(&copy).with(file),
            ]
        }
        Package::MacApp { .. } => vec![Step::of("open").with(newer)],
        Package::WindowsInstaller => vec![Step::of("explorer").with(newer)],
    }
}

/// What the user must do, where the steps only open an installer.
pub fn manual(package: &Package) -> Option<&'static str> {
    match package {
        Package::Deb { .. } | Package::AppImage { .. } => None,
        Package::MacApp { .. } => Some("Quit Hermes, run this, and drag the new app over the old."),
        Package::WindowsInstaller => Some("Quit Hermes and stop its gateway, then run this."),
    }
}

pub fn privilege() -> Privilege {
    if is_root() { Privilege::Root } else { Privilege::Sudo }
}

#[cfg(unix)]
fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

#[cfg(not(unix))]
fn is_root() -> bool {
    false
}
