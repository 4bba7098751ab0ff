//! All that is masked in a tool's result.

use hermes_protocol::Redact;

use super::hits::Hits;
use super::known::Known;
use super::{FileSecret, Redactor, patterns};

/// Masks Hermes' own keys, the secrets of a project's files, and what looks like a secret.
pub struct ResultMask {
    own: Redactor,
    project: Known,
    revealed: Vec<String>,
}

impl ResultMask {
    /// What is `revealed` shows, also if `secrets` has it or it looks like one. Hermes' own keys
    /// never do.
    pub fn new(own: Redactor, secrets: &[FileSecret], revealed: &[FileSecret]) -> Self {
        let is_revealed = |secret: &FileSecret| {
            revealed.iter().any(|it| match secret.before.is_empty() {
                true => it.value.contains(&secret.value),
                // Two weak passwords are often the same word.
                false => it == secret,
            })
        };
        let hidden = secrets.iter().filter(|secret| !is_revealed(secret));
        let project = Known::default().with(hidden.map(|it| (&*it.before, &*it.value)).collect());
        Self { own, project, revealed: revealed.iter().map(|it| it.value.clone()).collect() }
    }

    fn hits(&self, text: &str, search: fn(&Known, &str, &mut Hits)) -> Hits {
        let mut hits = Hits::default();
        patterns::search(text, &mut hits);
        hits.all
            .retain(|hit| !self.revealed.iter().any(|it| it.contains(&text[hit.hidden.clone()])));
        search(&self.project, text, &mut hits);
        search(&self.own.known(), text, &mut hits);
        hits
    }
}

impl Redact for ResultMask {
    fn redact(&self, text: &str) -> String {
        self.hits(text, Known::search).mask(text)
    }

    fn settled(&self, text: &str) -> usize {
        self.hits(text, Known::search_unfinished).settled(text)
    }
}
