//! The risks and the kind of one simple command.

use std::collections::BTreeSet;

use hermes_protocol::Risk;

use crate::Part;
use crate::read_only::{FIND_ACTIONS, FIND_WRITES, is_read_only, without_git_options};
use crate::word::{Word, program};

#[rustfmt::skip]
pub const PRIVILEGED: &[&str] = &[
    "apt", "apt-get", "chgrp", "chown", "chroot", "crontab", "dnf", "doas", "dpkg", "halt",
    "iptables", "launchctl", "modprobe", "mount", "nft", "nsenter", "pacman", "passwd", "pkexec",
    "poweroff", "reboot", "runas", "service", "setcap", "shutdown", "su", "sudo", "sudoedit",
    "sysctl", "systemctl", "ufw", "umount", "useradd", "userdel", "usermod", "visudo", "yum",
];
/// They delete, or overwrite without asking.
#[rustfmt::skip]
const DESTRUCTIVE: &[&str] = &[
    "chmod", "cp", "dd", "del", "diskutil", "dropdb", "fdisk", "gunzip", "gzip", "install", "kill",
    "killall", "ln", "mkfs", "mv", "parted", "patch", "pkill", "rimraf", "rm", "rmdir", "rsync",
    "scp", "shred", "tar", "tee", "trash", "truncate", "unlink", "unzip", "wipefs",
    // These are PowerShell's and Windows'.
    "clear-content", "clear-item", "copy-item", "expand-archive", "format-volume", "move-item",
    "out-file", "remove-item", "robocopy", "set-content", "stop-process", "taskkill", "tee-object",
    "xcopy",
];
/// Their arguments or their input are code, or another command.
#[rustfmt::skip]
const OPAQUE: &[&str] = &[
    ".", "alias", "at", "awk", "builtin", "busybox", "cmd", "command", "coproc", "enable", "env",
    "eval", "exec", "flock", "gawk", "gdb", "hash", "ionice", "let", "mapfile", "mawk", "mongosh", "mysql",
    "nc", "ncat", "nice", "nohup", "osascript", "parallel", "popd", "powershell", "printf", "psql",
    "pushd", "pwsh", "read", "readarray", "redis-cli", "screen", "script", "sed", "set", "setsid",
    "shopt", "socat", "source", "sqlite3", "ssh", "stdbuf", "strace", "taskset", "test", "time", "timeout",
    "tmux", "trap", "unshare", "vi", "vim", "wait", "watch", "xargs", "xvfb-run",
    // These are PowerShell's and Windows'.
    "import-module", "invoke-command", "invoke-expression", "invoke-item", "new-alias",
    "new-psdrive", "pop-location", "push-location", "set-alias", "set-item", "start-process", "wsl",
];
#[rustfmt::skip]
const INTERPRETERS: &[&str] = &[
    "ash", "bash", "dash", "fish", "ksh", "lua", "node", "nodejs", "perl", "php", "py", "pypy",
    "python", "rscript", "ruby", "sh", "tsx", "zsh",
];
/// Approving one use of these says nothing about the next, since they send to any address or write
/// to any path.
const NEVER_LEARNED: &[&str] = &[
    "curl", "date", "diff", "file", "find", "http", "open", "rg", "sort", "tree", "uniq", "wget",
    "xdg-open", "zip",
];
/// A subcommand decides what these do, so without one they have no kind.
#[rustfmt::skip]
const WITH_SUBCOMMAND: &[&str] = &[
    "aws", "az", "brew", "bun", "bundle", "bunx", "cargo", "conda", "deno", "docker", "dotnet",
    "gcloud", "gh", "git", "go", "helm", "kubectl", "npm", "npx", "pip", "pipx", "pnpm", "podman",
    "poetry", "terraform", "uv", "uvx", "yarn",
];
/// Their first argument is a file, not a subcommand.
const WITH_FILES: &[&str] = &["eslint", "mkdir", "mypy", "prettier", "pytest", "touch", "tsc"];
/// These subcommands take another one.
#[rustfmt::skip]
const GROUPS: &[&str] = &[
    "compose", "container", "image", "issue", "pip", "pr", "remote", "repo", "run", "run-script",
    "s3", "stash", "submodule", "system", "tool", "volume", "worktree",
];
#[rustfmt::skip]
const DESTRUCTIVE_VERBS: &[&str] = &[
    "apply", "clean", "clear", "del", "delete", "deploy", "destroy", "down", "drop", "erase", "kill",
    "prune", "publish", "purge", "remove", "reset", "rm", "rmi", "truncate", "uninstall",
    "unpublish", "wipe",
];
/// These subcommands run a command that follows.
const RUNNING_VERBS: &[&str] =
    &["bisect", "config", "difftool", "mergetool", "dlx", "eval", "exec", "foreach", "x"];

pub fn classify(mut words: Vec<Word>) -> Part {
    words.drain(..wrapper_length(&words));
    let mut risks = BTreeSet::new();
    let mut kind = None;
    let mut reads_only = false;
    match words.split_first() {
        Some((name, arguments)) if name.is_exact() => {
            reads_only = is_read_only(&name.text, arguments);
            if !reads_only {
                risks = risks_of(&name.text, arguments);
            }
            kind = kind_of(name, arguments).filter(|_| risks.is_empty());
        }
        _ => drop(risks.insert(Risk::Opaque)),
    }
    Part { is_read_only: reads_only, risks, kind, words }
}

/// `timeout 60 npm test` is `npm test`.
fn wrapper_length(words: &[Word]) -> usize {
    let is_duration = |word: &Word| word.text.trim_end_matches(['s', 'm']).parse::<u32>().is_ok();
    match words {
        [name, limit, inner, ..]
            if name.text == "timeout" && is_duration(limit) && !inner.is_flag() =>
        {
            2
        }
        _ => 0,
    }
}

/// `python3.12` is `python`, and `mkfs.ext4` is `mkfs`.
pub fn family(path: &str) -> String {
    let name = program(path);
    match name.split_once('.') {
        Some(("mkfs", _)) => "mkfs".to_owned(),
        _ if name == "." => name,
        _ => name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.').to_owned(),
    }
}

fn named_risk(path: &str) -> Option<Risk> {
    let names = [program(path), family(path)];
    let tables =
        [(PRIVILEGED, Risk::Privileged), (DESTRUCTIVE, Risk::Destructive), (OPAQUE, Risk::Opaque)];
    let is_in = |table: &[&str]| names.iter().any(|name| table.contains(&name.as_str()));
    tables.into_iter().find(|(table, _)| is_in(table)).map(|(_, risk)| risk)
}

pub fn risks_of(path: &str, arguments: &[Word]) -> BTreeSet<Risk> {
    let name = family(path);
    let arguments = if name == "git" { without_git_options(arguments) } else { arguments };
    let has = |texts: &[&str]| arguments.iter().any(|it| texts.contains(&it.text.as_str()));
    let has_flag = |short, long| arguments.iter().any(|it| it.is_one_of(short, long));
    let first = arguments.first().map_or("", |it| it.text.as_str());
    // What follows these is a message or the name of a test.
    let reach = if ["commit", "test"].contains(&first) { 1 } else { 3 };
    let verbs =
        || arguments.iter().filter(|it| !it.is_flag()).take(reach).map(|it| it.text.as_str());

    let is_destructive =
        verbs().flat_map(|it| it.split([':', '-'])).any(|it| DESTRUCTIVE_VERBS.contains(&it))
            || has_flag("", &["force-with-lease", "delete", "hard", "mirror", "prune", "in-place"])
            || match name.as_str() {
                "find" => has(&FIND_WRITES),
                "sed" | "perl" => has_flag("i", &[]),
                "git" => has_flag("", &["output"]) || git_destroys(first, arguments),
                _ => false,
            };
    let is_opaque = arguments.iter().any(|it| it.is_unknown)
        || has_flag("", &["exec", "eval", "upload-pack", "receive-pack", "script-shell"])
        || match name.as_str() {
            "find" => has(&FIND_ACTIONS),
            "git" if first.starts_with('-') => true,
            "git" if first == "grep" => true,
            "go" if arguments.iter().any(|it| it.is_flag() && it.text.contains("exec")) => true,
            "git" if first == "clone" => has_flag("cu", &["config", "template"]),
            "docker" | "podman" | "kubectl" if verbs().any(|it| it == "run") => true,
            // `uv run python -c …`
            "npx" | "uvx" | "bunx" => runs_opaque(arguments),
            "uv" | "poetry" | "pipx" | "conda" if first == "run" => runs_opaque(&arguments[1..]),
            name if INTERPRETERS.contains(&name) => script_of(name, arguments).is_none(),
            name => {
                let mut subcommands = arguments.iter().take_while(|it| !it.is_flag()).take(2);
                WITH_SUBCOMMAND.contains(&name)
                    && subcommands.any(|it| RUNNING_VERBS.contains(&&*it.text))
            }
        };
    let mut risks: BTreeSet<Risk> = named_risk(path).into_iter().collect();
    risks.extend(is_destructive.then_some(Risk::Destructive));
    risks.extend(is_opaque.then_some(Risk::Opaque));
    risks.extend(has(&["--privileged"]).then_some(Risk::Privileged));
    if risks.contains(&Risk::Opaque) || risks.contains(&Risk::Privileged) {
        // This lets the question say what `sudo rm` or `sh -c 'rm …'` would do.
        let inner = arguments.iter().flat_map(|it| it.text.split_whitespace());
        risks.extend(inner.filter_map(named_risk).filter(|risk| *risk != Risk::Opaque));
    }
    risks
}

fn runs_opaque(command: &[Word]) -> bool {
    command.first().is_none_or(|name| {
        name.is_flag()
            || named_risk(&name.text).is_some()
            || INTERPRETERS.contains(&family(&name.text).as_str())
    })
}

pub fn git_destroys(subcommand: &str, arguments: &[Word]) -> bool {
    let has_flag = |short| arguments.iter().any(|it| it.is_one_of(short, &["discard-changes"]));
    match subcommand {
        "push" => has_flag("fd") || arguments.iter().any(|it| it.text.starts_with(['+', ':'])),
        "checkout" => !matches!(arguments, [_, flag, _] if flag.text == "-b"),
        "branch" | "tag" | "switch" => has_flag("dDfMC"),
        "commit" => arguments.iter().any(|it| it.is_one_of("", &["amend"])),
        "filter-branch" | "filter-repo" | "gc" | "mv" | "rebase" | "reflog" | "restore"
        | "update-ref" => true,
        _ => false,
    }
}

/// The arguments that name what an interpreter runs, if that is a file or a module.
fn script_of<'a>(name: &str, arguments: &'a [Word]) -> Option<&'a [Word]> {
    let length = match (name, arguments) {
        ("python", [flag, _, ..]) if flag.text == "-m" => 2,
        ("node", [flag, rest @ ..]) if flag.text == "--test" && !rest.iter().any(Word::is_flag) => {
            1
        }
        (_, [file, ..]) if !file.text.starts_with(['-', '+']) && !is_stream(&file.text) => 1,
        _ => return None,
    };
    Some(&arguments[..length]).filter(|words| words.iter().all(Word::is_exact))
}

fn is_stream(path: &str) -> bool {
    path.split('/').any(|name| ["dev", "proc", "fd", "stdin"].contains(&name))
}

fn kind_of(name: &Word, arguments: &[Word]) -> Option<String> {
    let known_as = family(&name.text);
    let arguments = if known_as == "git" { without_git_options(arguments) } else { arguments };
    let is_verb = |word: &&Word| {
        word.text.starts_with(|it: char| it.is_ascii_alphabetic())
            && word.text.chars().all(|it| it.is_ascii_alphanumeric() || "-_:".contains(it))
    };
    let verbs = arguments.iter().take_while(is_verb).count();
    let tail = match known_as.as_str() {
        name if NEVER_LEARNED.contains(&name) => return None,
        name if INTERPRETERS.contains(&name) => script_of(name, arguments)?,
        name if WITH_FILES.contains(&name) => &[],
        // Of a program that we do not know, any argument may change everything.
        name if !WITH_SUBCOMMAND.contains(&name) => arguments,
        _ if verbs == 0 || arguments[0].text == "clone" => return None,
        _ if GROUPS.contains(&arguments[0].text.as_str()) => match arguments {
            [_] => arguments,
            _ if verbs == 1 && known_as == "cargo" => &arguments[..1],
            _ => arguments.get(..2).filter(|_| verbs > 1)?,
        },
        _ => &arguments[..1],
    };
    let words: Vec<&str> = [name].into_iter().chain(tail).map(|it| it.text.as_str()).collect();
    let is_plain =
        |word: &&str| word.chars().all(|it| it.is_alphanumeric() || "-_:./+@".contains(it));
    words.iter().all(is_plain).then(|| words.join(" "))
}
