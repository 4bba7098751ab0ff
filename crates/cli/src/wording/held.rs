//! The changes that wait for the user's yes.

use hermes_protocol::{HELD_HINT, HeldChange, NOTHING_HELD, Verbosity};

use super::views;
use crate::text::{BOLD, DIM, Line, PLAIN, line};

pub fn listing(changes: &[HeldChange]) -> Vec<Line> {
    if changes.is_empty() {
        return vec![line(NOTHING_HELD, PLAIN)];
    }
    let entry = |change: &HeldChange| {
        let preview = change.preview.iter().flat_map(|it| views::view(it, Verbosity::Full));
        [line(&change.heading(), BOLD)].into_iter().chain(preview).collect::<Vec<_>>()
    };
    changes.iter().flat_map(entry).chain([line(HELD_HINT, DIM)]).collect()
}
