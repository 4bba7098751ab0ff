//! `command_allowlist`: exact commands, and globs such as `podman *`.

use globset::Glob;

use crate::powershell::is_cmdlet;
use crate::word::Word;
use crate::{Part, programs};

/// The item that allows every command of a kind.
pub fn pattern_for(kind: &str) -> String {
    format!("{kind} *")
}

impl Part {
    /// A glob covers a risk only if its own words show it: `git *` does not allow
    /// `git reset --hard`, but `git reset *` does.
    pub fn is_allowed_by(&self, pattern: &str) -> bool {
        let mut named: Vec<Word> = pattern.split_whitespace().map(Word::exact).collect();
        // A cmdlet's name has no case, and a part holds it in lower case.
        if let Some(name) = named.first_mut().filter(|it| is_cmdlet(&it.text)) {
            name.text.make_ascii_lowercase();
        }
        let Some((program, arguments)) = named.split_first() else { return false };
        if self.words.iter().any(|word| word.is_unknown) {
            return false;
        }
        let pattern = named.iter().map(|it| &*it.text).collect::<Vec<_>>().join(" ");
        if self.kind.as_ref().is_some_and(|kind| pattern_for(kind) == pattern) {
            return true;
        }
        let fixed = named.strip_suffix(&[Word::exact("*")]);
        let is_as_long =
            fixed.map_or(self.words.len() == named.len(), |it| self.words.len() >= it.len());
        let matches = is_as_long && fixed.unwrap_or(&named).iter().zip(&self.words).all(fits);
        matches && self.risks.is_subset(&programs::risks_of(&program.text, arguments))
    }
}

/// `/tmp/*` does not reach `/tmp/../home`.
fn fits((glob, word): (&Word, &Word)) -> bool {
    glob.text == word.text
        || !word.text.split('/').any(|name| name == "..")
            && Glob::new(&glob.text).is_ok_and(|it| it.compile_matcher().is_match(&word.text))
}
