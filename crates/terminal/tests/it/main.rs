//! What the built command cannot show: effects, live views, scripts and a deleted chat. The
//! backends' contract is in `tests/support/backends`.
#![cfg(unix)]

mod rig;

use hermes_protocol::{CallView, Effect, ToolOutcome};
use hermes_terminal::ScriptRunner;
use serde_json::json;

use crate::rig::{Rig, until};

#[tokio::test]
async fn the_gate_is_told_the_folder_that_a_command_starts_in() {
    let rig = Rig::new("");
    rig.run("mkdir -p real/inner && ln -s real/inner link && cd link").await;
    for (workdir, expected) in [(json!(null), "real/inner"), (json!(".."), "real")] {
        let arguments = json!({"command": "pwd", "workdir": workdir});
        let folder = rig.path(expected).display().to_string();
        let printed = rig.call("terminal", arguments.clone()).await.text;
        assert_eq!(printed.lines().next(), Some(&*folder));
        let exports = vec![("OLDPWD".to_owned(), rig.folder())];
        let effect = Effect::Runs(hermes_protocol::ShellCommand {
            text: "pwd".into(),
            folder,
            is_local: true,
            exports,
            ..Default::default()
        });
        assert_eq!(rig.effect("terminal", arguments).await, effect);
    }
    assert_eq!(rig.terminal.folder(rig.context.scope()).await.unwrap(), rig.folder());

    let typed = rig.effect("process", json!({"action": "submit", "data": "rm x"})).await;
    assert_eq!(typed, Effect::Input { text: "rm x\n".into(), is_confined: false });
    assert_eq!(rig.effect("process", json!({"action": "poll"})).await, Effect::Recalls);
}

#[tokio::test]
async fn a_command_does_not_follow_its_folder_to_where_the_gate_has_not_looked() {
    let mut rig = Rig::new("");
    rig.run("mkdir seen other && ln -s seen link").await;
    let arguments = json!({"command": "touch made", "workdir": "link"});
    let effect = rig.effect("terminal", arguments.clone()).await;
    let Effect::Runs(command) = effect else { panic!("{effect:?}") };
    rig.run("rm link && ln -s other link").await;
    rig.context.judged_paths = vec![command.folder];
    let refusal = rig.call("terminal", arguments).await.text;
    assert_eq!(refusal, "Not run: its folder has changed while the call waited. Call again.");
    assert!(!rig.path("other/made").exists());
}

#[tokio::test]
async fn state_is_each_chats_own_and_can_be_switched_off() {
    let mut rig = Rig::new("");
    rig.run("cd / && export A=1").await;
    rig.context.session.0 = "another".into();
    let fresh = format!("{} none\n[exit code 0]", rig.folder());
    assert_eq!(rig.run("echo $PWD ${A-none}").await, fresh);

    let rig = Rig::new("terminal: {persistent_shell: false}");
    rig.run("cd / && export A=1").await;
    assert_eq!(
        rig.run("echo $PWD ${A-none}").await,
        format!("{} none\n[exit code 0]", rig.folder())
    );
}

#[tokio::test]
async fn output_shows_while_the_command_runs_and_stop_ends_it() {
    let rig = Rig::new("");
    let command = "seq 20000; sleep 900 & echo $! >pid; echo ready; wait";
    let stop = async {
        until(|| rig.shown().last().is_some_and(|output| output.ends_with("20000\nready\n"))).await;
        rig.context.cancel.cancel();
    };
    let (output, ()) = tokio::join!(rig.call("terminal", json!({"command": command})), stop);
    assert_eq!(output.outcome, ToolOutcome::Stopped);
    assert!(matches!(output.view, Some(CallView::Terminal { exit_code: None, .. })));
    assert!(rig.shown().iter().all(|output| output.len() <= 8000));
    until(|| !rig.is_alive("pid")).await;
}

#[tokio::test]
async fn a_deleted_chat_takes_only_its_own_processes_along() {
    let mut rig = Rig::new("");
    let first = rig.context.session.clone();
    rig.run("sleep 900 & echo $! >left").await;
    let background = json!({"command": "echo $$ >kept; exec sleep 900", "background": true});
    rig.call("terminal", background).await;
    rig.context.session.0 = "another".into();
    rig.run("sleep 900 & echo $! >other; until [ -s kept ]; do sleep 0.05; done").await;
    assert!(rig.is_alive("left") && rig.is_alive("kept"));

    rig.terminals.forget(&first);
    until(|| !rig.is_alive("left") && !rig.is_alive("kept")).await;
    assert!(rig.is_alive("other"));
    rig.terminals.shutdown().await;
    until(|| !rig.is_alive("other")).await;
}

#[tokio::test]
async fn no_cut_splits_a_secret() {
    let rig = Rig::new("");
    let text = rig.run(&format!("for i in $(seq 30000); do printf {}$i; done", rig::KEY)).await;
    assert!(text.contains("left out") && !text.contains(|c| "QWZ".contains(c)), "{text}");
}

#[tokio::test]
async fn a_script_gets_any_words_and_bytes() {
    let rig = Rig::new("");
    let mut random = fastrand::Rng::with_seed(7);
    let scope = rig.context.scope();
    let letters: Vec<char> = "'\"\\\n\r\t $`!%*-;0nc部\u{81}\u{1}\u{7f}".chars().collect();
    for size in [0, 1, 100, 1_000_000] {
        let mut word =
            |_| (0..random.usize(..12)).map(|_| *random.choice(&letters).unwrap()).collect();
        let words: Vec<String> = (0..60).map(&mut word).collect();
        let input: Vec<u8> = (0..size).map(|_| random.u8(..)).collect();
        let arguments: Vec<&str> = words.iter().map(String::as_str).collect();
        let script = r#"printf '%s|' "$@" >&2; cat; exit 5"#;
        let finished = rig.terminal.script(scope, script, &arguments, &input, size).await.unwrap();
        assert_eq!((finished.exit_code, finished.stderr), (Some(5), words.join("|") + "|"));
        assert!(finished.stdout == input);
    }

    let flood = rig.terminal.script(scope, "echo $$ >pid; exec yes", &[], &[], 1000).await;
    assert_eq!(flood, Err("The output is longer than 1000 bytes.".to_owned()));
    until(|| !rig.is_alive("pid")).await;
}
