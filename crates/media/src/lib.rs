//! Caches pictures and sounds, and reads attachments. Everything here blocks.

mod attachment;
mod audio;
mod cache;
mod file;
mod file_name;
mod panic_guard;
mod picture;
mod vision;

pub use attachment::{Document, HEAD_BYTES, Kind, MAX_CHARACTERS, Read, Reading};
pub use attachment::{kind_of, may_be_notebook, read_attachment, read_document, read_notebook};
pub use audio::sound_type;
pub use cache::{Cache, CachedFile};
pub use file::{MAX_FILE_BYTES, load_file, load_real_file, path_of_dropped};
pub use file_name::cleaned as cleaned_file_name;
pub use picture::picture_type;
pub use vision::model_gets_pixels;
