//! The user's deny rules, for commands, paths and sites.

use std::path::{Component, Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use hermes_protocol::on_one_line;
use hermes_shell::Analysis;
use url::{Host, Url};

use crate::disk::is_within;
use crate::{Disk, Refusal};

/// How many names are looked at to find what one rule's glob covers.
const MAX_WALKED: usize = 100_000;
/// These are large, and hold nothing of the user's own.
const NOT_WALKED: [&str; 5] = [".git", ".venv", "__pycache__", "node_modules", "target"];

/// Matches the rules against each program that the command starts, and against its whole text.
pub(crate) fn check_command(
    rules: &[String],
    text: &str,
    analysis: &Analysis,
) -> Result<(), Refusal> {
    if rules.is_empty() {
        return Ok(());
    }
    let spellings = analysis.invoked.iter().flat_map(|it| it.spellings());
    let spellings: Vec<String> = spellings.chain([on_one_line(text)]).collect();
    for rule in rules {
        // Braces and `**` mean nothing special here. An imported rule has its braces escaped already.
        let pattern = on_one_line(rule).replace("[{]", "{").replace("[}]", "}");
        let pattern = pattern.replace('{', "[{]").replace('}', "[}]").replace("**", "*");
        let glob = matcher(&pattern, false, true);
        if spellings.iter().any(|it| glob.is_match(it) || glob.is_match(format!("{it} "))) {
            return Err(Refusal::DeniedCommand { rule: rule.clone() });
        }
    }
    match analysis.invoked.iter().any(|it| it.is_disguised()) {
        true => Err(Refusal::DisguisedCommand),
        false => Ok(()),
    }
}

/// An invalid glob is matched as literal text.
fn matcher(pattern: &str, is_path: bool, ignores_case: bool) -> GlobMatcher {
    let build = |pattern: &str| {
        let mut glob = GlobBuilder::new(pattern);
        glob.literal_separator(is_path)
            .case_insensitive(ignores_case)
            .backslash_escape(false)
            .build()
    };
    let glob = build(pattern).or_else(|_| build(&globset::escape(pattern)));
    glob.expect("an escaped text is a valid glob").compile_matcher()
}

/// The rule that forbids `host`, which covers its subdomains too.
pub fn blocked_site<'a>(rules: &'a [String], host: &str) -> Option<&'a String> {
    let host = host.trim_end_matches('.').to_lowercase();
    rules.iter().find(|rule| {
        let name = rule.trim().rsplit("://").next().unwrap_or_default();
        let name = name.split(['/', '?', '#']).next().unwrap_or_default();
        let name = name.trim_start_matches("*.").trim_start_matches("www.").trim_matches('.');
        if name.contains('*') {
            return matcher(name, false, true).is_match(&host);
        }
        // Parsing gives Punycode, and one spelling for each IP address.
        let parsed = Url::parse(&format!("http://{name}")).ok();
        let name = parsed.as_ref().and_then(Url::host_str).unwrap_or(name);
        host.strip_suffix(name).is_some_and(|before| before.is_empty() || before.ends_with('.'))
    })
}

/// Refuses a text that is an address of a blocked site, or that holds one with its scheme.
pub(crate) fn check_sites<'a>(
    rules: &[String],
    texts: impl IntoIterator<Item = &'a str>,
) -> Result<(), Refusal> {
    if rules.is_empty() {
        return Ok(());
    }
    for text in texts {
        let after_schemes = text.split("://").skip(1);
        for address in after_schemes.chain([text].into_iter().filter(|it| !it.contains(' '))) {
            let ends = |it: char| it.is_whitespace() || "/\\?#\"'<>`)".contains(it);
            let authority = address.split(ends).next().unwrap_or_default();
            let host = authority.rsplit('@').next().and_then(|it| it.split(':').next());
            let Some(Ok(host)) = host.map(Host::parse) else { continue };
            if let Some(rule) = blocked_site(rules, &host.to_string()) {
                return Err(Refusal::DeniedSite { rule: rule.clone() });
            }
        }
    }
    Ok(())
}

/// One item of `approvals.deny_paths`. It covers all below what it matches.
pub(crate) struct PathRule {
    pub written: String,
    /// The part before the first wildcard, as a real path.
    base: PathBuf,
    /// For what follows `base`, with how deep it reaches. `None` if nothing does.
    rest: Option<(GlobMatcher, usize)>,
    /// Whether the rule is a bare name, which applies in every folder.
    is_anywhere: bool,
}

impl PathRule {
    pub fn new(written: &str, disk: &dyn Disk, user_home: &Path, folder: &Path) -> Self {
        let text = if cfg!(windows) { written.replace('\\', "/") } else { written.to_owned() };
        let text = text.trim().trim_end_matches("/**").trim_end_matches('/');
        let bare = text.trim_start_matches("**/");
        let is_anywhere = text != "~" && (bare != text || !text.contains('/'));
        let (mut base, pattern) = match text.strip_prefix("~/").or((text == "~").then_some("")) {
            Some(rest) => (user_home.to_owned(), rest.to_owned()),
            None if is_anywhere => (folder.to_owned(), format!("**/{bare}")),
            None => (folder.to_owned(), text.to_owned()),
        };
        let name = |part: Component<'_>| part.as_os_str().to_string_lossy().into_owned();
        let mut parts = Path::new(&pattern).components().peekable();
        while let Some(part) = parts.next_if(|it| !name(*it).contains(['*', '?', '[', '{'])) {
            base.push(part);
        }
        let rest: Vec<String> = parts.map(name).collect();
        let depth = if rest.iter().any(|it| it == "**") { usize::MAX } else { rest.len() };
        let glob = || (matcher(&rest.join("/"), true, !cfg!(target_os = "linux")), depth);
        let rest = (!rest.is_empty()).then(glob);
        Self { written: written.to_owned(), base: disk.real_path(&base), rest, is_anywhere }
    }

    /// The one path that it names, if it has no wildcard.
    pub fn plain_path(&self) -> Option<&Path> {
        self.rest.is_none().then_some(&self.base)
    }

    pub fn covers(&self, path: &Path) -> bool {
        let Some((glob, _)) = &self.rest else { return is_within(path, &self.base) };
        let skipped = match self.is_anywhere {
            true => 0,
            false if is_within(path, &self.base) => self.base.components().count(),
            false => return false,
        };
        let below: PathBuf = path.components().skip(skipped).collect();
        below.ancestors().any(|it| !it.as_os_str().is_empty() && glob.is_match(it))
    }

    /// Whether something that it covers may lie in `folder`.
    pub fn may_reach_into(&self, folder: &Path) -> bool {
        is_within(&self.base, folder)
            || self.rest.is_some() && (self.is_anywhere || is_within(folder, &self.base))
    }

    /// What its wildcards match now. A bare name is looked for in the working folder and in
    /// `searched`. `None` if there is too much to look through.
    pub fn matches(&self, disk: &dyn Disk, searched: &[PathBuf]) -> Option<Vec<PathBuf>> {
        let Some((_, max_depth)) = &self.rest else { return Some(Vec::new()) };
        let others = searched.iter().filter(|it| self.is_anywhere && **it != self.base);
        let mut waiting: Vec<_> = others.chain([&self.base]).map(|it| (it.clone(), 1)).collect();
        let mut found = Vec::new();
        let mut walked = 0;
        while let Some((folder, depth)) = waiting.pop() {
            for (name, is_link) in disk.list(&folder, MAX_WALKED) {
                let path = folder.join(&name);
                walked += 1;
                if self.covers(&path) {
                    found.push(disk.real_path(&path));
                } else if depth < *max_depth && !is_link && NOT_WALKED.iter().all(|it| *it != name)
                {
                    waiting.push((path, depth + 1));
                }
            }
            if walked >= MAX_WALKED {
                return None;
            }
        }
        Some(found)
    }
}
