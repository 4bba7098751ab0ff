//! Which package this program came from, by the files around it.

use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Debug, Clone)]
pub enum Package {
    Deb { name: String },
    AppImage { file: PathBuf },
    MacApp { folder: PathBuf },
    WindowsInstaller,
}

impl Package {
    /// It may run `dpkg-query`, which takes a moment.
    pub fn of(program: &Path) -> Option<Self> {
        // An unpacked AppImage has no one file to replace.
        if let Some(file) = hermes_platform::appimage::image().filter(|it| !it.ends_with("AppRun"))
        {
            return Some(Self::AppImage { file });
        }
        let folder = program.parent()?;
        if folder.ends_with("Contents/MacOS") {
            return Some(Self::MacApp { folder: folder.parent()?.parent()?.to_owned() });
        }
        if folder.join("uninstall.exe").is_file() {
            return Some(Self::WindowsInstaller);
        }
        let owner = Command::new("dpkg-query").arg("--search").arg(program).output().ok()?;
        let owner = String::from_utf8(owner.stdout).ok()?;
        Some(Self::Deb { name: owner.lines().last()?.split_once(": ")?.0.to_owned() })
    }

    /// The name of its entry in the manifest.
    pub fn target(&self) -> String {
        let (system, kind) = match self {
            Self::Deb { .. } => ("linux", "deb"),
            Self::AppImage { .. } => ("linux", "appimage"),
            Self::MacApp { .. } => ("darwin", "app"),
            Self::WindowsInstaller => ("windows", "nsis"),
        };
        format!("{system}-{}-{kind}", std::env::consts::ARCH)
    }

    /// Whether a file that begins so is of the kind that a release has for this package.
    pub fn is_release_file(&self, head: &[u8]) -> bool {
        match self {
            Self::Deb { .. } => head.starts_with(b"!<arch>\ndebian-binary"),
            Self::AppImage { .. } => {
                head.starts_with(b"\x7fELF") && head.get(8..11) == Some(b"AI\x02")
            }
            Self::MacApp { .. } => head.starts_with(b"\x1f\x8b"),
            Self::WindowsInstaller => head.starts_with(b"MZ"),
        }
    }
}
