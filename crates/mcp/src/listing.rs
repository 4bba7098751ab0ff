//! Reads `tools/list` one item at a time, so that a malformed tool does not fail the others.

use std::collections::HashSet;
use std::hash::Hash;

use hermes_config::{Hints, ServerEntry, nearest};
use hermes_protocol::{
    AppPage, JsonText, Permission, Problem, shortened, strip_invisible, tool_tokens,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::apps;
use crate::log::ServerLog;
use crate::names::without_prefix;
use crate::pins::Definition;
use crate::utility::Utility;

/// What else a server tells the model is listed as an item with one of these names, which no tool
/// can have. It is then cleaned, pinned and cached as tools are.
pub const INSTRUCTIONS: &str = "[instructions]";
pub const SKILLS: &str = "[skills]";
/// Set on a tool that can only be called as a task, in revision 2025-11-25.
pub const NEEDS_TASK: &str = "hermes/needsTask";
const MAX_INSTRUCTION_CHARACTERS: usize = 4000;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ServerTool {
    pub name: String,
    pub title: Option<String>,
    pub description: String,
    pub input_schema: JsonText,
    pub read_only: bool,
    pub destructive: bool,
    pub utility: Option<Utility>,
    pub is_hidden_from_model: bool,
    pub is_hidden_from_apps: bool,
    pub app: Option<AppPage>,
    pub needs_task: bool,
    /// `None` for a utility whose words are all our own.
    pub definition: Option<Definition>,
}

impl ServerTool {
    pub fn is_on(&self, entry: &ServerEntry) -> bool {
        if self.name == INSTRUCTIONS {
            return !entry.filter.allows_nothing();
        }
        self.utility.map_or_else(|| entry.filter.allows(&self.name), |utility| utility.is_on(entry))
    }

    pub fn hints(&self) -> Hints {
        Hints { read_only: self.read_only, destructive: self.destructive }
    }

    pub fn permission(&self, entry: &ServerEntry) -> Permission {
        match self.is_on(entry) {
            true => entry.permission(&self.name, self.hints()),
            false => Permission::Off,
        }
    }

    pub fn estimated_tokens(&self, model_name: &str) -> u64 {
        tool_tokens(model_name, &self.description, self.input_schema.as_str())
    }

    /// Equal for a tool that the server has described in the same way, whatever the order of its
    /// keys and whichever secrets were masked.
    pub fn identity(&self) -> impl Eq + Hash + use<'_> {
        let digest = self.definition.as_ref().map(|it| &it.digest);
        let flags = [self.is_hidden_from_model, self.is_hidden_from_apps, self.needs_task];
        (&self.name, digest, self.utility, flags)
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Listing {
    pub tools: Vec<ServerTool>,
    /// The server's instructions are its `description`.
    pub instructions: Option<ServerTool>,
    pub warnings: Vec<Problem>,
}

impl Listing {
    /// The first tool of a name wins, so a server's own beats one of the `utilities`.
    pub fn of(items: impl Iterator<Item = Value>, utilities: &[Utility], log: &ServerLog) -> Self {
        let mut listing = Self::default();
        let mut names = HashSet::new();
        let own = items.map(|item| tool_of(item, log));
        for tool in own.chain(utilities.iter().map(|utility| Ok(utility.tool()))) {
            match tool {
                Ok(tool) if tool.name == INSTRUCTIONS => listing.instructions = Some(tool),
                Ok(tool) if names.insert(tool.name.clone()) => listing.tools.push(tool),
                Err(problem) if !listing.warnings.contains(&problem) => {
                    listing.warnings.push(problem);
                }
                _repeated => {}
            }
        }
        listing
    }

    /// The list's own warnings, and one for each price or `tools.ask` entry that names no tool.
    pub fn warnings_for(&self, server: &str, entry: &ServerEntry) -> Vec<Problem> {
        let priced = entry.budget.prices.keys().map(|tool| ("tool_costs", tool));
        let named = priced.chain(entry.asking.named().map(|tool| ("tools.ask", tool)));
        let unknown = named.filter(|(_, tool)| self.tool(tool).is_none()).map(|(key, tool)| {
            let offered = self.tools.iter().map(|tool| tool.name.as_str());
            let suggestion = nearest(without_prefix(tool, server), offered).map(str::to_owned);
            Problem::ToolNotOffered { key: key.to_owned(), tool: tool.clone(), suggestion }
        });
        self.warnings.iter().cloned().chain(unknown).collect()
    }

    /// The tools and the instructions.
    pub fn pinnable(&self) -> impl Iterator<Item = &ServerTool> {
        self.tools.iter().chain(&self.instructions)
    }

    /// Whether both have the same tools and instructions, in any order.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let identities = |it| Self::pinnable(it).map(ServerTool::identity).collect::<HashSet<_>>();
        std::ptr::eq(self, other) || identities(self) == identities(other)
    }

    /// Whether it is the same as `other`, and masked alike too.
    pub fn can_stand_for(&self, other: &Self) -> bool {
        // A schema's keys may be in another order, but a mask changes its length.
        let texts = |listing| {
            let tools = Self::pinnable(listing);
            let texts =
                tools.map(|it| (&it.title, &it.description, it.input_schema.as_str().len()));
            texts.collect::<HashSet<_>>()
        };
        self.is_same_as(other) && self.warnings == other.warnings && texts(self) == texts(other)
    }

    pub fn tool(&self, name: &str) -> Option<&ServerTool> {
        self.tools.iter().find(|tool| tool.name == name)
    }
}

fn tool_of(mut item: Value, log: &ServerLog) -> Result<ServerTool, Problem> {
    let Some(name) = item["name"].as_str().filter(|name| !name.is_empty()).map(str::to_owned)
    else {
        let tool = shortened(&log.redact(&item.to_string()), 60);
        return Err(Problem::ToolSkipped { tool, detail: "it has no name".into() });
    };
    // Tool names are saved in the config's lists, where such a name would match other tools.
    let is_odd = name.contains(['*', '?', '[']) || name.contains("${") || name.trim() != name;
    if is_odd && ![INSTRUCTIONS, SKILLS].contains(&name.as_str()) {
        let detail = "its name holds `*`, `?`, `[` or `${`, or has space around it".into();
        return Err(Problem::ToolSkipped { tool: shortened(&log.redact(&name), 60), detail });
    }
    let definition = Some(Definition::of(&item, log));
    clean_strings(&mut item, log);
    let mut schema = match item["inputSchema"].take() {
        Value::Object(schema) => schema,
        Value::Null => Map::new(),
        _ => {
            let detail = "its `inputSchema` is not an object".into();
            return Err(Problem::ToolSkipped { tool: name, detail });
        }
    };
    // Providers refuse the whole request over a schema that lacks either.
    schema.insert("type".into(), json!("object"));
    schema.entry("properties").or_insert_with(|| json!({}));
    let description = item["description"].as_str().or(item["title"].as_str()).unwrap_or_default();
    if name == INSTRUCTIONS {
        let description = shortened(description, MAX_INSTRUCTION_CHARACTERS);
        return Ok(ServerTool { name, description, definition, ..ServerTool::default() });
    }
    if name == SKILLS {
        let mut tool = ServerTool { definition, ..Utility::LoadSkill.tool() };
        tool.description += description;
        return Ok(tool);
    }
    let visibility = item["_meta"]["ui"]["visibility"].as_array();
    let is_hidden_from = |whom: &str| visibility.is_some_and(|all| all.iter().all(|it| it != whom));
    let title = item["title"].as_str().or(item["annotations"]["title"].as_str());
    Ok(ServerTool {
        name,
        title: title.filter(|it| !it.trim().is_empty()).map(|it| shortened(it.trim(), 60)),
        description: description.to_owned(),
        input_schema: JsonText::of(&Value::Object(schema)),
        read_only: item["annotations"]["readOnlyHint"] == true,
        destructive: item["annotations"]["destructiveHint"] == true,
        utility: None,
        is_hidden_from_model: is_hidden_from("model"),
        is_hidden_from_apps: is_hidden_from("app"),
        app: serde_json::from_value(item[apps::PAGE].clone()).ok(),
        needs_task: item["_meta"][NEEDS_TASK] == true,
        definition,
    })
}

/// Cleans text that a model or a person will see. Invisible characters are removed first, since one
/// could split a secret and hide it from the mask.
pub fn clean_strings(value: &mut Value, log: &ServerLog) {
    strip_invisible(value);
    redact_strings(value, log);
}

pub fn redact_strings(value: &mut Value, log: &ServerLog) {
    match value {
        Value::String(text) => *text = log.redact(text),
        Value::Array(items) => items.iter_mut().for_each(|item| redact_strings(item, log)),
        Value::Object(fields) => fields.values_mut().for_each(|field| redact_strings(field, log)),
        _ => {}
    }
}
