//! The functions of `library` and `secrets` under the method names that their callers use.

use std::path::PathBuf;

use hermes_protocol::{ImportPlan, ImportSource, MemoryTarget, Secret, SkillInput};

use crate::*;

impl Editor {
    pub fn preview_import(&self, source: ImportSource, places: &Places) -> Result<ImportPlan> {
        preview_import(self, source, places)
    }
    pub fn import(&self, source: ImportSource, places: &Places) -> Result<ImportPlan> {
        import(self, source, places)
    }
    pub fn preview_install(
        &self,
        candidate: &Candidate,
        values: &Values,
    ) -> Result<(ServerConfig, Vec<Secret>)> {
        preview_install(self, candidate, values)
    }
    pub fn install(
        &self,
        candidate: &Candidate,
        values: &Values,
        checklist: Option<Checklist<'_>>,
        token: Option<Replacement>,
    ) -> Result<()> {
        install(self, candidate, values, checklist, token)
    }
    pub fn choose_tools(
        &self,
        name: &str,
        manifest: Option<&Manifest>,
        checklist: &Checklist<'_>,
    ) -> Result<()> {
        choose_tools(self, name, manifest, checklist)
    }
    pub fn remove_server(&self, name: &str, manifest: Option<&Manifest>) -> Result<()> {
        remove_server(self, name, manifest)
    }
    pub fn add_skill(&self, input: &SkillInput) -> Result<String> {
        add_skill(self, input)
    }
    pub fn set_skill_enabled(&self, name: &str, enabled: bool) -> Result<()> {
        set_skill_enabled(self, name, enabled)
    }
}

impl Config {
    pub fn with_default_tools(&self, manifest: &Manifest) -> Result<ServerConfig> {
        with_default_tools(self, manifest)
    }
    pub fn checkout_of(&self, name: &str, home: &Home) -> Option<PathBuf> {
        checkout_of(self, name, home)
    }
    pub fn has_installed(&self, manifest: &Manifest, home: &Home) -> bool {
        has_installed(self, manifest, home)
    }
    pub fn skills(&self, home: &Home) -> Skills {
        Skills::load(self, home)
    }
    pub fn memory_file(&self, home: &Home, target: MemoryTarget) -> MemoryFile {
        MemoryFile::new(self, home, target)
    }
}

impl SecretFile {
    pub fn secrets(self, text: &str) -> Vec<FileSecret> {
        self.find_secrets(text, dotenv::values)
    }
}
