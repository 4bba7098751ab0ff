//! The programs that a command starts, with the wrappers around them taken off.

use crate::parse::{self, Script};
use crate::programs::{PRIVILEGED, family, git_destroys};
use crate::read_only::FIND_ACTIONS;
use crate::word::Word;

const MAX_DEPTH: usize = 8;
/// Wrappers can be nested so that the candidates double at each level.
const MAX_INVOKED: usize = 20_000;

/// These run the command that follows their options.
#[rustfmt::skip]
const WRAPPERS: &[&str] = &[
    "builtin", "bunx", "busybox", "chroot", "command", "coproc", "doas", "env", "exec", "flock",
    "ionice", "nice", "nohup", "npx", "nsenter", "parallel", "pkexec", "setsid", "stdbuf", "strace",
    "sudo", "taskset", "time", "timeout", "unshare", "uvx", "watch", "xargs", "xvfb-run",
];
/// These run the command that follows their `run` or `exec`.
const RUNNERS: &[&str] = &["bundle", "conda", "npm", "pipx", "pnpm", "poetry", "uv", "yarn"];
const SHELLS: &[&str] = &["ash", "bash", "dash", "fish", "ksh", "sh", "zsh"];
/// Like a shell's, their arguments may be shell code.
const TAKE_CODE: &[&str] = &["alias", "eval", "flock", "script", "ssh", "su", "trap", "watch"];
#[rustfmt::skip]
const DELETERS: &[&str] = &[
    "dd", "del", "diskutil", "dropdb", "fdisk", "mkfs", "parted", "rimraf", "rm", "shred", "trash",
    "truncate", "unlink", "wipefs",
];
#[rustfmt::skip]
const GIT_CHECKOUTS: &[&str] = &[
    "am", "checkout", "cherry-pick", "clean", "clone", "merge", "mv", "pull", "rebase", "reset",
    "restore", "revert", "rm", "stash", "submodule", "switch", "worktree",
];
const GIT_OPTIONS_WITH_VALUE: [&str; 5] = ["-C", "-c", "--git-dir", "--namespace", "--work-tree"];

/// One program and its arguments.
#[derive(Debug, Clone, PartialEq)]
pub struct Invoked {
    words: Vec<Word>,
}

impl Invoked {
    /// Without its folder or its version: `/usr/bin/python3.12` is `python`.
    pub fn program(&self) -> String {
        family(&self.words[0].text)
    }

    /// Whether its name comes from a variable, a substitution or a glob.
    pub fn is_disguised(&self) -> bool {
        let name = &self.words[0];
        let last = name.text.rsplit('/').next().unwrap_or_default();
        !name.is_exact() && last != "[" && last.contains(['$', '`', '*', '?', '[', '{', ')', '}'])
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(|word| word.text.as_str())
    }

    /// The ways in which a rule may spell it: with its folder and without, and with git's own
    /// options and without.
    pub fn spellings(&self) -> Vec<String> {
        let name = self.words[0].text.as_str();
        let names = [name.to_owned(), crate::word::program(name)];
        let spell = |name: &String, arguments: &[Word]| {
            arguments.iter().fold(name.clone(), |line, word| line + " " + &word.text)
        };
        let both = |name| [spell(name, &self.words[1..]), spell(name, self.arguments())];
        names.iter().flat_map(both).collect()
    }

    /// Whether its purpose is to delete or discard data.
    pub fn deletes(&self) -> bool {
        let arguments = self.arguments();
        let has = |long: &str| arguments.iter().any(|it| it.text.starts_with(long));
        match (self.program().as_str(), arguments.first().map_or("", |it| it.text.as_str())) {
            ("find", _) => has("-delete"),
            ("rsync", _) => has("--del") || has("--remove-source-files"),
            ("git", "clean" | "rm") => true,
            ("git", "stash") => has("drop") || has("clear"),
            ("git", "mv") => false,
            ("git", subcommand) => {
                has("--hard")
                    || has("--force")
                    || has("--delete")
                    || git_destroys(subcommand, arguments)
            }
            (program, _) => DELETERS.contains(&program),
        }
    }

    /// Whether it is git, told to change the files that are checked out.
    pub fn checks_out(&self) -> bool {
        let subcommand = self.arguments().first().map_or("", |it| it.text.as_str());
        self.program() == "git" && GIT_CHECKOUTS.contains(&subcommand)
    }

    pub fn is_privileged(&self) -> bool {
        PRIVILEGED.contains(&self.program().as_str())
    }

    /// For git, from the subcommand on.
    fn arguments(&self) -> &[Word] {
        let mut rest = &self.words[1..];
        while let Some(first) = rest.first().filter(|it| it.is_flag() && self.program() == "git") {
            let length = if GIT_OPTIONS_WITH_VALUE.contains(&first.text.as_str()) { 2 } else { 1 };
            rest = rest.get(length..).unwrap_or_default();
        }
        rest
    }
}

pub fn all_in(script: &Script, home: &str) -> Vec<Invoked> {
    let mut finder = Finder { home, found: Vec::new() };
    finder.script(script, 0);
    finder.found
}

struct Finder<'a> {
    home: &'a str,
    found: Vec<Invoked>,
}

impl Finder<'_> {
    fn script(&mut self, script: &Script, depth: usize) {
        let start = self.found.len();
        script.commands.iter().for_each(|words| self.command(words, depth));
        for line in script.unparsed.iter().flat_map(|it| it.split(['\n', ';', '|', '&', '('])) {
            let words = line.split_whitespace().map(|it| Word::exact(it.trim_matches(['"', '\''])));
            self.command(&words.collect::<Vec<_>>(), depth + 1);
        }
        // In `echo … | sh`, any text of the command may be what the shell reads.
        let reads_code = |it: &Invoked| {
            SHELLS.contains(&it.program().as_str()) && it.words[1..].iter().all(Word::is_flag)
        };
        if self.found[start..].iter().any(reads_code) {
            script.inputs.iter().for_each(|text| self.code(text, depth));
            let arguments = script.commands.iter().filter_map(|words| words.get(1..));
            arguments.for_each(|words| self.code_in(words, depth));
        }
    }

    fn code(&mut self, text: &str, depth: usize) {
        match depth < MAX_DEPTH {
            true => self.script(&parse::script(text, self.home), depth + 1),
            false => self.give_up(),
        }
    }

    fn code_in(&mut self, arguments: &[Word], depth: usize) {
        let words = arguments.iter().skip_while(|it| it.is_flag()).map(|it| it.text.as_str());
        let text = words.collect::<Vec<_>>().join(" ");
        if !text.is_empty() {
            self.code(&text, depth);
        }
    }

    /// What cannot be followed counts as a program with no known name.
    fn give_up(&mut self) {
        let unknown = Word { is_unknown: true, ..Word::exact("$…") };
        self.found.push(Invoked { words: vec![unknown] });
    }

    fn command(&mut self, words: &[Word], depth: usize) {
        let Some((name, arguments)) = words.split_first() else { return };
        if depth > 2 * MAX_DEPTH || self.found.len() > MAX_INVOKED {
            return self.give_up();
        }
        self.found.push(Invoked { words: words.to_vec() });
        let program = family(&name.text);
        let program = program.as_str();
        let first = arguments.first().map_or("", |it| it.text.as_str());
        if WRAPPERS.contains(&program)
            && !(program == "command" && first.eq_ignore_ascii_case("-v"))
        {
            self.wrapped(arguments, depth);
        } else if RUNNERS.contains(&program) && ["run", "exec"].contains(&first) {
            self.wrapped(&arguments[1..], depth);
        } else if program == "find" {
            let commands = arguments.split(|it| FIND_ACTIONS.contains(&it.text.as_str()));
            commands.skip(1).for_each(|words| self.command(words, depth + 1));
        }
        if program == "eval" {
            self.code_in(arguments, depth);
        } else if SHELLS.contains(&program) {
            let start = arguments.iter().position(|it| it.is_one_of("c", &[]));
            let mut pairs = arguments[start.unwrap_or(arguments.len())..].windows(2);
            // Options may stand between `-c` and the code, and `-o` takes a value.
            let is_code = |pair: &&[Word]| {
                !pair[1].text.starts_with(['-', '+']) && !pair[0].text.ends_with(['o', 'O'])
            };
            pairs.find(is_code).into_iter().for_each(|pair| self.code(&pair[1].text, depth));
        } else if TAKE_CODE.contains(&program) {
            let lines = arguments.iter().filter(|it| it.text.contains(' '));
            lines.for_each(|word| self.code(&word.text, depth));
        }
    }

    /// A word after an option may be that option's value or the command, so it counts as both.
    fn wrapped(&mut self, arguments: &[Word], depth: usize) {
        for (at, word) in arguments.iter().enumerate() {
            let is_number = word.text.starts_with(|it: char| it.is_ascii_digit());
            if word.is_flag() || is_number || word.text.contains('=') || word.text == "{}" {
                continue;
            }
            self.command(&arguments[at..], depth + 1);
            if at == 0 || !arguments[at - 1].is_flag() {
                return;
            }
        }
    }
}
