//! Random turns, mixed with the user's edits and with kills. `SEED` runs one case, `CASES` more.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use fastrand::Rng;
use hermes_checkpoints::Outcome;

use crate::kills::roll_back_and_die;
use crate::rig::{CHAT, Node, Rig, Tree, let_clock_tick};

const CASES: u64 = 150;
const NAMES: [&[u8]; 5] = [b"a", b"b", b".env", b"caf\xe9", b"with space\n"];
/// Both edit these, the agent on the lines 0, 4, 8 and so on, and the user on 2, 6, 10.
const SHARED: [&str; 2] = ["shared/one", "shared/two"];
const SHARED_LINES: usize = 16;

fn cases() -> Vec<u64> {
    let number = |name| std::env::var(name).ok().map(|it| it.parse().unwrap());
    number("SEED").map_or((0..number("CASES").unwrap_or(CASES)).collect(), |seed| vec![seed])
}

fn assert_tree(rig: &Rig, expected: &Tree, case: &str) {
    let tree = rig.tree();
    for path in tree.keys().chain(expected.keys()) {
        assert_eq!(tree.get(path), expected.get(path), "{case}: {path:?}");
    }
}

fn some_path(random: &mut Rng, top: &Path) -> PathBuf {
    let names = (0..random.usize(1..=3)).map(|_| OsStr::from_bytes(random.choice(NAMES).unwrap()));
    top.join(names.collect::<PathBuf>())
}

fn remove(path: &Path) {
    let _ = fs::remove_dir_all(path).or_else(|_| fs::remove_file(path));
}

/// Makes each parent a folder, whatever it was.
fn make_way(path: &Path) {
    let parents: Vec<_> = path.ancestors().skip(1).collect();
    for parent in parents.into_iter().rev() {
        if !parent.symlink_metadata().is_ok_and(|it| it.is_dir()) {
            remove(parent);
            fs::create_dir(parent).unwrap();
        }
    }
}

fn some_bytes(random: &mut Rng) -> Vec<u8> {
    match random.u8(..4) {
        0 => Vec::new(),
        1 => (0..random.usize(..3000)).map(|_| random.u8(..)).collect(),
        _ => (0..6).flat_map(|line| format!("{line} {}\n", random.u8(..2)).into_bytes()).collect(),
    }
}

/// Whatever a command might do below `top`.
fn change(random: &mut Rng, top: &Path) {
    let path = some_path(random, top);
    make_way(&path);
    let old = path.symlink_metadata().ok();
    match random.u8(..8) {
        0 => remove(&path),
        1 if old.as_ref().is_some_and(|it| !it.is_symlink()) => {
            let mode = random.choice([0o700, 0o750, 0o775]).unwrap();
            fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
        }
        2 => {
            remove(&path);
            symlink(some_path(random, Path::new("")), &path).unwrap();
        }
        3 => make_way(&path.join("x")),
        4 => {
            let to = some_path(random, top);
            if old.is_some() && !to.starts_with(&path) && !path.starts_with(&to) {
                make_way(&to);
                remove(&to);
                fs::rename(&path, &to).unwrap();
            }
        }
        _ => {
            if !old.is_some_and(|it| it.is_file()) {
                remove(&path);
            }
            fs::write(&path, some_bytes(random)).unwrap();
        }
    }
}

fn with_line(bytes: &[u8], line: usize, text: &str) -> Vec<u8> {
    let lines = str::from_utf8(bytes).unwrap().lines().enumerate();
    lines.flat_map(|(at, it)| [if at == line { text } else { it }, "\n"]).collect::<String>().into()
}

fn edit_shared(random: &mut Rng, rig: &Rig, name: &str, first_line: usize) -> (usize, String) {
    let line = first_line + 4 * random.usize(..SHARED_LINES / 4);
    let path = rig.root.join(name);
    let text = format!("edit {}", random.u64(..));
    fs::write(&path, with_line(&fs::read(&path).unwrap(), line, &text)).unwrap();
    (line, text)
}

fn start(random: &mut Rng) -> Rig {
    let rig = Rig::new("");
    for top in ["agent", "user", "shared"] {
        fs::create_dir(rig.root.join(top)).unwrap();
    }
    let lines: String = (0..SHARED_LINES).map(|it| format!("line {it}\n")).collect();
    SHARED.iter().for_each(|name| fs::write(rig.root.join(name), &lines).unwrap());
    (0..12).for_each(|_| change(random, &rig.root.join("agent")));
    rig
}

/// One call of the agent's. Returns whether its process was killed.
fn call(random: &mut Rng, rig: &mut Rig, may_die: bool) -> bool {
    let top = rig.root.join("agent");
    let shared = random.choice(SHARED).unwrap();
    let path = some_path(random, &top);
    let is_plain = |it: &Path| it.symlink_metadata().map_or(true, |it| it.is_dir());
    let is_writable =
        path.ancestors().skip(1).all(is_plain) && !path.is_symlink() && !path.is_dir();
    let call = if random.bool() && is_writable {
        let call = rig.begin_on(CHAT, &[&path, Path::new(shared)]);
        make_way(&path);
        if random.bool() {
            fs::write(&path, some_bytes(random)).unwrap()
        } else {
            remove(&path)
        }
        call
    } else {
        let call = rig.begin();
        (0..random.usize(1..5)).for_each(|_| change(random, &top));
        call
    };
    let is_killed = may_die && random.u8(..4) == 0;
    if is_killed {
        drop(call);
        rig.restart();
        let_clock_tick(rig);
    } else {
        edit_shared(random, rig, shared, 0);
        rig.finish(call);
    }
    is_killed
}

/// Here the two keep out of each other's way, so the outcome is known to the byte.
#[test]
fn a_rollback_restores_exactly_the_agents_changes() {
    for seed in cases() {
        let random = &mut Rng::with_seed(seed);
        let mut rig = start(random);
        // For each turn, how the folder would be if the agent had stopped before it.
        let mut turns: Vec<(i64, Tree)> = Vec::new();
        for _ in 0..random.usize(1..4) {
            turns.push((0, rig.tree()));
            for _ in 0..random.usize(1..4) {
                let is_killed = call(random, &mut rig, true);
                if random.bool() {
                    change(random, &rig.root.join("user"));
                    let name = random.choice(SHARED).unwrap();
                    let (line, text) = edit_shared(random, &rig, name, 2);
                    for (_, tree) in &mut turns {
                        let Some(Node::File(bytes, _)) = tree.get_mut(Path::new(name)) else {
                            panic!()
                        };
                        *bytes = with_line(bytes, line, &text);
                    }
                }
                if is_killed {
                    break;
                }
            }
            turns.last_mut().unwrap().0 = rig.end_turn();
        }
        let last = rig.tree();
        let from = random.usize(..turns.len());
        let mut expected = turns[from].1.clone();
        expected.retain(|path, _| !path.starts_with("user"));
        expected.extend(last.clone().into_iter().filter(|(path, _)| path.starts_with("user")));

        let ids: Vec<i64> = turns[from..].iter().rev().map(|it| it.0).collect();
        roll_back_and_die(&mut rig, &ids, random.usize(..25));
        let rollback = rig.store.turns(CHAT).unwrap()[0].id;
        rig.end_turn();
        assert_tree(&rig, &expected, &format!("seed {seed}"));
        rig.roll_back(&[rollback], None);
        assert_tree(&rig, &last, &format!("seed {seed}, undone"));
        ids.iter().for_each(|turn| drop(rig.roll_back(&[*turn], None)));
        assert_tree(&rig, &expected, &format!("seed {seed}, turn by turn"));
    }
}

/// Here the user writes over the agent's own paths afterwards.
#[test]
fn a_rollback_never_loses_what_the_user_wrote_and_lists_what_it_changed() {
    for seed in cases() {
        let random = &mut Rng::with_seed(seed);
        let mut rig = start(random);
        let _ = (0..random.usize(1..4)).any(|_| call(random, &mut rig, true));
        let mut marks = Vec::new();
        for mark in 0..random.usize(1..6) {
            change(random, &rig.root.join("agent"));
            let path = some_path(random, &rig.root.join("agent"));
            make_way(&path);
            let old = fs::read(&path).unwrap_or_default();
            remove(&path);
            marks.push(format!("the user's line {mark}\n"));
            fs::write(&path, [&old, marks[mark].as_bytes()].concat()).unwrap();
        }
        let turn = rig.end_turn();
        let last = rig.tree();
        let report = rig.roll_back(&[turn], None);
        let now = rig.tree();
        let holds = |node: Option<&Node>, mark: &str| matches!(node, Some(Node::File(bytes, _)) if String::from_utf8_lossy(bytes).contains(mark));
        for path in last.keys().chain(now.keys()).collect::<BTreeSet<_>>() {
            let old = last.get(path);
            let new = now.get(path);
            assert!(
                marks.iter().all(|it| holds(new, it) || !holds(old, it)),
                "seed {seed}: {path:?}"
            );
            let is_listed = report.files.iter().any(|it| {
                use Outcome::*;
                it.path.starts_with(rig.root.join(path))
                    && matches!(it.outcome, Restored | Removed | Merged | PartlyRestored)
            });
            assert!(old == new || is_listed, "seed {seed}: {path:?} is not in {report:?}");
        }
        rig.roll_back(&[report.id], None);
        assert_tree(&rig, &last, &format!("seed {seed}, undone"));
    }
}
