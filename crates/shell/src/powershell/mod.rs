//! Says what a PowerShell command would do. Only a few cmdlets with literal arguments are
//! read-only. A program is judged by the same tables as in bash, if it gets its words unchanged.

mod cmdlets;
mod invoked;
mod lex;

use std::path::{Component, Path, PathBuf};

use hermes_protocol::Risk;

use self::cmdlets::Reads;
use self::lex::{Command, Token};
use crate::parse::Script;
use crate::word::{Word, program};
use crate::{Analysis, Mention, Part, paths, programs};

/// Other names of bash's table of readers are other programs on Windows, such as `find`.
const READING_PROGRAMS: [&str; 3] = ["git", "node", "python"];
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "begin", "break", "class", "clean", "configuration", "continue", "data", "do", "dynamicparam",
    "end", "enum", "exit", "filter", "for", "function", "if", "param", "process", "return",
    "switch", "throw", "trap", "try", "using", "while", "workflow",
];
/// How the user's folders are written, and where each is in the home folder.
const HOME_FOLDERS: [(&str, &str); 5] = [
    ("~", ""),
    ("$home", ""),
    ("$env:userprofile", ""),
    ("$env:appdata", "/AppData/Roaming"),
    ("$env:localappdata", "/AppData/Local"),
];

pub fn judge(source: &str, folder: &str, home: &str) -> Analysis {
    let lex::Lexed { commands, risks, .. } = lex::lex(source);
    let is_understood = risks.is_empty();
    let mut script = Script { risks, commands: invoked::commands_in(source), ..Script::default() };
    let invoked = crate::invoked::all_in(&script, home);

    let mut parts: Vec<Part> = Vec::new();
    let mut gives_text = false;
    for command in &commands {
        let name = program(&command.tokens[0].text);
        let cmdlet = cmdlets::full_name(&name).filter(|_| !is_file(&command.tokens[0]));
        let (mut part, is_plain) = match cmdlet {
            Some(name) => of_cmdlet(name, command, gives_text, home),
            None => of_program(command, home),
        };
        gives_text = cmdlet.is_none_or(|name| name == "get-content");
        if !is_plain || !is_understood {
            script.risks.insert(Risk::Opaque);
            part.is_read_only = false;
        }
        parts.push(part);
    }

    let mut mentions = paths::mentions(&parts, &mut script, folder, home);
    // Even a look at a path on the network would sign the user in to that machine.
    mentions.retain(|it| it.path.starts_with(folder) || !is_on_network(&it.path.to_string_lossy()));
    // PowerShell drops `name/..` unseen, while a program may follow a link there.
    let shortened = |it: &Mention| Some(Mention { path: without_parents(&it.path)?, ..it.clone() });
    mentions.extend(mentions.iter().filter_map(shortened).collect::<Vec<_>>());
    Analysis { parts, risks: script.risks, mentions, invoked }
}

/// Whether it is written like `Get-Content`.
pub fn is_cmdlet(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && cmdlets::full_name(&name.to_lowercase()).is_some()
}

/// Also returns whether its words show all the paths that it reaches. It never has a kind, so no
/// approval of it covers another command.
fn of_cmdlet(name: &str, command: &Command, gets_text: bool, home: &str) -> (Part, bool) {
    let arguments = &command.tokens[1..];
    let reader = cmdlets::reader(name);
    let is_parameter = |it: &&Token| !it.is_quoted && it.text.starts_with('-');
    let values: Vec<&Token> = arguments.iter().filter(|it| !is_parameter(it)).collect();
    let is_read_only = reader.is_some_and(|(_, known)| {
        arguments
            .iter()
            .filter(is_parameter)
            .all(|it| known.contains(&&*it.text[1..].to_lowercase()))
    });
    // Most cmdlets open the files that are piped to them. `Select-String` does so unless it gets text.
    let filters = reader.is_some_and(|(reads, _)| reads == Reads::Pipe)
        || name == "select-string" && gets_text;
    let takes_wildcards = reader.is_some_and(|(reads, _)| reads != Reads::Content);
    let is_move = name == "set-location";
    let is_plain_value = |it: &&Token| {
        is_plain_path(&it.text)
            && (takes_wildcards && !is_move || !it.text.contains(['*', '?', '[']))
    };
    let is_plain = (!command.is_piped || filters)
        && !command.tokens[0].is_quoted
        // In PowerShell 7 this is the program that controls services.
        && !command.tokens[0].text.eq_ignore_ascii_case("sc")
        && arguments
            .iter()
            .filter(is_parameter)
            .all(|it| it.text[1..].chars().all(char::is_alphabetic))
        && (name == "write-output" || values.iter().all(is_plain_value))
        && (!is_move || matches!(values[..], [it] if !it.text.starts_with(['+', '-'])));

    // `paths` follows a `cd`.
    let shown = if is_move { values } else { arguments.iter().collect() };
    let name = Word::exact(if is_move { "cd" } else { name });
    let risks = if is_read_only { Default::default() } else { programs::risks_of(&name.text, &[]) };
    let words = [name].into_iter().chain(shown.into_iter().map(|it| word_of(it, home))).collect();
    (Part { is_read_only, risks, kind: None, words }, is_plain)
}

/// Also returns whether the program gets just these words.
fn of_program(command: &Command, home: &str) -> (Part, bool) {
    let Command { tokens, has_comma, .. } = command;
    let name = &tokens[0];
    let lower = name.text.to_lowercase();
    // Other words are numbers, operators, or functions that change the folder, such as `cd..`.
    let is_name = lower.starts_with(|it: char| it.is_ascii_alphabetic())
        && !lower.contains([':', '*', '?', '~'])
        && !lower.starts_with("cd.")
        && !lower.starts_with(r"cd\")
        || lower.starts_with("./")
        || lower.starts_with(r".\");
    let is_plain = is_name
        && !name.is_quoted
        && !has_comma
        && !KEYWORDS.contains(&&*lower)
        && tokens.iter().all(is_passed_unchanged);
    let mut words: Vec<Word> = tokens.iter().map(|it| word_of(it, home)).collect();
    // `npm.cmd` is `npm`.
    if let Some(short) = lower.strip_suffix(".cmd").filter(|it| !it.contains(['/', '\\'])) {
        words[0] = Word::exact(short);
    }
    let mut part = programs::classify(words);
    if part.is_read_only && !READING_PROGRAMS.contains(&&*name.text) {
        (part.is_read_only, part.kind) = (false, None);
    }
    (part, is_plain)
}

/// Windows PowerShell joins arguments without escaping them, a batch file gives them to `cmd`, and
/// a bare `-a.b` or `-a:b` is split in two.
fn is_passed_unchanged(Token { text, is_quoted }: &Token) -> bool {
    let is_split =
        !is_quoted && text.starts_with('-') && !text.starts_with("--") && text.contains(['.', ':']);
    !(is_split
        || text.is_empty()
        || text.contains(['"', '&', '|', '<', '>', '^', '%', '!', '\n'])
        || *is_quoted && text.ends_with('\\')
        || text.split('=').any(is_on_network))
}

fn is_file(name: &Token) -> bool {
    name.text.contains(['/', '\\', '.'])
}

fn is_on_network(path: &str) -> bool {
    path.starts_with(['/', '\\']) && path[1..].starts_with(['/', '\\'])
}

/// Whether it can only mean the file that it spells. Others are `Env:KEY`, `C:relative`,
/// `file:stream`, the short name `HERMES~1`, and `name.`, whose dot Windows drops.
fn is_plain_path(text: &str) -> bool {
    let rest = match text.as_bytes() {
        [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic() => &text[2..],
        [b'~'] | [b'~', b'/' | b'\\', ..] => &text[1..],
        _ => text,
    };
    let is_exact = |name: &str| [".", ".."].contains(&name) || !name.ends_with(['.', ' ']);
    !is_on_network(text) && !rest.contains([':', '~', '`']) && rest.split(['/', '\\']).all(is_exact)
}

fn word_of(token: &Token, home: &str) -> Word {
    let mut text = token.text.replace('\\', "/");
    let first = text.split('/').next().unwrap_or_default();
    if let Some((_, below)) = HOME_FOLDERS.iter().find(|it| it.0.eq_ignore_ascii_case(first)) {
        text.replace_range(..first.len(), &format!("{home}{below}"));
    }
    Word { has_glob: text.contains(['*', '?', '[']), text, ..Word::default() }
}

/// `None` if it has no `..`.
fn without_parents(path: &Path) -> Option<PathBuf> {
    path.components().find(|it| *it == Component::ParentDir)?;
    let mut short = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(short.pop()),
            _ => short.push(component),
        }
    }
    Some(short)
}
