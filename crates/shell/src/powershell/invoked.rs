//! The programs that PowerShell text may start, under every name that a deny rule may give them.

use super::cmdlets::names_of;
use super::lex::{Command, Token, lex, without_quotes};
use crate::word::{Word, program};

const MAX_DEPTH: usize = 3;
/// How many of a wrapper's arguments may be the name of what it starts.
const MAX_WRAPPED: usize = 12;
/// Wrappers can be nested so that the same text is read thousands of times.
const MAX_BYTES: usize = 1 << 20;
/// Their arguments are code, or a program and its arguments.
#[rustfmt::skip]
const WRAPPERS: &[&str] = &[
    "cmd", "invoke-command", "invoke-expression", "new-alias", "powershell", "pwsh", "set-alias",
    "start-process", "wsl",
];
/// A pipeline may follow these.
const KEYWORDS: [&str; 4] = ["exit", "in", "return", "throw"];

pub fn commands_in(source: &str) -> Vec<Vec<Word>> {
    let mut finder = Finder::default();
    finder.code(source, 0);
    if finder.bytes > MAX_BYTES {
        finder.give_up();
    }
    finder.found
}

#[derive(Default)]
struct Finder {
    found: Vec<Vec<Word>>,
    bytes: usize,
}

impl Finder {
    fn code(&mut self, source: &str, depth: usize) {
        let mut commands = lex(source).commands;
        if source.contains("$(") {
            commands.extend(lex(&without_quotes(source)).commands);
        }
        for Command { tokens, mut is_called, .. } in commands {
            let is_value = |it: &Token| it.is_quoted || it.text.starts_with(['$', '[']);
            let mut tokens = &tokens[..];
            while let [first, rest @ ..] = tokens
                && !is_called
                && (first.text == "."
                    || is_value(first)
                    || KEYWORDS.contains(&&*first.text.to_lowercase()))
            {
                is_called = first.text == ".";
                tokens = rest;
            }
            self.command(tokens, depth);
        }
    }

    fn command(&mut self, tokens: &[Token], depth: usize) {
        let Some((name, arguments)) = tokens.split_first() else { return };
        self.bytes += tokens.iter().map(|it| it.text.len() + 8).sum::<usize>();
        if self.bytes > MAX_BYTES {
            return;
        }
        if depth > MAX_DEPTH {
            return self.give_up();
        }
        let written = name.text.replace('\\', "/");
        let short = program(&written);
        let short =
            [".cmd", ".bat", ".ps1"].iter().find_map(|it| short.strip_suffix(it)).unwrap_or(&short);
        let names = names_of(short);
        for name in [&*written, short].iter().chain(names) {
            let name = Word { is_unknown: name.contains('$'), ..Word::exact(name) };
            let arguments = arguments.iter().map(|it| Word::exact(&it.text));
            self.found.push([name].into_iter().chain(arguments).collect());
        }
        let name = *names.first().unwrap_or(&short);
        if !WRAPPERS.contains(&name) {
            return;
        }
        let is_flag = |it: &Token| it.text.starts_with(['-', '/']) && !it.text.contains(' ');
        let is_encoded = |it: &Token| {
            let flag = it.text.trim_start_matches(['-', '/']).to_lowercase();
            is_flag(it) && (flag == "ec" || "encodedcommand".starts_with(&flag))
        };
        let is_powershell = ["powershell", "pwsh"].contains(&name);
        let is_hidden =
            arguments.iter().find(|it| !is_flag(it)).is_none_or(|it| it.text.starts_with('$'));
        if is_powershell && arguments.iter().any(is_encoded)
            || name == "invoke-expression" && is_hidden
        {
            self.give_up();
        }
        let words: Vec<&str> = arguments.iter().map(|it| it.text.as_str()).collect();
        for (at, _) in arguments.iter().enumerate().filter(|(_, it)| !is_flag(it)).take(MAX_WRAPPED)
        {
            let line = words[at..].iter().filter(|it| !it.eq_ignore_ascii_case("-ArgumentList"));
            self.code(&line.copied().collect::<Vec<_>>().join(" "), depth + 1);
        }
    }

    /// What cannot be followed counts as a program with no known name.
    fn give_up(&mut self) {
        self.found.push(vec![Word { is_unknown: true, ..Word::exact("$…") }]);
    }
}
