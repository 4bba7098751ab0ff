//! `read_file`

use std::sync::Arc;
use std::time::Duration;

use hermes_media::{Kind, kind_of, picture_type};
use hermes_protocol::{
    Blob, CallContext, Effect, Redact, Tool, ToolOutput, ToolScope, try_blocking,
};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::sync::Mutex;

use crate::content::{Content, NO_TEXT};
use crate::disk::Disk;
use crate::excerpt::Excerpt;
use crate::page::{LineWindow, Lines, Page, outline};
use crate::reads::{Span, digest};
use crate::{Files, TIMEOUT, local};

/// How long the text of the last document is kept for its next page.
const KEEP_DOCUMENT_FOR: Duration = Duration::from_secs(120);

#[derive(Clone)]
pub struct ReadFile {
    files: Files,
    last_document: Arc<Mutex<Option<KeptDocument>>>,
}

struct KeptDocument {
    digest: [u8; 32],
    content: Arc<Content<'static>>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Absolute, or from the working folder
    path: String,
    #[serde(flatten)]
    window: LineWindow,
}

impl Tool for ReadFile {
    type Input = Input;
    const NAME: &str = "read_file";
    const DESCRIPTION: &str =
        "Reads text, PDF, DOCX, spreadsheets, notebooks, pictures. Lines come as NUMBER|TEXT.";
    const IS_READ_ONLY: bool = true;
    const TIMEOUT: Option<Duration> = Some(TIMEOUT);

    async fn effects(&self, input: &Input, scope: ToolScope<'_>) -> Vec<Effect> {
        self.files.disk(scope).read_effects(&input.path).await
    }

    async fn call(&self, input: Input, context: &CallContext) -> Result<ToolOutput, String> {
        let disk = self.files.disk_for_call(context);
        let path = disk.target(&input.path).await?;
        if let Some((page, digest)) = self.page_of_long_text(disk, &path, &input, context).await? {
            self.files.record_read(context, &path, digest, page.spans).await;
            return Ok(ToolOutput::done(page.text));
        }
        let Some(bytes) = disk.read(&path).await? else {
            return Err(disk.missing("file", &path).await);
        };
        let tool = self.clone();
        let secrets = context.secrets.clone();
        let (output, digest, spans) = try_blocking(move || {
            let digest = digest(&bytes);
            let (output, spans) = tool.show(bytes, digest, input.window, &*secrets)?;
            Ok((output, digest, spans))
        })
        .await?;
        self.files.record_read(context, &path, digest, spans).await;
        Ok(output)
    }
}

impl ReadFile {
    pub fn new(files: Files) -> Self {
        Self { files, last_document: Arc::default() }
    }

    /// The page and the file's digest. `None` for a file that is read whole, as one is that is on
    /// another machine or may have unsaved changes in an editor.
    async fn page_of_long_text(
        &self,
        disk: Disk<'_>,
        path: &str,
        &Input { window, .. }: &Input,
        context: &CallContext,
    ) -> Result<Option<(Page, [u8; 32])>, String> {
        if !disk.is_local() || disk.buffers.is_some() {
            return Ok(None);
        }
        let path = path.to_owned();
        let secrets = context.secrets.clone();
        let max_characters = self.files.max_characters;
        try_blocking(move || {
            let Some(file) = local::open_large(path.as_ref()) else { return Ok(None) };
            let excerpt = Excerpt::of(file, window.first_line());
            let excerpt = excerpt.map_err(|why| format!("Cannot read {path}: {why}."))?;
            let page = |it: Excerpt| {
                Ok((Page::of(it.lines(), &*secrets, window, max_characters)?, it.digest))
            };
            excerpt.map(page).transpose()
        })
        .await
    }

    fn show(
        &self,
        bytes: Vec<u8>,
        digest: [u8; 32],
        window: LineWindow,
        secrets: &dyn Redact,
    ) -> Result<(ToolOutput, Vec<Span>), String> {
        let kind = kind_of(&bytes);
        let size = bytes.len();
        let unread = |why: String| match &*why {
            NO_TEXT => format!("It holds {size} bytes, and no text."),
            _ => format!("It holds {size} bytes, and no text can be read: {why}."),
        };
        let content = match kind {
            Kind::Picture => {
                let mime_type = picture_type(&bytes).map_err(unread)?.to_owned();
                let blobs = vec![Blob { mime_type, bytes }];
                return Ok((ToolOutput { blobs, ..ToolOutput::done("") }, Vec::new()));
            }
            Kind::Document => self.document(&bytes, digest).map_err(unread)?,
            Kind::Text | Kind::Binary => Arc::new(Content::of(&bytes).map_err(unread)?),
        };
        let Page { mut text, spans, is_partial } =
            Page::of(Lines::whole(&content.text), secrets, window, self.files.max_characters)?;
        let is_shown =
            |line: &str| text.lines().any(|it| it.split_once('|').is_some_and(|it| it.1 == line));
        let pictures = content.pictures.iter().filter(|(line, _)| is_shown(line));
        let blobs =
            pictures.map(|it| Blob { mime_type: "image/*".to_owned(), bytes: it.1.clone() });
        let blobs = blobs.collect();
        if kind == Kind::Document && is_partial {
            text.extend(outline(&content.text).map(|it| format!("\n[{}.]", secrets.redact(&it))));
        }
        text.extend(content.gaps.iter().map(|gap| format!("\n[Note: {gap}.]")));
        if content.is_notebook {
            text += "\n[This is a notebook. Edit a cell's text with patch, mode replace.]";
        }
        Ok((ToolOutput { blobs, ..ToolOutput::done(text) }, spans))
    }

    /// A long PDF or workbook takes seconds to read, and is asked for a page at a time.
    fn document(&self, bytes: &[u8], digest: [u8; 32]) -> Result<Arc<Content<'static>>, String> {
        let is_it = move |kept: &KeptDocument| kept.digest == digest;
        if let Some(kept) = self.last_document.blocking_lock().as_ref().filter(|it| is_it(it)) {
            return Ok(kept.content.clone());
        }
        let content = Arc::new(Content::of(bytes)?.into_owned());
        let last = self.last_document.clone();
        *last.blocking_lock() = Some(KeptDocument { digest, content: content.clone() });
        tokio::spawn(async move {
            tokio::time::sleep(KEEP_DOCUMENT_FOR).await;
            last.lock().await.take_if(|it| is_it(it));
        });
        Ok(content)
    }
}
