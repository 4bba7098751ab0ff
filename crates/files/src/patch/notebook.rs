//! `read_file` shows a notebook's cells as text, and the file holds them as JSON strings.

use hermes_media::read_notebook;
use serde_json::Value;

/// `old` and `new` as the notebook saves them. `None` unless `old` is in one of its cells.
pub fn as_saved(file: &str, old: &str, new: &str) -> Option<(String, String)> {
    read_notebook(file).filter(|shown| shown.text.contains(old))?;
    // A cell's source is a list of lines, laid out like the first one, or one string.
    let list = file.split("\"source\":").skip(1).find_map(|after| {
        let inside = after.trim_start().strip_prefix('[')?;
        let text = inside.trim_start();
        text.starts_with('"').then(|| &inside[..inside.len() - text.len()])
    });
    let in_list = |gap: &str| format!("\\n\",{gap}\"");
    let line_ends = list.map(in_list).into_iter().chain([in_list(" "), "\\n".to_owned()]);
    let saved = |text: &str, line_end: &str| {
        let quoted = text.split('\n').map(|line| Value::from(line).to_string());
        quoted.map(|it| it[1..it.len() - 1].to_owned()).collect::<Vec<_>>().join(line_end)
    };
    // A cell's last line is saved with no line end.
    let bare = old.strip_suffix('\n').map(|old| (old, new.strip_suffix('\n').unwrap_or(new)));
    let pairs = [Some((old, new)), bare].into_iter().flatten();
    let mut forms = pairs.flat_map(|(old, new)| {
        line_ends.clone().map(move |end| (saved(old, &end), saved(new, &end)))
    });
    forms.find(|(old, _)| file.contains(old))
}
