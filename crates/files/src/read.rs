//! `read_file`

use async_trait::async_trait;
use hermes_media::Reading;
use hermes_protocol::{
    Blob, BuiltIn, CallContext, Effect, Place, ToolOutput, ToolSpec, arguments_as, try_blocking,
};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::text::Text;
use crate::{Files, TIME_LIMIT, clipped, spec};

const USUAL_LINES: usize = 500;
const MOST_LINES: usize = 2000;
const LINE_CHARACTERS: usize = 2000;
/// Past this the engine would take the middle out of a page.
const PAGE_BYTES: usize = 90_000;

pub struct ReadFile(pub Files);

#[derive(Deserialize)]
struct Arguments {
    path: String,
    offset: Option<usize>,
    limit: Option<usize>,
}

#[async_trait]
impl BuiltIn for ReadFile {
    fn spec(&self) -> ToolSpec {
        let properties = json!({
            "path": {"type": "string", "description": "Absolute, or from the working folder"},
            "offset": {"type": "integer", "description": "First line, from 1"},
            "limit": {"type": "integer", "description": "Lines: 500, at most 2000"},
        });
        let description =
            "Reads a text file, PDF, DOCX, spreadsheet or picture. Lines come as NUMBER|TEXT.";
        spec("read_file", description, properties, &["path"])
    }

    fn is_read_only(&self) -> bool {
        true
    }

    async fn effects(&self, arguments: &Map<String, Value>, place: Place<'_>) -> Vec<Effect> {
        self.0.reading(arguments, place).await
    }

    async fn call(&self, arguments: Map<String, Value>, context: &CallContext) -> ToolOutput {
        let work = async {
            let arguments: Arguments = arguments_as(&arguments)?;
            let (disk, files) = (self.0.disk(context.place()), self.0.clone());
            let path = disk.resolve(&arguments.path).await?;
            let bytes = disk.read(&path).await?;
            let bytes = bytes.ok_or_else(|| {
                format!("There is no file {path}. search_files finds files by name.")
            })?;
            try_blocking(move || output_of(&files, &arguments, bytes)).await
        };
        context.within(TIME_LIMIT, work).await
    }
}

impl Files {
    /// The effect of a call that reads what its `path` names.
    pub(crate) async fn reading(
        &self,
        arguments: &Map<String, Value>,
        place: Place<'_>,
    ) -> Vec<Effect> {
        let (disk, path) = (self.disk(place), arguments.get("path").and_then(Value::as_str));
        let path = disk.resolve(path.filter(|it| !it.is_empty()).unwrap_or(".")).await;
        vec![Effect::Reads { paths: path.into_iter().collect(), is_local: disk.is_local() }]
    }
}

fn output_of(files: &Files, arguments: &Arguments, bytes: Vec<u8>) -> Result<ToolOutput, String> {
    // Masked before it is numbered and cut, which would split a secret.
    let page_of = |text: &str| page(&files.secrets.redact(text), arguments, files.most_characters);
    if let Some(text) = Text::decode(&bytes) {
        return page_of(&text.plain()).map(ToolOutput::done);
    }
    let read = hermes_media::read_attachment(&arguments.path, &bytes);
    let warnings: String = read.warnings.iter().map(|it| format!("\n[{it}]")).collect();
    match read.reading {
        Reading::Text(text) => Ok(ToolOutput::done(page_of(&text)? + &warnings)),
        Reading::Picture { .. } => {
            let blobs = vec![Blob { mime_type: "image/*".to_owned(), bytes }];
            Ok(ToolOutput { blobs, ..ToolOutput::done("") })
        }
        Reading::Unread => Err(format!("It holds {} bytes, and no text.{warnings}", bytes.len())),
    }
}

fn page(text: &str, arguments: &Arguments, most_characters: usize) -> Result<String, String> {
    let (first, total) = (arguments.offset.unwrap_or(1).max(1), text.lines().count());
    if total == 0 {
        return Ok("[The file is empty.]".to_owned());
    }
    if first > total {
        return Err(format!("`offset` is {first}, but the file has {total} lines."));
    }
    let count = arguments.limit.unwrap_or(USUAL_LINES).clamp(1, MOST_LINES);
    let (mut lines, mut bytes, mut characters) = (Vec::new(), 0, 0);
    for (number, line) in (1..).zip(text.lines()).skip(first - 1).take(count) {
        let line = format!("{number}|{}", clipped(line, LINE_CHARACTERS));
        (bytes, characters) = (bytes + line.len() + 1, characters + line.chars().count());
        if !lines.is_empty() && (bytes > PAGE_BYTES || characters > most_characters) {
            break;
        }
        lines.push(line);
    }
    let next = first + lines.len();
    if next <= total {
        lines.push(format!("[Lines {first}-{} of {total}. Go on with offset {next}.]", next - 1));
    }
    Ok(lines.join("\n"))
}
