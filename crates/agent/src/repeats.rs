//! Notices a model that makes the same call again and again, and gets the same result.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use hermes_protocol::{ToolCall, ToolResult};
use serde_json::Value;

pub const TOLD_AT: u32 = 3;
pub const STOPPED_AT: u32 = 10;
const WAIT_WORDS: [&str; 3] = ["sleep", "wait", "delay"];
const MIN_WAIT_MS: u64 = 900;
/// A call that takes this long waits on the server, whatever it is called.
const LONG_POLL_MS: u64 = 10_000;

#[derive(Default)]
pub struct Repeats {
    hasher: RandomState,
    /// For each call with its result, how many replies have made it since anything was new.
    counts: HashMap<u64, u32>,
}

impl Repeats {
    /// Returns the tool that is repeated most, and how often. Anything new starts the counts again,
    /// so a test may fail alike after each of many edits. So does a wait, which makes it polling.
    pub fn count<'a, 'r>(
        &mut self,
        pairs: impl Iterator<Item = (&'a ToolCall, &'r ToolResult)>,
    ) -> Option<(&'a str, u32)> {
        let pairs = Vec::from_iter(pairs);
        let round: HashMap<u64, &str> =
            pairs.iter().map(|(call, result)| (self.key(call, result), &*call.name)).collect();
        let is_new = round.keys().any(|key| !self.counts.contains_key(key));
        if is_new || pairs.iter().any(|(call, result)| is_wait(call, result)) {
            self.counts.values_mut().for_each(|count| *count = 0);
        }
        let counted = round.into_iter().map(|(key, tool)| {
            let count = self.counts.entry(key).or_default();
            *count += 1;
            (tool, *count)
        });
        counted.max_by_key(|(tool, count)| (*count, *tool))
    }

    /// The order of the arguments, and the spaces between them, do not count.
    fn key(&self, call: &ToolCall, result: &ToolResult) -> u64 {
        let mut arguments = serde_json::from_str(&call.arguments)
            .unwrap_or_else(|_| Value::from(call.arguments.as_str()));
        arguments.sort_all_objects();
        self.hasher.hash_one((&call.name, arguments.to_string(), &result.text))
    }
}

fn is_wait(call: &ToolCall, result: &ToolResult) -> bool {
    let written = format!("{} {}", call.name, call.arguments).to_lowercase();
    let says_wait = WAIT_WORDS.iter().any(|word| written.contains(word));
    result.duration_ms >= Some(if says_wait { MIN_WAIT_MS } else { LONG_POLL_MS })
}
