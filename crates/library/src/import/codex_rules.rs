//! Codex's `rules/*.rules`: calls of `prefix_rule(pattern = […], decision = "…")` in Starlark.
//! Only literal values are read, and any other call is listed as left behind.

use std::path::Path;

use hermes_config::text_file::TextFile;
use hermes_config::yaml::{Document, Value};

use super::Findings;
use super::locations::children;
use super::rules::{DenyList, with_any_arguments};

/// The most commands that the alternatives of one pattern may expand to.
const MAX_COMMANDS: usize = 64;

/// `folder` is Codex's own, or a project's `.codex`.
pub(super) fn read(found: &mut Findings, folder: &Path) {
    if folder.join("hooks.json").is_file() {
        found.skip("hooks.json", folder);
    }
    for path in children(&folder.join("rules")) {
        if path.extension().is_some_and(|ending| ending == "rules") {
            let file = found.load(&path, |path| Ok(Value::text(TextFile::read(path)?.text)));
            read_rules(found, file.as_str().unwrap_or_default(), &path);
        }
    }
}

fn read_rules(found: &mut Findings, text: &str, path: &Path) {
    let mut allows = false;
    for (function, arguments) in calls(text) {
        let arguments = Document::parse(&arguments).map(|it| it.value).unwrap_or_default();
        let commands = arguments.get("pattern").and_then(commands_of);
        let Some(commands) = commands.filter(|_| function == "prefix_rule") else {
            found.skip(&format!("{function}(…)"), path);
            continue;
        };
        let decision = arguments.word("decision").unwrap_or("allow");
        let name = format!("{decision}: {}", commands.join(", "));
        match decision {
            "allow" => allows = true,
            "forbidden" => {
                let patterns =
                    commands.iter().flat_map(|it| with_any_arguments(&globset::escape(it)));
                found.add_rule(&name, path, Some((DenyList::Commands, patterns.collect())));
            }
            _ => found.skip(&name, path),
        }
    }
    if allows {
        found.skip("the rules that allow", path);
    }
}

/// Each place of a pattern holds a word, or a list of words to choose from.
fn commands_of(pattern: &Value) -> Option<Vec<String>> {
    let Value::List(places) = pattern else { return None };
    let mut commands = vec![String::new()];
    for place in places {
        let words: Vec<&str> = place.items().iter().map(Value::as_str).collect::<Option<_>>()?;
        let longer = |start: &String| -> Vec<String> {
            words.iter().map(|word| format!("{start} {word}").trim().to_owned()).collect()
        };
        commands = commands.iter().flat_map(longer).collect();
        if commands.len() > MAX_COMMANDS {
            return None;
        }
    }
    Some(commands).filter(|all| !all.is_empty() && !places.is_empty())
}

/// The name of each outermost call, with its arguments rewritten as a YAML map.
fn calls(text: &str) -> Vec<(String, String)> {
    let mut calls = Vec::new();
    let mut name = String::new();
    let mut arguments = String::new();
    let mut letters = text.chars();
    let mut depth = 0;
    let mut lists = 0;
    let mut quote = None;
    while let Some(letter) = letters.next() {
        match (letter, quote) {
            ('\\', Some(_)) => arguments.extend([letter].into_iter().chain(letters.next())),
            (_, Some(open)) => {
                quote = quote.filter(|_| letter != open);
                arguments.push(letter);
            }
            ('"' | '\'', None) => {
                quote = Some(letter);
                arguments.push(letter);
            }
            ('#', None) => drop(letters.find(|it| *it == '\n')),
            ('(', None) if depth == 0 => (depth, arguments) = (1, "{".to_owned()),
            (')', None) if depth == 1 => {
                calls.push((std::mem::take(&mut name), format!("{arguments}}}")));
                depth = 0;
            }
            (_, None) if depth == 0 && (letter.is_alphanumeric() || letter == '_') => {
                name.push(letter)
            }
            (_, None) if depth == 0 => name.clear(),
            ('=', None) => arguments.push_str(": "),
            // YAML would take a variable in a list for a word, so it is made a map.
            (_, None)
                if letter.is_alphabetic()
                    && arguments.trim_end().ends_with(['[', ','])
                    && lists > 0 =>
            {
                arguments.push_str("variable: ");
            }
            (_, None) => {
                lists += i32::from(letter == '[') - i32::from(letter == ']');
                depth += i32::from(letter == '(') - i32::from(letter == ')');
                arguments.push(if letter.is_whitespace() { ' ' } else { letter });
            }
        }
    }
    // A call that never ends may have been meant to forbid something.
    calls.extend((depth > 0).then_some((name, String::new())));
    calls
}
