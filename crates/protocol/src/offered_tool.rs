use crate::{JsonText, ToolRef, ToolSpec};

/// A server's tool, under the name that the model calls it by. There may be thousands, so its
/// schema is parsed only when it is needed.
pub struct OfferedTool {
    pub name: String,
    pub description: String,
    pub input_schema: JsonText,
    pub real: ToolRef,
}

impl OfferedTool {
    pub fn spec(&self) -> ToolSpec {
        ToolSpec {
            name: self.name.clone(),
            description: self.description.clone(),
            input_schema: self.input_schema.parsed(),
        }
    }

    pub fn estimated_tokens(&self) -> u64 {
        tool_tokens(&self.name, &self.description, self.input_schema.as_str())
    }
}

/// About four bytes make a token; the providers' own tokenizers differ too much to do better.
pub fn tool_tokens(name: &str, description: &str, schema: &str) -> u64 {
    (name.len() + description.len() + schema.len()).div_ceil(4) as u64
}
