//! The pictures, sounds and long results of chats, on their way to the cache and to the model.

use std::path::PathBuf;
use std::sync::Arc;

use derive_new::new;
use hermes_config::keys::settings as key;
use hermes_media::{Cache, CachedFile};
use hermes_protocol::{
    Block, Media, MediaId, MediaKind, Message, ModelCapabilities, Pictures, Problem, SessionId,
    ToolOutput, blocking,
};
use hermes_secrets::Redactor;

use crate::{Database, LiveConfig, Masking};

/// A longer result reaches the model as its head and its tail.
pub const RESULT_BYTES: usize = 100_000;
const HEAD_BYTES: usize = 60_000;
const TAIL_BYTES: usize = 20_000;
const PICTURES_PER_RESULT: usize = 4;
/// Providers cap the pictures in a request. The oldest leave half of this at a time, since each
/// departure voids the prompt cache.
const PICTURES_PER_REQUEST: usize = 20;

#[derive(new)]
pub struct ChatMedia {
    pub cache: Cache,
    config: Arc<LiveConfig>,
    database: Arc<Database>,
    redactor: Redactor,
}

impl ChatMedia {
    /// The file behind an id and its media type, which is always that of a picture or a sound.
    pub fn file(&self, id: &MediaId) -> Result<(PathBuf, &'static str), Problem> {
        self.cache.open(id)
    }

    /// The chat's folder in the cache. Chats on one budget share it, as branches show the same
    /// pictures.
    pub(crate) fn cache_name(&self, chat: &SessionId) -> String {
        self.database.session(chat).map_or_else(|_| chat.0.clone(), |session| session.budget_id.0)
    }

    /// A text over `limit` bytes is shortened.
    pub(crate) async fn keep_output(
        &self,
        chat: String,
        mut output: ToolOutput,
        limit: usize,
    ) -> (String, Vec<Media>) {
        self.redactor.mask(&mut output.text);
        if output.blobs.is_empty() && output.text.len() <= limit {
            return (output.text, Vec::new());
        }
        let cache = self.cache.clone();
        blocking(move || keep(&cache, &chat, output, limit)).await
    }

    pub(crate) fn shows_pictures(&self, facts: &ModelCapabilities) -> bool {
        let config = self.config.current();
        hermes_media::model_gets_pixels(
            config.get(key::IMAGE_INPUT_MODE),
            config.settings.has_vision_model,
            facts.sees_images,
        )
    }

    /// A picture that cannot be read any more is left out; the model still has its path.
    pub(crate) async fn pixels_for(&self, messages: &[Message]) -> Pictures {
        let mut pictures: Vec<Media> = messages.iter().flat_map(pictures_in).cloned().collect();
        let excess = pictures.len().saturating_sub(PICTURES_PER_REQUEST);
        pictures.drain(..excess.next_multiple_of(PICTURES_PER_REQUEST / 2));
        if pictures.is_empty() {
            return Pictures::new();
        }
        let cache = self.cache.clone();
        let target = self.config.current().get(key::EMBED_TARGET_BYTES);
        let pixels =
            move |media: Media| Some((media.id.clone(), cache.pixels(&media, target).ok()?));
        blocking(move || pictures.into_iter().filter_map(pixels).collect()).await
    }
}

fn pictures_in(message: &Message) -> Vec<&Media> {
    match message {
        Message::User { blocks } => blocks
            .iter()
            .filter_map(|block| if let Block::Picture(media) = block { Some(media) } else { None })
            .collect(),
        Message::Tool(result) => {
            let pictures =
                result.media.iter().filter(|it| matches!(it.kind, MediaKind::Image { .. }));
            pictures.take(PICTURES_PER_RESULT).collect()
        }
        Message::Assistant(_) | Message::Note { .. } => Vec::new(),
    }
}

fn keep(cache: &Cache, chat: &str, output: ToolOutput, limit: usize) -> (String, Vec<Media>) {
    let mut lines: Vec<String> = Some(fitted(cache, chat, output.text, limit))
        .filter(|it| !it.is_empty())
        .into_iter()
        .collect();
    let mut kept = Vec::new();
    for blob in &output.blobs {
        let kind = &blob.mime_type;
        lines.push(match cache.keep(chat, blob) {
            Ok(CachedFile::Media(media)) => {
                let line = format!("MEDIA:{}", media.path);
                kept.push(media);
                line
            }
            Ok(CachedFile::File(path)) => {
                format!(
                    "[{kind} data that is no readable picture or sound, saved as {}]",
                    path.display()
                )
            }
            Err(problem) => format!("[{kind} data that was not saved: {problem}]"),
        });
    }
    (lines.join("\n"), kept)
}

fn fitted(cache: &Cache, chat: &str, text: String, limit: usize) -> String {
    if text.len() <= limit {
        return text;
    }
    let head = &text[..text.floor_char_boundary(HEAD_BYTES)];
    let tail = &text[text.ceil_char_boundary(text.len() - TAIL_BYTES)..];
    let whole = match cache.keep_file(chat, "result.txt", text.as_bytes()) {
        Ok(path) => format!("The whole result is in {}", path.display()),
        Err(problem) => format!("The whole could not be saved: {problem}"),
    };
    let left_out = text.len() - head.len() - tail.len();
    format!("{head}\n\n[{left_out} bytes are left out here. {whole}]\n\n{tail}")
}
