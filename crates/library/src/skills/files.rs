//! Which files belong to a skill. Copying it and reading from it both go by this.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use hermes_config::Result;
use hermes_config::text_file::{unreadable, unwritable};
use walkdir::WalkDir;

use super::folder::unusable;
use super::{SKILL_FILE, SkillFolder, is_hidden_or_generated};

const FILE_LIMIT: usize = 2000;
const SIZE_LIMIT_MIB: u64 = 100;
/// These are left out of a copy without a note.
const IGNORED_FILES: [&str; 4] = [".git", ".gitignore", ".DS_Store", "__pycache__"];

pub(crate) struct SkillFiles {
    /// The location of each file, keyed by its path in the skill, written with `/`.
    pub files: BTreeMap<String, PathBuf>,
    /// Files that are hidden or generated, and links that lead out of the folder.
    pub left_out: Vec<String>,
}

impl SkillFiles {
    pub fn of(skill: &SkillFolder) -> Result<Self> {
        let mut files = BTreeMap::from([(SKILL_FILE.to_owned(), skill.path.clone())]);
        let mut left_out = Vec::new();
        let mut bytes = 0;
        let mut count = 0;
        let name_of = |path: &Path| {
            let inside = path.strip_prefix(&skill.folder).ok()?.iter();
            Some(inside.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"))
        };
        let is_own = |path: &Path| {
            let real = fs::canonicalize(path).ok().and_then(|real| name_of(&real));
            real.is_some_and(|name| !name.split('/').any(|part| part.starts_with('.')))
        };
        let walk = WalkDir::new(&skill.folder).follow_links(true).min_depth(1).sort_by_file_name();
        let mut walk = walk.into_iter();
        while let Some(entry) = walk.next() {
            count += 1;
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    left_out.extend(error.path().and_then(name_of));
                    continue;
                }
            };
            let name = name_of(entry.path()).unwrap_or_default();
            let kind = entry.file_type();
            if name.eq_ignore_ascii_case(SKILL_FILE) {
                continue;
            } else if is_hidden_or_generated(&entry)
                || (entry.path_is_symlink() && !is_own(entry.path()))
            {
                left_out.extend(
                    Some(name).filter(|_| !IGNORED_FILES.iter().any(|it| entry.file_name() == *it)),
                );
                if kind.is_dir() {
                    walk.skip_current_dir();
                }
            } else if kind.is_file() {
                bytes += entry.metadata().map_or(0, |metadata| metadata.len());
                files.insert(name, entry.into_path());
            }
            if count > FILE_LIMIT || bytes > SIZE_LIMIT_MIB << 20 {
                let detail = format!("it has over {FILE_LIMIT} files or {SIZE_LIMIT_MIB} MiB");
                return Err(unusable(&skill.folder, &detail));
            }
        }
        Ok(Self { files, left_out })
    }

    pub fn has_content_of(&self, other: &Self) -> bool {
        let is_same = |(a, b): (&PathBuf, &PathBuf)| {
            a == b || fs::read(a).is_ok_and(|bytes| fs::read(b).is_ok_and(|it| it == bytes))
        };
        self.files.keys().eq(other.files.keys())
            && self.files.values().zip(other.files.values()).all(is_same)
    }

    pub fn copy_to(&self, folder: &Path) -> Result<()> {
        for (name, source) in &self.files {
            let target = folder.join(name);
            fs::File::open(source).map_err(|error| unreadable(source, error))?;
            fs::create_dir_all(target.parent().unwrap_or(folder))
                .and_then(|()| fs::copy(source, &target))
                .map_err(|error| unwritable(&target, error))?;
        }
        Ok(())
    }
}
