//! Startup files: those that other programs run or take settings from, and those that give later
//! chats instructions.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::Guards;
use crate::disk::is_within;

/// Names of files and folders, in lower case, at any depth.
#[rustfmt::skip]
const INSTRUCTIONS: &[&str] = &[
    "agents.md", "agents.override.md", "claude.md", "claude.local.md", "gemini.md", "hermes.md",
    ".hermes.md", "skill.md", ".cursorrules", ".windsurfrules", ".clinerules", ".goosehints",
    "copilot-instructions.md",
];
#[rustfmt::skip]
const CONFIGS: &[&str] = &[
    // Git, and what manages its hooks.
    ".git", ".gitmodules", ".gitconfig", ".githooks", ".husky", ".pre-commit-config.yaml",
    "lefthook.yml", ".lefthook.yml",
    // Shells and what they load on entering a folder.
    ".envrc", ".mise.toml", "mise.toml", ".bashrc", ".bash_profile", ".profile", ".zshrc", ".zshenv",
    ".zprofile", "profile.ps1", ".ripgreprc",
    // Editors.
    ".vscode", ".idea", ".zed", ".devcontainer", ".devcontainer.json", ".exrc", ".nvim.lua",
    ".dir-locals.el",
    // Agents.
    ".mcp.json", ".claude", ".codex", ".cursor", ".gemini", ".windsurf", ".agents", ".opencode",
    "opencode.json", ".aider.conf.yml",
    // They run with a CI's secrets.
    ".gitlab-ci.yml", ".circleci",
];
const ENDINGS: [&str; 2] = ["_profile.ps1", ".code-workspace"];
/// Pairs of a folder and what it holds.
const NESTED: [(&str, &str); 3] =
    [(".github", "workflows"), (".cargo", "config.toml"), (".cargo", "config")];
/// In the user's home folder, beside every name that starts with a dot.
const IN_HOME: [&str; 3] = ["bin", "library", "appdata"];
/// What Hermes' home gives to every chat.
const OWN_INSTRUCTIONS: [&str; 4] = ["SOUL.md", "instructions", "memories", "skills"];
/// All that `git init`, `git clone` and a name for commits put in a repository's config.
#[rustfmt::skip]
const PLAIN_GIT_KEYS: &[&str] = &[
    "repositoryformatversion", "filemode", "bare", "logallrefupdates", "symlinks", "ignorecase",
    "precomposeunicode", "objectformat", "refstorage", "name", "email", "url", "fetch", "remote",
    "merge",
];

fn is_one_of(name: &OsStr, known: &[&str]) -> bool {
    known.iter().any(|it| name.eq_ignore_ascii_case(it))
}

/// The start of `path`, up to the name that makes it a startup file or folder.
pub fn startup_part(path: &Path) -> Option<&Path> {
    let is_startup_file = |part: &&Path| {
        let Some(name) = part.file_name() else { return false };
        let ends_with = |end: &&str| {
            let bytes = name.as_encoded_bytes();
            bytes[bytes.len().saturating_sub(end.len())..].eq_ignore_ascii_case(end.as_bytes())
        };
        let is_nested = |(folder, inner): &(&str, &str)| {
            let above = || part.parent().and_then(Path::file_name).unwrap_or_default();
            name.eq_ignore_ascii_case(inner) && above().eq_ignore_ascii_case(folder)
        };
        // Git takes any folder with a file called `HEAD` for a repository, and obeys its `config`.
        let is_head =
            name == "HEAD" || !cfg!(target_os = "linux") && name.eq_ignore_ascii_case("HEAD");
        is_one_of(name, INSTRUCTIONS)
            || is_one_of(name, CONFIGS)
            || is_head && *part == path
            || ENDINGS.iter().any(ends_with)
            || NESTED.iter().any(is_nested)
    };
    path.ancestors().filter(is_startup_file).last()
}

/// A quick look at the names in a path, which starts at the working folder.
pub fn may_be_startup_file(relative: &Path) -> bool {
    startup_part(relative).is_some()
}

/// Whether a repository's config names no program, and includes no other file.
pub fn is_plain_git_config(text: &str) -> bool {
    let keys = text.lines().map(|line| line.split('=').next().unwrap_or_default().trim());
    let is_section = |line: &str| line.starts_with('[') && line.find(']') == Some(line.len() - 1);
    keys.filter(|key| !key.is_empty() && !is_section(key))
        .all(|key| is_one_of(key.as_ref(), PLAIN_GIT_KEYS))
}

impl Guards {
    /// Whether a write to this real path could make another program, or a later chat, do anything.
    pub(crate) fn is_startup_file(&self, real: &Path) -> bool {
        // A checkout may itself lie in a folder such as `.claude/worktrees`.
        let judged = real.strip_prefix(&self.folder).unwrap_or(real);
        // An allowed command may have put such a folder on the shell's PATH.
        let is_program = real.parent().is_some_and(|folder| {
            folder.ends_with(".bin") || self.disk.stat(&folder.join("activate")).is_some()
        });
        // An `activate` file would make the programs beside it trusted, though they were written
        // without approval.
        let marks_programs = real.file_name().is_some_and(|it| it.eq_ignore_ascii_case("activate"));
        may_be_startup_file(judged)
            || is_program
            || marks_programs
            || self.is_startup_file_in_home(real)
            || self.startup_targets().iter().any(|it| is_within(real, it))
    }

    /// Whether it is a skill, a memory or an instructions file.
    pub(crate) fn is_instructions(&self, real: &Path) -> bool {
        real.file_name().is_some_and(|name| is_one_of(name, INSTRUCTIONS))
            || self.own_instructions().any(|it| is_within(real, &it))
    }

    fn own_instructions(&self) -> impl Iterator<Item = PathBuf> {
        OWN_INSTRUCTIONS.iter().map(|name| self.disk.real_path(&self.hermes_home.join(name)))
    }

    fn is_startup_file_in_home(&self, real: &Path) -> bool {
        let top = real.strip_prefix(&self.user_home).ok().and_then(|it| it.iter().next());
        top.is_some_and(is_startup_name_in_home) && !is_within(real, &self.hermes_home)
    }

    /// The real paths of the startup files at the top of the home folder and the working folder.
    /// Dot files are often links into a repository, and `CLAUDE.md` is often a link to another
    /// file.
    pub fn startup_targets(&self) -> Vec<PathBuf> {
        let named = |folder: &Path, is_wanted: fn(&OsStr) -> bool| {
            let names = self.disk.list(folder, usize::MAX).into_iter();
            let wanted = names.filter(|(name, _)| is_wanted(name));
            let path = |(name, is_link): (_, bool)| match is_link {
                true => self.disk.real_path(&folder.join(name)),
                false => folder.join::<std::ffi::OsString>(name),
            };
            wanted.map(path).collect::<Vec<_>>()
        };
        let mut all = named(&self.user_home, is_startup_name_in_home);
        all.retain(|it| {
            !is_within(&self.hermes_home, it) || !is_within(&self.folder, &self.hermes_home)
        });
        all.extend(named(&self.folder, |name| may_be_startup_file(name.as_ref())));
        all.extend(self.own_instructions());
        all.extend(self.named_by_repository().iter().map(|it| self.disk.real_path(it)));
        all
    }

    /// The hooks and the configs that the working folder's repository keeps outside `.git`.
    fn named_by_repository(&self) -> Vec<PathBuf> {
        let config_of =
            |top: &Path| Some((top.to_owned(), self.disk.read(&top.join(".git/config"))?));
        let Some((top, config)) = self.folder.ancestors().find_map(config_of) else {
            return Vec::new();
        };
        let git = top.join(".git");
        let hooks = top.join(".git/hooks");
        let named = |line: &str| {
            let (key, value) = line.split_once('=')?;
            let value = value.trim().trim_matches('"');
            let base = match key.trim().to_lowercase().as_str() {
                "hookspath" | "fsmonitor" => &top,
                "path" => &git,
                _ => return None,
            };
            Some(value.strip_prefix("~/").map_or(base.join(value), |it| self.user_home.join(it)))
        };
        let links = self.disk.list(&hooks, usize::MAX).into_iter().filter(|(_, is_link)| *is_link);
        let links: Vec<PathBuf> = links.map(|(name, _)| hooks.join(name)).collect();
        config.lines().filter_map(named).chain(links).chain([hooks]).collect()
    }
}

/// For a name at the top of the user's home folder.
fn is_startup_name_in_home(top: &OsStr) -> bool {
    top.as_encoded_bytes().starts_with(b".") && top != ".hermes" || is_one_of(top, &IN_HOME)
}

/// Whether a login or a shell loads this entry of the home folder. Other dot files do not count,
/// because programs create new ones all the time.
pub fn starts_programs_in_home(top: &OsStr) -> bool {
    let name = top.to_string_lossy();
    let is_script = ["rc", "profile", "login", "logout", "env", "aliases", "session", ".conf"]
        .iter()
        .any(|end| name.ends_with(end));
    is_startup_name_in_home(top) && is_script
        || is_one_of(top, &[".ssh", ".config", ".local", "bin"])
}
