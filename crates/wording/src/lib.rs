//! The English for results, questions and problems. The terminal faces, the gateway and the MCP
//! server all use it. The window takes the English of problems from `Problem`'s table.
//!
//! Most functions return styled [`text::Line`]s. A face that has no styles takes their text.

pub mod approvals;
pub mod calls;
pub mod changes;
pub mod prices;
mod problems;
pub mod questions;
pub mod results;
pub mod setup;
pub mod text;
pub mod toolsets;
pub mod trust;
pub mod turns;
pub mod views;

pub use self::problems::*;

/// Such as `1 task` or `2 tasks`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
