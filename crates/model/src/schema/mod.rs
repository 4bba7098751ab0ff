//! Rewrites a tool's JSON Schema, which any server may have written, into one that this provider
//! takes. A rewritten schema may allow more than the original: the tool's server is the judge.

mod blame;
mod minimal;
mod node;
#[cfg(test)]
mod properties;
mod quirks;
mod references;
mod repair;
mod subset;
mod unions;

pub use blame::{OfferedTool, SchemaDigest, blame};
use hermes_protocol::{LocalModelHost, ModelCapabilities, ToolSpec};
use serde_json::{Value, json};

use crate::vendor::Vendor;
use node::Node;

/// Whose rules a schema is held to.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Dialect {
    /// This is also used for any unknown provider.
    OpenAi,
    Anthropic,
    Gemini,
    Kimi,
    Xai,
    /// llama.cpp, also inside LM Studio, compiles schemas to a grammar.
    LlamaCpp,
    Ollama,
    /// The fallback for a schema that was refused.
    Minimal,
}

impl Dialect {
    /// A gateway passes schemas on to the model's maker, so the model's name decides the dialect.
    pub fn of(vendor: Vendor, host: Option<LocalModelHost>, model: &str) -> Self {
        let model = model.to_lowercase();
        match host {
            Some(LocalModelHost::Ollama) => Self::Ollama,
            Some(LocalModelHost::LlamaCpp | LocalModelHost::LmStudio) => Self::LlamaCpp,
            None if vendor == Vendor::Anthropic || model.contains("claude") => Self::Anthropic,
            None if vendor == Vendor::Gemini || model.contains("gemini") => Self::Gemini,
            None if vendor == Vendor::Kimi || model.contains("kimi") => Self::Kimi,
            None if vendor == Vendor::Xai || model.contains("grok") => Self::Xai,
            None => Self::OpenAi,
        }
    }

    fn follows(self, reference: &str) -> bool {
        match self {
            Self::OpenAi | Self::Anthropic => true,
            Self::LlamaCpp => reference != "#",
            Self::Gemini | Self::Kimi | Self::Xai | Self::Ollama | Self::Minimal => false,
        }
    }
}

/// The tools as they are sent, in their order.
pub fn offers<'a>(
    tools: &'a [ToolSpec],
    dialect: Dialect,
    facts: &ModelCapabilities,
) -> Vec<OfferedTool<'a>> {
    let all_refused = SchemaDigest::is_refused(tools, facts);
    let offers = tools.iter().map(|tool| {
        let is_reduced = all_refused || SchemaDigest::is_refused(std::slice::from_ref(tool), facts);
        let dialect = if is_reduced { Dialect::Minimal } else { dialect };
        OfferedTool { tool, parameters: rewrite(&tool.input_schema, dialect), is_reduced }
    });
    offers.collect()
}

pub fn rewrite(schema: &Value, dialect: Dialect) -> Value {
    let mut root = repair::repaired(schema.clone());
    if unions::is_composed(&root) || !references::can_stay(&root, dialect) {
        root = repair::repaired(references::inlined(schema));
        root.as_object_mut().into_iter().for_each(unions::flatten);
        root = repair::repaired(root);
    }
    let mut root = root.as_object_mut().map(std::mem::take).unwrap_or_default();
    make_plain_object(&mut root);
    match dialect {
        Dialect::Minimal => return minimal::reduced(&root),
        Dialect::Gemini | Dialect::Kimi => subset::confine(&mut root, dialect),
        Dialect::Anthropic => node::describe_odd_properties(&mut root),
        _ => quirks::avoid(&mut root, dialect),
    }
    root.into()
}

/// Every provider wants an object with properties at the root.
fn make_plain_object(root: &mut Node) {
    root.retain(|key, _| !["enum", "const", "not"].contains(&key.as_str()));
    root.insert("type".into(), "object".into());
    root.entry("properties").or_insert(json!({}));
}
