//! Masks a tool's result.

use hermes_protocol::Redact;

use super::known::KnownSecrets;
use super::matches::Matches;
use super::{FileSecret, Redactor, patterns};

/// Masks Hermes' own keys, the secrets of a project's files, and what looks like a secret.
pub struct ResultMask {
    own: Redactor,
    project: KnownSecrets,
    revealed: Vec<String>,
}

impl ResultMask {
    /// Secrets in `revealed` stay visible, even if `secrets` has them or they look like secrets.
    /// Hermes' own keys are always masked.
    pub fn new(own: Redactor, secrets: &[FileSecret], revealed: &[FileSecret]) -> Self {
        let is_revealed = |secret: &FileSecret| {
            revealed.iter().any(|it| match secret.before.is_empty() {
                true => it.value.contains(&secret.value),
                // Two weak passwords are often the same word.
                false => it == secret,
            })
        };
        let hidden = secrets.iter().filter(|secret| !is_revealed(secret));
        let project =
            KnownSecrets::default().with(hidden.map(|it| (&*it.before, &*it.value)).collect());
        Self { own, project, revealed: revealed.iter().map(|it| it.value.clone()).collect() }
    }

    fn matches(&self, text: &str, search: fn(&KnownSecrets, &str, &mut Matches)) -> Matches {
        let mut matches = Matches::default();
        patterns::search(text, &mut matches);
        matches.all.retain(|found| {
            !self.revealed.iter().any(|it| it.contains(&text[found.hidden.clone()]))
        });
        search(&self.project, text, &mut matches);
        search(&self.own.known(), text, &mut matches);
        matches
    }
}

impl Redact for ResultMask {
    fn redact(&self, text: &str) -> String {
        self.matches(text, KnownSecrets::search).mask(text)
    }

    fn settled(&self, text: &str) -> usize {
        self.matches(text, KnownSecrets::search_unfinished).settled(text)
    }
}
