//! Puts a verified release in the place of this one.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::{fs, iter};

use flate2::read::GzDecoder;
use hermes_platform::appimage::restore_user_environment;
use hermes_platform::fs::{Access, write_atomic};
use hermes_protocol::Problem;
use tempfile::TempPath;

use crate::{Package, Release};

/// Unlike `dpkg -i`, apt fetches a library that the new version needs, or else changes nothing.
/// A later build may have the same version, so it is told to reinstall.
pub const APT_INSTALL: [&str; 4] = ["apt-get", "install", "--yes", "--reinstall"];

/// How a .deb gets the rights to be installed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Privilege {
    Root,
    /// It asks in the terminal.
    Sudo,
    /// It asks in a dialog of the desktop.
    Polkit,
}

impl Privilege {
    /// The words that go before the command.
    pub fn prefix(self) -> &'static [&'static str] {
        match self {
            Self::Root => &[],
            Self::Sudo => &["sudo"],
            Self::Polkit => &["pkexec", "--disable-internal-agent"],
        }
    }
}

/// A release whose signature has been verified.
#[non_exhaustive]
pub struct Download {
    pub release: Release,
    pub package: Package,
    pub bytes: Vec<u8>,
}

impl Download {
    pub fn install(&self, privilege: Privilege) -> Result<(), Problem> {
        let installed = match &self.package {
            Package::Deb { .. } => self.install_deb(privilege),
            Package::AppImage { file } => {
                write_atomic(file, &self.bytes, Access::Unchanged).map_err(at(file))
            }
            Package::MacApp { folder } => self.replace_app(folder).map_err(at(folder)),
            // Silently, and without touching the shortcuts.
            Package::WindowsInstaller => self
                .saved(".exe")
                .and_then(|installer| run(Command::new(&installer).args(["/S", "/UPDATE"]))),
        };
        installed.map_err(|error| Problem::UpdateNotInstalled { detail: error.to_string() })
    }

    fn install_deb(&self, privilege: Privilege) -> io::Result<()> {
        let file = self.saved(".deb")?;
        // Apt reads it as a user of its own.
        #[cfg(unix)]
        fs::set_permissions(&file, std::os::unix::fs::PermissionsExt::from_mode(0o644))?;
        let words = [privilege.prefix(), &APT_INSTALL].concat();
        let mut command = Command::new(words[0]);
        restore_user_environment(&mut command).args(&words[1..]).arg(&file);
        if privilege == Privilege::Polkit {
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
        }
        run(&mut command)
    }

    /// The new app is unpacked beside the old one, so that two renames exchange them.
    fn replace_app(&self, app: &Path) -> io::Result<()> {
        let parent = app.parent().ok_or(io::ErrorKind::NotFound)?;
        let work = tempfile::Builder::new().prefix(".hermes-update").tempdir_in(parent)?;
        let unpacked = work.path().join("new");
        tar::Archive::new(GzDecoder::new(self.bytes.as_slice())).unpack(&unpacked)?;
        let mut folders = fs::read_dir(&unpacked)?.flatten().map(|entry| entry.path());
        let newer = folders.find(|it| it.join("Contents/MacOS").is_dir());
        let newer = newer.ok_or_else(|| io::Error::other("the archive holds no app"))?;
        let older = work.path().join("old");
        fs::rename(app, &older)?;
        let Err(error) = fs::rename(newer, app) else { return Ok(()) };
        if fs::rename(&older, app).is_err() {
            let kept = work.keep();
            return Err(io::Error::other(format!("{error}; the old app is in {}", kept.display())));
        }
        Err(error)
    }

    fn saved(&self, suffix: &str) -> io::Result<TempPath> {
        let mut file =
            tempfile::Builder::new().prefix("hermes-update").suffix(suffix).tempfile()?;
        file.write_all(&self.bytes).map_err(at(file.path()))?;
        Ok(file.into_temp_path())
    }
}

fn at(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::other(format!("{}: {error}", path.display()))
}

fn run(command: &mut Command) -> io::Result<()> {
    let program = Path::new(command.get_program()).to_owned();
    let ended = command.spawn().map_err(at(&program))?.wait_with_output()?;
    if ended.status.success() {
        return Ok(());
    }
    let outcome = format!("{} failed ({})", program.display(), ended.status);
    let said = String::from_utf8_lossy(&ended.stderr);
    let lines: Vec<&str> = iter::once(outcome.as_str()).chain(said.trim().lines()).collect();
    Err(io::Error::other(lines.join("\n")))
}
