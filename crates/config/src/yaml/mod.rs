//! YAML that is read as plain values and edited in place.

mod limits;
mod parse;
mod render;
mod rewrite;
mod splice;
mod tree;
mod value;

pub(crate) use render::{flow as to_flow, to_text};
pub use rewrite::rewrite;
pub use tree::Document;
pub(crate) use value::Map;
pub use value::Value;
