//! The files of each chat, under `<home>/cache/media/<chat>/`.
//!
//! Only pictures and sounds lie directly in a chat's folder, and an id cannot name anything
//! deeper, so nothing in `files/` or `scaled/` is ever served.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use hermes_platform::fs::{Access, create_private_folder, write_atomic};
use hermes_protocol::{Blob, EncodedImage, LogError, Media, MediaId, MediaKind, Problem};
use sha2::{Digest, Sha256};

use crate::picture::{self, MODEL_SIDE, Picture, PictureError};
use crate::{audio, file_name, panic_guard};

const HASH_BYTES: usize = 12;

/// Owner-only files, named by the hash of their content.
#[derive(Debug, Clone)]
pub struct Cache {
    root: PathBuf,
}

#[derive(Debug, Clone, PartialEq)]
pub enum CachedFile {
    Media(Media),
    /// Tools can read this file, but it is never served to the window.
    File(PathBuf),
}

impl Cache {
    pub fn new(home: &Path) -> Self {
        let root = home.join("cache").join("media");
        // The paths go to servers, which run in other folders.
        Self { root: std::path::absolute(&root).unwrap_or(root) }
    }

    /// Saves the bytes unchanged. They decide whether it is [`Media`], not the claimed type.
    pub fn keep(&self, chat: &str, blob: &Blob) -> Result<CachedFile, Problem> {
        let Some((kind, extension)) = recognize(&blob.bytes) else {
            let name = format!("file.{}", file_name::extension_of(blob));
            return self.keep_file(chat, &name, &blob.bytes).map(CachedFile::File);
        };
        let name = format!("{}.{extension}", hash(&blob.bytes));
        let path = self.folder(chat)?.join(&name);
        save(&path, &blob.bytes)?;
        let id = MediaId(format!("{chat}/{name}"));
        Ok(CachedFile::Media(Media { id, kind, path: path.display().to_string() }))
    }

    /// Saves a file for tools to read. `name` may be anything.
    pub fn keep_file(&self, chat: &str, name: &str, bytes: &[u8]) -> Result<PathBuf, Problem> {
        let name = format!("{}-{}", hash(bytes), file_name::cleaned(name));
        let path = self.folder(chat)?.join("files").join(name);
        save(&path, bytes)?;
        Ok(path)
    }

    /// The path and MIME type of a cached picture or sound. `id` may be anything.
    pub fn open(&self, id: &MediaId) -> Result<(PathBuf, &'static str), Problem> {
        self.find(id).ok_or(Problem::MediaMissing)
    }

    /// The picture for a model, in at most `target_bytes` before base64.
    ///
    /// The result is saved, so a chat's requests keep their bytes even after an update.
    pub fn pixels(&self, media: &Media, target_bytes: usize) -> Result<EncodedImage, Problem> {
        let (path, _) = self.open(&media.id)?;
        let hash = path.file_stem().unwrap_or_default().display();
        let scaled = path.with_file_name("scaled").join(format!("{hash}-{target_bytes}"));
        if let Ok(saved) = fs::read(&scaled)
            && picture::format_of(&saved).is_some()
        {
            return Ok(picture::pixels(&saved));
        }
        let unreadable =
            |detail| Problem::FileUnreadable { path: path.display().to_string(), detail };
        let original = fs::read(&path).map_err(|error| unreadable(error.to_string()))?;
        let encoded =
            panic_guard::run(|| Picture::decode(&original)?.encode(MODEL_SIDE, target_bytes))
                .unwrap_or(Err(PictureError::Damaged))
                .map_err(|error| unreadable(error.to_string()))?;
        // A failure costs only time, because the same picture always encodes to the same bytes.
        save(&scaled, &encoded).log_error("cache a scaled picture");
        Ok(picture::pixels(&encoded))
    }

    pub fn delete(&self, chat: &str) -> Result<(), Problem> {
        let folder = self.folder(chat)?;
        match fs::remove_dir_all(&folder) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(Problem::unwritable(&folder, &error))
            }
            _ => Ok(()),
        }
    }

    fn folder(&self, chat: &str) -> Result<PathBuf, Problem> {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
        if chat.is_empty() || !chat.bytes().all(is_plain) {
            return Err(Problem::ChatUnknown { id: chat.to_owned() });
        }
        Ok(self.root.join(chat))
    }

    fn find(&self, id: &MediaId) -> Option<(PathBuf, &'static str)> {
        let (chat, name) = id.0.split_once('/')?;
        let (hash, extension) = name.split_once('.')?;
        let is_ours = hash.len() == HASH_BYTES * 2
            && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
            && extension.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let folder = self.folder(chat).ok().filter(|_| is_ours)?;
        let path = folder.join(name);
        // A tool can write here, so a link or other content may have taken the file's place.
        if !fs::symlink_metadata(&folder).ok()?.is_dir()
            || !fs::symlink_metadata(&path).ok()?.is_file()
        {
            return None;
        }
        let mut head = Vec::new();
        File::open(&path).ok()?.take(audio::HEAD_BYTES as u64).read_to_end(&mut head).ok()?;
        let (true_extension, mime_type) = picture::format_of(&head)
            .map(|format| (format.extensions_str()[0], format.to_mime_type()))
            .or_else(|| audio::format_of(&head))?;
        (extension == true_extension).then_some((path, mime_type))
    }
}

fn recognize(bytes: &[u8]) -> Option<(MediaKind, &'static str)> {
    if picture::format_of(bytes).is_none() {
        return audio::format_of(bytes).map(|(extension, _)| (MediaKind::Audio, extension));
    }
    let picture = panic_guard::run(|| Picture::decode(bytes))?.ok()?;
    let (width, height) = picture.size();
    Some((MediaKind::Image { width, height }, picture.format.extensions_str()[0]))
}

fn hash(bytes: &[u8]) -> String {
    Sha256::digest(bytes)[..HASH_BYTES].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Writes an owner-only file atomically, unless it is there already.
fn save(path: &Path, bytes: &[u8]) -> Result<(), Problem> {
    // Windows cannot replace a file that the window is playing.
    let is_there = fs::symlink_metadata(path).is_ok_and(|found| found.is_file())
        && fs::read(path).is_ok_and(|found| found == bytes);
    if is_there {
        return Ok(());
    }
    let write = || {
        let folder = path.parent().ok_or(io::ErrorKind::NotFound)?;
        create_private_folder(folder)?;
        write_atomic(path, bytes, Access::OwnerOnly)
    };
    write().map_err(|error| Problem::unwritable(path, &error))
}
