//! Bringing servers, skills, instructions and deny rules over from other programs.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Problem;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ImportSource {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    Vscode,
    Codex,
}

/// What an import would do, or has done.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ImportPlan {
    pub source: ImportSource,
    pub items: Vec<ImportItem>,
    /// Files that could not be read at all.
    pub problems: Vec<Problem>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ImportItem {
    pub kind: ImportKind,
    pub name: String,
    /// A server's command line or address with secrets masked, or a skill's description.
    pub detail: String,
    /// The file that it comes from.
    pub from: String,
    pub outcome: ImportOutcome,
    /// The variables that its secrets move to, in `.env`.
    pub variables: Vec<String>,
    /// The parts of it that are not imported, and what it still needs.
    pub notes: Vec<Problem>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ImportKind {
    Server,
    Skill,
    Instructions,
    /// `name` is the rule as the other program has it, and `detail` is what it becomes here.
    DenyRule,
    /// A hook, a rule or a setting that is left behind. Its outcome is always `Skipped`.
    Setting,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ImportOutcome {
    New,
    /// An identical item exists already.
    Present,
    Skipped {
        problem: Problem,
    },
}
