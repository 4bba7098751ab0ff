use std::path::{Path, PathBuf};

use hermes_policy::{FolderFacts, confinement_for};
use hermes_protocol::*;

use crate::world::*;

fn in_project(names: &[&str]) -> Vec<PathBuf> {
    names.iter().map(|name| Path::new(PROJECT).join(name)).collect()
}

fn facts() -> FolderFacts {
    FolderFacts {
        notable: in_project(&["web/.vscode/tasks.json"]),
        unrecorded: in_project(&[".git", "data/big.bin"]),
        git_folders: in_project(&[".git"]),
        work_tree: Some(PROJECT.into()),
        search_path: in_project(&["tools", "/usr/bin"]),
    }
}

fn confined(world: &World, effect: Effect, facts: &FolderFacts) -> Confinement {
    let run = world.assess(effect).unwrap().run.unwrap();
    confinement_for(&run, &world.guards(), facts).unwrap().unwrap()
}

#[test]
fn it_writes_only_where_a_rollback_reaches() {
    let world = World::new().with(|it| {
        it.disk.file("/home/u/project/certs/a.pem");
        it.rules.deny.paths = texts(&["*.pem", "~/notes"]);
    });
    let usual = confined(&world, runs("make"), &facts());
    assert_eq!(usual.write, [Path::new(PROJECT)]);
    assert_eq!(
        usual.read_only,
        in_project(&[".git", "AGENTS.md", "data/big.bin", "tools", "web/.vscode"])
    );
    let hidden = [".ssh", ".aws", ".git-credentials", ".hermes", "notes", "project/certs/a.pem"];
    assert_eq!(usual.hidden, hidden.map(|it| Path::new("/home/u").join(it)));
    assert!(usual.is_usual && !usual.network && !usual.shares_system);
    assert!(confined(&world, runs("ls"), &facts()).write.is_empty());
}

#[test]
fn a_git_write_leaves_its_hooks_and_config_alone() {
    let git = Access { git: true, ..Access::default() };
    let read_only = |text| confined(&World::new(), runs_with(&git, text), &facts()).read_only;
    let programs = [".git/config", ".git/config.worktree", ".git/hooks"];
    let others = ["AGENTS.md", "data/big.bin", "tools", "web/.vscode"];
    assert_eq!(read_only("git commit -m x"), in_project(&[&programs[..], &others].concat()));
    assert_eq!(read_only("git switch main"), in_project(&[&programs[..], &["tools"]].concat()));
}

#[test]
fn a_checkout_from_a_subfolder_reaches_the_whole_repository() {
    let world = World::new().with(|it| it.chat.folder.push("src"));
    let writes = |text| {
        confined(&world, runs_with(&Access { git: true, ..Access::default() }, text), &facts())
            .write
    };
    assert!(writes("git checkout main").contains(&PROJECT.into()));
    assert!(!writes("git commit").contains(&PROJECT.into()));
}

#[test]
fn a_denied_name_is_hidden_in_each_folder_that_is_searched() {
    let world = World::new().with(|it| {
        it.disk.file("/home/u/notes/a.pem");
        it.rules.deny.paths = texts(&["*.pem"]);
    });
    assert!(
        confined(&world, runs("grep -r x ../notes"), &facts())
            .hidden
            .contains(&"/home/u/notes/a.pem".into())
    );
}

#[test]
fn a_yes_to_a_folder_does_not_open_the_dot_files_in_it() {
    let with = |folder| {
        let access = Access { write: texts(&[folder]), ..Access::default() };
        confined(&World::new(), runs_with(&access, "make"), &FolderFacts::default()).read_only
    };
    assert!(with("/home/u").contains(&"/home/u/.bashrc".into()));
    assert!(!with("/home/u/.cargo").contains(&"/home/u/.cargo".into()));
}

#[test]
fn many_large_files_become_their_folder() {
    let names: Vec<String> = (0..500).map(|it| format!("media/clips/{it}.mp4")).collect();
    let unrecorded = in_project(&names.iter().map(String::as_str).collect::<Vec<_>>());
    let facts = FolderFacts { unrecorded, ..FolderFacts::default() };
    let read_only = confined(&World::new(), runs("make"), &facts).read_only;
    assert_eq!(read_only, in_project(&[".git", "AGENTS.md", "media/clips"]));
}

#[test]
fn a_key_with_a_hard_link_cannot_be_hidden() {
    let world = World::new().with(|it| it.disk.hard_link("/srv/copy", "/home/u/.ssh/id_ed25519"));
    assert!(world.guards().hidden(&[]).unwrap_err().contains("/home/u/.ssh/id_ed25519"));
    let cached = World::new().with(|it| {
        it.disk.hard_link("/home/u/.hermes/hermes-agent/a.py", "/home/u/notes/todo.txt")
    });
    assert!(cached.guards().hidden(&[]).is_ok());
}

#[test]
fn only_what_git_writes_by_itself_is_a_plain_config() {
    let plain = "[core]\n\tbare = false\n[remote \"origin\"]\n\turl = https://example.com/a.git\n";
    assert!(hermes_policy::is_plain_git_config(plain));
    for more in
        ["[core]\nfsmonitor = ./x", "[include]\npath = ../x", "[core] fsmonitor = ./x", "[a]b"]
    {
        assert!(!hermes_policy::is_plain_git_config(&format!("{plain}{more}")), "{more}");
    }
}
