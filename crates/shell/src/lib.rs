//! Says what a shell command would do, without running it.
//!
//! A command is read-only only if the tables say so, and syntax that is not fully understood is
//! opaque. An unknown program has no risk, but its kind is the whole command, so an approval covers
//! nothing else.

mod allowlist;
mod invoked;
mod parse;
mod paths;
mod powershell;
mod programs;
mod read_only;
mod word;

use std::collections::BTreeSet;

use hermes_protocol::{Dialect, Risk};

pub use allowlist::pattern_for;
pub use invoked::Invoked;
pub use paths::Mention;
use word::Word;

#[derive(Debug, Clone, PartialEq)]
pub struct Analysis {
    /// One for each simple command, those inside `$(…)` and loops included.
    pub parts: Vec<Part>,
    /// The risks of the command as a whole: an overwriting `>`, or syntax that we cannot follow.
    pub risks: BTreeSet<Risk>,
    pub mentions: Vec<Mention>,
    /// Every program that its words start, also through `sudo`, `xargs`, `sh -c` and the like.
    pub invoked: Vec<Invoked>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Part {
    pub is_read_only: bool,
    pub risks: BTreeSet<Risk>,
    /// Such as `npm test`. A part with a risk has none, and so is never learned.
    pub kind: Option<String>,
    words: Vec<Word>,
}

/// `folder` is where the command starts, and `home` what `~` stands for.
pub fn judge_in(dialect: Dialect, command: &str, folder: &str, home: &str) -> Analysis {
    match dialect {
        Dialect::Bash => judge(command, folder, home),
        Dialect::PowerShell => powershell::judge(command, folder, home),
    }
}

/// The same for a command of bash.
pub fn judge(command: &str, folder: &str, home: &str) -> Analysis {
    let mut script = parse::script(command, home);
    let invoked = invoked::all_in(&script, home);
    let commands = std::mem::take(&mut script.commands).into_iter();
    let parts: Vec<Part> = commands.map(programs::classify).collect();
    let mentions = paths::mentions(&parts, &mut script, folder, home);
    Analysis { parts, risks: script.risks, mentions, invoked }
}

impl Analysis {
    pub fn is_read_only(&self) -> bool {
        self.risks.is_empty() && self.parts.iter().all(|part| part.is_read_only)
    }

    pub fn all_risks(&self) -> BTreeSet<Risk> {
        self.parts.iter().flat_map(|part| &part.risks).chain(&self.risks).copied().collect()
    }

    /// Whether some part starts `program`, by itself or through another such as `sudo`.
    pub fn runs(&self, program: &str) -> bool {
        self.invoked.iter().any(|it| it.program() == program)
    }
}

impl Part {
    /// Whether it only reads, but obeys a repository's config, which can name any program.
    pub fn obeys_repository(&self) -> bool {
        matches!(&self.words[..], [name, first, ..] if name.text == "git" && first.text != "--version")
    }
}
