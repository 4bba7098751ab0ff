//! `search_files`

mod elsewhere;
mod report;

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use globset::{GlobBuilder, GlobMatcher};
use hermes_protocol::{
    BuiltIn, CallContext, Effect, Place, ToolOutput, ToolSpec, arguments_as, try_blocking,
};
use ignore::WalkBuilder;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio_util::sync::CancellationToken;

use crate::{Files, TIME_LIMIT, spec};
use report::Report;

pub struct SearchFiles(pub Files);

#[derive(Deserialize)]
struct Query {
    pattern: String,
    target: Option<Target>,
    path: Option<String>,
    file_glob: Option<String>,
    limit: Option<usize>,
    offset: Option<usize>,
    output_mode: Option<OutputMode>,
    context: Option<usize>,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Target {
    Content,
    Files,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum OutputMode {
    Content,
    FilesOnly,
    Count,
}

/// Which files are looked at. A glob with no slash goes by the file's name, as in `.gitignore`.
struct Names(Vec<GlobMatcher>);

impl Names {
    fn of(query: &Query) -> Result<Self, String> {
        let by_name = (query.target == Some(Target::Files)).then(|| match &query.pattern {
            word if word.contains(['*', '?', '[', '{']) => word.clone(),
            word => format!("*{word}*"),
        });
        let globs = query.file_glob.iter().chain(&by_name).filter(|glob| !glob.is_empty());
        let matcher = |glob: &String| {
            let anywhere =
                format!("**/{}", glob.trim_start_matches("./").trim_start_matches("**/"));
            let built = GlobBuilder::new(&anywhere).literal_separator(true).build();
            built
                .map(|it| it.compile_matcher())
                .map_err(|error| format!("Bad glob {glob}: {}.", error.kind()))
        };
        globs.map(matcher).collect::<Result<_, _>>().map(Self)
    }

    fn admit(&self, path: &Path) -> bool {
        self.0.iter().all(|glob| glob.is_match(path))
    }
}

#[async_trait]
impl BuiltIn for SearchFiles {
    fn spec(&self) -> ToolSpec {
        let properties = json!({
            "pattern": {"type": "string", "description": "A regex; for target files, a glob such as *.rs"},
            "target": {"type": "string", "enum": ["content", "files"]},
            "path": {"type": "string", "description": "Folder or file; the working folder if left out"},
            "file_glob": {"type": "string"},
            "limit": {"type": "integer", "description": "50 if left out"},
            "offset": {"type": "integer"},
            "output_mode": {"type": "string", "enum": ["content", "files_only", "count"]},
            "context": {"type": "integer", "description": "Lines around each match"},
        });
        let description = "Searches inside files, or finds files by name. Skips what git ignores.";
        spec("search_files", description, properties, &["pattern"])
    }

    fn is_read_only(&self) -> bool {
        true
    }

    async fn effects(&self, arguments: &Map<String, Value>, place: Place<'_>) -> Vec<Effect> {
        self.0.reading(arguments, place).await
    }

    async fn call(&self, arguments: Map<String, Value>, context: &CallContext) -> ToolOutput {
        let work = async {
            let (query, disk): (Query, _) =
                (arguments_as(&arguments)?, self.0.disk(context.place()));
            let root = disk
                .resolve(query.path.as_deref().filter(|it| !it.is_empty()).unwrap_or("."))
                .await?;
            let (names, files) = (Names::of(&query)?, self.0.clone());
            let mut report =
                Report::new(&query, disk.resolve(".").await?.into(), files.secrets.clone())?;
            if !disk.is_local() {
                elsewhere::search(disk, &root, &query, &names, &mut report).await?;
                return Ok(ToolOutput::done(report.text()));
            }
            let stop = CancellationToken::new();
            let _stops_when_dropped = stop.clone().drop_guard();
            try_blocking(move || {
                walk(root.into(), &names, files, stop, &mut report)?;
                Ok(ToolOutput::done(report.text()))
            })
            .await
        };
        context.within(TIME_LIMIT, work).await
    }
}

fn walk(
    root: PathBuf,
    names: &Names,
    files: Files,
    stop: CancellationToken,
    report: &mut Report,
) -> Result<(), String> {
    if !root.exists() {
        return Err(format!("There is no file or folder {}.", root.display()));
    }
    let (is_approved, mut walk) = ((files.is_private)(&root), WalkBuilder::new(&root));
    // Rules from above hold only within a repository: a home folder's may ignore everything.
    let is_in_repository = root.ancestors().any(|folder| folder.join(".git").exists());
    walk.require_git(is_in_repository).parents(is_in_repository);
    walk.hidden(false).same_file_system(true).sort_by_file_name(Ord::cmp);
    walk.filter_entry(move |entry| {
        !stop.is_cancelled()
            && entry.file_name() != ".git"
            && (is_approved || !(files.is_private)(entry.path()))
    });
    let entries =
        walk.build().flatten().filter(|it| it.file_type().is_some_and(|kind| kind.is_file()));
    for entry in entries.filter(|entry| names.admit(entry.path())) {
        report.look_at(entry.path(), || std::fs::File::open(entry.path()));
        if report.is_full() {
            break;
        }
    }
    Ok(())
}
