//! The catalog, its pills, and the tool checklist of a saved server.

use hermes_library::{Catalog, Checklist};
use hermes_protocol::{CatalogView, Problem, Suggestion, ToolChoices, ToolView};

use super::Servers;

const DISMISSED_KEY: &str = "dismissed_suggestions";

impl Servers {
    pub fn catalog(&self) -> CatalogView {
        self.manifests().view(&self.config.current())
    }

    pub fn suggestions(&self, draft: &str) -> Result<Vec<Suggestion>, Problem> {
        let dismissed = self.database.store()?.meta(DISMISSED_KEY)?.unwrap_or_default();
        Ok(self.manifests().suggest(
            draft,
            &self.config.current(),
            &Vec::from_iter(dismissed.lines()),
        ))
    }

    pub fn dismiss_suggestion(&self, name: &str) -> Result<(), Problem> {
        let store = self.database.store()?;
        let name = &self.manifests().find(name)?.name;
        let dismissed = store.meta(DISMISSED_KEY)?.unwrap_or_default();
        store.set_meta(DISMISSED_KEY, &format!("{dismissed}{name}\n"))
    }

    /// Connects to a saved server. What is ticked is the earlier choice, or else its manifest's.
    pub async fn checklist(&self, name: &str) -> Result<Vec<ToolView>, Problem> {
        let server = match self.manifest_of(name) {
            Some(manifest) => hermes_library::with_default_tools(&self.config.current(), manifest)?,
            None => self.config.server(name)?,
        };
        Ok(own_tools(self.supervisor.check(&server, &self.config.default_folder()).await?.tools))
    }

    /// `tools` is the [`Self::checklist`] that was shown.
    pub fn choose_tools(
        &self,
        name: &str,
        tools: &[ToolView],
        choices: &ToolChoices,
    ) -> Result<(), Problem> {
        let manifest = self.manifest_of(name);
        let checklist = Checklist { tools, choices };
        self.config.edit_policy(name, |editor| {
            hermes_library::choose_tools(editor, name, manifest, &checklist)
        })
    }

    /// `None` for a server of the user's own, whatever it is called.
    pub fn manifest_of(&self, server: &str) -> Option<&hermes_library::Manifest> {
        let manifest = self.manifests().find(server).ok().filter(|it| it.name == server)?;
        hermes_library::has_installed(&self.config.current(), manifest, &self.config.home)
            .then_some(manifest)
    }

    pub fn manifests(&self) -> &Catalog {
        self.catalog.get_or_init(Catalog::load)
    }
}

/// Drops the tools that we add for resources and prompts, which have switches of their own.
pub fn own_tools(mut tools: Vec<ToolView>) -> Vec<ToolView> {
    tools.retain(|tool| !tool.utility);
    tools
}
