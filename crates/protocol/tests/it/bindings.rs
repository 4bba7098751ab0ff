//! Checks that the page's generated TypeScript matches the Rust types and the window's table of
//! commands. `npm run bindings` rewrites it. The table's calls are not compiled here, so this
//! needs neither the engine nor Tauri.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, fs};

use hermes_protocol::*;
use ts_rs::{Config, TS, TypeVisitor};

/// Stands in for Tauri's type of this name, which the client imports.
#[derive(TS)]
struct Channel<T>(T);

struct Command {
    name: &'static str,
    docs: &'static [&'static str],
    /// Each argument's name and TypeScript type.
    arguments: Vec<(&'static str, String)>,
    result: String,
}

macro_rules! commands {
    (|$($context:ident),*| $(
        $(#[doc = $doc:literal])*
        $name:ident($($argument:ident: $type:ty),*) -> $result:ty = $call:expr;
    )*) => {
        fn commands(types: &mut Types) -> Vec<Command> {
            vec![$(Command {
                name: stringify!($name),
                docs: &[$($doc),*],
                arguments: vec![$((stringify!($argument), types.add::<$type>())),*],
                result: types.add::<$result>(),
            }),*]
        }
    };
}

include!("../../../../src-tauri/src/commands/table.rs");

/// The declarations of all the types that the commands use, directly or not.
struct Types {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl Types {
    /// Returns how TypeScript spells `T`.
    fn add<T: TS + 'static>(&mut self) -> String {
        self.visit::<T>();
        T::visit_generics(self);
        T::name(&self.config)
    }
}

impl TypeVisitor for Types {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_none() {
            return;
        }
        let name = T::ident(&self.config);
        if name == "Channel" || self.by_name.contains_key(&name) {
            return;
        }
        let text = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
        self.by_name.insert(name, text);
        T::visit_dependencies(self);
    }
}

/// One object for each first word of the commands' names, with a method for each command.
fn client(commands: &[Command], types: &Types) -> String {
    let mut groups = BTreeMap::<&str, String>::new();
    let mut imports = BTreeSet::new();
    for command in commands {
        let (group, method) = command.name.split_once('_').expect("a name is GROUP_METHOD");
        groups.entry(group).or_default().push_str(&client_method(method, command));
        let used = command.arguments.iter().map(|(_, type_)| type_).chain([&command.result]);
        let words = used.flat_map(|type_| type_.split(|letter: char| !letter.is_alphanumeric()));
        imports.extend(words.filter(|word| types.by_name.contains_key(*word)));
    }
    let mut text = format!(
        "// A command that fails rejects with a `Problem`.\n\n\
         import {{ type Channel, invoke }} from \"@tauri-apps/api/core\";\n\n\
         import type {{ {} }} from \"./protocol\";\n",
        Vec::from_iter(imports).join(", ")
    );
    for (group, methods) in groups {
        text += &format!("\nexport const {group} = {{\n{methods}}};\n");
    }
    text
}

fn client_method(method: &str, Command { name, docs, arguments, result }: &Command) -> String {
    let method = method.split('_').map(str::to_owned).reduce(|camel_case, word| {
        format!("{camel_case}{}{}", word[..1].to_uppercase(), &word[1..])
    });
    let method = method.unwrap();
    let docs = if docs.is_empty() { String::new() } else { format!("  /**{} */\n", docs.concat()) };
    // The `Option`s at the end of the list may be left out.
    let last_required = arguments.iter().rposition(|(_, type_)| !type_.ends_with("| null"));
    let parameters = arguments.iter().enumerate().map(|(index, (name, type_))| {
        format!("{name}: {type_}{}", if Some(index) > last_required { " = null" } else { "" })
    });
    let parameters = Vec::from_iter(parameters).join(", ");
    let payload = Vec::from_iter(arguments.iter().map(|(name, _)| *name)).join(", ");
    let result = if result == "null" { "void" } else { result };
    format!(
        "{docs}  {method}: ({parameters}): Promise<{result}> => invoke(\"{name}\", {{{payload}}}),\n"
    )
}

/// The engine's `is_hidden`, as a class for a regular expression.
fn hidden_characters() -> String {
    let hidden = Vec::from_iter(('\0'..=char::MAX).filter(|it| is_hidden(*it)).map(u32::from));
    let runs = hidden.chunk_by(|previous, next| previous + 1 == *next);
    let ranges = runs.map(|run| format!(r"\u{{{:x}}}-\u{{{:x}}}", run[0], run[run.len() - 1]));
    format!("export const HIDDEN_CHARACTER = /[{}]/u.source;\n", String::from_iter(ranges))
}

/// The window's English for each problem whose sentences only fill in fields, and for `Expected`.
fn problem_words(config: &Config) -> String {
    let mut text = "export const PROBLEMS = {\n".to_owned();
    for row in Problem::TEMPLATES.iter().filter(|row| !row.iter().any(|it| it.contains("{}"))) {
        let code = row[0].chars().map(|letter| match letter.is_uppercase() {
            true => format!("_{}", letter.to_lowercase()),
            false => letter.to_string(),
        });
        // The window shows a detail apart from the cause.
        let cause = row[1].trim_end_matches(": {detail}");
        let cause = typeset(&(cause[..1].to_uppercase() + &cause[1..]));
        let step = typeset(row.get(2).unwrap_or(&""));
        text += &format!("  {}: [{cause}, {step}],\n", &String::from_iter(code)[1..]);
    }
    text += "} as const;\n\nexport const EXPECTED = {\n";
    for name in Expected::inline(config).split(" | ") {
        let expected: Expected = serde_json::from_str(name).unwrap();
        text += &format!("  {name}: {},\n", typeset(&expected.to_string()));
    }
    text + "};\n"
}

/// A string literal with curly quotes and apostrophes.
fn typeset(text: &str) -> serde_json::Value {
    let quoted = text.replace("'{", "“{").replace("}'", "}”").replace(" '", " “");
    let mut parts = quoted.split('\'');
    let first = parts.next().unwrap().to_owned();
    let mark = |part: &str| if part.starts_with(char::is_alphabetic) { "’" } else { "”" };
    parts.fold(first, |text, part| text + mark(part) + part).into()
}

fn check(file: &str, source: &str, body: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../ui/src/engine").join(file);
    let body: String = body.lines().map(|line| format!("{}\n", line.trim_end())).collect();
    let expected = format!("// Generated from {source} by `npm run bindings`.\n\n{body}");
    if env::var_os("UPDATE_BINDINGS").is_some() {
        fs::write(&path, &expected).unwrap();
    }
    let actual = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(actual == expected, "{file} is stale: run `npm run bindings`");
}

#[test]
fn generated_typescript_is_current() {
    let config = Config::new().with_large_int("number");
    let mut types = Types { config, by_name: BTreeMap::new() };
    let commands = commands(&mut types);
    check("characters.ts", "crates/protocol", &hidden_characters());
    check("problems.ts", "crates/protocol", &problem_words(&types.config));
    check("commands.ts", "src-tauri/src/commands/table.rs", &client(&commands, &types));
    check(
        "protocol.ts",
        "crates/protocol",
        &Vec::from_iter(types.by_name.into_values()).join("\n"),
    );
}
