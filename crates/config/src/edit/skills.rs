//! Adding skills, and their switches.

use std::path::{Path, PathBuf};
use std::{fs, io};

use hermes_protocol::{Expected, Problem, SkillInput};

use super::transaction::lock;
use super::{Editor, check_name, usable_name};
use crate::skills::{DISABLED, SKILL_FILE, SkillFiles, SkillFolder, Skills, names_under};
use crate::snapshot::Snapshot;
use crate::staged::Access;
use crate::text_file::{TextFile, shown, unwritable};
use crate::yaml::{self, Map, Value};
use crate::{Result, expand_tilde, invalid};

#[derive(PartialEq)]
pub(super) enum Placing {
    Free,
    Present,
}

impl Editor {
    /// Returns the skill's name.
    pub fn add_skill(&self, input: &SkillInput) -> Result<String> {
        let _lock = lock(&self.home)?;
        let ours = Skills::read(&self.home, &self.read()?);
        let check_free = |name: &str| match ours.named(name) {
            Ok(_) => Err(Problem::SkillExists { name: name.to_owned() }),
            Err(_) => Ok(()),
        };
        match input {
            SkillInput::Folder { path } => {
                // A file manager's "Copy as path" adds the quotes.
                let skill = SkillFolder::at(&expand_tilde(path.trim().trim_matches('"')))?;
                check_free(&skill.name)?;
                self.copy_skill(&skill).map(|()| skill.name)
            }
            SkillInput::Written { name, description, body } => {
                let name = name.trim();
                let text = skill_text(name, description.trim(), body.trim())?;
                check_free(name)?;
                let write = |folder: &Path| {
                    TextFile::read(&folder.join(SKILL_FILE))?
                        .stage(&text, Access::Unchanged)?
                        .commit()
                };
                self.create_skill(name, write).map(|()| name.to_owned())
            }
        }
    }

    pub fn set_skill_enabled(&self, name: &str, enabled: bool) -> Result<()> {
        self.change(&DISABLED.join("."), |snapshot, _| {
            let skills = Skills::read(&self.home, snapshot);
            let skill = skills.named(name)?;
            if let (true, Some(alias)) = (enabled, skill.folder_name()) {
                switch(snapshot, alias, true)?;
            }
            switch(snapshot, &skill.name, enabled)
        })
    }

    pub(super) fn placing(
        &self,
        skill: &SkillFolder,
        files: &SkillFiles,
        ours: &Skills,
    ) -> Result<Placing> {
        match ours.named(&skill.name) {
            Ok(namesake) if SkillFiles::of(namesake)?.has_content_of(files) => Ok(Placing::Present),
            Ok(_) => Err(Problem::SkillExists { name: skill.name.clone() }),
            Err(_) => self.free_skill_folder(&skill.name).map(|_| Placing::Free),
        }
    }

    pub(super) fn copy_skill(&self, skill: &SkillFolder) -> Result<()> {
        let files = SkillFiles::of(skill)?;
        self.create_skill(&skill.name, |folder| files.copy_to(folder))
    }

    fn free_skill_folder(&self, name: &str) -> Result<PathBuf> {
        let name = usable_name(name);
        let name = name.trim_matches(['.', '-']);
        check_name(name)?;
        let folder = Skills::own_folder(&self.home).join(name);
        match folder.symlink_metadata() {
            Ok(_) => Err(Problem::FileExists { path: shown(&folder) }),
            Err(_) => Ok(folder),
        }
    }

    /// The folder is filled under a hidden name, so that half a skill is never seen.
    fn create_skill(&self, name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let (parent, folder) = (Skills::own_folder(&self.home), self.free_skill_folder(name)?);
        let failed = |error: io::Error| unwritable(&folder, error);
        fs::create_dir_all(&parent).map_err(failed)?;
        let staged = tempfile::tempdir_in(&parent).map_err(failed)?;
        fill(staged.path())?;
        fs::rename(staged.path(), &folder).map_err(failed)
    }
}

fn skill_text(name: &str, description: &str, body: &str) -> Result<String> {
    check_name(name)?;
    for (field, text) in [("description", description), ("body", body)] {
        if text.is_empty() {
            return Err(Problem::ValueNeeded { name: field.to_owned() });
        }
    }
    let fields = [("name", name), ("description", description)];
    let fields = fields.map(|(key, text)| (key.to_owned(), Value::text(text)));
    Ok(format!("---\n{}---\n\n{body}\n", yaml::to_text(&Value::Map(Map::from(fields)))))
}

pub(super) fn switch(snapshot: &mut Snapshot, name: &str, enabled: bool) -> Result<()> {
    let mut names = names_under(&snapshot.root, DISABLED)?;
    if names.iter().any(|it| it == name) != enabled {
        return Ok(());
    }
    if snapshot.root.get(DISABLED[0]).is_some_and(|section| section.as_map().is_none()) {
        return Err(invalid(DISABLED[0], Expected::Map));
    }
    names.retain(|it| it != name);
    names.extend((!enabled).then(|| name.to_owned()));
    *snapshot.root.slot_at(&DISABLED) = Value::texts(&names);
    Ok(())
}
