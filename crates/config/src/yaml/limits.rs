//! What one document may cost. A few lines of YAML can stand for gigabytes.

use super::Value;
use crate::text_file::SyntaxError;

const DEPTH_LIMIT: usize = 64;
const VALUE_LIMIT: usize = 100_000;
const KEY_LIMIT: usize = 1024;
/// For all aliases, and again for all anchors: bytes of text, plus `NODE_WEIGHT` for each value.
const COPY_LIMIT_MIB: usize = 4;
const NODE_WEIGHT: usize = 32;

type Checked = Result<(), SyntaxError>;

/// Each method takes the offset that an error should point to.
#[derive(Default)]
pub(super) struct SizeCounter {
    values: usize,
    alias_weight: usize,
    anchor_weight: usize,
}

impl SizeCounter {
    pub fn value(&mut self, depth: usize, at: usize) -> Checked {
        self.values += 1;
        if self.values > VALUE_LIMIT {
            let detail = format!("the keys and values pass the limit of {VALUE_LIMIT}");
            return Err(SyntaxError::new(at, detail));
        }
        check_depth(depth, at)
    }

    pub fn alias(&mut self, value: &Value, depth: usize, at: usize) -> Checked {
        let (weight, height) = measure(value);
        check_depth(depth + height, at)?;
        self.alias_weight += weight;
        check_weight("aliases expand", self.alias_weight, at)
    }

    /// An anchor inside another is held twice.
    pub fn anchor(&mut self, value: &Value, at: usize) -> Checked {
        self.anchor_weight += measure(value).0;
        check_weight("anchored values add up", self.anchor_weight, at)
    }
}

pub(super) fn check_key(name: &str, at: usize) -> Checked {
    if name.chars().nth(KEY_LIMIT).is_some() {
        let detail = format!("this key is longer than the limit of {KEY_LIMIT} characters");
        return Err(SyntaxError::new(at, detail));
    }
    Ok(())
}

fn check_depth(depth: usize, at: usize) -> Checked {
    if depth > DEPTH_LIMIT {
        return Err(SyntaxError::new(at, format!("values nest past the limit of {DEPTH_LIMIT}")));
    }
    Ok(())
}

fn check_weight(what: &str, weight: usize, at: usize) -> Checked {
    if weight > COPY_LIMIT_MIB << 20 {
        return Err(SyntaxError::new(at, format!("{what} past the limit of {COPY_LIMIT_MIB} MiB")));
    }
    Ok(())
}

/// A value's weight, and how deep it nests.
fn measure(value: &Value) -> (usize, usize) {
    let add = |(weight, height): (usize, usize), (key, child): (usize, &Value)| {
        let (child_weight, child_height) = measure(child);
        (weight + key + child_weight, height.max(child_height + 1))
    };
    match value {
        Value::List(items) => items.iter().map(|item| (0, item)).fold((NODE_WEIGHT, 0), add),
        Value::Map(map) => map.iter().map(|(k, v)| (k.len(), v)).fold((NODE_WEIGHT, 0), add),
        scalar => (NODE_WEIGHT + scalar.as_str().map_or(0, str::len), 0),
    }
}
