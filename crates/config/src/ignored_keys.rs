//! The keys of `config.yaml` that nothing here reads. Most are Hermes Agent's, and all are kept.

use crate::Config;
use crate::keys::is_known;
use crate::yaml::Value;

impl Config {
    /// Dotted, in file order. A section of which nothing is read is named once.
    pub fn ignored_keys(&self) -> Vec<String> {
        ignored_in(&self.snapshot.root, &[])
    }
}

fn ignored_in(block: &Value, path: &[&str]) -> Vec<String> {
    let each = |(name, value): (&String, &Value)| match &[path, &[name.as_str()]].concat()[..] {
        path if !is_known(path) => vec![path.join(".")],
        path @ ([_] | ["mcp_servers", _] | ["tools", "tool_search"]) => ignored_in(value, path),
        _ => Vec::new(),
    };
    block.entries().flat_map(each).collect()
}
