//! What is known of PowerShell's own commands. All names are in lower case.

/// Each command that matters to a rule, with its aliases.
#[rustfmt::skip]
const ALIASES: &[&[&str]] = &[
    &["add-content", "ac"], &["clear-content", "clc"], &["clear-item", "cli"],
    &["copy-item", "cp", "copy", "cpi"], &["format-list", "fl"], &["format-table", "ft"],
    &["get-childitem", "ls", "dir", "gci"], &["get-content", "cat", "type", "gc"],
    &["get-item", "gi"], &["get-location", "pwd", "gl"], &["get-process", "ps", "gps"],
    &["import-module", "ipmo"], &["invoke-command", "icm"], &["invoke-expression", "iex"],
    &["invoke-item", "ii"], &["invoke-restmethod", "irm"], &["invoke-webrequest", "iwr"],
    &["measure-object", "measure"], &["move-item", "mv", "move", "mi"], &["new-alias", "nal"],
    &["new-item", "ni"], &["new-psdrive", "ndr"], &["pop-location", "popd"],
    &["push-location", "pushd"], &["remove-item", "rm", "del", "erase", "rd", "ri", "rmdir"],
    &["rename-item", "ren", "rni"], &["select-object", "select"], &["select-string", "sls"],
    &["set-alias", "sal"], &["set-content", "sc"], &["set-item", "si"],
    &["set-location", "cd", "chdir", "sl"], &["set-variable", "set", "sv"],
    &["sort-object", "sort"], &["start-job", "sajb"], &["start-process", "start", "saps"],
    &["start-sleep", "sleep"], &["stop-process", "kill", "spps"], &["tee-object", "tee"],
    &["foreach-object", "foreach", "%"], &["where-object", "where"],
    &["write-output", "echo", "write"],
];
/// A name that starts with one of these and a dash is a cmdlet's, and not a program's.
#[rustfmt::skip]
const VERBS: &[&str] = &[
    "add", "clear", "compare", "compress", "convert", "convertfrom", "convertto", "copy", "disable",
    "enable", "enter", "expand", "export", "foreach", "format", "get", "import", "install",
    "invoke", "measure", "move", "new", "out", "pop", "push", "read", "register", "remove",
    "rename", "resolve", "restart", "select", "send", "set", "sort", "start", "stop", "tee", "test",
    "uninstall", "unregister", "update", "where", "write",
];

/// What a cmdlet that changes nothing takes its input from.
#[derive(Clone, Copy, PartialEq)]
pub enum Reads {
    /// The names of files, or nothing at all.
    Names,
    /// The content of the files that it names.
    Content,
    /// Only what is piped to it.
    Pipe,
}

/// The cmdlets that change nothing, each with the only parameters that it may be given.
#[rustfmt::skip]
const READERS: &[(&str, Reads, &[&str])] = &[
    ("get-childitem", Reads::Names, &[
        "path", "literalpath", "name", "force", "file", "directory", "recurse", "depth", "filter",
    ]),
    ("get-item", Reads::Names, &["path", "literalpath", "force"]),
    ("get-location", Reads::Names, &[]),
    ("set-location", Reads::Names, &["path", "literalpath"]),
    ("start-sleep", Reads::Names, &["seconds", "milliseconds"]),
    ("test-path", Reads::Names, &["path", "literalpath", "pathtype"]),
    ("write-output", Reads::Names, &[]),
    ("get-content", Reads::Content, &[
        "path", "literalpath", "raw", "tail", "totalcount", "head", "first", "last", "encoding",
    ]),
    ("select-string", Reads::Content, &[
        "path", "literalpath", "pattern", "simplematch", "casesensitive", "notmatch", "context",
    ]),
    ("format-list", Reads::Pipe, &["property"]),
    ("format-table", Reads::Pipe, &["property", "autosize"]),
    ("measure-object", Reads::Pipe, &["property", "line", "word", "character", "sum"]),
    ("select-object", Reads::Pipe, &["property", "expandproperty", "first", "last", "skip"]),
    ("sort-object", Reads::Pipe, &["property", "descending", "unique"]),
];

/// Its full name first, and then its aliases. Empty if it has none.
pub fn names_of(name: &str) -> &'static [&'static str] {
    ALIASES.iter().find(|names| names.contains(&name)).copied().unwrap_or_default()
}

/// The full name, if `name` is a cmdlet's.
pub fn full_name(name: &str) -> Option<&str> {
    let name = names_of(name).first().copied().unwrap_or(name);
    name.split_once('-').is_some_and(|(verb, _)| VERBS.contains(&verb)).then_some(name)
}

pub fn reader(name: &str) -> Option<(Reads, &'static [&'static str])> {
    READERS.iter().find(|it| it.0 == name).map(|&(_, reads, parameters)| (reads, parameters))
}
