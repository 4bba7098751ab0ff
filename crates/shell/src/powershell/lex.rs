//! Splits PowerShell text into commands and words.
//!
//! Only literal words, `;`, `|`, `&&` and `||` are understood. Anything else makes the text opaque.
//! Its words are still collected as well as can be, for the deny rules and the guarded paths.

use std::collections::BTreeSet;

use hermes_protocol::Risk;

/// PowerShell takes typographic quotes and dashes for the plain ones.
const SINGLE_QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];
const DOUBLE_QUOTES: [char; 4] = ['"', '“', '”', '„'];
const DASHES: [char; 3] = ['–', '—', '―'];
const HARMLESS_REDIRECTS: [&str; 2] = ["2>&1", "2>$null"];
const SEPARATORS: [char; 6] = [' ', '\t', '\r', '\n', ';', '|'];

#[derive(Debug, Default, Clone)]
pub struct Token {
    pub text: String,
    pub is_quoted: bool,
}

#[derive(Debug, Default, Clone)]
pub struct Command {
    pub tokens: Vec<Token>,
    /// It gets what the command before it puts out.
    pub is_piped: bool,
    /// It follows the operator `&`, so its name may be a string or a variable.
    pub is_called: bool,
    /// Some of its arguments are an array.
    pub has_comma: bool,
}

#[derive(Default)]
pub struct Lexed {
    pub commands: Vec<Command>,
    pub risks: BTreeSet<Risk>,
    command: Command,
    token: Option<Token>,
}

pub fn lex(source: &str) -> Lexed {
    let mut lexed = Lexed::default();
    let mut rest = source;
    while let Some(letter) = rest.chars().next() {
        let redirect = HARMLESS_REDIRECTS.iter().find_map(|it| rest.strip_prefix(it));
        let is_argument = lexed.token.is_none() && !lexed.command.tokens.is_empty();
        rest = match redirect.filter(|after| is_argument && ends_word(after)) {
            Some(after) => after,
            None => lexed.step(letter, &rest[letter.len_utf8()..]),
        };
    }
    lexed.end_command();
    lexed
}

/// The same text without its quotes, so that the code inside its strings shows.
pub fn without_quotes(source: &str) -> String {
    source.replace(SINGLE_QUOTES, " ").replace(DOUBLE_QUOTES, " ")
}

fn ends_word(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with(SEPARATORS)
}

fn after<'a>(text: &'a str, end: &str) -> &'a str {
    text.split_once(end).map_or("", |(_, rest)| rest)
}

impl Lexed {
    /// Takes `letter`, and what belongs to it from `rest`. Returns what is left.
    fn step<'a>(&mut self, letter: char, rest: &'a str) -> &'a str {
        let is_start = self.token.is_none();
        match letter {
            ' ' | '\t' => self.end_word(),
            '\r' | '\n' | ';' => self.end_command(),
            '|' | '&' if rest.starts_with(letter) => {
                // `&` ends a word only in some places.
                self.doubt_if(letter == '&' && !is_start);
                self.end_command();
                return &rest[1..];
            }
            '|' => {
                self.end_command();
                self.command.is_piped = true;
            }
            ',' => {
                // An array goes on in the next line.
                let is_open = ends_word(rest.trim_start_matches([' ', '\t']));
                self.doubt_if(self.command.tokens.is_empty() || is_open);
                self.end_word();
                self.command.has_comma = true;
            }
            '=' if self.is_assignment() => {
                self.doubt_if(true);
                (self.command, self.token) = Default::default();
            }
            '@' if !is_start => self.push(letter),
            _ if SINGLE_QUOTES.contains(&letter) => {
                return self.string(&SINGLE_QUOTES, letter, rest);
            }
            _ if DOUBLE_QUOTES.contains(&letter) => {
                return self.string(&DOUBLE_QUOTES, letter, rest);
            }
            _ if letter.is_alphanumeric() || r"_-./\:*?=+~".contains(letter) => self.push(letter),
            _ => return self.step_in_doubt(letter, rest),
        }
        rest
    }

    fn step_in_doubt<'a>(&mut self, letter: char, rest: &'a str) -> &'a str {
        self.doubt_if(true);
        let is_start = self.token.is_none();
        match (letter, rest.chars().next()) {
            ('#', _) if is_start => return rest.find(['\r', '\n']).map_or("", |end| &rest[end..]),
            ('<', Some('#')) if is_start => return after(rest, "#>"),
            ('@', Some(quote @ ('\'' | '"'))) => {
                let inside = &rest[1..];
                let (text, rest) =
                    inside.split_once(&format!("\n{quote}@")).unwrap_or((inside, ""));
                self.token = Some(Token { text: text.to_owned(), is_quoted: true });
                return rest;
            }
            ('`', Some('\r' | '\n')) => {
                self.end_word();
                return after(rest, "\n");
            }
            ('`', Some(escaped)) => {
                self.push(escaped);
                return &rest[escaped.len_utf8()..];
            }
            ('>', Some('&')) => return &rest[1..],
            ('>', _) => {
                self.end_word();
                self.risks
                    .extend((!rest.trim_start().starts_with("$null")).then_some(Risk::Destructive));
            }
            ('&', _) => {
                self.end_command();
                self.command.is_called = true;
            }
            ('(' | ')' | '{' | '}', _) => {
                self.end_word();
                let words = &self.command.tokens;
                let lacks_name = match &words[..] {
                    [] => self.command.is_called,
                    [only] => only.text == ".",
                    _ => false,
                };
                if letter == '(' && lacks_name {
                    "$…".chars().for_each(|it| self.push(it));
                }
                self.end_command();
                self.command.is_called = false;
            }
            _ if letter.is_whitespace() => self.end_word(),
            _ => self.push(if DASHES.contains(&letter) { '-' } else { letter }),
        }
        rest
    }

    /// A string is understood only if it is a whole word, and nothing in it is expanded.
    fn string<'a>(&mut self, quotes: &[char], opening: char, rest: &'a str) -> &'a str {
        self.doubt_if(self.token.is_some() || !opening.is_ascii());
        self.token.get_or_insert_default().is_quoted = true;
        let expands = quotes.contains(&'"');
        let mut letters = rest.chars();
        while let Some(letter) = letters.next() {
            let rest = letters.as_str();
            let is_quote = quotes.contains(&letter);
            if is_quote && !rest.starts_with(quotes) {
                self.doubt_if(!letter.is_ascii() || !ends_word(rest) && !rest.starts_with(','));
                return rest;
            }
            let is_escape = is_quote || expands && letter == '`';
            self.doubt_if(is_escape || expands && letter == '$');
            self.doubt_if(letter.is_control() && letter != '\n');
            self.push(if is_escape { letters.next().unwrap_or(letter) } else { letter });
        }
        self.doubt_if(true);
        ""
    }

    /// As in `$a = …`, `[int] $a += …` and a table's `key = …`.
    fn is_assignment(&self) -> bool {
        let mut words = self.command.tokens.iter().chain(&self.token);
        let is_variable = words.next().is_some_and(|it| it.text.starts_with(['$', '[']));
        !self.command.is_called && (is_variable || words.next().is_none())
    }

    fn doubt_if(&mut self, is_doubtful: bool) {
        self.risks.extend(is_doubtful.then_some(Risk::Opaque));
    }

    fn push(&mut self, letter: char) {
        self.token.get_or_insert_default().text.push(letter);
    }

    fn end_word(&mut self) {
        self.command.tokens.extend(self.token.take());
    }

    /// A pipe reaches across empty lines.
    fn end_command(&mut self) {
        self.end_word();
        if !self.command.tokens.is_empty() {
            self.commands.push(std::mem::take(&mut self.command));
        }
    }
}
