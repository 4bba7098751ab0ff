//! The syntax of `${…}`. A placeholder stands for a value that is kept elsewhere, so it is never a
//! secret itself.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub enum Placeholder<'a> {
    Variable { name: &'a str, fallback: Option<&'a str> },
    UserHome,
    Folder,
    FolderName,
    Separator,
}

pub fn is_variable_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
}

pub fn has_placeholder(text: &str) -> bool {
    placeholders(text).next().is_some()
}

pub fn placeholder_spans(text: &str) -> Vec<Range<usize>> {
    placeholders(text).map(|(span, _)| span).collect()
}

pub fn names_folder(text: &str) -> bool {
    placeholders(text)
        .any(|(_, found)| matches!(found, Placeholder::Folder | Placeholder::FolderName))
}

pub fn variable_names(text: &str) -> impl Iterator<Item = &str> {
    placeholders(text).filter_map(|(_, found)| match found {
        Placeholder::Variable { name, .. } => Some(name),
        _ => None,
    })
}

/// `text` with the placeholders that name the variable `old` naming `new`.
pub fn rename_variable(text: &str, old: &str, new: &str) -> String {
    let mut renamed = text.to_owned();
    for span in placeholder_spans(text).into_iter().rev() {
        let placeholder = &text[span.clone()];
        if variable_names(placeholder).eq([old]) {
            renamed.replace_range(span, &placeholder.replacen(old, new, 1));
        }
    }
    renamed
}

pub fn reference(name: &str) -> String {
    format!("${{{name}}}")
}

pub fn placeholders(text: &str) -> impl Iterator<Item = (Range<usize>, Placeholder<'_>)> {
    text.match_indices("${").filter_map(|(start, _)| {
        let rest = &text[start + 2..];
        let length = rest.find(['{', '}']).filter(|at| rest[*at..].starts_with('}'))?;
        Some((start..start + length + 3, classify(&rest[..length])?))
    })
}

/// `None` for shell syntax such as `${1}` or `${file%.txt}`, which stays as it is.
fn classify(inner: &str) -> Option<Placeholder<'_>> {
    Some(match inner.trim() {
        "userHome" => Placeholder::UserHome,
        "workspaceFolder" => Placeholder::Folder,
        "workspaceFolderBasename" => Placeholder::FolderName,
        "pathSeparator" | "/" => Placeholder::Separator,
        // VS Code would prompt for this. Here it is an unset variable, so the literal text is never
        // sent.
        name if name.starts_with("input:") => Placeholder::Variable { name, fallback: None },
        inner => {
            let inner = inner.strip_prefix("env:").unwrap_or(inner);
            let (name, fallback) =
                inner.split_once(":-").map_or((inner, None), |(n, f)| (n, Some(f)));
            is_variable_name(name).then_some(Placeholder::Variable { name, fallback })?
        }
    })
}
