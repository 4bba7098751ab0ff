//! Works out how this program was installed, from the files around it.

use std::path::{Path, PathBuf};

use hermes_update::Package;
use serde_json::Value;
use url::Url;

pub const CRATE: &str = env!("CARGO_PKG_NAME");

pub enum Installation {
    Package(Package),
    Cargo { root: PathBuf, source: Source, is_debug: bool },
    Checkout { folder: PathBuf, is_release: bool, has_window: bool },
    Unknown,
}

pub enum Source {
    Git { url: String, branch: Option<String>, pin: Option<String> },
    Path(PathBuf),
}

impl Installation {
    pub fn of_this_program() -> Self {
        let program = std::env::current_exe().unwrap_or_default();
        // macOS reports the link through which it was started.
        let program = program.canonicalize().ok().filter(|_| cfg!(unix)).unwrap_or(program);
        let Some(folder) = program.parent() else { return Self::Unknown };
        let package = || Package::of(&program).map(Self::Package);
        by_cargo(folder).or_else(|| in_checkout(folder)).or_else(package).unwrap_or(Self::Unknown)
    }
}

/// Cargo notes each install as `NAME VERSION (KIND+URL)`.
fn by_cargo(folder: &Path) -> Option<Installation> {
    let root = folder.parent().filter(|_| folder.ends_with("bin"))?;
    let notes: Value =
        serde_json::from_slice(&std::fs::read(root.join(".crates2.json")).ok()?).ok()?;
    let mut installs = notes["installs"].as_object()?.iter();
    let (id, install) = installs.find(|(id, _)| id.split(' ').next() == Some(CRATE))?;
    let (kind, address) = id.split_once(" (")?.1.strip_suffix(')')?.split_once('+')?;
    let mut url = Url::parse(address).ok()?;
    let source = match kind {
        "path" => Source::Path(url.to_file_path().ok()?),
        "git" => {
            let given =
                |key: &str| Some(url.query_pairs().find(|(it, _)| it == key)?.1.into_owned());
            let branch = given("branch");
            let pin = given("tag").or_else(|| given("rev"));
            url.set_query(None);
            url.set_fragment(None);
            Source::Git { url: url.into(), branch, pin }
        }
        _ => return None,
    };
    let is_debug = matches!(install["profile"].as_str(), Some("dev" | "debug"));
    Some(Installation::Cargo { root: root.to_owned(), source, is_debug })
}

fn in_checkout(folder: &Path) -> Option<Installation> {
    let top = folder.parent()?.parent().filter(|it| it.join("crates/cli/Cargo.toml").is_file())?;
    let window = folder.join("hermes-desktop").with_extension(std::env::consts::EXE_EXTENSION);
    Some(Installation::Checkout {
        folder: top.to_owned(),
        is_release: folder.ends_with("release"),
        has_window: window.is_file(),
    })
}
