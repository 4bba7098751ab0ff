//! Bringing servers, skills, instructions and chats over from other programs.

use std::path::Path;
use std::sync::Arc;

use derive_new::new;
use hermes_library::ImportLocations;
use hermes_protocol::{ChatImport, Event, ImportOutcome, ImportPlan, ImportSource, Problem};
use hermes_secrets::Redactor;
use hermes_store::Importer;

use crate::{Chats, Database, Events, LiveConfig, Masking};

const CHATS_FILE: &str = "state.db";
const SOURCES: [ImportSource; 5] = [
    ImportSource::ClaudeCode,
    ImportSource::ClaudeDesktop,
    ImportSource::Cursor,
    ImportSource::Vscode,
    ImportSource::Codex,
];

#[derive(new)]
pub struct Imports {
    chats: Arc<Chats>,
    config: Arc<LiveConfig>,
    database: Arc<Database>,
    events: Events,
    redactor: Redactor,
}

impl Imports {
    /// A preview for each program that has something new.
    pub fn offers(&self) -> Vec<ImportPlan> {
        let plans = SOURCES.into_iter().filter_map(|source| self.preview(source).ok());
        plans.filter(|plan| plan.items.iter().any(|it| it.outcome == ImportOutcome::New)).collect()
    }

    pub fn preview(&self, source: ImportSource) -> Result<ImportPlan, Problem> {
        Ok(self.masked_plan(hermes_library::preview_import(
            &self.config.editor,
            source,
            &self.places(),
        )?))
    }

    /// Reads the other program's files afresh. What is `New` in the result was brought over.
    pub fn import(&self, source: ImportSource) -> Result<ImportPlan, Problem> {
        let plan =
            self.config.edit(|editor| hermes_library::import(editor, source, &self.places()))?;
        self.events.send(Event::SkillsChanged);
        Ok(self.masked_plan(plan))
    }

    /// `from` is the `state.db` of Hermes Agent or its folder, and by default our own home.
    /// Without `saves` it is a preview.
    pub fn import_chats(&self, from: Option<&str>, saves: bool) -> Result<ChatImport, Problem> {
        let given = from.map(|from| self.config.resolve(from));
        let place: &Path = given.as_deref().unwrap_or(self.config.home.path());
        let is_folder = from.is_none() || place.is_dir();
        let source = if is_folder { place.join(CHATS_FILE) } else { place.to_owned() };
        let from = source.display().to_string();
        // Opening our database would take the name, if it is free.
        if !source.is_file() {
            let program = "Hermes Agent".to_owned();
            return Err(Problem::ImportNothingFound { program, looked_in: vec![from] });
        }
        let importer = Importer {
            saves,
            folder: &self.config.default_options().folder,
            mask: &|message| self.redactor.masked_message(message),
            repair: &|chat| self.chats.repair(chat),
        };
        let chats = self.database.store()?.import_chats(&source, &importer);
        if saves {
            self.events.send(Event::ChatsChanged);
        }
        Ok(ChatImport { from, chats: chats? })
    }

    fn places(&self) -> ImportLocations {
        ImportLocations::here(self.config.default_folder())
    }

    fn masked_plan(&self, mut plan: ImportPlan) -> ImportPlan {
        plan.items.iter_mut().for_each(|item| self.redactor.mask(&mut item.detail));
        plan
    }
}
