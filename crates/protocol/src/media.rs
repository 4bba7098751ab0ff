use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{AttachmentId, MediaId, Problem};

/// A picture or a sound in the cache. It stays at full quality until its chat is deleted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Media {
    /// The window is served the file by this id, never by a path.
    pub id: MediaId,
    pub kind: MediaKind,
    pub path: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum MediaKind {
    Image { width: u32, height: u32 },
    Audio,
}

/// Bytes from a server, with the type that it claims for them.
#[derive(Debug, Clone, PartialEq)]
pub struct Blob {
    pub mime_type: String,
    pub bytes: Vec<u8>,
}

/// A picture as a model gets it: PNG or JPEG, scaled down.
#[derive(Debug, Clone, PartialEq)]
pub struct EncodedImage {
    pub mime_type: &'static str,
    pub base64: String,
}

/// The pictures that a request includes. For any other picture the model gets only the path.
pub type Pictures = HashMap<MediaId, EncodedImage>;

/// A file or a resource that is part of a user's message.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Attachment {
    pub name: String,
    /// Where tools can find it: a path, or a resource's URI.
    pub location: String,
    pub content: AttachmentContent,
    pub warnings: Vec<Problem>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum AttachmentContent {
    Text {
        text: String,
    },
    Picture {
        media: Media,
    },
    /// Nothing could be read from it, so the model gets its location alone.
    Unread,
}

/// An attachment that waits in the composer.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct StagedAttachment {
    pub id: AttachmentId,
    pub name: String,
    /// A small `data:` address, for a picture.
    pub thumbnail: Option<String>,
    /// An estimate of what its text adds to each request.
    pub tokens: u64,
    pub warnings: Vec<Problem>,
}

/// `agent.image_input_mode`
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ImageInputMode {
    #[default]
    Auto,
    Native,
    Text,
}
