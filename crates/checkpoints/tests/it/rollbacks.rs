use std::fs;

use crate::rig::{CHAT, Rig};

const LINES: &str = "seq 1 20 > a";

#[test]
fn every_kind_of_change_goes_back_and_comes_again() {
    let rig = Rig::new(
        r"echo a > a; echo b > b; echo c > c; echo x > x.sh; ln -s a link; mkdir -p d/e empty ro
        echo f > d/e/f; echo g > ro/g; chmod 555 ro; echo n > $(printf 'caf\351'); echo s > swap",
    );
    let before = rig.tree();
    let turn = rig.turn(
        r"echo A > a; mv b moved; rm c link; ln -s /etc c; echo plain > link; chmod 755 x.sh
        rm -r d; echo now a file > d; rmdir empty; mkdir -p new/empty; rm caf*; rm swap; mkdir swap
        echo in > swap/in; chmod 755 ro; rm -r ro; mkdir shut; echo h > shut/h; chmod 500 shut",
    );
    let after = rig.tree();
    let files = rig.store.changed_files(&[turn]).unwrap();
    let moved = files.iter().find(|it| it.path.ends_with("moved")).unwrap();
    assert_eq!(moved.old_path, Some(rig.root.join("b")));

    let rollback = rig.roll_back(&[turn], None);
    assert_eq!(rig.tree(), before);
    assert!(rig.store.unreverted_files(&[turn]).unwrap().is_empty());
    rig.roll_back(&[rollback.id], None);
    assert_eq!(rig.tree(), after);
    rig.roll_back(&[turn], None);
    assert_eq!(rig.tree(), before);
    rig.sh("chmod 755 ro");
}

#[test]
fn a_later_edit_is_merged_or_left_and_named() {
    let rig = Rig::new("seq 1 20 | tee a > b; echo old > c; printf 'x\\0' > d");
    let turn = rig.turn("sed -i s/^2$/two/ a b; rm c; echo new > e; printf 'y\\0' > d; mkdir f");
    rig.sh("sed -i s/^19$/mine/ a; sed -i s/two/mine/ b; echo mine | tee -a c d e f/g");
    let mut expected = rig.tree();
    let told = rig.told(turn, None);
    let left = ["b", "c", "d", "e"].map(|it| format!("{it} EditedSince"));
    assert_eq!(told, [&["a Merged".to_owned()], &left[..], &["f NotEmpty".to_owned()]].concat());
    assert!(rig.read("a").starts_with("1\n2\n") && rig.read("a").ends_with("mine\n20\n"));
    expected.insert("a".into(), rig.tree()[std::path::Path::new("a")].clone());
    assert_eq!(rig.tree(), expected);
}

#[test]
fn an_edit_between_two_calls_is_kept_and_is_not_in_the_diff() {
    let rig = Rig::new("seq 1 20 | tee a > b");
    rig.command("sed -i s/^2$/two/ a b");
    rig.sh("sed -i s/^10$/mine/ a; sed -i s/two/mine/ b; echo mine > c");
    let turn = rig.turn("sed -i s/^19$/last/ a; rm b");
    let version = rig.store.versions(&rig.store.changed_files(&[turn]).unwrap()[0]).unwrap();
    assert_eq!(rig.told(turn, None), ["a Merged", "b PartlyRestored"]);
    let lines =
        |at| (1..=20).map(move |it| if it == at { "mine\n".into() } else { format!("{it}\n") });
    assert_eq!(rig.read("a"), lines(10).collect::<String>());
    assert_eq!(rig.read("b"), lines(2).collect::<String>());
    assert_eq!((rig.read("c"), version.before), ("mine\n".into(), rig.read("a").into_bytes()));
}

#[test]
fn a_merge_keeps_an_old_encoding_and_line_ends() {
    let rig = Rig::new(r"printf 'caf\351\r\n2\r\n3\r\n4\r\n5' > a");
    let turn = rig.turn(r"printf 'tea\r\n2\r\n3\r\n4\r\n5' > a");
    rig.sh(r"printf 'tea\r\n2\r\n3\r\n4\r\n\374' > a");
    assert_eq!(rig.told(turn, None), ["a Merged"]);
    assert_eq!(fs::read(rig.root.join("a")).unwrap(), b"caf\xe9\r\n2\r\n3\r\n4\r\n\xfc");
}

#[test]
fn a_path_takes_back_that_much_and_no_more() {
    let rig = Rig::new("echo a > a; echo b > b; mkdir -m 700 d; echo x > d/x; echo y > d/y");
    let before = rig.tree();
    let turn = rig.turn("echo A > a; mv b c; rm -r d");
    assert_eq!(rig.told(turn, Some("d/x")), ["d/x Restored"]);
    assert_eq!(rig.told(turn, Some("c")), ["b Restored", "c Removed"]);
    assert_eq!(rig.read("a"), "A\n");
    assert_eq!(rig.told(turn, None), ["a Restored", "d/y Restored"]);
    assert_eq!(rig.tree(), before);
}

#[test]
fn an_older_turn_comes_out_from_under_a_newer_one() {
    let rig = Rig::new(LINES);
    let first = rig.turn("sed -i s/^2$/two/ a");
    let second = rig.turn("sed -i s/^19$/last/ a");
    assert_eq!(rig.told(first, None), ["a Merged"]);
    assert!(rig.read("a").contains("last") && !rig.read("a").contains("two"));
    assert_eq!(rig.told(second, None), ["a Merged"]);
    rig.sh("seq 1 20 | cmp a");
}

#[test]
fn nothing_is_written_through_a_link_that_has_appeared() {
    let rig = Rig::new("mkdir d ../outside; echo old | tee a d/changed d/deleted");
    let turn = rig.turn("echo new | tee a d/changed d/created; rm d/deleted");
    rig.sh("cp d/* a ../outside; rm -r d a; ln -s ../outside d; ln -s ../outside/a a");
    let told = rig.told(turn, None);
    assert_eq!(told[..2], ["a EditedSince", "d/changed EditedSince"]);
    assert!(told[2].starts_with("d/deleted Failed") && told.len() == 3, "{told:?}");
    rig.sh(r#"cd ../outside; [ "$(echo $(ls) $(cat *))" = "a changed created new new new" ]"#);
}

#[test]
fn a_file_tool_is_recorded_outside_the_folder_with_the_folders_that_it_made() {
    let rig = Rig::new("echo old > ../kept");
    let outside = rig.root.parent().unwrap();
    let call = rig.begin_on(CHAT, &[outside.join("kept"), outside.join("x/y/z")]);
    rig.sh("echo new > ../kept; mkdir -p ../x/y; echo z > ../x/y/z");
    rig.finish(call);
    rig.roll_back(&[rig.end_turn()], None);
    assert_eq!((rig.read("../kept"), outside.join("x").exists()), ("old\n".into(), false));
}

#[test]
fn calls_of_one_turn_may_overlap() {
    let rig = Rig::new(LINES);
    let before = rig.tree();
    let one = rig.begin();
    let other = rig.begin();
    rig.sh("echo first >> a; echo b > b");
    let tool = rig.begin_on(CHAT, &["a"]);
    rig.sh("echo second >> a");
    rig.finish(one);
    rig.finish(tool);
    rig.sh("echo third >> a");
    rig.finish(other);
    assert_eq!(rig.told(rig.end_turn(), None), ["a Restored", "b Removed"]);
    assert_eq!(rig.tree(), before);
}

#[test]
fn what_another_chat_does_during_a_long_command_stays() {
    let rig = Rig::new("");
    let long = rig.begin();
    rig.sh("echo > own");
    let tool = rig.begin_on("other", &["new/tool"]);
    rig.sh("mkdir new; echo > new/tool");
    rig.finish(tool);
    let quick = rig.begin_in("other", false).unwrap().0;
    rig.sh("echo > command");
    rig.finish(quick);
    rig.finish(long);
    assert_eq!(rig.told(rig.end_turn(), None), ["command Uncertain", "own Removed"]);
    assert_eq!(rig.changed(rig.end_turn_of("other")), ["command", "new/tool"]);
}

#[test]
fn a_background_process_counts_within_a_turn_and_is_uncertain_between_turns() {
    let rig = Rig::new("echo a > a; echo b > b");
    rig.turn("true");
    rig.sh("echo between > a");
    rig.finish(rig.begin_in(CHAT, true).unwrap().0);
    rig.sh("echo within | tee b 1 2 3 4 5");
    rig.finish(rig.begin_in(CHAT, true).unwrap().0);
    let turn = rig.end_turn();
    assert_eq!(rig.told(turn, None)[4..], ["5 Removed", "a Uncertain", "b Restored"]);
    assert_eq!(rig.told(turn, Some("a")), ["a Restored"]);
}

#[test]
fn the_working_folder_itself_comes_back() {
    let rig = Rig::new("mkdir d; echo a > d/a");
    let before = rig.tree();
    let turn = rig.turn("rm -r ../work");
    rig.roll_back(&[turn], None);
    assert_eq!(rig.tree(), before);
}
