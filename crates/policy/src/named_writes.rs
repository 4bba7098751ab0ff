//! The files that a command says it writes. A rollback uses them to tell its changes from the user's.

use std::path::PathBuf;

use hermes_protocol::Risk;
use hermes_shell::Analysis;

use crate::Guards;

/// These write nothing, or only the paths in their arguments.
#[rustfmt::skip]
const PLAIN_PROGRAMS: &[&str] = &[
    "cat", "cd", "chmod", "cp", "cut", "date", "diff", "echo", "grep", "head", "ls", "mkdir", "mv",
    "printf", "pwd", "rm", "rmdir", "sed", "seq", "sleep", "tail", "tee", "touch", "tr", "true",
    "truncate", "wc",
];

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct NamedWrites {
    /// Real paths. A folder stands for all that is in it.
    pub paths: Vec<PathBuf>,
    /// Whether the command writes nothing else.
    pub is_complete: bool,
}

impl NamedWrites {
    pub(crate) fn of(text: &str, analysis: &Analysis, guards: &Guards) -> Self {
        let is_plain = !analysis.invoked.is_empty()
            && analysis.invoked.iter().all(|it| PLAIN_PROGRAMS.contains(&it.program().as_str()))
            && !analysis.risks.contains(&Risk::Opaque)
            // The shell would expand these to paths that the text does not show.
            && !text.contains(['$', '`', '{'])
            && !text.split_whitespace().any(makes_backup);
        let mut writes = Self { paths: Vec::new(), is_complete: is_plain };
        // Most arguments of another program are its input, as in `python app.py`.
        let written =
            analysis.mentions.iter().filter(|it| it.may_write && (is_plain || it.is_deep));
        for mention in written {
            let paths = guards.paths_of(mention);
            writes.is_complete &= paths.is_some();
            for path in paths.into_iter().flatten() {
                let disk = &guards.disk;
                if mention.is_deep || !disk.stat(&path).is_some_and(|it| it.is_folder) {
                    // If the last name is a link, the command may replace it or write through it.
                    let link = path.parent().zip(path.file_name());
                    writes
                        .paths
                        .extend(link.map(|(folder, name)| disk.real_path(folder).join(name)));
                    writes.paths.push(disk.real_path(&path));
                }
            }
        }
        writes.paths.sort();
        writes.paths.dedup();
        writes
    }
}

/// As in `sed -i.bak` and `cp --backup`, which write a file that they do not name.
fn makes_backup(word: &str) -> bool {
    word == "-b"
        || word != "-i" && ["-i", "--in-place=", "--backup"].iter().any(|it| word.starts_with(it))
}
