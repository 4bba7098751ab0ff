//! Finding the skills of a home.

mod files;
mod folder;
pub(crate) mod front_matter;

use std::path::{Path, PathBuf};

use hermes_protocol::{Expected, Problem};
use walkdir::{DirEntry, WalkDir};

pub(crate) use self::files::SkillFiles;
pub use self::folder::SkillFolder;
use crate::server::list_in_text;
use crate::snapshot::Snapshot;
use crate::text_file::{shown, unreadable};
use crate::yaml::Value;
use crate::{Config, Home, Result, expand_tilde, invalid};

pub(crate) const SKILL_FILE: &str = "SKILL.md";
pub(crate) const DISABLED: [&str; 2] = ["skills", "disabled"];
pub(crate) const EXTERNAL_FOLDERS: [&str; 2] = ["skills", "external_dirs"];

const SKILL_LIMIT: usize = 500;
const DEPTH_LIMIT: usize = 8;
/// Files and folders looked at under one root.
const ENTRY_LIMIT: usize = 20_000;
/// What tools put beside a skill's own files.
const GENERATED_FOLDERS: [&str; 4] = ["node_modules", "venv", "site-packages", "__pycache__"];
/// Inside a skill, these hold its material, and a `SKILL.md` there is only an example.
const SUPPORT_FOLDERS: [&str; 4] = ["references", "templates", "assets", "scripts"];

#[derive(Default)]
pub struct Skills {
    /// By category, then name.
    pub found: Vec<SkillFolder>,
    pub problems: Vec<Problem>,
}

impl Config {
    /// Read from disk at each call.
    pub fn skills(&self, home: &Home) -> Skills {
        Skills::read(home, &self.snapshot)
    }
}

impl Skills {
    /// Where new skills go.
    pub fn own_folder(home: &Home) -> PathBuf {
        home.path().join("skills")
    }

    pub fn named(&self, name: &str) -> Result<&SkillFolder> {
        let found = self.found.iter().find(|skill| skill.name == name);
        found.ok_or_else(|| Problem::SkillUnknown { name: name.to_owned() })
    }

    pub(crate) fn read(home: &Home, snapshot: &Snapshot) -> Self {
        let (mut roots, mut problems) = (vec![Self::own_folder(home)], Vec::new());
        let external = names_under(&snapshot.root, EXTERNAL_FOLDERS);
        for written in external.map_err(|problem| problems.push(problem)).unwrap_or_default() {
            let root = snapshot.variables.resolve(&written, None);
            match root.map(|root| home.path().join(expand_tilde(&root))) {
                Ok(root) if roots.contains(&root) => {}
                Ok(root) if root.is_dir() => roots.push(root),
                Ok(root) => problems.push(Problem::FolderMissing { path: shown(&root) }),
                Err(problem) => problems.push(problem),
            }
        }
        let mut skills = Self::under(&roots);
        // A list that cannot be read may name any of them.
        let disabled = names_under(&snapshot.root, DISABLED);
        for skill in &mut skills.found {
            let is_its =
                |name: &String| *name == skill.name || Some(&**name) == skill.folder_name();
            skill.enabled = disabled.as_ref().is_ok_and(|names| !names.iter().any(is_its));
        }
        skills.problems.extend(problems.into_iter().chain(disabled.err()));
        skills
    }

    /// Of two skills with one name, that in the earlier root is taken.
    pub(crate) fn under(roots: &[PathBuf]) -> Self {
        let mut skills = Self::default();
        for root in roots.iter().filter(|root| root.exists()) {
            if let Err(problem) = skills.search(root) {
                skills.problems.push(problem);
            }
        }
        skills.found.sort_by(|a, b| (&a.category, &a.name).cmp(&(&b.category, &b.name)));
        skills
    }

    fn search(&mut self, root: &Path) -> Result<()> {
        let walk = WalkDir::new(root).follow_links(true).max_depth(DEPTH_LIMIT).sort_by_file_name();
        let entries = walk.into_iter().filter_entry(|entry| !is_aside(entry) && !is_support(entry));
        for (count, entry) in entries.enumerate() {
            if count == ENTRY_LIMIT {
                let cause = format!("only its first {ENTRY_LIMIT} files were searched for skills");
                return Err(unreadable(root, cause));
            }
            match entry {
                Ok(entry) if !entry.file_name().eq_ignore_ascii_case(SKILL_FILE) => {}
                Ok(_) if self.found.len() + self.problems.len() >= SKILL_LIMIT => {
                    return Err(unreadable(root, format!("only {SKILL_LIMIT} skills are read")));
                }
                Ok(entry) => {
                    let added = SkillFolder::read(entry.path(), root).and_then(|it| self.add(it));
                    self.problems.extend(added.err());
                }
                // A loop has no cause of its own, and what it leads to is searched anyway.
                Err(error) => {
                    let path = error.path().unwrap_or(root);
                    self.problems.extend(error.io_error().map(|cause| unreadable(path, cause)));
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, skill: SkillFolder) -> Result<()> {
        match self.named(&skill.name) {
            Ok(first) if first.folder == skill.folder => {}
            Ok(first) => {
                let detail = format!("{} has the same name", shown(&first.path));
                return Err(Problem::SkillInvalid { path: shown(&skill.path), detail });
            }
            Err(_) => self.found.push(skill),
        }
        Ok(())
    }
}

/// A list, or one text that stands for a list of it.
pub(crate) fn names_under<const N: usize>(root: &Value, path: [&str; N]) -> Result<Vec<String>> {
    let unreadable = || invalid(path.join("."), Expected::List);
    let listed = root.at(&path).and_then(list_in_text).map(|it| it.ok_or_else(unreadable));
    let listed = listed.transpose()?;
    let items = match listed.as_ref().or(root.at(&path)) {
        None => &[],
        Some(Value::List(items)) => &items[..],
        Some(one) => std::slice::from_ref(one),
    };
    let names: Option<Vec<_>> = items.iter().map(Value::as_str).collect();
    let names = names.ok_or_else(unreadable)?;
    Ok(names.into_iter().map(str::trim).filter(|it| !it.is_empty()).map(Into::into).collect())
}

/// Hidden or generated, and so no part of a skill.
fn is_aside(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() > 0 && (name.starts_with('.') || GENERATED_FOLDERS.contains(&&*name))
}

fn is_support(entry: &DirEntry) -> bool {
    entry.depth() > 0
        && SUPPORT_FOLDERS.iter().any(|name| entry.file_name() == *name)
        && entry.path().with_file_name(SKILL_FILE).exists()
}
