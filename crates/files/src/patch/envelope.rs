//! The `*** Begin Patch` format, which many models are trained on.

const MAX_FILES: usize = 100;

pub struct Section {
    pub path: String,
    pub action: Action,
}

pub enum Action {
    Add { content: String },
    Delete,
    Update { hunks: Vec<Hunk>, moved_to: Option<String> },
}

#[derive(Default)]
pub struct Hunk {
    /// The text after `@@`: a line somewhere above the change.
    pub anchor: String,
    pub lines: Vec<Line>,
    pub is_at_end: bool,
}

pub enum Line {
    Kept(String),
    Removed(String),
    Added(String),
}

impl Section {
    pub fn paths(&self) -> Vec<String> {
        let moved_to = match &self.action {
            Action::Update { moved_to, .. } => moved_to.clone(),
            Action::Add { .. } | Action::Delete => None,
        };
        [self.path.clone()].into_iter().chain(moved_to).collect()
    }
}

pub fn parse(patch: &str) -> Result<Vec<Section>, String> {
    let mut sections: Vec<Section> = Vec::new();
    let lines: Vec<&str> = patch.lines().collect();
    let mut next_text = 0;
    for (number, line) in (1..).zip(lines.iter().copied()) {
        // Blank lines between sections or hunks belong to neither.
        if next_text < number {
            next_text = number + lines[number - 1..].iter().take_while(|it| it.is_empty()).count();
        }
        let starts_anew = |it: &&str| it.starts_with("*** ") || it.starts_with("@@");
        if line.is_empty() && lines.get(next_text - 1).is_none_or(starts_anew) {
            continue;
        }
        let unexpected = || {
            format!(
                "Line {number} of the patch is out of place. A section starts with `*** Update File: \
                 PATH`, `*** Add File: PATH` or `*** Delete File: PATH`, and its lines with a space, - or +."
            )
        };
        let current = sections.last_mut().map(|section| &mut section.action);
        let Some(header) = line.strip_prefix("*** ").map(str::trim) else {
            add_line(current, line).ok_or_else(unexpected)?;
            continue;
        };
        let (word, path) = header.split_once(':').unwrap_or((header, ""));
        let update = |moved_to| Action::Update { hunks: Vec::new(), moved_to };
        let (path, action) = match (word, path.trim(), current) {
            ("Begin Patch" | "End Patch", ..) => continue,
            ("Add File", path, _) => (path, Action::Add { content: String::new() }),
            ("Delete File", path, _) => (path, Action::Delete),
            ("Update File", path, _) => (path, update(None)),
            ("Move File", paths, _) => {
                let (from, to) = paths.split_once(" -> ").ok_or_else(unexpected)?;
                (from, update(Some(to.to_owned())))
            }
            ("Move to", path, Some(Action::Update { moved_to, .. })) => {
                *moved_to = Some(path.to_owned());
                continue;
            }
            ("End of File", _, Some(Action::Update { hunks, .. })) => {
                hunks.last_mut().ok_or_else(unexpected)?.is_at_end = true;
                continue;
            }
            _ => return Err(unexpected()),
        };
        sections.push(Section { path: path.to_owned(), action });
    }
    match sections.len() {
        0 => Err("`patch` has no section such as `*** Update File: PATH`.".to_owned()),
        1..=MAX_FILES => Ok(sections),
        _ => Err(format!("A patch may change {MAX_FILES} files at most.")),
    }
}

fn add_line(action: Option<&mut Action>, line: &str) -> Option<()> {
    match action? {
        Action::Add { content } => {
            content.push_str(line.strip_prefix('+').or(line.is_empty().then_some(""))?);
            content.push('\n');
        }
        Action::Delete => return None,
        Action::Update { hunks, .. } => match line.strip_prefix("@@") {
            Some(rest) => hunks.push(Hunk { anchor: anchor_in(rest), ..Hunk::default() }),
            None => {
                if hunks.is_empty() {
                    hunks.push(Hunk::default());
                }
                hunks.last_mut()?.lines.push(match line.split_at_checked(1) {
                    Some((" ", text)) => Line::Kept(text.to_owned()),
                    Some(("-", text)) => Line::Removed(text.to_owned()),
                    Some(("+", text)) => Line::Added(text.to_owned()),
                    // Models drop the space of a blank line.
                    None if line.is_empty() => Line::Kept(String::new()),
                    _ => return None,
                });
            }
        },
    }
    Some(())
}

/// Line numbers, as in `@@ -3,4 +3,5 @@`, are too often wrong to use. The text after them is
/// ignored too, since it may be far above the hunk.
fn anchor_in(header: &str) -> String {
    let is_numbers = |text: &str| text.chars().all(|it| it.is_ascii_digit() || " -+,".contains(it));
    let anchor = match header.split_once("@@") {
        Some((numbers, _)) if is_numbers(numbers) => "",
        Some((before, _)) => before,
        None => header,
    };
    anchor.trim().to_owned()
}
