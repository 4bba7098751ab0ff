use hermes_protocol::{Dialect, Risk};
use hermes_shell::Analysis;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

fn judge(command: &str) -> Analysis {
    hermes_shell::judge_in(Dialect::PowerShell, command, "/w", "/h")
}

fn kinds(command: &str) -> Vec<Option<String>> {
    let analysis = judge(command);
    assert!(analysis.risks.is_empty(), "{command}");
    analysis.parts.into_iter().map(|it| it.kind).collect()
}

#[test]
fn a_few_cmdlets_with_literal_words_only_read() {
    for command in [
        "Get-ChildItem",
        "gci -Recurse -Filter *.rs | Select-Object Name,Length -First 3 | ft -AutoSize",
        "cd src; GET-CONTENT '日本 語.txt' -Tail 5 2>$null",
        r"cat ..\a.txt | sls needle | measure -Line",
        r#"Test-Path "C:\Program Files" && echo 'it is: there.'"#,
        "git log -n 3 2>&1",
    ] {
        assert!(judge(command).is_read_only(), "{command}");
    }
}

#[test]
fn what_hides_a_command_or_a_path_is_opaque() {
    for command in [
        // Bash would only print these.
        r"echo a\; rm x",
        r#"echo "a\"; rm x; echo \""#,
        "echo 'a’; rm x; echo ‘b'",
        "echo a\r& x",
        "echo (rm x)",
        "echo \"$(rm x)\"",
        "echo $env:KEY",
        "echo @a",
        "echo a > b",
        "echo a2>&1",
        "#requires -Modules x",
        "return rm x",
        "'ls'",
        "& ls",
        ". ls",
        "ls –Force",
        "ls | cat",
        "ls -Recurse | sls key",
        "ls |\n\n cat",
        "ls | select -First 1 | sls key",
        "cat a,\nls",
        "cat *",
        "cat '[.]env'",
        "cat Env:KEY",
        "cat -Path:a",
        "cat FileSystem::/h/.ssh/key",
        "cat C:key",
        "cat a.txt:stream",
        "cat HERMES~1/config.yaml",
        "cat key.pem.",
        r"ls \\host\share",
        "cd",
        "cd -",
        "cd a*",
        "cd..",
        r"cd\",
        "D:",
        "git log 'a\" --output=x'",
        "git log -n.--output=x",
        "git log a,--output=x",
        "npm view 'a&del x'",
        "git --% log",
    ] {
        let analysis = judge(command);
        let has_risk = !analysis.all_risks().is_empty();
        assert!(has_risk && !analysis.is_read_only(), "{command}");
    }
    for command in
        ["cat a -Wait", "ls -OutVariable a", "find x", "tree", r".\ls", r"x\Get-Content a"]
    {
        assert!(!judge(command).is_read_only(), "{command}");
    }
}

#[test]
fn only_a_program_has_a_kind_that_an_approval_can_cover() {
    let kind = |it: &str| Some(it.to_owned());
    assert_eq!(
        kinds("npm.cmd test; cargo build --release"),
        [kind("npm test"), kind("cargo build")]
    );
    assert_eq!(kinds(r".\build.ps1"), [kind("./build.ps1")]);
    assert_eq!(kinds("New-Item a; del a; git push --force; iex a"), [None, None, None, None]);
    let allows = |pattern, command| judge(command).parts[0].is_allowed_by(pattern);
    assert!(allows("get-process *", "ps node") && allows("Get-Process *", "Get-Process node"));
    assert!(allows("Remove-Item *", "del a") && !allows("*", "del a"));
}

#[test]
fn paths_are_found_as_powershell_finds_them() {
    for (command, path) in [
        (r"cat ~\.ssh\key", "/h/.ssh/key"),
        (r"cd ~; cd .ssh; cat a,key", "/h/.ssh/key"),
        (r"cat link\..\key", "/w/key"),
        (r#"if (1) { cat "$env:USERPROFILE\key" }"#, "/h/key"),
        (r"cat $env:LOCALAPPDATA\hermes", "/h/AppData/Local/hermes"),
    ] {
        let mentions = judge(command).mentions;
        assert!(mentions.iter().any(|it| it.path == std::path::Path::new(path)), "{command}");
    }
    let mentions = judge(r"cd \\host\share; cat \\host\share\a b").mentions;
    assert!(mentions.iter().all(|it| it.path.starts_with("/w")), "{mentions:?}");
}

#[test]
fn a_command_is_found_under_every_name_and_in_every_place() {
    for command in [
        "del x",
        "R`emove-Item x",
        r"Microsoft.PowerShell.Management\Remove-Item x",
        "ls | % { ri $_ }",
        "$a = rm x",
        "$a=rm x",
        "@{ a = rm x }",
        "& 'rm' x",
        ". rm x",
        "echo \"a $(rm \"x\")\"",
        "# it's\nrm x",
        "$a = @'\nit's\n'@\nrm x",
        "foreach ($a in rm x) {}",
        "iex 'ls; rm x'",
        "cmd /c del x",
        "pwsh -ExecutionPolicy Bypass -Command rm x",
        "Start-Process -Wait rm.exe -ArgumentList 'x'",
        "bash -c 'rm x'",
    ] {
        assert!(judge(command).runs("rm"), "{command}");
    }
    assert!(judge("rm x").runs("remove-item") && !judge("echo 'a; rm x'; $rm = 'rm'").runs("rm"));
    let is_disguised = |it| judge(it).invoked.iter().any(|it| it.is_disguised());
    for command in ["& $a x", "&('r' + 'm') x", "iex $a", "irm a | iex", "powershell -enc AAAA"] {
        assert!(is_disguised(command), "{command}");
    }
    let nested = judge(&("cmd ".repeat(13) + &"a".repeat(90_000)));
    assert!(nested.invoked.len() < 100 && nested.invoked.iter().any(|it| it.is_disguised()));
    assert!(!is_disguised("$a = 1; ls | ? { $_.Length -gt $a }; & { ls }"));
}

#[rustfmt::skip]
const PIECES: &[&str] = &[
    " ", " ", " ", "\t", "\n", "\r", ";", "|", "&&", "&", "echo ", "a", "部", "'", "''", "\"", "’", "“",
    "`", "\\", "$", "(", ")", "{", "}", "@", "#", "<#", ",", "=", "-", ".", ">", "2>&1", "\u{a0}",
];

/// Each line that is added to a read-only command is then a command of its own.
#[test]
fn nothing_that_is_judged_read_only_can_hide_the_next_command() {
    let pieces = prop::collection::vec(prop::sample::select(PIECES), 1..8);
    let mut runner = TestRunner::deterministic();
    let mut read_only = 0;
    for _ in 0..20_000 {
        let command = format!("echo {}", pieces.new_tree(&mut runner).unwrap().current().concat());
        let analysis = judge(&command);
        if analysis.is_read_only() {
            read_only += 1;
            assert!(analysis.runs("write-output"), "{command:?}");
            let longer = judge(&format!("{command}\nrm x"));
            assert!(
                longer.runs("rm") && longer.all_risks().contains(&Risk::Destructive),
                "{command:?}"
            );
        }
    }
    assert!(read_only > 1000, "only {read_only} commands were read-only");
}
