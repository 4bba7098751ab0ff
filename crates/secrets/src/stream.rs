//! Masks a text that arrives in pieces.

use hermes_protocol::Redact;

/// A prefix this short reveals nothing about a secret.
const MAX_HARMLESS_CHARACTERS: usize = 4;

/// Each method returns what may be shown now.
#[derive(Default)]
pub struct MaskedStream {
    /// Text that is held back because it may be the start of a secret.
    held: String,
    /// How many bytes of `held` were already shown by [`Self::pause`].
    shown: usize,
}

impl MaskedStream {
    pub fn push(&mut self, piece: &str, secrets: &dyn Redact) -> String {
        self.held.push_str(piece);
        self.release(secrets.settled(&self.held), secrets)
    }

    /// Releases a few held characters before something else is shown, so that they do not appear
    /// after it. A secret that continues later is still masked.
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
        let masked = secrets.redact(&self.held[..length]);
        let shown = self.shown.min(length);
        let same = masked.chars().zip(self.held[..shown].chars()).take_while(|(a, b)| a == b);
        let new = masked[same.map(|(letter, _)| letter.len_utf8()).sum()..].to_owned();
        self.held.drain(..length);
        self.shown -= shown;
        new
    }
}
