use std::cell::Cell;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;

use hermes_checkpoints::{Disk, Found, LocalDisk, Selection, TurnId};

use crate::rig::{CHAT, Rig, let_clock_tick};

/// This machine's disk, for a process that ends after so many writes.
struct Dying(Cell<usize>);

impl Dying {
    fn count(&self, last_act: impl FnOnce()) {
        if self.0.get() == 0 {
            last_act();
            resume_unwind(Box::new(()));
        }
        self.0.set(self.0.get() - 1);
    }
}

impl Disk for Dying {
    fn place(&self) -> &str {
        ""
    }

    fn look(&self, path: &Path, max_bytes: u64) -> io::Result<Found> {
        LocalDisk.look(path, max_bytes)
    }

    fn put(&self, path: &Path, new: &Found, temporary: &Path) -> io::Result<()> {
        self.count(|| drop((path != temporary).then(|| std::fs::write(temporary, "half"))));
        LocalDisk.put(path, new, temporary)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.count(|| {});
        LocalDisk.remove(path)
    }
}

/// Returns whether the rollback was cut short.
pub fn roll_back_and_die(rig: &mut Rig, turns: &[TurnId], writes: usize) -> bool {
    let disk = Dying(Cell::new(writes));
    let selection = Selection { turns, path: None };
    let roll_back = || rig.store.roll_back(CHAT, &selection, &disk, &rig.rules).unwrap();
    let has_died = catch_unwind(AssertUnwindSafe(roll_back)).is_err();
    rig.restart();
    has_died
}

#[test]
fn a_rollback_that_is_killed_at_any_step_is_finished_at_the_next_use() {
    for writes in 0.. {
        let mut rig = Rig::new("echo a > a; mkdir -m 750 d; echo b > d/b; echo s > s");
        let before = rig.tree();
        let turn = rig.turn("echo A > a; rm -r d s; ln -s a d; mkdir s; echo > s/t");
        let after = rig.tree();
        if !roll_back_and_die(&mut rig, &[turn], writes) {
            assert!(writes > 6);
            break;
        }
        assert!(rig.store.has_unreported(CHAT));
        let rollback = rig.store.turns(CHAT).unwrap()[0].id;
        assert!(rig.changed(rig.turn("true")).is_empty());
        assert_eq!(rig.tree(), before, "after {writes} writes");
        rig.roll_back(&[rollback], None);
        assert_eq!(rig.tree(), after, "after {writes} writes");
    }
}

#[test]
fn an_edit_after_a_killed_rollback_is_not_overwritten() {
    let mut rig = Rig::new("echo old | tee a b");
    let turn = rig.turn("echo new | tee a b");
    assert!(roll_back_and_die(&mut rig, &[turn], 1));
    rig.sh("echo mine > b");
    rig.end_turn();
    assert_eq!([rig.read("a"), rig.read("b")], ["old\n", "mine\n"]);
}

#[test]
fn a_killed_call_can_be_undone_and_later_edits_are_left() {
    for is_command in [true, false] {
        let mut rig = Rig::new("mkdir d; echo old | tee a b d/c");
        let call = if is_command { rig.begin() } else { rig.begin_on(CHAT, &["a", "b", "d/c"]) };
        rig.sh("echo new > a; rm d/c");
        drop(call);
        rig.restart();
        let_clock_tick(&rig);
        rig.sh("echo mine > b");
        // Another chat is the first to come by.
        rig.finish(rig.begin_in("other", false).unwrap().0);
        assert!(rig.changed(rig.end_turn_of("other")).is_empty());
        let turn = rig.end_turn();
        assert_eq!(rig.told(turn, None), ["a Restored", "b Uncertain", "d/c Restored"]);
        assert_eq!(rig.read("b"), "mine\n");
        assert_eq!(rig.told(turn, Some("b")), ["b Restored"]);
    }
}
