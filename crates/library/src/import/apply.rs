//! An import: the preview and the real thing take the same steps.

use std::fs;
use std::path::Path;

use hermes_config::edit::servers::SECTION;
use hermes_config::keys::settings::{DENIED_COMMANDS, DENIED_PATHS};
use hermes_config::snapshot::Snapshot;
use hermes_config::text_file::{display_path, unwritable, write_file};
use hermes_config::{Editor, Result, deny};
use hermes_platform::fs::Access;
use hermes_protocol::{ImportItem, ImportKind, ImportOutcome, ImportPlan, ImportSource, Problem};
use hermes_secrets::Redactor;

use super::{DenyList, Findings, ForeignRule, ImportLocations, merge_servers};
use crate::skills::edit::{copy_skill, is_installed, switch};
use crate::skills::{SkillFiles, SkillFolder, Skills};
use crate::{instructions, prose};

/// What [`import`] would do. Writes nothing.
pub fn preview_import(
    editor: &Editor,
    source: ImportSource,
    places: &ImportLocations,
) -> Result<ImportPlan> {
    let found = Findings::of(source, places)?;
    let items = plan_import(editor, &mut editor.read()?, &found);
    Ok(ImportPlan { source, items, problems: found.problems })
}

/// Saves the servers and deny rules in one step, then each skill, then the instructions.
pub fn import(
    editor: &Editor,
    source: ImportSource,
    places: &ImportLocations,
) -> Result<ImportPlan> {
    let found = Findings::of(source, places)?;
    let mut items =
        editor.change(SECTION, |snapshot, _| Ok(plan_import(editor, snapshot, &found)))?;
    let _lock = editor.lock()?;
    for item in items.iter_mut().filter(|item| item.outcome == ImportOutcome::New) {
        let skill = found.skills.iter().find(|(skill, _)| skill.name == item.name);
        let written = match (item.kind, skill, &found.instructions) {
            (ImportKind::Skill, Some((skill, _)), _) => copy_skill(editor, skill),
            (ImportKind::Instructions, _, Some(from)) => copy_instructions(editor, from),
            _ => Ok(()),
        };
        if let Err(problem) = written {
            item.outcome = ImportOutcome::Skipped { problem };
        }
    }
    Ok(ImportPlan { source, items, problems: found.problems })
}

fn plan_import(editor: &Editor, snapshot: &mut Snapshot, found: &Findings) -> Vec<ImportItem> {
    let mut items = merge_servers::merge(snapshot, &found.servers);
    let ours = Skills::read(editor.home(), snapshot);
    for (skill, is_on) in &found.skills {
        let mut item = new_item(ImportKind::Skill, &skill.name, &skill.path);
        item.detail = skill.summary(&Redactor::default());
        let planned = plan_skill(editor, skill, &ours, &mut item).and_then(|outcome| {
            if outcome == ImportOutcome::New && !is_on {
                switch(snapshot, &skill.name, false)?;
                item.notes.insert(0, Problem::ImportedSwitchedOff);
            }
            Ok(outcome)
        });
        item.outcome = planned.unwrap_or_else(|problem| ImportOutcome::Skipped { problem });
        items.push(item);
    }
    if let Some(from) = &found.instructions {
        let mut item = new_item(ImportKind::Instructions, instructions::FROM_CLAUDE_CODE, from);
        let planned = plan_instructions(editor, from, &mut item);
        item.outcome = planned.unwrap_or_else(|problem| ImportOutcome::Skipped { problem });
        items.push(item);
    }
    items.extend(found.rules.iter().map(|rule| import_rule(snapshot, rule)));
    items
}

fn plan_skill(
    editor: &Editor,
    skill: &SkillFolder,
    ours: &Skills,
    item: &mut ImportItem,
) -> Result<ImportOutcome> {
    let files = SkillFiles::of(skill)?;
    if is_installed(editor, skill, &files, ours)? {
        return Ok(ImportOutcome::Present);
    }
    let left = skill.foreign_keys.iter().chain(&files.left_out);
    item.notes.extend(left.map(|key| Problem::KeyNotImported { key: key.clone() }));
    Ok(ImportOutcome::New)
}

fn plan_instructions(editor: &Editor, from: &Path, item: &mut ImportItem) -> Result<ImportOutcome> {
    let text = prose::read(from)?;
    let target = instructions::folder(editor.home()).join(instructions::FROM_CLAUDE_CODE);
    item.detail = display_path(&target);
    if target.symlink_metadata().is_ok() {
        return match prose::read(&target)? == text {
            true => Ok(ImportOutcome::Present),
            false => Err(Problem::FileExists { path: display_path(&target) }),
        };
    }
    // Claude Code includes the file that a word such as `@docs/style.md` names, and Hermes does
    // not.
    let is_include = |word: &&str| word.starts_with('@') && word.ends_with(".md");
    let includes = text.split_whitespace().filter(is_include);
    item.notes.extend(includes.map(|word| Problem::KeyNotImported { key: word.to_owned() }));
    item.notes.extend(instructions::cut(&mut text.clone(), &target));
    Ok(ImportOutcome::New)
}

fn copy_instructions(editor: &Editor, from: &Path) -> Result<()> {
    let folder = instructions::folder(editor.home());
    fs::create_dir_all(&folder).map_err(|error| unwritable(&folder, error))?;
    let target = folder.join(instructions::FROM_CLAUDE_CODE);
    if target.symlink_metadata().is_ok() {
        return Err(Problem::FileExists { path: display_path(&target) });
    }
    write_file(&target, prose::read(from)?.as_bytes(), Access::OwnerOnly)
}

fn import_rule(snapshot: &mut Snapshot, rule: &ForeignRule) -> ImportItem {
    let Some((list, patterns)) = &rule.ours else {
        let problem = Problem::KeyNotImported { key: rule.name.clone() };
        let left = new_item(ImportKind::Setting, &rule.name, &rule.from);
        return ImportItem { outcome: ImportOutcome::Skipped { problem }, ..left };
    };
    let mut item = new_item(ImportKind::DenyRule, &rule.name, &rule.from);
    let key = match list {
        DenyList::Commands => DENIED_COMMANDS.path(),
        DenyList::Paths => DENIED_PATHS.path(),
        DenyList::Sites => deny::BLOCKLIST.to_vec(),
    };
    item.detail = format!("{}: {}", key.join("."), patterns.join(", "));
    let mut rules = match deny::written_rules(snapshot) {
        Ok(rules) => rules,
        Err(problem) => return ImportItem { outcome: ImportOutcome::Skipped { problem }, ..item },
    };
    let known = match list {
        DenyList::Commands => &mut rules.commands,
        DenyList::Paths => &mut rules.paths,
        DenyList::Sites => &mut rules.sites,
    };
    let new: Vec<_> = patterns.iter().filter(|it| !known.contains(it)).cloned().collect();
    if new.is_empty() {
        item.outcome = ImportOutcome::Present;
    }
    known.extend(new);
    deny::write_rules(snapshot, &rules);
    item
}

pub(super) fn new_item(kind: ImportKind, name: &str, from: &Path) -> ImportItem {
    ImportItem {
        kind,
        name: name.to_owned(),
        detail: String::new(),
        from: display_path(from),
        outcome: ImportOutcome::New,
        variables: Vec::new(),
        notes: Vec::new(),
    }
}
