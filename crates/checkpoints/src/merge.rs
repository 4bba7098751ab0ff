//! Takes changes out of a file that somebody else may have edited since.

use similar::TextMerge;

use crate::changes::Change;
use crate::store::Db;
use crate::{Found, Result, State};

/// A merge has no time limit of its own.
const MAX_MERGE_BYTES: usize = 2 << 20;

pub struct Reverted {
    pub found: Found,
    /// How many of the changes, from the newest back, are taken out.
    pub count: usize,
    pub is_merged: bool,
}

/// Takes `changes` out of `current` from the newest back, and stops at the first that conflicts.
pub fn revert(db: Db<'_>, current: Found, changes: &[Change]) -> Result<Reverted> {
    let mut reverted = Reverted { found: current, count: 0, is_merged: false };
    for change in changes.iter().rev() {
        let state = reverted.found.state;
        if change.before.reason().is_some() {
            break;
        } else if state == change.after {
            reverted.found = Found { state: change.before, bytes: db.bytes(change.before)? };
        } else if state != change.before {
            let Some(merged) = merge(db, &reverted.found, change)? else { break };
            (reverted.found, reverted.is_merged) = (merged, true);
        }
        reverted.count += 1;
    }
    Ok(reverted)
}

fn merge(db: Db<'_>, current: &Found, change: &Change) -> Result<Option<Found>> {
    use State::{Absent, File, Folder};
    Ok(match (change.before, change.after, current.state) {
        (File { mode: old, .. }, File { mode: new, .. }, File { mode, .. }) => {
            let mode = if mode == new { old } else { mode };
            let merged =
                merge_bytes(db.bytes(change.after)?, &current.bytes, db.bytes(change.before)?);
            merged.map(|bytes| Found { state: State::file(&bytes, mode), bytes })
        }
        // The user has made the folder again, and what was in it can go back in.
        (Folder { .. }, Absent, Folder { .. }) => Some(current.state.into()),
        _ => None,
    })
}

fn merge_bytes(base: Vec<u8>, current: &[u8], old: Vec<u8>) -> Option<Vec<u8>> {
    if current == base || current == old {
        return Some(old);
    }
    if old == base {
        return Some(current.to_vec());
    }
    // One character for each byte keeps any encoding as it is.
    let text = |bytes: &[u8]| {
        let is_text = bytes.len() <= MAX_MERGE_BYTES && !bytes.contains(&0);
        is_text.then(|| bytes.iter().map(|byte| char::from(*byte)).collect::<String>())
    };
    let base = text(&base)?;
    let current = text(current)?;
    let old = text(&old)?;
    let merged = TextMerge::from_lines(base.as_str(), current.as_str(), old.as_str());
    (!merged.is_conflicted()).then(|| merged.to_string().chars().map(|it| it as u8).collect())
}
