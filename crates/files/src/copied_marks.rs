//! Refuses to write the line numbers and cut marks that `read_file` adds to a file's text.

use std::collections::HashSet;
use std::sync::LazyLock;

use hermes_protocol::{CallContext, blocking, explained};
use regex_automata::meta::Regex;

use crate::Files;
use crate::content::Content;

/// How many of the files that a chat has read are compared with a numbered text.
const FILES_COMPARED: u32 = 20;

/// The marks that show a cut in the output of `read_file`, a search, the terminal or any long
/// result.
static CUT_MARKS: LazyLock<Regex> = LazyLock::new(|| {
    let marks = [
        r"… \[[0-9]+ more (?:characters|bytes)[.\]]",
        r"\[Lines [0-9]+-[0-9]+ of [0-9]+\. Go on with offset",
        r"\[… [0-9]+ bytes left out …\]",
        r"\[[0-9]+ bytes are left out here",
    ];
    Regex::new(&marks.join("|")).expect("the patterns are valid")
});

pub fn adds_cut_mark(before: &str, after: &str) -> bool {
    let may_have_one =
        [" more ", "Go on with offset", " left out "].iter().any(|it| after.contains(it));
    may_have_one && CUT_MARKS.find_iter(after).count() > CUT_MARKS.find_iter(before).count()
}

impl Files {
    /// Data can look like `1|Ann` too. So the lines count as copied only if, without their
    /// numbers, they are those of the file itself or of one that the chat has read.
    pub(crate) async fn check_unnumbered(
        &self,
        call: &CallContext,
        path: &str,
        text: &str,
    ) -> Result<(), String> {
        let numbered: Vec<&str> = text.lines().filter_map(without_number).collect();
        if numbered.is_empty() || numbered.len() * 2 < text.lines().count() {
            return Ok(());
        }
        let disk = self.disk_for_call(call);
        let host = self.host.clone();
        let session = disk.scope.session.clone();
        let sources = blocking(move || host.files_read(&session, FILES_COMPARED)).await;
        let of_script = self.script_reads.files(call, FILES_COMPARED).await;
        for source in
            [path.to_owned()].into_iter().chain(of_script).chain(sources.map_err(explained)?)
        {
            let Ok(Some(bytes)) = disk.read(&source).await else { continue };
            let secrets = disk.scope.secrets.clone();
            let shown = blocking(move || Content::of(&bytes).map(|it| secrets.redact(&it.text)));
            let Ok(shown) = shown.await else { continue };
            let lines: HashSet<&str> = shown.lines().filter(|it| !it.is_empty()).collect();
            let copied = numbered.iter().filter(|line| lines.contains(**line)).count();
            let others = numbered.iter().filter(|line| !line.is_empty()).count() - copied;
            // A file that is rewritten may keep few of its lines. Data has no blank or indented rows.
            let had_no_numbers = shown.lines().all(|it| without_number(it).is_none());
            let is_text = numbered.iter().any(|it| it.is_empty() || it.starts_with([' ', '\t']));
            let is_rewritten =
                source == path && !shown.is_empty() && had_no_numbers && (copied > 0 || is_text);
            if copied > 0 && copied >= others || is_rewritten && !is_table(&numbered) {
                return Err(format!(
                    "The text for {path} has the line numbers that read_file puts before each \
                     line, such as `1|`. Send it without them."
                ));
            }
        }
        Ok(())
    }
}

fn without_number(line: &str) -> Option<&str> {
    let (number, rest) = line.trim_start().split_once('|')?;
    number.parse::<u32>().is_ok().then_some(rest)
}

/// Whether each row has the same two or more fields after its number.
fn is_table(rows: &[&str]) -> bool {
    let bars = |row: &str| row.matches('|').count();
    rows.iter().all(|row| bars(row) > 0 && bars(row) == bars(rows[0]))
}
