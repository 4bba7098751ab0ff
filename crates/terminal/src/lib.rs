//! The places where commands run, and the tools that run them.
//!
//! A backend only starts a `sh` somewhere. Jobs, signals, terminals and `sudo` are scripts on top
//! of that, so they work the same on every backend. PowerShell, on this machine, has its own way.

mod backend;
mod chat;
mod confined;
mod excerpt;
mod job;
mod machine;
mod marks;
mod plain_text;
mod powershell;
mod program;
mod run;
mod script_runner;
mod sudo;
mod terminals;
mod tools;

pub use script_runner::{Finished, ScriptRunner};
pub use terminals::{Terminal, Terminals};
