use crate::rig::{BIG, Rig};

#[test]
fn only_what_is_surely_generated_is_left_out() {
    let rig = Rig::new(
        r"printf '.env\nlogs\nbuild\ndist\n' > .gitignore; echo > .env
        mkdir -p logs target build dist node_modules cache tool/bin .venv/bin
        touch cache/CACHEDIR.TAG target/CACHEDIR.TAG tool/pyvenv.cfg .venv/pyvenv.cfg
        for d in * tool/bin .venv/bin; do echo > $d/f; done; cd dist; seq 2100 | xargs touch",
    );
    let turn = rig.turn("echo x | tee .env */f tool/bin/f .venv/bin/f .venv/pyvenv.cfg");
    assert_eq!(rig.changed(turn), [".env", "build/f", "cache/f", "logs/f", "tool/f"]);
    rig.roll_back(&[turn], None);
    assert_eq!([rig.read("build/f"), rig.read("tool/f")], ["\n", "\n"]);
}

#[test]
fn a_marker_hides_no_notable_file() {
    let rig = Rig::new("");
    let survey = rig.command("mkdir a b; touch a/CACHEDIR.TAG a/.envrc b/pyvenv.cfg b/.envrc");
    assert_eq!(rig.names(&survey.notable), ["a/.envrc", "b/.envrc"]);
}

#[test]
fn a_marker_gives_no_large_file_away() {
    let rig = Rig::new(&format!("mkdir data; {BIG} > data/big"));
    rig.command("touch data/CACHEDIR.TAG data/pyvenv.cfg");
    assert_eq!(rig.names(&rig.command("true").unrecorded), ["data/big"]);
}

#[test]
fn a_build_folder_stays_writable_as_it_grows() {
    let mut rig = Rig::new(&format!(
        "echo build > .gitignore; mkdir build; echo mine > build/make.sh; {BIG} > build/app
        echo > ../shared; ln ../shared build/linked"
    ));
    let survey = rig.command(
        "cd build; echo > make.sh; touch .envrc; mkdir deps; cd deps; seq 2100 | xargs touch",
    );
    assert!(survey.unrecorded.is_empty() && survey.notable.is_empty(), "{survey:?}");
    assert_eq!(rig.told(rig.end_turn(), None), ["build/.envrc Removed", "build/make.sh Restored"]);

    rig.rules.max_entries = 100;
    let survey = rig.command("cd build; seq 2100 | xargs touch");
    assert!(survey.unrecorded.is_empty(), "{survey:?}");
}
