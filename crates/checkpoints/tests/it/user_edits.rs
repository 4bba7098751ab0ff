//! What the user saves while a call runs.

use std::time::Duration;

use hermes_checkpoints::Expected;

use crate::rig::{CHAT, Rig, let_clock_tick};

#[test]
fn a_file_that_a_plain_command_does_not_name_is_left_until_it_is_named() {
    let rig = Rig::new("mkdir d; echo old | tee a b c d/e");
    let named = ["a", "d"].map(|it| rig.root.join(it)).into();
    let expected = Expected { named, is_only_named: true, has_background: false };
    let call = rig.begin_expecting(CHAT, &expected).unwrap().0;
    rig.sh("echo new | tee a d/e; echo mine | tee b new; rm c");
    rig.finish(call);
    let turn = rig.end_turn();
    assert!(rig.store.changed_files(&[turn]).unwrap().iter().all(|it| !it.is_uncertain));
    assert_eq!(
        rig.told(turn, None),
        ["a Restored", "b Uncertain", "c Restored", "d/e Restored", "new Uncertain"]
    );
    assert_eq!([rig.read("b"), rig.read("new")], ["mine\n"; 2]);
    assert_eq!(rig.told(turn, Some("b")), ["b Restored"]);
}

#[test]
fn a_save_in_the_middle_of_a_program_stays_and_the_agents_own_edit_comes_out_of_it() {
    let mut rig = Rig::new("seq 1 20 > a; mkdir dist; echo dist > .gitignore");
    rig.rules.moment = Duration::ZERO;
    let tool = rig.begin_on(CHAT, &["a"]);
    rig.sh("sed -i s/^2$/two/ a");
    rig.finish(tool);
    let call = rig.begin();
    let_clock_tick(&rig);
    rig.sh("sed -i s/^19$/mine/ a; echo mine > b; echo built > dist/out");
    let_clock_tick(&rig);
    rig.finish(call);
    assert_eq!(rig.told(rig.end_turn(), None), ["a Merged", "b Uncertain", "dist/out Removed"]);
    rig.sh("seq 1 20 | sed s/^19$/mine/ | cmp a; grep -q mine b");
}

#[test]
fn a_save_beside_a_background_process_stays() {
    let rig = Rig::new("echo old > a");
    rig.command("true");
    rig.sh("echo mine > a");
    rig.finish(rig.begin_in(CHAT, true).unwrap().0);
    assert_eq!(rig.told(rig.end_turn(), None), ["a Uncertain"]);
}

#[test]
fn a_turn_in_a_store_of_the_first_version_is_rolled_back() {
    let mut rig = Rig::new("echo old > a");
    let turn = rig.turn("echo new > a");
    rig.restart();
    let sql = rusqlite::Connection::open(rig.scratch.path().join("store/checkpoints.db")).unwrap();
    let downgrade = "ALTER TABLE changes DROP COLUMN may_be_users; DROP TABLE calls;
        CREATE TABLE calls (id INTEGER PRIMARY KEY AUTOINCREMENT, turn, folder, place);
        PRAGMA user_version = 1";
    sql.execute_batch(downgrade).unwrap();
    drop(sql);
    assert_eq!(rig.told(turn, None), ["a Restored"]);
    assert_eq!(rig.told(rig.turn("echo > b"), None), ["b Removed"]);
}
