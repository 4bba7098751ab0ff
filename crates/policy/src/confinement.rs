//! The paths that a confined command may write, may only read, and cannot see.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hermes_protocol::Confinement;

use crate::disk::is_within;
use crate::{Guard, Guards, Run, startup_part};

/// Each read-only path is a mount, and many mounts slow a command's start. Past this, whole folders
/// become read-only.
const MAX_READ_ONLY: usize = 200;
/// These stay read-only even with `access.git`, since git runs what they name.
const GIT_PROGRAMS: [&str; 3] = ["config", "config.worktree", "hooks"];

/// What is known of the working folder just before a command. All paths are absolute.
#[derive(Debug, Clone, Default)]
pub struct FolderFacts {
    /// Files that other programs may run or obey.
    pub notable: Vec<PathBuf>,
    /// The paths that no checkpoint can restore, except build folders.
    pub unrecorded: Vec<PathBuf>,
    /// The folders in which its repository keeps its data, which may lie outside it.
    pub git_folders: Vec<PathBuf>,
    /// The top folder of that repository's files.
    pub work_tree: Option<PathBuf>,
    /// The folders of Hermes' own `PATH`.
    pub search_path: Vec<PathBuf>,
}

/// `None` for a command that runs unconfined. The error says why something cannot be hidden.
pub fn confinement_for(
    run: &Run,
    guards: &Guards,
    facts: &FolderFacts,
) -> Result<Option<Confinement>, String> {
    let Run { access, .. } = run;
    if access.unconfined {
        return Ok(None);
    }
    let real = |path: &Path| guards.disk.real_path(path);
    let is_granted = |store: &Path| access.read.iter().any(|it| store == Path::new(it));
    let is_shown =
        |guard: &Guard| matches!(guard, Guard::Credentials { store } if is_granted(store));
    let (shown, hidden): (Vec<_>, Vec<_>) =
        guards.hidden(&run.searched)?.into_iter().partition(|it| is_shown(&it.1));
    let mut confinement = Confinement {
        hidden: hidden.into_iter().map(|(path, _)| path).collect(),
        network: access.network || run.is_open,
        shares_system: run.is_open,
        is_usual: access.is_none() && !run.is_open,
        ..Confinement::default()
    };
    let wanted = [&guards.user_home, &guards.folder].into_iter().chain(guards.open_folders());
    let wanted = wanted.chain(&facts.search_path).chain(&facts.git_folders).chain(&run.named);
    let is_unguarded = |path: &PathBuf| guards.guard(path, false).is_none();
    confinement.shown = wanted.map(|it| real(it)).filter(is_unguarded).collect();
    confinement.shown.extend(shown.into_iter().map(|(path, _)| path));

    let granted: Vec<PathBuf> = access.write.iter().map(|it| real(Path::new(it))).collect();
    confinement.write.clone_from(&granted);
    confinement.write.extend(run.is_open.then(|| PathBuf::from("/")));
    // Its folder may lie in a hidden one, as the workspace does.
    confinement.write.extend((run.writes || run.is_open).then(|| guards.folder.clone()));
    confinement.write.extend(facts.work_tree.clone().filter(|_| run.checks_out));
    confinement.write.retain(|path| guards.guard(path, true).is_none() || granted.contains(path));
    if run.is_open || confinement.write.is_empty() {
        return Ok(Some(confinement));
    }

    let mut read_only = guards.startup_targets();
    let part = |file: &PathBuf| {
        Some(guards.folder.join(startup_part(file.strip_prefix(&guards.folder).ok()?)?))
    };
    read_only.extend(facts.notable.iter().filter_map(part).map(|it| real(&it)));
    read_only.extend(facts.unrecorded.iter().cloned());
    let top = facts.work_tree.as_ref().unwrap_or(&guards.folder);
    if run.checks_out && !is_within(&guards.user_home, top) {
        // A checkout that could replace only some files would be left half done.
        read_only.retain(|it| !is_within(it, top) || it.ends_with(".git"));
    }
    if access.git {
        read_only.retain(|it| !facts.git_folders.contains(it));
        confinement.write.extend(facts.git_folders.iter().cloned());
        let programs =
            facts.git_folders.iter().flat_map(|it| GIT_PROGRAMS.map(|name| it.join(name)));
        read_only.extend(programs);
    } else {
        read_only.extend(facts.git_folders.iter().cloned());
    }
    // Hermes itself, and unconfined commands, run what is there.
    read_only.extend(facts.search_path.iter().map(|it| real(it)).filter(|it| *it != guards.folder));
    // A folder that the user approved is writable, whatever it holds.
    read_only.retain(|it| !granted.contains(it));
    let is_in_startup_folder = read_only.iter().any(|it| is_within(&guards.folder, it));
    if is_in_startup_folder && !granted.iter().any(|it| is_within(&guards.folder, it)) {
        confinement.write.retain(|it| *it != guards.folder);
    }
    read_only.retain(|it| confinement.write.iter().any(|folder| is_within(it, folder)));
    confinement.read_only = limit_read_only(read_only, &guards.folder);
    Ok(Some(confinement))
}

/// Replaces the paths of the most crowded folder by that folder, until few enough are left.
fn limit_read_only(mut paths: Vec<PathBuf>, top: &Path) -> Vec<PathBuf> {
    loop {
        paths.sort();
        paths.dedup_by(|later, earlier| is_within(later, earlier));
        if paths.len() <= MAX_READ_ONLY {
            return paths;
        }
        let mut counts: BTreeMap<&Path, usize> = BTreeMap::new();
        for path in &paths {
            let above = path.ancestors().skip(1).take_while(|it| is_within(it, top));
            above.for_each(|folder| *counts.entry(folder).or_default() += 1);
        }
        // The deepest folder that makes a difference, so that as much as can be stays writable.
        let crowded = counts.into_iter().filter(|(_, count)| *count > MAX_READ_ONLY / 10);
        let deepest = crowded.max_by_key(|(folder, count)| (folder.components().count(), *count));
        let Some(folder) = deepest.map(|(folder, _)| folder.to_owned()) else { return paths };
        paths.push(folder);
    }
}
