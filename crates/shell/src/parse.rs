//! Parses a command's text into its simple commands.

use std::collections::BTreeSet;

use hermes_protocol::Risk;
use tree_sitter::{Node, Parser};

use crate::word::Word;

/// A longer command is not parsed.
const MAX_BYTES: usize = 32 * 1024;
const MAX_DEPTH: usize = 200;
const HARMLESS_DEVICES: [&str; 3] = ["/dev/null", "/dev/stdout", "/dev/stderr"];
/// Others, such as `PATH` and `GIT_PAGER`, change what is run.
#[rustfmt::skip]
const HARMLESS_VARIABLES: &[&str] = &[
    "CI", "DEBUG", "FORCE_COLOR", "LANG", "LC_ALL", "NO_COLOR", "NODE_ENV", "PYTHONUNBUFFERED",
    "PYTHONDONTWRITEBYTECODE", "RUST_BACKTRACE", "RUST_LOG", "TZ",
];

#[derive(Default)]
pub struct Script {
    pub commands: Vec<Vec<Word>>,
    /// The files of `<` and `>`, and whether each is written.
    pub redirects: Vec<(Word, bool)>,
    pub risks: BTreeSet<Risk>,
    /// Here-documents and here-strings, which are code if a shell gets them.
    pub inputs: Vec<String>,
    /// The whole text, if the parser could not follow it.
    pub unparsed: Option<String>,
}

struct Reader<'a> {
    source: &'a str,
    home: &'a str,
    script: Script,
}

pub fn script(source: &str, home: &str) -> Script {
    let mut reader = Reader { source, home, script: Script::default() };
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).expect("the grammar is built in");
    match (source.len() <= MAX_BYTES).then(|| parser.parse(source, None)).flatten() {
        Some(tree) => {
            let root = tree.root_node();
            let is_odd = |it: char| it.is_control() && it != '\n' && it != '\t';
            reader.mark_opaque_if(root.has_error() || source.contains(is_odd));
            reader.script.unparsed = root.has_error().then(|| source.to_owned());
            reader.check_gap(0, root.start_byte(), true);
            reader.check_gap(root.end_byte(), source.len(), true);
            reader.visit(root, 0);
        }
        None => {
            reader.mark_opaque_if(true);
            reader.script.unparsed = Some(source.to_owned());
        }
    }
    reader.script
}

impl Reader<'_> {
    fn mark_opaque_if(&mut self, is_doubtful: bool) {
        self.script.risks.extend(is_doubtful.then_some(Risk::Opaque));
    }

    fn visit(&mut self, node: Node<'_>, depth: usize) {
        if depth > MAX_DEPTH {
            self.script.unparsed.get_or_insert_with(|| self.source.to_owned());
            return self.mark_opaque_if(true);
        }
        if let "heredoc_body" | "herestring_redirect" = node.kind() {
            let text = self.source[node.byte_range()].trim_start_matches("<<<").trim();
            self.script.inputs.push(text.trim_matches(['"', '\'']).to_owned());
        }
        match node.kind() {
            "command" => self.command(node, depth),
            "file_redirect" => self.redirect(node, depth),
            "comment" => {
                let before = &self.source[..node.start_byte()];
                let is_apart = before.is_empty() || before.ends_with([' ', '\t', '\n']);
                self.mark_opaque_if(!is_apart || before.trim_end().ends_with('\\'));
            }
            "program" | "list" | "pipeline" | "subshell" | "redirected_statement" => {
                // `((…))` is arithmetic, in which a variable's text is run.
                self.mark_opaque_if(self.source[node.byte_range()].starts_with("(("));
                self.check_gaps(node, node.kind() != "redirected_statement");
                self.descend(node, depth);
            }
            _ => {
                self.mark_opaque_if(true);
                self.descend(node, depth);
            }
        }
    }

    fn descend(&mut self, node: Node<'_>, depth: usize) {
        for child in node.named_children(&mut node.walk()) {
            self.visit(child, depth + 1);
        }
    }

    /// The parser skips some characters as blank that are part of a word to the shell.
    fn check_gaps(&mut self, node: Node<'_>, may_break: bool) {
        let mut end = node.start_byte();
        for child in node.children(&mut node.walk()) {
            self.check_gap(end, child.start_byte(), may_break);
            end = child.end_byte();
        }
        self.check_gap(end, node.end_byte(), may_break);
    }

    fn check_gap(&mut self, start: usize, end: usize, may_break: bool) {
        let gap = self.source.get(start..end).unwrap_or("?").replace(" \\\n", " ");
        let is_blank = |it| it == ' ' || it == '\t' || may_break && it == '\n';
        self.mark_opaque_if(!gap.chars().all(is_blank));
    }

    fn word(&mut self, node: Node<'_>, depth: usize) -> Word {
        let word = Word::of(node, self.source, self.home);
        let next = self.source[node.end_byte()..].chars().next();
        let is_cut_short = next.is_some_and(|it| !" \t\n;&|<>)".contains(it));
        if word.is_doubtful || is_cut_short {
            // This finds the commands inside `$(…)`.
            self.visit(node, depth + 1);
        }
        word
    }

    fn command(&mut self, node: Node<'_>, depth: usize) {
        self.check_gaps(node, false);
        let mut words = Vec::new();
        for child in node.children(&mut node.walk()) {
            match child.kind() {
                "variable_assignment" if self.is_harmless_assignment(child) => {}
                "variable_assignment" | "file_redirect" | "herestring_redirect" | "subshell" => {
                    self.visit(child, depth + 1);
                }
                _ => words.push(self.word(child, depth)),
            }
        }
        self.script.commands.push(words);
    }

    fn is_harmless_assignment(&self, node: Node<'_>) -> bool {
        self.source[node.byte_range()].split_once('=').is_some_and(|(name, value)| {
            HARMLESS_VARIABLES.contains(&name)
                && value.chars().all(|it| it.is_ascii_alphanumeric() || "_-.,=".contains(it))
        })
    }

    fn redirect(&mut self, node: Node<'_>, depth: usize) {
        self.check_gaps(node, false);
        let children: Vec<_> = node.children(&mut node.walk()).collect();
        let operator = children.iter().find(|child| !child.is_named()).map_or("", Node::kind);
        let mut words = Vec::new();
        for child in children.into_iter().filter(Node::is_named) {
            match child.kind() {
                "file_descriptor" => {
                    let is_number = self.source[child.byte_range()].parse::<u8>().is_ok();
                    self.mark_opaque_if(!is_number);
                }
                _ => words.push(self.word(child, depth)),
            }
        }
        // The parser hands the redirect all the words after it, though they are the command's.
        self.mark_opaque_if(words.len() != 1);
        let mut words = words.into_iter();
        let Some(target) = words.next() else { return };
        if let Some(command) = self.script.commands.last_mut() {
            command.extend(words);
        }
        let is_descriptor = [">&", "<&"].contains(&operator) && target.text.parse::<u8>().is_ok();
        if is_descriptor || HARMLESS_DEVICES.contains(&target.text.as_str()) {
            return;
        }
        let writes = operator != "<";
        self.script.risks.extend(writes.then_some(Risk::Destructive));
        // To bash, `/dev/tcp/HOST/PORT` is a connection.
        self.mark_opaque_if(!target.is_exact() || target.text.starts_with("/dev/"));
        self.script.redirects.push((target, writes));
    }
}
