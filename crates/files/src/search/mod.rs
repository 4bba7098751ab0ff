//! `search_files`

mod local;
mod pattern;
mod remote;
mod report;
mod skipped;

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use globset::{GlobBuilder, GlobMatcher};
use hermes_protocol::{CallContext, Effect, Tool, ToolOutput, ToolScope, blocking, try_blocking};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use crate::look_alike_names::normalize_look_alikes;
use crate::{Files, PathFilter, TIMEOUT};
use report::Report;

pub struct SearchFiles(pub Files);

#[derive(Deserialize, JsonSchema)]
pub struct Query {
    /// A regex; for target files, a glob such as *.rs
    pattern: String,
    target: Option<Target>,
    /// Folder or file; the working folder if left out
    path: Option<String>,
    file_glob: Option<String>,
    /// 50 if left out
    limit: Option<usize>,
    offset: Option<usize>,
    output_mode: Option<OutputMode>,
    /// Lines around each match
    context: Option<usize>,
}

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Target {
    Content,
    Files,
}

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum OutputMode {
    Content,
    FilesOnly,
    Count,
}

impl Query {
    fn path(&self) -> &str {
        self.path.as_deref().filter(|path| !path.is_empty()).unwrap_or(".")
    }
}

/// Chooses the files to search. A glob with no slash matches the file's name, as in `.gitignore`.
struct NameFilter(Vec<GlobMatcher>);

impl NameFilter {
    fn of(query: &Query) -> Result<Self, String> {
        let by_name = (query.target == Some(Target::Files)).then(|| match &query.pattern {
            word if word.contains(['*', '?', '[', '{']) => word.clone(),
            word => format!("*{word}*"),
        });
        let globs = query.file_glob.iter().chain(&by_name).filter(|glob| !glob.is_empty());
        let matcher = |glob: &String| {
            let plain = normalized(glob);
            let anywhere =
                format!("**/{}", plain.trim_start_matches("./").trim_start_matches("**/"));
            let built = GlobBuilder::new(&anywhere).literal_separator(true).build();
            Ok(built
                .map_err(|error| format!("Bad glob {glob}: {}.", error.kind()))?
                .compile_matcher())
        };
        globs.map(matcher).collect::<Result<_, _>>().map(Self)
    }

    fn matches_path(&self, path: &Path) -> bool {
        self.0.iter().all(|glob| glob.is_match(&*normalized(&path.to_string_lossy())))
    }
}

/// Names that differ only by look-alike characters match the same globs.
fn normalized(name: &str) -> Cow<'_, str> {
    if name.is_ascii() { name.into() } else { normalize_look_alikes(name).into() }
}

impl Tool for SearchFiles {
    type Input = Query;
    const NAME: &str = "search_files";
    const DESCRIPTION: &str =
        "Searches inside files, or finds files by name. Skips what git ignores.";
    const IS_READ_ONLY: bool = true;
    const TIMEOUT: Option<Duration> = Some(TIMEOUT);

    async fn effects(&self, query: &Query, scope: ToolScope<'_>) -> Vec<Effect> {
        self.0.disk(scope).read_effects(query.path()).await
    }

    async fn call(&self, query: Query, context: &CallContext) -> Result<ToolOutput, String> {
        let disk = self.0.disk_for_call(context);
        let root = disk.target(query.path()).await?;
        let names = NameFilter::of(&query)?;
        let folder = disk.resolve(".").await?.into();
        let mut report = Report::new(&query, folder, context.secrets.clone())?;
        let is_private = self.private_paths(&root, context).await;
        let text = if disk.is_local() {
            let stop = CancellationToken::new();
            let root = root.clone();
            let _stops_when_dropped = stop.clone().drop_guard();
            let search = move || {
                let is_there = local::search(root.as_ref(), &names, is_private, stop, &mut report);
                Ok(is_there.then(|| report.text()))
            };
            try_blocking(search).await?
        } else {
            remote::search(disk, &root, &names, is_private, report).await?
        };
        match text {
            Some(text) => Ok(ToolOutput::done(text)),
            None => Err(disk.missing("file or folder", &root).await),
        }
    }
}

impl SearchFiles {
    async fn private_paths(&self, root: &str, context: &CallContext) -> PathFilter {
        let host = self.0.host.clone();
        let folder = context.folder.clone();
        let root = root.to_owned();
        // The private paths are those of this machine, and the gate does not ask about a remote
        // search.
        let may_enter = context.was_approved || self.0.remote.is_some();
        blocking(move || -> PathFilter {
            let is_private = host.private_paths(&folder);
            match may_enter && is_private(root.as_ref()) {
                // The approval does not cover links that lead out of the approved folder.
                true => Arc::new(move |path| !path.starts_with(&root) && is_private(path)),
                false => is_private,
            }
        })
        .await
    }
}
