//! What tools add to each request of a chat, for the composer's button and a model's trial.

use std::path::Path;

use hermes_protocol::{ApiMode, ChatOptions, OfferedTool, ServerToolCost, ToolCost, ToolSpec};
use hermes_tool_search::ToolIndex;

use super::Toolboxes;

impl Toolboxes {
    async fn built_in_specs(&self) -> Vec<ToolSpec> {
        self.toolsets.built_in_tools(false).await.iter().map(|(_, tool)| tool.spec()).collect()
    }

    /// What a first request would offer now. It starts no server.
    pub(crate) async fn specs_of_new_chat(&self, folder: &Path, api: ApiMode) -> Vec<ToolSpec> {
        let built_in = self.built_in_specs().await;
        let index = ToolIndex::new(self.supervisor.offered_in(folder));
        let searched = self.budget(Some(api), None).search_tools(&index, &built_in);
        let of_servers = searched.map_or_else(|| index.specs().collect(), Vec::from_iter);
        built_in.into_iter().chain(of_servers).collect()
    }

    /// For a chat with these options, begun or not. It starts no server.
    pub async fn cost(&self, options: &ChatOptions) -> ToolCost {
        let config = self.config.current();
        let built_in = self.built_in_specs().await;
        let built_in_tokens: u64 = built_in.iter().map(ToolSpec::estimated_tokens).sum();
        let mut offered = self.supervisor.offered_in(Path::new(&options.folder));
        let barred = self.projects.barred_servers(Path::new(&options.folder));
        offered.retain(|tool| !barred.contains(&tool.real.server));
        let enabled = config.servers.iter().filter(|it| it.enabled && !barred.contains(&it.name));
        let servers = enabled.map(|server| {
            let own = offered.iter().filter(|tool| tool.real.server == server.name);
            let tokens: Vec<u64> = own.map(OfferedTool::estimated_tokens).collect();
            ServerToolCost {
                name: server.name.clone(),
                tools: tokens.len(),
                tokens: tokens.iter().sum(),
            }
        });
        let servers = servers.collect();
        offered.retain(|tool| !options.servers_off.contains(&tool.real.server));

        let model = self.config.model_for(options.model.clone()).ok();
        let window =
            model.as_ref().and_then(|(choice, _)| self.models.context_length(&config, choice));
        let budget = self.budget(model.map(|(_, endpoint)| endpoint.api_mode), window);
        let index = ToolIndex::new(offered);
        let listed = built_in_tokens + index.tokens();
        let searched = budget.search_tools(&index, &built_in).map(|search_tools| {
            built_in_tokens + search_tools.iter().map(ToolSpec::estimated_tokens).sum::<u64>()
        });
        ToolCost {
            tokens: searched.unwrap_or(listed),
            tokens_without_search: searched.map(|_| listed),
            built_in_tools: built_in.len(),
            built_in_tokens,
            servers,
        }
    }
}
