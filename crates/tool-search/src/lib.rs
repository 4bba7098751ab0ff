//! Three tools that a model gets in place of the servers' tools, when those are too many for a
//! request.

mod chinese;
mod index;
mod ranking;
mod terms;
mod tool_call;
mod word_vectors;

use hermes_config::{SearchMode, ToolSearch};
use hermes_protocol::{ApiMode, ToolSpec};

use self::index::{NameInput, SearchInput};
use self::tool_call::CallInput;

pub use self::index::ToolIndex;
pub use self::tool_call::call_within;

const SEARCH: &str = "tool_search";
const DESCRIBE: &str = "tool_describe";
const CALL: &str = "tool_call";
pub const NAMES: [&str; 3] = [SEARCH, DESCRIBE, CALL];

/// OpenAI's limit, which many that speak its APIs share. Anthropic's API states none.
const DEFAULT_MAX_TOOLS: u32 = 128;
/// For a model whose provider does not say.
const ASSUMED_WINDOW: u64 = 128_000;

const DEFAULT_THRESHOLD_PCT: f64 = 10.0;
/// About one server's tools. The small models that have small windows cannot work a search, so by
/// default such a list stays while all tools fit in `MAX_TOOLS_PCT` of the window.
const SHORT_LIST_TOKENS: u64 = 4000;
const MAX_TOOLS_PCT: f64 = 60.0;

/// How many tools, and how much of their text, a model is to be given.
pub struct ToolBudget {
    mode: SearchMode,
    max_tokens: u64,
    /// What the built-in tools and a short list may take together.
    max_tokens_with_short_list: u64,
    max_tools: usize,
}

impl ToolBudget {
    pub fn new(settings: ToolSearch, api: Option<ApiMode>, window: Option<u64>) -> Self {
        let ToolSearch { mode, threshold_pct, max_tools } = settings;
        let usual = (api != Some(ApiMode::AnthropicMessages)).then_some(DEFAULT_MAX_TOOLS);
        let limit = max_tools.or(usual).filter(|limit| *limit > 0);
        let share =
            |percent: f64| (window.unwrap_or(ASSUMED_WINDOW) as f64 * percent / 100.0) as u64;
        Self {
            mode,
            max_tokens: share(threshold_pct.unwrap_or(DEFAULT_THRESHOLD_PCT)),
            max_tokens_with_short_list: threshold_pct.map_or(share(MAX_TOOLS_PCT), |_| 0),
            max_tools: limit.map_or(usize::MAX, |limit| limit as usize),
        }
    }

    /// What the model gets in place of `index`, if that does not fit beside the built-in tools.
    pub fn search_tools(&self, index: &ToolIndex, built_in: &[ToolSpec]) -> Option<[ToolSpec; 3]> {
        let count = index.count();
        let tokens = index.tokens();
        let is_forced = self.mode == SearchMode::On || built_in.len() + count > self.max_tools;
        let is_short = || {
            let all = tokens + built_in.iter().map(ToolSpec::estimated_tokens).sum::<u64>();
            tokens <= SHORT_LIST_TOKENS && all <= self.max_tokens_with_short_list
        };
        let is_long = self.mode == SearchMode::Auto && tokens > self.max_tokens && !is_short();
        let search_tools =
            (count > 0 && (is_forced || is_long)).then(|| specs(&index.overview()))?;
        let saves = search_tools.iter().map(ToolSpec::estimated_tokens).sum::<u64>() < tokens;
        (is_forced || saves).then_some(search_tools)
    }
}

/// The one that names the servers is last, so that a change of those moves the fewest bytes.
fn specs(overview: &str) -> [ToolSpec; 3] {
    let mut call = ToolSpec::new::<CallInput>(
        CALL,
        &format!("Calls a tool that {SEARCH} found, by its whole name."),
    );
    // Without this, some providers let a model put no key into the object.
    call.input_schema["properties"]["arguments"]["additionalProperties"] = true.into();
    let describe = format!(
        "Gives the whole description and argument schema of a tool that {SEARCH} found. \
         Read it before you first call that tool."
    );
    let search = format!(
        "Finds tools of the user's servers, which are not listed here. Search before you \
         say that you cannot do something. `query` is a few words for the action and its \
         object, in the language of the tools (mostly English). A server's name alone \
         lists all its tools.\nServers, with their number of tools and topics:\n{overview}"
    );
    [
        call,
        ToolSpec::new::<NameInput>(DESCRIBE, &describe),
        ToolSpec::new::<SearchInput>(SEARCH, &search),
    ]
}
