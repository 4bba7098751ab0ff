use std::time::Duration;

use hermes_checkpoints::{Error, Retention};

use crate::rig::{CHAT, Rig};

const ROOMY: Retention =
    Retention { max_turns: 20, max_bytes: 1 << 30, max_age: Duration::from_secs(3600) };

fn kept(rig: &Rig) -> Vec<i64> {
    rig.store.turns(CHAT).unwrap().iter().map(|it| it.id).collect()
}

#[test]
fn nothing_is_made_before_the_first_recording() {
    let rig = Rig::new("");
    assert!(!rig.store.has_unreported(CHAT) && rig.store.time_since_tidy().is_none());
    assert!(!rig.scratch.path().join("store").exists());
}

#[test]
fn a_folder_that_is_too_large_is_refused_and_that_is_remembered() {
    let mut rig = Rig::new("echo a > a; seq 50 | xargs touch");
    rig.rules.max_entries = 20;
    assert!(matches!(rig.begin_in(CHAT, false), Err(Error::TooLarge)));
    rig.sh("seq 50 | xargs rm");
    rig.restart();
    assert!(matches!(rig.store.prepare(CHAT, &rig.root, &rig.rules, false), Err(Error::TooLarge)));

    let call = rig.begin_on(CHAT, &["a"]);
    rig.sh("rm a");
    rig.finish(call);
    assert_eq!(rig.told(rig.end_turn(), None), ["a Restored"]);
    rig.rules.max_folder_bytes *= 2;
    rig.command("true");
}

#[test]
fn a_command_that_unpacks_too_much_can_still_be_undone() {
    let mut rig = Rig::new("echo a > a");
    rig.rules.max_entries = 100;
    let survey = rig.command("rm a; mkdir huge; cd huge; seq 2100 | xargs touch");
    assert_eq!(survey.unrecorded, [rig.root.join("huge")]);
    assert_eq!(rig.told(rig.end_turn(), None), ["a Restored", "huge NotRecorded"]);
}

#[test]
fn only_the_newest_turns_are_kept_and_those_that_changed_nothing_do_not_count() {
    let rig = Rig::new("");
    let turns = ["echo 1 > a", "echo 2 > a", "echo 3 > a", "true"].map(|it| rig.turn(it));
    rig.store.tidy(&Retention { max_turns: 2, ..ROOMY }, |_| true).unwrap();
    assert_eq!(kept(&rig), [turns[2], turns[1]]);
    rig.roll_back(&kept(&rig), None);
    assert_eq!(rig.read("a"), "1\n");
}

#[test]
fn the_oldest_turns_go_when_the_store_is_full() {
    let rig = Rig::new("");
    let turns: Vec<_> = (0..20).map(|_| rig.turn("head -c 99000 /dev/urandom > a")).collect();
    rig.store.tidy(&Retention { max_bytes: 1 << 20, ..ROOMY }, |_| true).unwrap();
    let size = rig.scratch.path().join("store/checkpoints.db").metadata().unwrap().len();
    let kept = kept(&rig);
    assert!(size <= 1 << 20 && kept.len() > 1 && kept[0] == turns[19], "{size} {kept:?}");
    assert_eq!(rig.told(kept[0], None), ["a Restored"]);
}

#[test]
fn content_is_in_no_file_once_its_chats_are_gone_or_it_has_expired() {
    for expires in [false, true] {
        let rig = Rig::new("echo first-draft > a");
        rig.turn("echo second-draft > a");
        rig.finish(rig.begin_in("other", false).unwrap().0);
        rig.store.tidy(&ROOMY, |chat| chat == "other").unwrap();
        assert!(!rig.store_holds("first-draft") && rig.store_holds("second-draft"));
        let max_age = if expires { Duration::ZERO } else { ROOMY.max_age };
        rig.store.tidy(&Retention { max_age, ..ROOMY }, |_| expires).unwrap();
        assert!(!rig.store_holds("second-draft"));
    }
}

#[test]
fn the_store_may_be_deleted_and_a_damaged_one_is_an_error() {
    let mut rig = Rig::new("echo a > a");
    rig.turn("echo b > a");
    rig.sh("rm -r ../store");
    assert_eq!(rig.told(rig.turn("echo c > a"), None), ["a Restored"]);
    rig.restart();
    rig.sh("yes | head -c 50000 > ../store/checkpoints.db");
    assert!(matches!(rig.begin_in(CHAT, false), Err(Error::Database(_))));
}

#[test]
fn several_processes_record_one_folder_at_once() {
    let rig = Rig::new("");
    std::thread::scope(|scope| {
        for chat in ["a", "b", "c"] {
            let root = &rig.root;
            let rules = &rig.rules;
            let store = hermes_checkpoints::Store::new(rig.scratch.path().join("store"));
            scope.spawn(move || {
                for round in 0..10 {
                    let turn = (chat, store.current_turn(chat, 1).unwrap());
                    let (call, _) =
                        store.begin_in_folder(turn, root, rules, &Default::default()).unwrap();
                    std::fs::write(root.join(format!("{chat}{round}")), chat).unwrap();
                    store.finish(call, &hermes_checkpoints::LocalDisk, rules).unwrap();
                }
            });
        }
    });
    let turns = ["a", "b", "c"].map(|chat| rig.end_turn_of(chat));
    assert_eq!(rig.tree().len(), 30);
    rig.roll_back(&turns, None);
    assert!(rig.tree().is_empty());
}
