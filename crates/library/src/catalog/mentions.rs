//! The words and the links of a draft.

use url::Url;

/// Suggestions are computed at each key press, and a long paste is not about adding a server.
const MAX_DRAFT_CHARS: usize = 20_000;

pub struct Mentions {
    /// Lower case, with single spaces, and without the links: a word in an address is no mention.
    prose: String,
    hosts: Vec<String>,
}

impl Mentions {
    pub fn of(draft: &str) -> Self {
        let text: String = draft.chars().take(MAX_DRAFT_CHARS).flat_map(plain_form).collect();
        let mut prose = String::new();
        let mut hosts = Vec::new();
        for piece in text.split_inclusive(ends_address) {
            let token = piece.trim_end_matches(ends_address);
            match address_in(token) {
                Some(url) => {
                    let is_link = url.username().is_empty() || token.contains("://");
                    let host = url.host_str().filter(|_| is_link);
                    hosts.extend(host.map(|host| host.trim_end_matches('.').to_owned()));
                    prose.push('.');
                    prose.push_str(&piece[token.len()..]);
                }
                None => prose.push_str(piece),
            }
        }
        Self { prose: prose.split_whitespace().collect::<Vec<_>>().join(" "), hosts }
    }

    /// Matches whole words only. A hyphen before the keyword joins it to the previous word, as in
    /// "non-linear".
    pub fn has_keyword(&self, keyword: &str) -> bool {
        let keyword = keyword.to_lowercase();
        let is_whole = |(at, found): (usize, &str)| {
            let before = &self.prose[..at];
            let after = &self.prose[at + found.len()..];
            let before = before.strip_suffix('-').unwrap_or(before);
            let is_joined = (before.ends_with(joins_word) && found.starts_with(joins_word))
                || (after.starts_with(joins_word) && found.ends_with(joins_word));
            !is_joined
        };
        self.prose.match_indices(&keyword).any(is_whole)
            || (keyword.contains('.') && self.has_host(&keyword))
    }

    /// Matches the host itself and its subdomains.
    pub fn has_host(&self, suffix: &str) -> bool {
        let suffix = suffix.to_lowercase();
        let rests = self.hosts.iter().filter_map(|host| host.strip_suffix(&suffix));
        rests.into_iter().any(|rest| rest.is_empty() || rest.ends_with('.'))
    }
}

/// An input method may type `Ｌｉｎｅａｒ`.
fn plain_form(letter: char) -> std::char::ToLowercase {
    let narrow = ('！'..='～').contains(&letter).then(|| char::from_u32(letter as u32 - 0xfee0));
    narrow.flatten().unwrap_or(letter).to_lowercase()
}

/// Chinese, Japanese and Korean are written right up against a Latin word.
fn is_east_asian(letter: char) -> bool {
    matches!(letter as u32, 0x1100..=0x11ff | 0x2e80..=0xd7ff | 0xf900..=0xfaff | 0xff61..=0xffdc | 0x20000..=0x3ffff)
}

fn joins_word(letter: char) -> bool {
    (letter.is_alphanumeric() || letter == '_') && !is_east_asian(letter)
}

fn ends_address(letter: char) -> bool {
    letter.is_whitespace() || is_east_asian(letter) || "<>()[]{}\"'`*,;!“”‘’".contains(letter)
}

/// A link with or without its scheme, or a mail address.
fn address_in(token: &str) -> Option<Url> {
    let token = token.trim_matches(['.', ':', '?']);
    let url = match token.find("://") {
        Some(at) => format!("https{}", &token[at..]),
        None if token.contains('.') => format!("https://{token}"),
        None => return None,
    };
    Url::parse(&url)
        .ok()
        .filter(|url| url.host_str().is_some_and(|host| host.contains('.') && !host.contains("..")))
}
