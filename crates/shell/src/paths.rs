//! The files that a command may touch, as far as its words say.

use std::path::{Path, PathBuf};

use hermes_protocol::Risk;

use crate::Part;
use crate::parse::Script;
use crate::word::{Word, program};

/// Each `cd` may or may not have happened, so the folders that a command may be in double.
const MAX_FOLDERS: usize = 32;
/// Limits the total size of all mentions. Each word is joined to each folder, so a short command
/// can name gigabytes.
const MAX_PATH_BYTES: usize = 1 << 20;

/// A word that may be a path. Most are not, and name nothing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mention {
    /// Absolute, with its `..` and links still in it.
    pub path: PathBuf,
    pub has_glob: bool,
    pub may_write: bool,
    /// The content of everything below it may be read or changed.
    pub is_deep: bool,
}

pub fn mentions(parts: &[Part], script: &mut Script, folder: &str, home: &str) -> Vec<Mention> {
    let mut folders = vec![PathBuf::from(folder)];
    for part in parts {
        for target in folder_changes(part, home) {
            let is_followed =
                target.is_exact() && target.text != "-" && folders.len() < MAX_FOLDERS;
            if is_followed {
                let moved: Vec<_> =
                    folders.iter().map(|folder| folder.join(&target.text)).collect();
                folders.extend(moved);
            } else {
                script.risks.insert(Risk::Opaque);
            }
        }
    }
    let mut found = Vec::new();
    let mut bytes = 0;
    let mut mention = |text: &str, has_glob, may_write, is_deep| {
        let bases = if Path::new(text).is_absolute() { &folders[..1] } else { &folders[..] };
        for folder in bases {
            bytes += folder.as_os_str().len() + text.len();
            if bytes <= MAX_PATH_BYTES {
                found.push(Mention { path: folder.join(text), has_glob, may_write, is_deep });
            }
        }
    };
    for part in parts {
        let may_write = !part.is_read_only;
        let is_deep = is_recursive(part);
        let arguments = part.words.get(1..).unwrap_or_default();
        mention(".", false, may_write, is_deep && !may_write && searches_here(part));
        for word in arguments {
            // To git, `HEAD:PATH` is a file as it was committed.
            let committed = word.text.split_once(':').filter(|_| part.words[0].text == "git");
            let texts =
                texts_in(word).chain(committed.map(|(_, path)| path).filter(|it| !it.is_empty()));
            texts.for_each(|text| mention(text, word.has_glob, may_write, is_deep));
        }
    }
    for (target, writes) in &script.redirects {
        mention(&target.text, target.has_glob, *writes, false);
    }
    script.risks.extend((bytes > MAX_PATH_BYTES).then_some(Risk::Opaque));
    found
}

/// With only a pattern, a search goes through the folder that it is in. After a flag that takes a
/// value, the second word need not be a path.
fn searches_here(part: &Part) -> bool {
    let Some((name, arguments)) = part.words.split_first() else { return false };
    let is_switch = |flag: &Word| flag.text[1..].chars().all(|it| "rniIlwFsv".contains(it));
    let (flags, others): (Vec<_>, Vec<_>) = arguments.iter().partition(|it| it.is_flag());
    match name.text.as_str() {
        "git" => others.iter().any(|it| it.text == "grep"),
        "diff" => false,
        _ => others.len() < 2 || !flags.into_iter().all(is_switch),
    }
}

fn folder_changes(part: &Part, home: &str) -> Vec<Word> {
    let may_be_logical = |word: &Word| word.may_be_any_flag() || word.is_one_of("L", &[]);
    match part.words.split_first() {
        // With `-L`, a `..` takes back a link, where we would follow it.
        Some((name, arguments)) if name.text == "cd" && arguments.iter().any(may_be_logical) => {
            vec![Word { is_unknown: true, ..Word::default() }]
        }
        Some((name, arguments)) if name.text == "cd" => {
            vec![arguments.iter().find(|it| !it.is_flag()).cloned().unwrap_or(Word::exact(home))]
        }
        Some((name, arguments)) if name.text == "git" => {
            let pairs = arguments.windows(2).filter(|pair| pair[0].text == "-C");
            pairs.map(|pair| pair[1].clone()).collect()
        }
        _ => Vec::new(),
    }
}

/// The word, and what may be a path inside `--file=PATH` or `-xfPATH`.
fn texts_in(word: &Word) -> impl Iterator<Item = &str> {
    let text = word.text.as_str();
    let letters = text
        .strip_prefix('-')
        .map_or(0, |it| it.bytes().take_while(u8::is_ascii_alphabetic).count());
    let attached = (2..=letters.min(16) + 1).map(move |at| &text[at..]);
    let value = text.split_once('=').map(|(_, value)| value);
    [text].into_iter().chain(value).chain(attached).filter(|it| !it.is_empty())
}

fn is_recursive(part: &Part) -> bool {
    let Some((name, arguments)) = part.words.split_first() else { return false };
    let has =
        |short, long| arguments.iter().any(|it| it.may_be_any_flag() || it.is_one_of(short, long));
    match program(&name.text).as_str() {
        "grep" | "egrep" | "fgrep" => {
            has("rRd", &["recursive", "dereference-recursive", "directories"])
        }
        // Given a path outside its repository, `git diff` compares any two folders.
        "git" => {
            has("", &["no-index", "untracked"]) || arguments.iter().any(|it| it.text == "diff")
        }
        "compress-archive" | "diff" | "findstr" | "rg" | "zip" => true,
        _ => part.risks.contains(&Risk::Destructive),
    }
}
