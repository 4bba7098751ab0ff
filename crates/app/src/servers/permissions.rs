//! Which of a server's tools are on, and which of them ask first.

use hermes_mcp::Utility;
use hermes_protocol::{Permission, Problem, ToolView};

use super::Servers;

impl Servers {
    /// Allow, Ask or Off, for tools of a connected server.
    pub fn set_permission(
        &self,
        name: &str,
        tools: &[String],
        permission: Permission,
    ) -> Result<(), Problem> {
        let offered = self.offered_tools(name, tools)?;
        let enabled = permission != Permission::Off;
        if enabled {
            let asks = permission == Permission::Ask;
            self.config
                .edit_policy(name, |editor| editor.set_tools_asking(name, tools, asks, &offered))?;
            self.approvals.forget_waivers(|tool| tool.server == name && tools.contains(&tool.name));
        }
        let own = offered.into_iter().filter(|tool| !tool.utility);
        let own: Vec<String> = own.map(|tool| tool.name).collect();
        let (filtered, utilities): (Vec<_>, Vec<_>) =
            tools.iter().cloned().partition(|it| own.contains(it));
        self.config.edit_policy(name, |editor| {
            if !filtered.is_empty() {
                editor.set_tools_enabled(name, &filtered, enabled, &own)?;
            }
            for utility in utilities.iter().filter_map(|name| Utility::named(name)) {
                editor.set(
                    &format!("mcp_servers.{name}.tools.{}", utility.switch()),
                    &enabled.to_string(),
                )?;
            }
            Ok(())
        })
    }

    /// All the tools of a connected server, which must have those that are `named`.
    fn offered_tools(&self, name: &str, named: &[String]) -> Result<Vec<ToolView>, Problem> {
        let view = self.list().servers.into_iter().find(|server| server.name == name);
        let view = view.ok_or_else(|| Problem::ServerUnknown { name: name.to_owned() })?;
        match named.iter().find(|tool| view.tools.iter().all(|it| it.name != **tool)) {
            Some(tool) => Err(Problem::ToolUnknown { server: name.to_owned(), tool: tool.clone() }),
            None => Ok(view.tools),
        }
    }

    /// Replaces `tools.include` and `tools.exclude`; `None` removes the key.
    pub fn set_tool_filter(
        &self,
        name: &str,
        include: Option<&[String]>,
        exclude: Option<&[String]>,
    ) -> Result<(), Problem> {
        self.config.edit(|editor| editor.set_tool_filter(name, include, exclude))
    }
}
