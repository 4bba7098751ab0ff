//! The tools of our own through which a model reaches a server's resources, prompts, skills and tasks.

use hermes_config::ServerEntry;
use hermes_protocol::JsonText;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::listing::ServerTool;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Utility {
    ListResources,
    ReadResource,
    ListPrompts,
    GetPrompt,
    LoadSkill,
    WaitForTask,
}

impl Utility {
    pub(crate) const FOR_RESOURCES: [Self; 2] = [Self::ListResources, Self::ReadResource];
    pub(crate) const FOR_PROMPTS: [Self; 2] = [Self::ListPrompts, Self::GetPrompt];

    pub(crate) fn offered(has_resources: bool, has_prompts: bool, has_tasks: bool) -> Vec<Self> {
        let resources = Self::FOR_RESOURCES.into_iter().filter(|_| has_resources);
        let prompts = Self::FOR_PROMPTS.into_iter().filter(|_| has_prompts);
        resources.chain(prompts).chain(has_tasks.then_some(Self::WaitForTask)).collect()
    }

    pub fn named(name: &str) -> Option<Self> {
        let switched = Self::FOR_RESOURCES.into_iter().chain(Self::FOR_PROMPTS);
        switched.chain([Self::LoadSkill, Self::WaitForTask]).find(|it| it.tool().name == name)
    }

    /// The key under `tools` that switches it.
    pub fn switch(self) -> &'static str {
        match self {
            Self::ListResources | Self::ReadResource => "resources",
            Self::ListPrompts | Self::GetPrompt => "prompts",
            Self::LoadSkill => "skills",
            Self::WaitForTask => "tasks",
        }
    }

    pub(crate) fn is_on(self, entry: &ServerEntry) -> bool {
        let own_switch = match self {
            Self::ListResources | Self::ReadResource => entry.resources,
            Self::ListPrompts | Self::GetPrompt => entry.prompts,
            Self::LoadSkill => entry.skills,
            Self::WaitForTask => entry.tasks,
        };
        own_switch && !entry.filter.allows_nothing()
    }

    pub(crate) fn tool(self) -> ServerTool {
        let text = json!({"type": "string"});
        let (name, description) = match self {
            Self::ListResources => {
                ("list_resources", "Lists this server's resources and URI templates.")
            }
            Self::ReadResource => ("read_resource", "Reads a resource of this server."),
            Self::ListPrompts => {
                ("list_prompts", "Lists this server's prompts and their arguments.")
            }
            Self::GetPrompt => {
                ("get_prompt", "Gets a prompt of this server, filled in with arguments.")
            }
            Self::LoadSkill => (
                "load_skill",
                "Loads this server's guide to a kind of task, or a file that the guide names. \
                 Load one that fits before you use the server's other tools. The skills:",
            ),
            Self::WaitForTask => (
                "wait_for_task",
                "Waits for a task of this server whose id a result has given you.",
            ),
        };
        let input_schema = match self {
            Self::ListResources | Self::ListPrompts => json!({"type": "object", "properties": {}}),
            Self::ReadResource => {
                json!({"type": "object", "properties": {"uri": text}, "required": ["uri"]})
            }
            Self::LoadSkill => {
                let properties = json!({"name": text, "file": text});
                json!({"type": "object", "properties": properties, "required": ["name"]})
            }
            Self::WaitForTask => {
                json!({"type": "object", "properties": {"id": text}, "required": ["id"]})
            }
            Self::GetPrompt => {
                let arguments = json!({"type": "object", "additionalProperties": text});
                let properties = json!({"name": text, "arguments": arguments});
                json!({"type": "object", "properties": properties, "required": ["name"]})
            }
        };
        ServerTool {
            name: name.to_owned(),
            description: description.to_owned(),
            input_schema: JsonText::of(&input_schema),
            read_only: true,
            utility: Some(self),
            ..ServerTool::default()
        }
    }
}
