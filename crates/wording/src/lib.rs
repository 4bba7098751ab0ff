//! The English for results, questions and problems. The terminal faces, the gateway and the MCP
//! server all use it. The window takes the English of problems from `Problem`'s table.
//!
//! What a chat app shows goes through `tr!`, which gives it Chinese and Japanese.
//!
//! Most functions return styled [`text::Line`]s. A face that has no styles takes their text.

pub mod approvals;
pub mod calls;
pub mod changes;
pub mod prices;
mod problems;
pub mod projects;
pub mod questions;
pub mod results;
pub mod setup;
pub mod text;
pub mod toolsets;
pub mod trust;
pub mod turns;
pub mod views;

pub use hermes_protocol::count;

pub use self::problems::*;
