//! The rows that say what a turn has done to a path.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use crate::state::{bytes_of, path_of};
use crate::store::Db;
use crate::{Disk, LocalDisk, Reason, Result, State, TurnId};

#[derive(Debug, Clone)]
pub struct Difference {
    pub path: PathBuf,
    pub before: State,
    pub after: State,
}

#[derive(Debug, Clone)]
pub struct Change {
    /// More than one once changes are joined.
    pub ids: Vec<i64>,
    pub before: State,
    pub after: State,
    /// Whether the user or another chat may have made the change instead.
    pub is_uncertain: bool,
    /// It is shown as the turn's, but a rollback treats it as uncertain.
    pub may_be_users: bool,
    pub is_reverted: bool,
}

/// How sure it is that a turn has made a change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Claim {
    Certain,
    /// No other chat can have made it, but the user may have.
    MayBeUsers,
    Uncertain,
}

/// By place and path, each oldest first. A folder sorts just before what is in it.
pub type Histories = BTreeMap<(String, PathBuf), Vec<Change>>;

impl Difference {
    pub fn save(&self, db: Db<'_>, turn: TurnId, place: &str, claim: Claim) -> Result<()> {
        let sql =
            "INSERT INTO changes (turn, place, path, before, after, is_uncertain, may_be_users)
            SELECT id, ?2, ?3, ?4, ?5, ?6, ?7 FROM turns WHERE id = ?1";
        let path = bytes_of(&self.path);
        let is_uncertain = claim == Claim::Uncertain;
        let may_be_users = claim == Claim::MayBeUsers;
        db.run(sql, (turn, place, path, self.before, self.after, is_uncertain, may_be_users))
            .map(drop)
    }
}

pub fn histories(db: Db<'_>, turns: &[TurnId]) -> Result<Histories> {
    let sql = "SELECT id, place, path, before, after, is_uncertain, may_be_users,
        reverted_by IS NOT NULL FROM changes WHERE turn = ?1";
    let mut histories = Histories::new();
    for turn in turns {
        db.rows(sql, [turn], |row| {
            let (id, place, path, before, after, is_uncertain, may_be_users, is_reverted) =
                row.try_into()?;
            let path: Vec<u8> = path;
            let change =
                Change { ids: vec![id], before, after, is_uncertain, may_be_users, is_reverted };
            histories.entry((place, path_of(&path))).or_default().push(change);
            Ok(())
        })?;
    }
    histories.values_mut().for_each(|changes| changes.sort_by_key(|it| it.ids[0]));
    Ok(histories)
}

/// Removes from `paths` the large files that this chat wrote last. Their earlier content is
/// recorded, so another write loses only the chat's own work.
pub fn drop_own_files(db: Db<'_>, chat: &str, paths: &mut Vec<PathBuf>) -> Result<()> {
    let sql = "SELECT DISTINCT path FROM changes JOIN turns ON turns.id = turn
        WHERE chat = ?1 AND place = '' AND substr(after, 1, 5) = ?2";
    let large = &State::unknown(Reason::TooLarge).encode()[..5];
    let mut own = HashSet::new();
    for path in db.rows(sql, (chat, large), |row| Ok(path_of(&row.get::<_, Vec<u8>>(0)?)))? {
        let sql = "SELECT before, after FROM changes JOIN turns ON turns.id = turn
            WHERE chat = ?1 AND place = '' AND path = ?2 AND NOT is_uncertain ORDER BY changes.id";
        let changes = db.rows(sql, (chat, bytes_of(&path)), |row| {
            let (before, after) = row.try_into()?;
            Ok(Change {
                ids: Vec::new(),
                before,
                after,
                is_uncertain: false,
                may_be_users: false,
                is_reverted: false,
            })
        })?;
        let Some(last) = joined(changes).pop() else { continue };
        if last.before.reason().is_none()
            && last.after.reason().is_some()
            && LocalDisk.look(&path, 0)?.state == last.after
        {
            own.insert(path);
        }
    }
    paths.retain(|it| !own.contains(it));
    Ok(())
}

/// Joins consecutive changes with no other edit between them, and drops those that cancel out.
pub fn joined(changes: impl IntoIterator<Item = Change>) -> Vec<Change> {
    let mut joined: Vec<Change> = Vec::new();
    for change in changes {
        match joined.last_mut() {
            Some(last) if last.after == change.before => {
                last.after = change.after;
                last.is_reverted &= change.is_reverted;
                last.ids.extend(change.ids);
            }
            _ => joined.push(change),
        }
    }
    joined.retain(|it| it.before != it.after);
    joined
}

/// The changes that are surely the turn's, or else the uncertain ones.
pub fn prefer_certain(changes: Vec<Change>) -> Vec<Change> {
    let (uncertain, certain): (Vec<_>, _) = changes.into_iter().partition(|it| it.is_uncertain);
    let certain = joined(certain);
    if certain.is_empty() { joined(uncertain) } else { certain }
}
