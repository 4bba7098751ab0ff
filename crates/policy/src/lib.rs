//! Decides whether a tool call runs, asks or is refused.
//!
//! [`assess`] checks a call's effects against the rules, and [`decide`] adds the tool's permission,
//! its price and the user's answer. Neither does any I/O: files are seen through [`Disk`].

mod assess;
mod commands;
mod confinement;
mod credentials;
mod decide;
mod deny;
mod disk;
mod exports;
mod files;
mod guards;
mod named_writes;
mod outbound;
mod provenance;
mod rules;
mod servers;
mod startup_files;

pub use assess::{Assessment, PolicyContext, assess};
pub use commands::{APPROVALS_TO_LEARN, Run, allowlist_item};
pub use confinement::{FolderFacts, confinement_for};
pub use decide::{Approval, CallFacts, Decision, Refusal, decide};
pub use deny::blocked_site;
pub use disk::{Disk, FileId, Stat};
pub use guards::{Guard, Guards, PathFilter, SystemPaths};
pub use named_writes::NamedWrites;
pub use provenance::Provenance;
pub use rules::Rules;
pub use startup_files::{
    is_plain_git_config, may_be_startup_file, starts_programs_in_home, startup_part,
};
