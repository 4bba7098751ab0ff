//! Decides which turn, if any, caused a difference.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::changes::{Claim, Difference};
use crate::lease::Lease;
use crate::state::{bytes_of, changed_at, path_of};
use crate::store::{Db, remove_if_there};
use crate::user_edits::Evidence;
use crate::{Result, Rules, State, TurnId};

/// A call that has begun and has not been finished.
pub struct OpenCall {
    pub id: i64,
    pub turn: TurnId,
    /// For one that was cut short, the last moment at which it may have written.
    pub deadline: Option<SystemTime>,
    pub began_at: SystemTime,
    /// The deadline, or else when this was read.
    pub last_seen: SystemTime,
    /// These two are those of its `Expected`.
    pub named: Vec<PathBuf>,
    pub is_only_named: bool,
}

impl OpenCall {
    /// Newest first. With no `folder`, they are those that watch single files.
    pub fn all(db: Db<'_>, folder: Option<i64>, place: &str, rules: &Rules) -> Result<Vec<Self>> {
        let sql = "SELECT id, turn, began_at, named, is_only_named FROM calls
            WHERE folder IS ?1 AND place = ?2 ORDER BY id DESC";
        db.rows(sql, (folder, place), |row| {
            let (id, turn, began_at, named, is_only_named): (_, _, i64, Vec<u8>, _) =
                row.try_into()?;
            let deadline = Lease::ended_at(db.folder, id).map(|it| it + rules.grace);
            let began_at = SystemTime::UNIX_EPOCH + Duration::from_micros(began_at as u64);
            let last_seen = deadline.unwrap_or_else(SystemTime::now).max(began_at + rules.moment);
            let named = named.split(|it| *it == 0).filter(|it| !it.is_empty());
            let named = named.map(path_of).collect();
            Ok(Self { id, turn, deadline, began_at, last_seen, named, is_only_named })
        })
    }

    pub fn ran_at(&self, time: impl FnOnce() -> SystemTime) -> bool {
        self.deadline.is_none_or(|deadline| time() <= deadline)
    }
}

pub fn close_call(db: Db<'_>, call: i64) -> Result<()> {
    db.run("DELETE FROM calls WHERE id = ?1", [call])?;
    Ok(())
}

/// A lease is removed after its row. Otherwise a kill in between would lose the lease's time.
pub fn remove_old_leases(db: Db<'_>) -> Result<()> {
    let open: Vec<i64> = db.rows("SELECT id FROM calls", [], |row| row.get(0))?;
    for entry in db.folder.join("calls").read_dir().into_iter().flatten().flatten() {
        let id = entry.file_name().to_str().and_then(|it| it.parse().ok());
        if id.is_some_and(|id| !open.contains(&id)) {
            remove_if_there(&entry.path())?;
        }
    }
    Ok(())
}

/// Attributes each difference to the newest call that was running when it happened, and marks it as
/// uncertain for other turns with an open call. With no open call it is the user's, unless
/// `background` is given. That names a turn whose process ran meanwhile, and says whether its claim
/// is uncertain.
pub fn attribute(
    db: Db<'_>,
    evidence: &Evidence<'_>,
    calls: &[OpenCall],
    background: Option<(TurnId, bool)>,
) -> Result<()> {
    if calls.is_empty() && background.is_none() {
        return Ok(());
    }
    let sql = "SELECT path FROM watched JOIN calls ON calls.id = call WHERE place = ''";
    let watched: Vec<Vec<u8>> = db.rows(sql, [], |row| row.get(0))?;
    for difference in evidence.differences {
        // The call that watches this file records it more exactly.
        if watched.iter().any(|it| it == bytes_of(&difference.path)) {
            continue;
        }
        let ran = |call: &&OpenCall| call.ran_at(|| evidence.time_of(difference));
        let owner = calls.iter().find(ran);
        let mut claims = Vec::from_iter(owner.map(|call| (call.turn, false)));
        claims
            .extend(background.map(|(turn, is_uncertain)| (turn, is_uncertain || owner.is_some())));
        claims.extend(calls.iter().map(|call| (call.turn, true)));
        let mut served = HashSet::new();
        for (turn, is_uncertain) in claims.into_iter().filter(|(turn, _)| served.insert(*turn)) {
            let own: Vec<_> = calls.iter().filter(|call| call.turn == turn).filter(ran).collect();
            let claim = match is_uncertain {
                true => Claim::Uncertain,
                false if evidence.may_be_users(difference, &own) => Claim::MayBeUsers,
                false => Claim::Certain,
            };
            difference.save(db, turn, "", claim)?;
        }
    }
    Ok(())
}

/// The latest time at which the difference may have happened. A deletion, or the move of a whole
/// folder, shows only in the parent folder's time.
pub fn time_of(difference: &Difference, appeared: &HashSet<&Path>) -> SystemTime {
    let time = |path: &Path| path.symlink_metadata().ok().map(|it| changed_at(&it));
    let above = || difference.path.ancestors().skip(1);
    let own = match difference.after {
        State::Absent => above().find_map(time),
        _ => time(&difference.path),
    };
    let moved = above().take_while(|it| appeared.contains(it)).filter_map(time);
    moved.chain([own.unwrap_or_else(SystemTime::now)]).max().unwrap_or_else(SystemTime::now)
}
