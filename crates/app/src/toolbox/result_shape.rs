//! What `tool_describe` adds for a model that can write scripts.

use hermes_protocol::{RUN_SCRIPT, ToolOutcome, ToolOutput};
use serde_json::{Map, Value};

use super::ChatTools;

const DESCRIBE: &str = hermes_tool_search::NAMES[1];

impl ChatTools {
    /// A script may call `tool_describe` also where there is no search.
    pub(super) fn describes_for_scripts(&self, name: &str) -> bool {
        name == DESCRIBE && self.built_in_named(RUN_SCRIPT).is_some()
    }

    /// Adds the shape of the result to the description of the tool that `arguments` name.
    pub(super) fn add_result_shape(&self, arguments: &Map<String, Value>, output: &mut ToolOutput) {
        if output.outcome != ToolOutcome::Done {
            return;
        }
        let tools = &self.servers().tools;
        let tool = arguments.get("name").and_then(Value::as_str).and_then(|it| tools.find(it));
        output.text += &match tool.and_then(|tool| tools.output_schema(&tool)) {
            Some(schema) => format!("\n\nResult in a script, as JSON Schema:\n{schema}"),
            None => "\n\nIts server declares no shape for the result.".to_owned(),
        };
    }
}
