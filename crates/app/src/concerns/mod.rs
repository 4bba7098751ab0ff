//! Which calls of the built-in tools need a yes.

mod commands;
mod exports;
mod own_files;

use std::fs;
use std::path::{Component, Path};

use hermes_config::user_home;
use hermes_files::real_path;
use hermes_protocol::{AskReason, Concern, Effect, Place};

use crate::App;

/// The scope of a yes to the screen.
const SCREEN: &str = "computer_use";

impl App {
    /// `None` for a call that is harmless, or that a rule allows.
    pub(crate) fn concern_about(&self, effect: Effect, place: Place<'_>) -> Option<Concern> {
        let allowed = |reason| self.scopes_allowed(place.session, reason);
        Some(match effect {
            Effect::Runs(hermes_protocol::ShellCommand {
                text: command,
                folder,
                is_local,
                exports,
                ..
            }) => self.concern_about_command(command, folder, is_local, &exports, place)?,
            Effect::Input { text, .. } => {
                let is_own = self.own_files().is_named_in(&text);
                Concern::new(if is_own { AskReason::Protected } else { AskReason::Input }, text)
            }
            Effect::Reads { paths, is_local: true } => {
                let own = self.own_files();
                paths.iter().find(|path| own.guards(Path::new(path), false))?;
                Concern::new(AskReason::Protected, paths.join("\n"))
            }
            Effect::Writes { paths, folder, is_local, preview, .. } => {
                let allowed = allowed(AskReason::OutsideFolder);
                Concern {
                    preview,
                    ..self.concern_about_writing(&paths, &folder, is_local, &allowed)?
                }
            }
            Effect::Screen { .. } if !allowed(AskReason::Screen).is_empty() => return None,
            Effect::Screen { action } => Concern {
                scopes: vec![SCREEN.to_owned()],
                ..Concern::new(AskReason::Screen, action)
            },
            Effect::Automation { summary } => Concern::new(AskReason::Automation, summary),
            _ => return None,
        })
    }

    /// `allowed` holds the folders that this chat may write in, beside its own.
    fn concern_about_writing(
        &self,
        paths: &[String],
        folder: &str,
        is_local: bool,
        allowed: &[String],
    ) -> Option<Concern> {
        let real = |path: &str| if is_local { real_path(Path::new(path)) } else { path.into() };
        let (files, own): (Vec<_>, _) =
            (paths.iter().map(|it| real(it)).collect(), self.own_files());
        let concern = |reason| Concern::new(reason, paths.join("\n"));
        if is_local && files.iter().any(|file| own.guards(file, true)) {
            return Some(concern(AskReason::Protected));
        }
        let open: Vec<_> = allowed.iter().map(|it| it.into()).chain([real(folder)]).collect();
        let outside = files.iter().filter(|file| !open.iter().any(|it| file.starts_with(it)));
        let folders = outside
            .map(|file| file.parent().filter(|it| it.is_absolute() && it.parent().is_some()));
        let folders: Vec<Option<&Path>> = folders.collect();
        let starts_programs = files.iter().any(|file| is_startup_file(file));
        if folders.is_empty() {
            return starts_programs.then(|| concern(AskReason::StartupFile));
        }
        let scopes = folders.into_iter().map(|it| Some(it?.display().to_string()));
        let mut scopes =
            scopes.collect::<Option<Vec<_>>>().filter(|_| !starts_programs).unwrap_or_default();
        scopes.sort();
        scopes.dedup();
        Some(Concern { scopes, ..concern(AskReason::OutsideFolder) })
    }
}

/// A write to one of these could make a read-only command, or the next login, run anything.
/// Git takes any folder with a `HEAD` for a repository, and obeys its `config`.
fn is_startup_file(path: &Path) -> bool {
    let name = |part: Component<'_>| part.as_os_str().to_string_lossy().to_lowercase();
    let is_gits = path.components().any(|part| name(part) == ".git")
        || path.components().next_back().is_some_and(|last| name(last) == "head");
    let is_watched = |top: &str| {
        top.starts_with('.') && top != ".hermes" || ["bin", "library", "appdata"].contains(&top)
    };
    let home = real_path(&user_home());
    let in_home = path.strip_prefix(&home).ok().and_then(|it| it.components().next());
    // Dot files are often links into a repository.
    let mut entries = fs::read_dir(&home).into_iter().flatten().flatten();
    let is_users = in_home.is_some_and(|top| is_watched(&name(top)))
        || entries.any(|entry| {
            is_watched(&entry.file_name().to_string_lossy().to_lowercase())
                && path.starts_with(real_path(&entry.path()))
        });
    // An allowed command may have put such a folder on the shell's PATH.
    let is_program = path
        .parent()
        .is_some_and(|folder| folder.ends_with(".bin") || folder.join("activate").is_file());
    // It would vouch for programs that were put beside it unasked.
    let marks_programs = path.components().next_back().is_some_and(|last| name(last) == "activate");
    is_gits || is_users || is_program || marks_programs
}
