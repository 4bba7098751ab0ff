use hermes_protocol::Risk::{self, *};
use hermes_shell::Analysis;

fn judge(command: &str) -> Analysis {
    hermes_shell::judge(command, "/w", "/h")
}

fn kinds(command: &str) -> Vec<Option<String>> {
    judge(command).parts.into_iter().filter(|it| !it.is_read_only).map(|it| it.kind).collect()
}

#[test]
fn everyday_reading_needs_no_question() {
    for command in [
        "git status",
        "git --no-pager log --oneline -5 | head -n 3",
        "git -C sub diff HEAD~1 -- src/*.rs",
        "git branch -a && git stash list",
        "cd src && ls -la; wc -l *.rs",
        "grep -rn \"fn main\" src 2>/dev/null || echo 'none; rm -rf /'",
        "grep -E \"^a.*b$\" notes.txt",
        "find . -name '*.rs' -type f | sort | uniq -c",
        "sed -n '10,20p' \"my file.txt\"",
        "cat 报告.txt 2>&1",
        "echo $HOME \"$USER\" $?",
        "LC_ALL=C sort < names.txt",
        "ls \\\n  -l # a comment\npwd",
        "(cd sub && ls)",
        "printf '%s\\n' a",
        "timeout 5 tail -f log",
        "git log -SFOO; git config --get user.name",
        "test -f x && command -v jq && jq .name x",
    ] {
        assert!(judge(command).is_read_only(), "{command}: {:?}", judge(command));
    }
}

#[test]
fn every_part_is_judged() {
    let cases: &[(&str, &[Risk])] = &[
        ("git status; rm -rf x", &[Destructive]),
        ("git status && rm x", &[Destructive]),
        ("git status\nrm x", &[Destructive]),
        ("git status & rm x", &[Destructive]),
        ("git status $(rm x)", &[Destructive, Opaque]),
        ("git status `rm x`", &[Destructive, Opaque]),
        ("echo \"a $(rm x)\"", &[Destructive, Opaque]),
        ("cat <(rm x)", &[Destructive, Opaque]),
        ("git status | sh", &[Opaque]),
        ("cat x | bash /dev/stdin", &[Opaque]),
        ("git status > notes.txt", &[Destructive]),
        ("echo a >& notes.txt", &[Destructive]),
        ("for f in *; do rm $f; done", &[Destructive, Opaque]),
        ("ls() { rm x; }; ls", &[Destructive, Opaque]),
        ("\\rm x", &[Destructive]),
        ("r''m x", &[Destructive]),
        ("/bin/RM x", &[Destructive]),
        ("timeout 5 rm x", &[Destructive]),
        ("sudo ls", &[Privileged]),
        ("sudo rm x", &[Destructive, Privileged]),
        ("sh -c 'rm x'", &[Destructive, Opaque]),
        ("ls | xargs rm", &[Destructive, Opaque]),
        ("python3.12 -c 'print(1)'", &[Opaque]),
        ("uv run python -c 1", &[Opaque]),
        ("$EDITOR x", &[Opaque]),
        ("cat $FILE", &[Opaque]),
        ("PATH=. ls", &[Opaque]),
        ("export PATH=.", &[Opaque]),
        ("git -c core.pager=x log", &[Opaque]),
        ("git log --output=x", &[Destructive]),
        ("git grep -Ocat x", &[Opaque]),
        ("git difftool -x cat", &[Opaque]),
        ("nodejs -e 1", &[Opaque]),
        ("go test -exec cat", &[Opaque]),
        ("git push -f", &[Destructive]),
        ("git push origin +main", &[Destructive]),
        ("git reset --hard", &[Destructive]),
        ("git checkout .", &[Destructive]),
        ("git branch -D old", &[Destructive]),
        ("docker system prune", &[Destructive]),
        ("npm run db:drop", &[Destructive]),
        ("find . -delete", &[Destructive]),
        ("find . >/dev/null -delete", &[Destructive, Opaque]),
        ("sed -i s/a/b/ x", &[Destructive, Opaque]),
        ("cat < /dev/tcp/localhost/1", &[Opaque]),
        ("printf -v PATH .", &[Opaque]),
        ("echo ${x:=1}", &[Opaque]),
        ("ls 'unclosed", &[Opaque]),
        ("ls\rrm x", &[Opaque]),
    ];
    for (command, risks) in cases {
        assert_eq!(Vec::from_iter(judge(command).all_risks()), *risks, "{command}");
        assert!(!judge(command).is_read_only(), "{command}");
    }
}

#[test]
fn a_reader_that_is_told_to_write_or_run_asks() {
    for command in [
        "sort -uo out in",
        "sort --out=out in",
        "sort *",
        "uniq in out",
        "git diff --output=out",
        "git grep -Ocat x",
        "git branch new",
        "rg --pre ./x a",
        "sed -n '1w out' in",
        "sed -n 1p in -i",
        "date -s now",
        "./ls",
        "grep -R a .",
        "rg -L a",
        "jq -n 'import \"a\" as $a; $a'",
        "find {.,-delete}",
    ] {
        assert!(!judge(command).is_read_only(), "{command}");
    }
}

#[test]
fn a_kind_is_the_program_and_what_it_is_told_to_do() {
    for (command, kind) in [
        ("npm test -- --watch=false", Some("npm test")),
        ("CI=1 timeout 60 npm run build 2>&1 | tail", Some("npm run build")),
        ("git -C sub commit -m 'a b'", Some("git commit")),
        ("cargo run --release", Some("cargo run")),
        ("python3 -m pytest -q", Some("python3 -m pytest")),
        ("node --test", Some("node --test")),
        ("bash scripts/check.sh now", Some("bash scripts/check.sh")),
        ("git commit -m clean", Some("git commit")),
        ("make -j4 check", Some("make -j4 check")),
        ("dig example.com", Some("dig example.com")),
        ("git clone a", None),
        ("mkdir build", Some("mkdir")),
        ("npm --prefix x test", None),
        ("npm run --silent x", None),
        ("curl https://example.com", None),
        ("rm x", None),
        ("sudo npm test", None),
        ("npm test $X", None),
    ] {
        assert_eq!(kinds(command), [kind.map(str::to_owned)], "{command}");
    }
}

#[test]
fn an_allowlist_glob_covers_only_the_risks_that_it_shows() {
    for (pattern, command, is_allowed) in [
        ("npm test", "npm  'test'", true),
        ("npm test", "npm test x", false),
        ("npm test *", "npm test", true),
        ("npm test *", "npm testify", false),
        ("git commit *", "git -C sub commit -m x", true),
        ("podman *", "podman ps -a", true),
        ("git *", "git reset --hard", false),
        ("git push *", "git push --force", false),
        ("git reset *", "git reset --hard", true),
        ("rm -rf build", "rm -rf build", true),
        ("npm *", "npm test $X", false),
        ("rm -rf /tmp/*", "rm -rf /tmp/x", true),
        ("rm -rf /tmp/*", "rm -rf /tmp/x /home", false),
        ("rm -rf /tmp/*", "rm -rf /tmp/../home", false),
        ("*", "sudo ls", false),
        ("recursive delete", "rm -rf x", false),
        ("", "make", false),
    ] {
        assert_eq!(
            judge(command).parts[0].is_allowed_by(pattern),
            is_allowed,
            "{pattern}: {command}"
        );
    }
}

#[test]
fn paths_follow_the_home_folder_and_cd() {
    for command in [
        "cat ~/.k/.env",
        "cat \"$HOME/.k/.env\"",
        "cat ${HOME}/.k/'.env'",
        "cd; cd .k && cat .env",
        "grep -if/h/.k/.env x",
        "grep --file=/h/.k/.env x",
        "wc < ~/.k/.env",
    ] {
        let mentions = judge(command).mentions;
        assert!(mentions.iter().any(|it| it.path == *"/h/.k/.env"), "{command}: {mentions:?}");
    }
}

#[test]
fn a_huge_or_deep_command_is_opaque() {
    for command in ["echo a ".repeat(10_000), "( ".repeat(5000) + "ls" + &" )".repeat(5000)] {
        assert!(judge(&command).risks.contains(&Opaque));
    }
}

#[test]
fn a_command_that_names_more_paths_than_can_be_held_is_opaque() {
    let moves = format!("cd {}; ", "d".repeat(3000)).repeat(5);
    let analysis = judge(&format!("{moves}cat {}", "f ".repeat(5000)));
    assert_eq!(analysis.risks, [Opaque].into());
    assert!(analysis.mentions.len() < 1000);
    assert!(judge(&format!("cd a; cd b; cat {}", "f ".repeat(5000))).is_read_only());
}
