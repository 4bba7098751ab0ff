//! Files at the edge of what is recorded: moved in, large, linked or unreadable.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use crate::rig::{BIG, CHAT, Rig};

/// Files whose birth is clearly before the first walk.
fn aged(script: &str) -> Rig {
    let rig = Rig::new(script);
    std::thread::sleep(Duration::from_millis(60));
    rig
}

#[test]
fn a_file_that_was_moved_in_is_not_deleted() {
    let rig = aged(&format!(
        "mkdir node_modules ../d; echo 1 > node_modules/a; echo 2 > ../b; echo 3 > ../d/c
        {BIG} > ../big"
    ));
    let call = rig.begin();
    rig.sh("mv node_modules/a ../b ../d ../big .; echo new > new");
    assert_eq!(rig.names(&rig.finish(call).unrecorded), ["big"]);
    assert_eq!(
        rig.told(rig.end_turn(), None),
        ["a NotRecorded", "b NotRecorded", "big NotRecorded", "d NotRecorded", "new Removed"]
    );
    assert_eq!(["a", "b", "d/c"].map(|it| rig.read(it)), ["1\n", "2\n", "3\n"]);
}

#[test]
fn a_recorded_file_that_was_renamed_and_edited_is_not_taken_for_one() {
    let rig = aged("mkdir d; echo 1 > a; echo 2 > d/b; echo 3 > c; ln -s a link");
    let before = rig.tree();
    let turn = rig.turn("mv a z; echo more | tee -a z d/b; mv d e; ln c twin; mv link other");
    rig.roll_back(&[turn], None);
    assert_eq!(rig.tree(), before);
}

#[test]
fn a_large_file_that_a_call_names_is_recorded() {
    let rig = Rig::new(&format!("{BIG} > a; {BIG} > b"));
    let before = rig.tree();
    let beside = rig.begin();
    let call = rig.begin_on(CHAT, &["a", "b"]);
    rig.sh("echo more >> a; rm b");
    rig.finish(call);
    assert_eq!(rig.names(&rig.finish(beside).unrecorded), ["a"]);
    assert_eq!(rig.told(rig.end_turn(), None), ["a Restored", "b Restored"]);
    assert!(rig.tree() == before);
}

#[test]
fn a_large_file_is_the_chats_own_until_somebody_else_writes_it() {
    let rig = Rig::new(&format!("{BIG} > old"));
    let unrecorded = |chat| {
        let (call, survey) = rig.begin_in(chat, false).unwrap();
        rig.finish(call);
        rig.names(&survey.unrecorded)
    };
    rig.command(&format!("{BIG} > out; {BIG} > shared"));
    rig.command("echo more >> out");
    assert_eq!(unrecorded(CHAT), ["old"]);
    assert_eq!(unrecorded("another"), ["old", "out", "shared"]);
    rig.sh("echo mine >> shared");
    assert_eq!(unrecorded(CHAT), ["old", "shared"]);
    assert_eq!(rig.told(rig.end_turn(), None), ["out Removed", "shared NotRecorded"]);
}

#[test]
fn a_file_with_a_name_elsewhere_is_listed() {
    let rig = Rig::new("echo > ../far; ln ../far near; echo > one; ln one two");
    assert_eq!(rig.names(&rig.command("true").unrecorded), ["near"]);
}

#[test]
fn a_folder_that_cannot_be_listed_is_listed_as_unrecorded() {
    let rig = Rig::new("");
    if rig.root.metadata().unwrap().uid() == 0 {
        // Root can list anything, so the test runs again as nobody.
        let program = match cfg!(target_os = "linux") {
            true => "/proc/self/exe".into(),
            false => std::env::current_exe().unwrap(),
        };
        let mut again = Command::new(program);
        again.arg("a_folder_that_cannot_be_listed").current_dir("/").env_remove("TMPDIR");
        let ran = again.uid(65534).gid(65534).output().unwrap();
        return assert!(String::from_utf8_lossy(&ran.stdout).contains("ok. 1 passed"), "{ran:?}");
    }
    let made = rig.command("mkdir k v; touch k/.envrc v/.envrc v/pyvenv.cfg; chmod 311 k v");
    for survey in [made, rig.command("true")] {
        assert_eq!(rig.names(&survey.unrecorded), ["k", "v"]);
    }
    rig.sh("chmod 755 k v");
}
