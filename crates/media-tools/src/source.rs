//! A picture or a video that a model names: by a path of this machine, or by a URL.

use std::path::{Path, PathBuf};

use hermes_config::expand_tilde;
use hermes_media::{MAX_FILE_BYTES, load_real_file, picture_type};
use hermes_protocol::{Blob, CallContext, Effect, try_blocking};
use hermes_web::{Guard, download};

pub enum Source {
    File(PathBuf),
    /// This may have any scheme. The guard refuses all but http and https.
    Url(String),
}

impl Source {
    pub fn of(text: &str, folder: &Path) -> Self {
        // Tool results name their pictures with this prefix.
        let text = text.trim().trim_start_matches("MEDIA:");
        match text.contains("://") || text.starts_with("data:") || text.starts_with("file:") {
            true => Self::Url(text.to_owned()),
            false => {
                let path = path_in(folder, text);
                // On Windows the real path has a form that ffmpeg does not take.
                Self::File(path.canonicalize().ok().filter(|_| cfg!(unix)).unwrap_or(path))
            }
        }
    }

    pub async fn picture(self, guard: &Guard, context: &CallContext) -> Result<Blob, String> {
        match self {
            Self::Url(url) => {
                picture(download(guard, &url, MAX_FILE_BYTES as usize).await?.bytes).await
            }
            // A command in the background may have swapped a link since the gate looked.
            Self::File(path) if !context.judged_paths.contains(&path.display().to_string()) => {
                Err(format!("{} has changed while the call waited. Call again.", path.display()))
            }
            Self::File(path) => {
                picture(
                    try_blocking(move || load_real_file(&path).map_err(|it| it.to_string()))
                        .await?,
                )
                .await
            }
        }
    }
}

pub async fn picture(bytes: Vec<u8>) -> Result<Blob, String> {
    try_blocking(move || match picture_type(&bytes) {
        Ok(mime_type) => Ok(Blob { mime_type: mime_type.to_owned(), bytes }),
        Err(why) => Err(format!("It cannot be used as a picture: {why}.")),
    })
    .await
}

pub fn path_in(folder: &Path, text: &str) -> PathBuf {
    folder.join(expand_tilde(text))
}

/// The effects of reading these paths or URLs.
pub fn read_effects<'a>(texts: impl IntoIterator<Item = &'a String>, folder: &Path) -> Vec<Effect> {
    let effect = |text: &String| match Source::of(text, folder) {
        Source::File(path) => {
            Effect::Reads { paths: vec![path.display().to_string()], is_local: true }
        }
        Source::Url(address) => Effect::Browses { addresses: vec![address] },
    };
    texts.into_iter().map(effect).collect()
}
