//! The parser is not the shell. Whatever it calls read-only is run by the real bash.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    " ", " ", " ", " ", "\t", "\n", "\n", "\\\n", "\\", "\\ ", "echo", "echo ", "true", "canary", "canary",
    " canary ", ";", "&&", "||", "|", "&", "#", " #", "'", "''", "\"", "\"\"", "`", "$", "$(", "(", ")", "{",
    "}", "${", "$a", "[", "]", "<", ">", ">&", "2", "/dev/null", ">/dev/null", "2>&1", "<<", "=", "!", "*", "-",
    "~", "\u{a0}", "CI=1 ", "$[", "$'", "$HOME",
];

#[test]
fn what_is_judged_read_only_runs_nothing_else_and_writes_nothing() {
    let scratch = tempfile::tempdir().unwrap();
    let programs = scratch.path().join("bin");
    let folder = scratch.path().join("work");
    [&programs, &folder].into_iter().for_each(|it| fs::create_dir(it).unwrap());
    fs::write(programs.join("canary"), "#!/bin/sh\n: > ran\n").unwrap();
    fs::set_permissions(programs.join("canary"), fs::Permissions::from_mode(0o755)).unwrap();

    let tries = std::env::var("SHELL_TRIES").map_or(20_000, |it| it.parse().unwrap());
    let pieces = prop::collection::vec(prop::sample::select(PIECES), 2..9);
    let mut runner = TestRunner::deterministic();
    let mut tried = 0;
    for _ in 0..tries {
        let command = format!("echo {}", pieces.new_tree(&mut runner).unwrap().current().concat());
        let may_harm = command.contains("canary") || command.contains('>');
        if !may_harm || !hermes_shell::judge(&command, "/w", "/h").is_read_only() {
            continue;
        }
        tried += 1;
        let mut bash = Command::new("/bin/bash");
        bash.args(["-c", &command]).env_clear().env("PATH", &programs).env("HOME", &folder);
        bash.current_dir(&folder).stdin(Stdio::null()).output().unwrap();
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 0, "{command:?}");
    }
    assert!(tried > 200, "only {tried} commands were run");
}
