//! The places where commands run, and the tools that run them.
//!
//! A backend only starts a `sh` somewhere. Jobs, signals, terminals and `sudo` are scripts on top
//! of that, and so they work alike everywhere.

mod backend;
mod chat;
mod confined;
mod excerpt;
mod job;
mod marks;
mod plain_text;
mod program;
mod run;
mod site;
mod sudo;
mod terminals;
mod tools;
mod workplace;

pub use terminals::{Terminal, Terminals};
pub use workplace::{Finished, Workplace};
