//! One word of a command, with its quotes taken off.

use tree_sitter::Node;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Word {
    pub text: String,
    /// It holds a variable, a substitution or braces, so `text` is not what the program gets.
    pub is_unknown: bool,
    pub has_glob: bool,
    /// The parser may have split it otherwise than the shell will.
    pub is_doubtful: bool,
}

/// The name that the tables know a program by.
pub fn program(path: &str) -> String {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_lowercase();
    name.strip_suffix(".exe").unwrap_or(&name).to_owned()
}

impl Word {
    pub fn exact(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }

    pub fn is_exact(&self) -> bool {
        !self.is_unknown && !self.has_glob
    }

    /// A glob that starts a word may match a file called `-delete`.
    pub fn may_be_any_flag(&self) -> bool {
        self.is_unknown || self.has_glob && self.text.starts_with(['*', '?', '[', '-'])
    }

    pub fn is_flag(&self) -> bool {
        self.text.len() > 1 && self.text.starts_with('-')
    }

    /// Short flags come in clusters, and most programs take any beginning of a long one.
    pub fn is_one_of(&self, short: &str, long: &[&str]) -> bool {
        match self.text.strip_prefix("--") {
            Some(flag) => {
                let name = flag.split('=').next().unwrap_or(flag);
                !name.is_empty() && long.iter().any(|known| known.starts_with(name))
            }
            None => self.is_flag() && self.text.contains(|letter| short.contains(letter)),
        }
    }

    pub fn of(node: Node<'_>, source: &str, home: &str) -> Self {
        let mut word = Self::default();
        word.push(node, source, home);
        let written = &source[node.byte_range()];
        if written == "~" || written.starts_with("~/") {
            word.text.replace_range(..1, home);
        } else if written.starts_with('~') {
            word.is_unknown = true;
        }
        word
    }

    fn push(&mut self, node: Node<'_>, source: &str, home: &str) {
        let written = &source[node.byte_range()];
        match node.kind() {
            "command_name" | "concatenation" => {
                let mut end = node.start_byte();
                for piece in node.children(&mut node.walk()) {
                    self.is_doubtful |= piece.start_byte() != end;
                    end = piece.end_byte();
                    self.push(piece, source, home);
                }
            }
            "word" | "number" => self.push_bare(written),
            "raw_string" => self.text.push_str(inside(written)),
            "string" => self.push_quoted(inside(written), home),
            _ if ["$HOME", "${HOME}"].contains(&written) && !home.contains(char::is_whitespace) => {
                self.text.push_str(home);
            }
            kind => {
                self.is_unknown = true;
                self.is_doubtful |= kind != "simple_expansion" || !is_variable(written);
                self.text.push_str(written);
            }
        }
    }

    fn push_bare(&mut self, written: &str) {
        let mut letters = written.chars();
        while let Some(letter) = letters.next() {
            match letter {
                '\\' => match letters.next() {
                    Some('\n') | None => self.is_doubtful = true,
                    Some(escaped) => self.text.push(escaped),
                },
                _ => {
                    self.has_glob |= "*?[".contains(letter);
                    self.is_unknown |= "{}".contains(letter);
                    self.is_doubtful |= " \t\n;&|<>()`$'\"".contains(letter);
                    self.text.push(letter);
                }
            }
        }
    }

    /// Quoted text is scanned here, since the parser overlooks some substitutions inside quotes.
    fn push_quoted(&mut self, mut rest: &str, home: &str) {
        while let Some(letter) = rest.chars().next() {
            rest = &rest[letter.len_utf8()..];
            match (letter, rest.chars().next()) {
                ('\\', Some(escaped @ ('$' | '`' | '"' | '\\'))) => {
                    self.text.push(escaped);
                    rest = &rest[1..];
                }
                ('\\', Some('\n')) | ('`' | '"', _) => self.is_doubtful = true,
                ('$', Some(next)) if !" |)/".contains(next) => {
                    let length = rest.find(|it| !is_in_name(it)).unwrap_or(rest.len());
                    let braced = rest.strip_prefix("{HOME}");
                    match braced.or_else(|| (&rest[..length] == "HOME").then(|| &rest[length..])) {
                        Some(after) => {
                            self.text.push_str(home);
                            rest = after;
                        }
                        None => {
                            self.is_unknown = true;
                            self.is_doubtful |= length == 0 && next != '?';
                            self.text.push('$');
                        }
                    }
                }
                _ => self.text.push(letter),
            }
        }
    }
}

fn inside(quoted: &str) -> &str {
    quoted.get(1..quoted.len().saturating_sub(1)).unwrap_or_default()
}

fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

fn is_variable(written: &str) -> bool {
    written == "$?" || written.strip_prefix('$').is_some_and(|name| name.chars().all(is_in_name))
}
