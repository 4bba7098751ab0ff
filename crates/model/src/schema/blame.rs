//! Learns from an error which tool's schema the provider refused.

use hermes_protocol::{ModelCapabilities, ToolSpec};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::api_error::ApiError;

/// Providers name one tool at a time. After this many, all are reduced at once.
const MAX_REDUCED_ONE_BY_ONE: usize = 16;
const REFUSAL_PREFIX: &str = "schema_";

const ABOUT_SCHEMAS: &[&str] = &[
    "invalid schema",
    "input_schema",
    "json schema",
    "tool schema",
    "schema validation",
    "function_declarations",
    "functiondeclaration",
    "function.parameters",
    "function parameters",
    "].parameters",
    "tool parameter",
    "failed to parse grammar",
    "unable to generate parser",
    "invalid arguments passed to the model",
];
/// Groq checks the model's call against the schema, and the fault is then the model's.
const ABOUT_A_CALL: &[&str] = &["tool_use_failed", "tool call validation"];

/// A tool with the schema that is sent for it.
pub struct OfferedTool<'a> {
    pub tool: &'a ToolSpec,
    pub parameters: Value,
    pub is_reduced: bool,
}

/// A digest of some tools and their schemas, so that a recorded refusal ends when they change.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SchemaDigest(u64);

impl SchemaDigest {
    pub fn of<'a>(tools: impl IntoIterator<Item = &'a ToolSpec>) -> Self {
        let mut hash = Sha256::new();
        for tool in tools {
            hash.update(json!([tool.name, tool.input_schema]).to_string());
        }
        Self(hash.finalize().iter().take(8).fold(0, |digest, byte| digest << 8 | u64::from(*byte)))
    }

    fn name(self) -> String {
        format!("{REFUSAL_PREFIX}{:016x}", self.0)
    }

    /// Few providers have ever refused a schema, and the others are spared the hashing.
    pub fn is_refused(tools: &[ToolSpec], facts: &ModelCapabilities) -> bool {
        facts.refuses.iter().any(|it| it.starts_with(REFUSAL_PREFIX))
            && facts.refuses.contains(&Self::of(tools).name())
    }

    pub fn refuse(self, facts: &mut ModelCapabilities) {
        if !facts.refuses.contains(&self.name()) {
            facts.refuses.push(self.name());
        }
    }
}

/// The tool that the error names, or else all of them, unless nothing is left to reduce.
pub fn blame(error: &ApiError, offers: &[OfferedTool<'_>]) -> Option<SchemaDigest> {
    let reduced = offers.iter().filter(|offer| offer.is_reduced).count();
    if reduced == offers.len()
        || !error.contains_any(ABOUT_SCHEMAS)
        || error.contains_any(ABOUT_A_CALL)
    {
        return None;
    }
    let one = named(error, offers).filter(|it| !it.is_reduced && reduced < MAX_REDUCED_ONE_BY_ONE);
    let blamed = one.map_or(offers, std::slice::from_ref);
    Some(SchemaDigest::of(blamed.iter().map(|offer| offer.tool)))
}

fn named<'a>(error: &ApiError, offers: &'a [OfferedTool<'a>]) -> Option<&'a OfferedTool<'a>> {
    // Gemini counts tools in two steps, as in `tools[0].function_declarations[9]`.
    let steps = ["tools[", "tools.", "function_declarations["];
    let place =
        steps.iter().filter_map(|step| error.number_after(step)).reduce(usize::saturating_add);
    place.and_then(|place| offers.get(place)).or_else(|| {
        let mut words = error.message.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        words.find_map(|word| offers.iter().find(|offer| offer.tool.name == word))
    })
}
