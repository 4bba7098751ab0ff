//! Adding and deleting skills, and their switches.

use std::path::{Path, PathBuf};
use std::{fs, io};

use hermes_config::edit::{check_name, usable_name};
use hermes_config::keys::Fields;
use hermes_config::keys::settings::DISABLED_SKILLS;
use hermes_config::snapshot::Snapshot;
use hermes_config::text_file::{display_path, unwritable, write_file};
use hermes_config::yaml::{Map, Value};
use hermes_config::{Editor, Result, expand_tilde, yaml};
use hermes_platform::fs::Access;
use hermes_protocol::{Problem, SkillInput};

use crate::skills::{SKILL_FILE, SkillFiles, SkillFolder, Skills};

/// Returns the skill's name.
pub fn add_skill(editor: &Editor, input: &SkillInput) -> Result<String> {
    let _lock = editor.lock()?;
    let ours = Skills::read(editor.home(), &editor.read()?);
    let check_free = |name: &str| match ours.named(name) {
        Ok(_) => Err(Problem::SkillExists { name: name.to_owned() }),
        Err(_) => Ok(()),
    };
    match input {
        SkillInput::Folder { path } => {
            // A file manager's "Copy as path" adds the quotes.
            let skill = SkillFolder::at(&expand_tilde(path.trim().trim_matches('"')))?;
            check_free(&skill.name)?;
            copy_skill(editor, &skill).map(|()| skill.name)
        }
        SkillInput::Written { name, description, body } => {
            let name = name.trim();
            let text = skill_text(name, description.trim(), body.trim())?;
            check_free(name)?;
            let write = |folder: &Path| {
                write_file(&folder.join(SKILL_FILE), text.as_bytes(), Access::Unchanged)
            };
            create_skill(editor, name, write).map(|()| name.to_owned())
        }
    }
}

/// Moves its folder to a hidden one, since it may hold the only copy of what the user wrote.
pub fn delete_skill(editor: &Editor, name: &str) -> Result<()> {
    let _lock = editor.lock()?;
    let skills = Skills::read(editor.home(), &editor.read()?);
    let folder = skills.named(name)?.own_folder(editor.home());
    let folder = folder.ok_or_else(|| Problem::SkillUnknown { name: name.to_owned() })?;
    let deleted = Skills::own_folder(editor.home()).join(".deleted");
    let moved = fs::create_dir_all(&deleted)
        .and_then(|()| tempfile::Builder::new().prefix("").tempdir_in(&deleted))
        .and_then(|place| {
            hermes_platform::fs::rename(
                folder,
                &place.keep().join(folder.file_name().unwrap_or_default()),
            )
        });
    moved.map_err(|error| unwritable(folder, error))
}

pub fn set_skill_enabled(editor: &Editor, name: &str, enabled: bool) -> Result<()> {
    editor.change(DISABLED_SKILLS.name(), |snapshot, _| {
        let skills = Skills::read(editor.home(), snapshot);
        let skill = skills.named(name)?;
        if let (true, Some(alias)) = (enabled, skill.folder_name()) {
            switch(snapshot, alias, true)?;
        }
        switch(snapshot, &skill.name, enabled)
    })
}

/// Whether we have this very skill already. Fails if its name or its folder is taken by another.
pub(crate) fn is_installed(
    editor: &Editor,
    skill: &SkillFolder,
    files: &SkillFiles,
    ours: &Skills,
) -> Result<bool> {
    match ours.named(&skill.name) {
        Ok(same_name) if SkillFiles::of(same_name)?.has_content_of(files) => Ok(true),
        Ok(_) => Err(Problem::SkillExists { name: skill.name.clone() }),
        Err(_) => free_skill_folder(editor, &skill.name).map(|_| false),
    }
}

pub(crate) fn copy_skill(editor: &Editor, skill: &SkillFolder) -> Result<()> {
    let files = SkillFiles::of(skill)?;
    create_skill(editor, &skill.name, |folder| files.copy_to(folder))
}

fn free_skill_folder(editor: &Editor, name: &str) -> Result<PathBuf> {
    let name = usable_name(name);
    let name = name.trim_matches(['.', '-']);
    check_name(name)?;
    let folder = Skills::own_folder(editor.home()).join(name);
    match folder.symlink_metadata() {
        Ok(_) => Err(Problem::FileExists { path: display_path(&folder) }),
        Err(_) => Ok(folder),
    }
}

/// The folder is filled under a hidden name, so that half a skill is never seen.
fn create_skill(editor: &Editor, name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let parent = Skills::own_folder(editor.home());
    let folder = free_skill_folder(editor, name)?;
    let failed = |error: io::Error| unwritable(&folder, error);
    fs::create_dir_all(&parent).map_err(failed)?;
    let staged = tempfile::tempdir_in(&parent).map_err(failed)?;
    fill(staged.path())?;
    hermes_platform::fs::rename(staged.path(), &folder).map_err(failed)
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

pub(crate) fn switch(snapshot: &mut Snapshot, name: &str, enabled: bool) -> Result<()> {
    let mut names = Fields::root(snapshot).read(DISABLED_SKILLS)?;
    if names.iter().any(|it| it == name) != enabled {
        return Ok(());
    }
    names.retain(|it| it != name);
    names.extend((!enabled).then(|| name.to_owned()));
    snapshot.set_list(&DISABLED_SKILLS.path(), &names)
}
