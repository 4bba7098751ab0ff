//! Styled text as flat runs, so that it can be cut anywhere and no markup is ever left open.

/// Telegram drops the styles past about a hundred in a message.
const MAX_RUNS: usize = 90;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Text(Vec<Run>);

#[derive(Debug, Clone, PartialEq)]
pub struct Run {
    pub text: String,
    pub style: Style,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Style {
    pub bold: bool,
    pub italic: bool,
    pub struck: bool,
    pub code: bool,
    /// A block of code, which takes no other style.
    pub block: bool,
    pub link: Option<String>,
}

impl Text {
    /// Text that is shown exactly as given.
    pub fn plain(text: &str) -> Self {
        Self::default().and(text)
    }

    pub fn and(mut self, text: &str) -> Self {
        self.push(text, &Style::default());
        self
    }

    pub fn bold(mut self, text: &str) -> Self {
        self.push(text, &Style { bold: true, ..Style::default() });
        self
    }

    /// Adds a code block on its own lines.
    pub fn block(mut self, text: &str) -> Self {
        self.end_with_breaks(1);
        self.push(text, &Style { block: true, ..Style::default() });
        self
    }

    /// Adds text on a new line.
    pub fn line(mut self, text: &str) -> Self {
        self.end_with_breaks(1);
        self.and(text)
    }

    pub fn then(mut self, more: Self) -> Self {
        more.0.iter().for_each(|run| self.push(&run.text, &run.style));
        self
    }

    pub fn map(mut self, change: impl Fn(&str) -> String) -> Self {
        self.0.iter_mut().for_each(|run| run.text = change(&run.text));
        self
    }

    pub fn runs(&self) -> &[Run] {
        &self.0
    }

    pub fn words(&self) -> String {
        self.0.iter().map(|run| run.text.as_str()).collect()
    }

    /// The plain text, for when an app refuses the styles. Links are spelled out if they fit.
    pub(crate) fn unstyled(&self, limit: usize) -> String {
        let spelled = |run: &Run| match &run.style.link {
            Some(address) if *address != run.text => format!("{} ({address})", run.text),
            _ => run.text.clone(),
        };
        let spelled: String = self.0.iter().map(spelled).collect();
        if spelled.encode_utf16().count() <= limit { spelled } else { self.words() }
    }

    pub(crate) fn push(&mut self, text: &str, style: &Style) {
        match self.0.last_mut() {
            _ if text.is_empty() => {}
            Some(last) if last.style == *style => last.text.push_str(text),
            _ => self.0.push(Run { text: text.to_owned(), style: style.clone() }),
        }
    }

    pub(crate) fn end_with_breaks(&mut self, wanted: usize) {
        let letters = self.0.iter().rev().flat_map(|run| run.text.chars().rev());
        let present = letters.take(wanted).take_while(|it| *it == '\n').count();
        if !self.0.is_empty() {
            self.push(&"\n".repeat(wanted - present), &Style::default());
        }
    }

    /// Pieces of at most `limit` UTF-16 units, cut at a paragraph, a line or a space where one is
    /// near. None is blank.
    pub fn split(&self, limit: usize) -> Vec<Self> {
        let words = self.words();
        let mut ends: Vec<usize> = Vec::new();
        for run in &self.0 {
            ends.push(ends.last().unwrap_or(&0) + run.text.len());
        }
        let mut pieces = Vec::new();
        let mut from = 0;
        while from < words.len() {
            let first = ends.partition_point(|end| *end <= from);
            let farthest = *ends.get(first + MAX_RUNS - 1).unwrap_or(&words.len());
            let to = from + cut(&words[from..farthest], limit, farthest == words.len());
            let part = &words[from..to];
            let start = to - part.trim_start_matches('\n').len();
            let stop = from + part.trim_end().len();
            let mut piece = Self::default();
            for (run, end) in self.0.iter().zip(&ends).skip(first).take(MAX_RUNS) {
                let range = start.max(end - run.text.len())..stop.min(*end);
                piece.push(words.get(range).unwrap_or_default(), &run.style);
            }
            pieces.extend(Some(piece).filter(|it| !it.0.is_empty()));
            from = to;
        }
        pieces
    }
}

/// How many bytes of `text` go into one piece.
fn cut(text: &str, limit: usize, is_all: bool) -> usize {
    let mut units = 0;
    let over = text.char_indices().find(|(at, letter)| {
        units += letter.len_utf16();
        units > limit && *at > 0
    });
    let fitting = match over {
        None if is_all => return text.len(),
        None => text,
        Some((at, _)) => &text[..at],
    };
    let after =
        |gap: &str| Some(fitting.rfind(gap).filter(|at| *at > fitting.len() / 2)? + gap.len());
    ["\n\n", "\n", "。", " "].into_iter().find_map(after).unwrap_or(fitting.len())
}
