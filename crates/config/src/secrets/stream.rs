//! Masks a text that arrives in pieces.

use hermes_protocol::Redact;

/// So short a start tells nothing about a secret.
const MAX_HARMLESS_CHARACTERS: usize = 4;

/// Each method returns what may be shown now.
#[derive(Default)]
pub struct MaskedStream {
    /// What may be the start of a secret.
    held: String,
    /// How many bytes of it a pause has let out.
    shown: usize,
}

impl MaskedStream {
    pub fn push(&mut self, piece: &str, secrets: &dyn Redact) -> String {
        self.held.push_str(piece);
        self.release(secrets.settled(&self.held), secrets)
    }

    /// Something else is shown next, so the last letters should not come after that. A secret
    /// that goes on later is still found.
    pub fn pause(&mut self) -> String {
        if self.held.trim().chars().count() > MAX_HARMLESS_CHARACTERS {
            return String::new();
        }
        let shown = std::mem::replace(&mut self.shown, self.held.len());
        self.held[shown..].to_owned()
    }

    pub fn finish(&mut self, secrets: &dyn Redact) -> String {
        self.release(self.held.len(), secrets)
    }

    fn release(&mut self, length: usize, secrets: &dyn Redact) -> String {
        let (masked, shown) = (secrets.redact(&self.held[..length]), self.shown.min(length));
        let same = masked.chars().zip(self.held[..shown].chars()).take_while(|(a, b)| a == b);
        let new = masked[same.map(|(letter, _)| letter.len_utf8()).sum()..].to_owned();
        self.held.drain(..length);
        self.shown -= shown;
        new
    }
}
