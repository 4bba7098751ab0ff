//! Another program's rules and settings: what each becomes here, if anything.

use std::path::{Path, PathBuf};

use hermes_config::text_file::unreadable;
use hermes_config::yaml::Value;
use hermes_secrets::mask_text;

use super::Findings;

const MAX_RULES: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum DenyList {
    Commands,
    Paths,
    Sites,
}

pub(crate) struct ForeignRule {
    /// As the other program has it, with secrets masked.
    pub name: String,
    pub from: PathBuf,
    /// The deny rules that it becomes, or `None` if it is not imported.
    pub ours: Option<(DenyList, Vec<String>)>,
}

impl Findings {
    pub(super) fn add_rule(
        &mut self,
        name: &str,
        from: &Path,
        ours: Option<(DenyList, Vec<String>)>,
    ) {
        if self.rules.len() < MAX_RULES {
            self.rules.push(ForeignRule { name: mask_text("", name), from: from.to_owned(), ours });
            return;
        }
        let cause = format!("an import takes {MAX_RULES} rules and settings, and there are more");
        self.report(unreadable(from, cause));
    }

    pub(super) fn skip(&mut self, name: &str, from: &Path) {
        self.add_rule(name, from, None);
    }

    /// Each key of `section`, which stands under `name`.
    pub(super) fn skip_each(&mut self, name: &str, section: &Value, from: &Path) {
        if section.as_map().is_none() && !section.is_null() {
            self.skip(name, from);
        }
        section.entries().for_each(|(key, _)| self.skip(&format!("{name}.{key}"), from));
    }
}

/// The command by itself, and with any arguments.
pub(super) fn with_any_arguments(command: &str) -> Vec<String> {
    vec![command.to_owned(), format!("{command} *")]
}

/// For text in which only `*` is special.
pub(super) fn with_stars_only(text: &str) -> String {
    text.split('*').map(globset::escape).collect::<Vec<_>>().join("*")
}
