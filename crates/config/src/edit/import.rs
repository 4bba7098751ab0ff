//! An import: the preview and the real thing take the same steps.

use std::fs;
use std::path::Path;

use hermes_protocol::{ImportItem, ImportKind, ImportOutcome, ImportPlan, ImportSource, Problem};

use super::servers::SECTION;
use super::skills::{Placing, switch};
use super::transaction::lock;
use super::{Editor, imported_servers};
use crate::import::{DenyList, Findings, ForeignRule, Places};
use crate::skills::{SkillFiles, SkillFolder, Skills};
use crate::snapshot::Snapshot;
use crate::staged::Access;
use crate::text_file::{TextFile, shown, unwritable};
use crate::{Redactor, Result, deny, instructions, prose};

impl Editor {
    /// What [`Editor::import`] would do. Writes nothing.
    pub fn preview_import(&self, source: ImportSource, places: &Places) -> Result<ImportPlan> {
        let found = Findings::of(source, places)?;
        let items = self.plan_import(&mut self.read()?, &found);
        Ok(ImportPlan { source, items, problems: found.problems })
    }

    /// The servers and the deny rules are saved together; then each skill, and the instructions.
    pub fn import(&self, source: ImportSource, places: &Places) -> Result<ImportPlan> {
        let found = Findings::of(source, places)?;
        let mut items =
            self.change(SECTION, |snapshot, _| Ok(self.plan_import(snapshot, &found)))?;
        let _lock = lock(&self.home)?;
        for item in items.iter_mut().filter(|item| item.outcome == ImportOutcome::New) {
            let skill = found.skills.iter().find(|(skill, _)| skill.name == item.name);
            let written = match (item.kind, skill, &found.instructions) {
                (ImportKind::Skill, Some((skill, _)), _) => self.copy_skill(skill),
                (ImportKind::Instructions, _, Some(from)) => self.copy_instructions(from),
                _ => Ok(()),
            };
            if let Err(problem) = written {
                item.outcome = ImportOutcome::Skipped { problem };
            }
        }
        Ok(ImportPlan { source, items, problems: found.problems })
    }

    fn plan_import(&self, snapshot: &mut Snapshot, found: &Findings) -> Vec<ImportItem> {
        let mut items = imported_servers::bring(snapshot, &found.servers);
        let ours = Skills::read(&self.home, snapshot);
        for (skill, is_on) in &found.skills {
            let mut item = item(ImportKind::Skill, &skill.name, &skill.path);
            item.detail = skill.summary(&Redactor::default());
            let planned = self.plan_skill(skill, &ours, &mut item).and_then(|outcome| {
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
            let mut item = item(ImportKind::Instructions, instructions::FROM_CLAUDE_CODE, from);
            let planned = self.plan_instructions(from, &mut item);
            item.outcome = planned.unwrap_or_else(|problem| ImportOutcome::Skipped { problem });
            items.push(item);
        }
        items.extend(found.rules.iter().map(|rule| bring_rule(snapshot, rule)));
        items
    }

    fn plan_skill(
        &self,
        skill: &SkillFolder,
        ours: &Skills,
        item: &mut ImportItem,
    ) -> Result<ImportOutcome> {
        let files = SkillFiles::of(skill)?;
        if self.placing(skill, &files, ours)? == Placing::Present {
            return Ok(ImportOutcome::Present);
        }
        let left = skill.foreign_keys.iter().chain(&files.left_out);
        item.notes.extend(left.map(|key| Problem::KeyNotImported { key: key.clone() }));
        Ok(ImportOutcome::New)
    }

    fn plan_instructions(&self, from: &Path, item: &mut ImportItem) -> Result<ImportOutcome> {
        let text = prose::read(from)?;
        let target = instructions::folder(&self.home).join(instructions::FROM_CLAUDE_CODE);
        item.detail = shown(&target);
        if target.symlink_metadata().is_ok() {
            return match prose::read(&target)? == text {
                true => Ok(ImportOutcome::Present),
                false => Err(Problem::FileExists { path: shown(&target) }),
            };
        }
        // Claude Code takes in the file that a line such as `@docs/style.md` names.
        let is_include = |word: &&str| word.starts_with('@') && word.ends_with(".md");
        let includes = text.split_whitespace().filter(is_include);
        item.notes.extend(includes.map(|word| Problem::KeyNotImported { key: word.to_owned() }));
        item.notes.extend(instructions::cut(&mut text.clone(), &target));
        Ok(ImportOutcome::New)
    }

    fn copy_instructions(&self, from: &Path) -> Result<()> {
        let folder = instructions::folder(&self.home);
        fs::create_dir_all(&folder).map_err(|error| unwritable(&folder, error))?;
        let target = TextFile::read(&folder.join(instructions::FROM_CLAUDE_CODE))?;
        if target.path.symlink_metadata().is_ok() {
            return Err(Problem::FileExists { path: shown(&target.path) });
        }
        target.stage(&prose::read(from)?, Access::OwnerOnly)?.commit()
    }
}

fn bring_rule(snapshot: &mut Snapshot, rule: &ForeignRule) -> ImportItem {
    let Some((list, patterns)) = &rule.ours else {
        let problem = Problem::KeyNotImported { key: rule.name.clone() };
        let left = item(ImportKind::Setting, &rule.name, &rule.from);
        return ImportItem { outcome: ImportOutcome::Skipped { problem }, ..left };
    };
    let mut item = item(ImportKind::DenyRule, &rule.name, &rule.from);
    let key = match list {
        DenyList::Commands => deny::COMMANDS,
        DenyList::Paths => deny::PATHS,
        DenyList::Sites => deny::BLOCKLIST,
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

fn item(kind: ImportKind, name: &str, from: &Path) -> ImportItem {
    ImportItem {
        kind,
        name: name.to_owned(),
        detail: String::new(),
        from: shown(from),
        outcome: ImportOutcome::New,
        variables: Vec::new(),
        notes: Vec::new(),
    }
}
