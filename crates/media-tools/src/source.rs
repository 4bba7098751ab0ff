//! A picture or a video that a model names: by a path of this machine, or by a URL.

use std::path::{Path, PathBuf};

use hermes_config::expand_tilde;
use hermes_media::{MAX_FILE_BYTES, load_real_file, picture_type};
use hermes_platform::real_paths::real_path;
use hermes_protocol::{Blob, CallContext, Effect, try_blocking};
use hermes_web::{Guard, download};

pub enum Source {
    File(PathBuf),
    /// This may have any scheme. The guard refuses all but http and https.
    Url(String),
}

impl Source {
    fn of(text: &str, folder: &Path) -> Self {
        // Tool results name their pictures with this prefix.
        let text = text.trim().trim_start_matches("MEDIA:");
        match text.contains("://") || text.starts_with("data:") || text.starts_with("file:") {
            true => Self::Url(text.to_owned()),
            false => Self::File(real_path(&path_in(folder, text))),
        }
    }

    /// For a call, which may read only what the gate was told.
    pub fn judged(text: &str, context: &CallContext) -> Result<Self, String> {
        match Self::of(text, &context.folder) {
            Self::File(path) => check_judged(&path, context).map(|()| Self::File(path)),
            url => Ok(url),
        }
    }
}

/// A command in the background may have swapped a link since the gate looked.
pub fn check_judged(path: &Path, context: &CallContext) -> Result<(), String> {
    let path = path.display().to_string();
    match context.judged_paths.contains(&path) {
        true => Ok(()),
        false => Err(format!("{path} has changed while the call waited. Call again.")),
    }
}

/// Reads the picture at a path or a URL.
pub async fn load_picture(
    text: &str,
    guard: &Guard,
    context: &CallContext,
) -> Result<Blob, String> {
    let bytes = match Source::judged(text, context)? {
        Source::Url(url) => download(guard, &url, MAX_FILE_BYTES as usize).await?.bytes,
        Source::File(path) => {
            try_blocking(move || load_real_file(&path).map_err(|it| it.to_string())).await?
        }
    };
    picture(bytes).await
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
