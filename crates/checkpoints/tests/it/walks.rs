use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;

use crate::rig::{BIG, CHAT, Rig};

#[test]
fn the_survey_names_all_that_cannot_be_restored() {
    let rig = Rig::new(&format!(
        "mkdir -p .git sub .ssh data node_modules; echo in-git > .git/x; echo > sub/.git
        echo private-key > .ssh/id; {BIG} > big; echo data > .gitignore; echo > sub/.envrc
        (cd data; seq 2100 | xargs touch); mkfifo pipe"
    ));
    // The second walk goes by the index.
    for survey in [rig.begin_in(CHAT, false).unwrap().1, rig.command("true")] {
        let names: Vec<_> = survey.unrecorded.iter().map(|it| rig.name(it)).collect();
        assert_eq!(names, [".git", ".ssh", "big", "data", "sub/.git"]);
        assert_eq!(survey.notable, [rig.root.join("sub/.envrc")]);
    }
    rig.finish(rig.begin_on(CHAT, &[".ssh/id", ".git/x"]));
    assert!(!rig.store_holds("private-key") && !rig.store_holds("in-git"));
    assert!(rig.store_holds("data\n"));
    let store = rig.scratch.path().join("store");
    for path in [store.clone(), store.join("checkpoints.db"), store.join("checkpoints.db-wal")] {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

#[test]
fn a_recorded_folder_cannot_be_turned_into_a_build_folder() {
    let rig = Rig::new("mkdir src build; echo a > src/a; echo b > build/b");
    let before = rig.tree();
    let call = rig.begin_on(CHAT, &[".gitignore", "src/CACHEDIR.TAG"]);
    rig.sh("echo build > .gitignore; touch src/CACHEDIR.TAG");
    rig.finish(call);
    rig.command("true");
    rig.roll_back(&[rig.turn("rm -r src build")], None);
    assert_eq!(rig.tree(), before);
}

#[test]
fn a_folder_that_comes_into_view_was_not_made_by_the_agent() {
    let rig =
        Rig::new("echo dist > .gitignore; mkdir dist; cd dist; echo a > a; seq 2100 | xargs touch");
    rig.roll_back(&[rig.turn("rm .gitignore; touch dist")], None);
    assert_eq!(rig.read("dist/a"), "a\n");
}

#[test]
fn what_was_moved_out_of_an_unrecorded_place_is_not_deleted() {
    let rig = Rig::new(&format!("mkdir node_modules; echo a > node_modules/a; {BIG} > big"));
    let turn = rig.turn("mv node_modules kept; mv big large");
    assert_eq!(rig.told(turn, None), ["big NotRecorded", "kept NotRecorded", "large NotRecorded"]);
    assert_eq!(rig.read("kept/a"), "a\n");
}

#[test]
fn a_file_that_was_overwritten_with_a_huge_one_comes_back() {
    let rig = Rig::new("echo a > a");
    let turn = rig.turn(&format!("{BIG} > a"));
    let rollback = rig.roll_back(&[turn], None);
    assert_eq!(rig.read("a"), "a\n");
    rig.roll_back(&[rollback.id], None);
    assert_eq!(rig.read("a").len(), 200_000);
    assert_eq!(rig.told(turn, None), ["a Restored"]);
}

#[test]
fn a_change_that_keeps_size_and_time_is_seen() {
    let rig = Rig::new("echo 000 > a");
    let path = rig.root.join("a");
    let time = path.metadata().unwrap().modified().unwrap();
    for round in 1..50 {
        if round == 2 {
            // From here the file is old enough for its times to be trusted.
            std::thread::sleep(std::time::Duration::from_millis(60));
        }
        let call = rig.begin();
        fs::write(&path, format!("{round:03}\n")).unwrap();
        File::options().write(true).open(&path).unwrap().set_modified(time).unwrap();
        rig.finish(call);
        assert_eq!(rig.changed(rig.end_turn()), ["a"], "round {round}");
    }
}

#[test]
fn links_are_not_followed() {
    let rig = Rig::new(
        "mkdir ../outside; echo far-away > ../outside/a; ln -s ../outside d; ln -s . loop",
    );
    assert!(rig.changed(rig.turn("echo more >> d/a")).is_empty());
    assert!(!rig.store_holds("far-away"));
}
