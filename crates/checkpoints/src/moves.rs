//! Finds new paths that were moved in from an unrecorded place. Each may be the only copy of
//! somebody's work.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::SystemTime;

use crate::State;
use crate::index::{Entry, Index};
use crate::state::{is_surely_before, path_of};

/// The keys of what has come from an unrecorded place since `index` was walked, at `walked_at`.
pub fn moved_in<'a>(
    root: &Path,
    index: &Index,
    updates: &'a HashMap<Vec<u8>, Entry>,
    walked_at: SystemTime,
) -> HashSet<&'a [u8]> {
    let mut recorded = HashSet::new();
    let mut unrecorded = HashSet::new();
    let mut deleted = HashSet::new();
    let mut created = Vec::new();
    for (key, new) in updates {
        let Some(old) = index.entry(key) else {
            created.push((&key[..], new));
            continue;
        };
        match old.state {
            State::Unrecorded { identity, .. } => unrecorded.insert(identity),
            _ => recorded.insert(old.identity),
        };
        deleted.extend(old.state.digest().copied().filter(|_| new.state == State::Absent));
    }
    let is_older = |key: &[u8]| {
        let born = root.join(path_of(key)).symlink_metadata().and_then(|it| it.created());
        born.is_ok_and(|it| is_surely_before(it, walked_at))
    };
    created.retain(|(key, new)| {
        let is_renamed = recorded.contains(&new.identity)
            || new.state.digest().is_some_and(|it| deleted.contains(it));
        new.identity != 0 && (unrecorded.contains(&new.identity) || !is_renamed && is_older(key))
    });
    created.into_iter().map(|(key, _)| key).collect()
}
