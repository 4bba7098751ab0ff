//! The commands that upgrade each kind of installation.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::Path;

use hermes_update::Package;

use super::installation::{CRATE, Installation, Source};
use super::package;
use crate::{Failure, Outcome};

const FROM_SOURCE: &str = "\
In the folder that you built it from, run `git pull`, and then
  cargo install --locked --path crates/cli    for this command
  npm start                                   for the window";

pub struct Plan {
    pub introduction: String,
    pub steps: Vec<Step>,
    /// Set when the steps cannot be run from here. It says what to do instead.
    pub advice: Option<String>,
}

pub struct Step {
    pub program: &'static str,
    pub args: Vec<OsString>,
}

impl Plan {
    pub fn of(installation: &Installation, newer: Option<&Path>) -> Outcome<Self> {
        match (installation, newer) {
            (Installation::Package(package), _) => Self::of_package(package, newer),
            (_, Some(_)) => Err(Failure::Plain(
                "This Hermes did not come from a package. Run `hermes update` with no file.".into(),
            )),
            (Installation::Cargo { root, source, is_debug }, None) => {
                Ok(Self::of_cargo(root, source, *is_debug))
            }
            (Installation::Checkout { folder, is_release, has_window }, None) => {
                Ok(Self::of_checkout(folder, *is_release, *has_window))
            }
            (Installation::Unknown, None) => Ok(Self::manual("cannot tell how it was installed")),
        }
    }

    fn of_package(package: &Package, newer: Option<&Path>) -> Outcome<Self> {
        let from = package::describe(package);
        let example = format!("./NEWER.{}", package::extension(package));
        let (steps, advice) = match newer {
            Some(file) => {
                let file = package::checked(package, file)?;
                (package::steps(package, &file), package::manual(package).map(Into::into))
            }
            None => (
                package::steps(package, Path::new(&example)),
                Some(format!(
                    "This build has no release address: get the newer file where you got this one, \
                     or build it with `npm run package`. Then run `hermes update {example}`."
                )),
            ),
        };
        Ok(Self { introduction: introduce(&format!("came from {from}")), steps, advice })
    }

    fn of_cargo(root: &Path, source: &Source, is_debug: bool) -> Self {
        let install = Step::of("cargo").with("install").with("--locked").with("--root").with(root);
        let install = if is_debug { install.with("--debug") } else { install };
        match source {
            Source::Git { url, branch, pin } => {
                let mut install = install.with("--git").with(url);
                if let Some(branch) = branch {
                    install = install.with(format!("--branch={branch}"));
                }
                let at = pin.as_ref().map(|pin| format!(" at {pin}, which an update leaves"));
                let origin = format!("was installed by cargo from git{}", at.unwrap_or_default());
                Self::building(&origin, vec![install.with(CRATE)])
            }
            Source::Path(path) if !path.is_dir() => {
                Self::manual(&format!("was installed from {}, which is gone", path.display()))
            }
            Source::Path(path) => {
                let pull = path.ancestors().nth(2).and_then(pull);
                let steps = pull.into_iter().chain([install.with("--path").with(path)]);
                Self::building("was installed by cargo from a folder", steps.collect())
            }
        }
    }

    fn of_checkout(folder: &Path, is_release: bool, has_window: bool) -> Self {
        let build = if has_window {
            let script = if is_release { "package" } else { "build" };
            Step::of("npm").with("--prefix").with(folder).with("run").with(script)
        } else {
            let build = Step::of("cargo").with("build").with("--locked").with("-p").with(CRATE);
            let build = build.with("--manifest-path").with(folder.join("Cargo.toml"));
            if is_release { build.with("--release") } else { build }
        };
        Self::building("runs from a checkout", pull(folder).into_iter().chain([build]).collect())
    }

    fn building(origin: &str, steps: Vec<Step>) -> Self {
        let in_use =
            "Windows cannot replace a running program, so quit Hermes and run this yourself.";
        let advice = cfg!(windows).then(|| in_use.to_owned());
        Self { introduction: introduce(origin), steps, advice }
    }

    fn manual(why: &str) -> Self {
        let introduction = format!("Hermes {} {why}.", env!("CARGO_PKG_VERSION"));
        Self { introduction, steps: Vec::new(), advice: Some(FROM_SOURCE.to_owned()) }
    }
}

fn introduce(origin: &str) -> String {
    format!("Hermes {} {origin}. This updates it:", env!("CARGO_PKG_VERSION"))
}

/// It never merges, so it stops at the user's own commits and edits instead of mixing them in.
fn pull(folder: &Path) -> Option<Step> {
    let pull = Step::of("git").with("-C").with(folder).with("pull").with("--ff-only");
    folder.join(".git").exists().then_some(pull)
}

impl Step {
    pub fn of(program: &'static str) -> Self {
        Self { program, args: Vec::new() }
    }

    pub fn with(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.args.push(argument.as_ref().to_owned());
        self
    }
}

/// As it would be typed into this system's shell.
impl fmt::Display for Step {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.program)?;
        self.args.iter().map(|it| it.to_string_lossy()).try_for_each(|word| match cfg!(windows) {
            true if word.contains([' ', '&', '(', ';', '\'']) => write!(out, " \"{word}\""),
            true => write!(out, " {word}"),
            false => write!(out, " {}", shell_words::quote(&word)),
        })
    }
}
