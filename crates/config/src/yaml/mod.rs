//! YAML that is read as plain values and edited in place.

mod limits;
mod parse;
mod render;
mod rewrite;
mod splice;
mod tree;
mod value;

pub(crate) use render::flow as to_flow;
pub use render::to_text;
pub use rewrite::rewrite;
pub use tree::Document;
pub use value::{Map, Value};
