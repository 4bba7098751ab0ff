//! `video_analyze`: frames from across a video, laid out on a few sheets.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use hermes_protocol::{
    Blob, CallContext, Effect, Need, Probed, Progress, Tool, ToolOutput, ToolScope,
};
use hermes_web::{Guard, ToolHost, VisionRequest, download};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::program::ScratchFolder;
use crate::source::{Source, read_effects};

const TIMEOUT: Duration = Duration::from_secs(300);
const MAX_DOWNLOAD_BYTES: usize = 200 << 20;
/// This makes four sheets of four frames, since a model gets at most four pictures from a result.
const MAX_FRAMES: usize = 16;
const FRAMES_PER_SHEET: usize = 4;
const FRAMES_PER_SECOND: f64 = 2.0;
/// A playlist is not among these: it would have ffmpeg open any file or URL that it names.
const CONTAINERS: &str = "mov,mp4,matroska,webm,avi,mpegts,mpeg,flv,ogg,asf,gif";
const FIT: &str =
    "scale=iw*sar:ih,scale='min(768,iw)':'min(768,ih)':force_original_aspect_ratio=decrease";

pub struct VideoAnalyze {
    tool_host: Arc<dyn ToolHost>,
    ffmpeg: PathBuf,
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// A file's URL or path
    video_url: String,
    question: String,
    /// Seconds
    start: Option<f64>,
    /// Seconds
    end: Option<f64>,
}

impl Tool for VideoAnalyze {
    type Input = Input;
    const NAME: &str = "video_analyze";
    const DESCRIPTION: &str = "Look at up to 16 frames of a video.";

    async fn effects(&self, input: &Input, scope: ToolScope<'_>) -> Vec<Effect> {
        read_effects([&input.video_url], scope.folder)
    }

    async fn call(&self, input: Input, context: &CallContext) -> Result<ToolOutput, String> {
        let sheets = context.within(TIMEOUT, self.sheets(&input, context)).await;
        Ok(VisionRequest::analyze_output(sheets, input.question, &*self.tool_host, context).await)
    }
}

impl VideoAnalyze {
    pub async fn probe(tool_host: Arc<dyn ToolHost>) -> Probed {
        match tool_host.find_program(&["ffmpeg"]).await {
            Some(ffmpeg) => Probed::ready(Self { tool_host, ffmpeg }),
            None => Probed::lacking(Self::NAME, Need::one_of(&[], &["ffmpeg"])),
        }
    }

    async fn sheets(&self, input: &Input, context: &CallContext) -> Result<ToolOutput, String> {
        let scratch = ScratchFolder::new(self.tool_host.search_path().await)?;
        let file = self.file_of(Source::judged(&input.video_url, context)?, &scratch).await?;
        let file = format!("file:{}", file.display());
        let input_args =
            ["-protocol_whitelist", "file", "-format_whitelist", CONTAINERS, "-i", &file];
        let length = self.length(&scratch, &input_args).await?;
        let start = input.start.unwrap_or(0.0).max(0.0);
        let end = input.end.unwrap_or(length).min(length);
        if start >= end {
            return Err(format!(
                "Nothing lies between `start` and `end`; the video has {length:.1} s."
            ));
        }

        let count = (((end - start) * FRAMES_PER_SECOND) as usize).clamp(1, MAX_FRAMES);
        let mut times = Vec::new();
        for index in 0..count {
            let done = index as f64;
            let total = Some(count as f64);
            context.caller.progress(Progress { done, total, message: String::new() });
            let time = start + (end - start) * done / count as f64;
            let at = format!("{time:.3}");
            let name = format!("{}.png", times.len());
            let output = ["-map", "0:V:0", "-frames:v", "1", "-vf", FIT, &name];
            let args = [&["-ss", &at][..], &input_args, &output].concat();
            scratch.run(&self.ffmpeg, &args, "").await?;
            // The sound may go on after the last frame.
            if scratch.folder().join(name).exists() {
                times.push(format!("{time:.1}"));
            }
        }
        if times.is_empty() {
            return Err("ffmpeg found no frame in it.".to_owned());
        }
        let tile = ["-i", "%d.png", "-vf", "tile=2x2:padding=8", "-q:v", "3", "sheet%d.jpg"];
        let tiled = scratch.run(&self.ffmpeg, &tile, "").await?;
        let mut blobs = Vec::new();
        let mut lines = Vec::new();
        for (number, times) in (1..).zip(times.chunks(FRAMES_PER_SHEET)) {
            let bytes = scratch.read(&format!("sheet{number}.jpg")).await;
            let bytes = bytes.ok_or_else(|| format!("ffmpeg failed: {}", tiled.last_log_line()))?;
            blobs.push(Blob { mime_type: "image/jpeg".to_owned(), bytes });
            lines.push(format!("Sheet {number}: at {} s", times.join(", ")));
        }
        let caption = format!(
            "Frames of a video of {length:.1} s, without its sound. Each sheet reads left to \
             right, then down.\n{}",
            lines.join("\n")
        );
        Ok(ToolOutput { blobs, ..ToolOutput::done(caption) })
    }

    /// ffmpeg never gets a URL, which it would fetch past the guard.
    async fn file_of(&self, source: Source, scratch: &ScratchFolder) -> Result<PathBuf, String> {
        let failed = |path: &Path, error| format!("{} could not be used: {error}.", path.display());
        match source {
            Source::Url(url) => {
                let video =
                    download(&Guard::of(&*self.tool_host), &url, MAX_DOWNLOAD_BYTES).await?;
                let path = scratch.folder().join("video");
                tokio::fs::write(&path, video.bytes).await.map_err(|it| failed(&path, it))?;
                Ok(path)
            }
            Source::File(path) => match tokio::fs::metadata(&path).await {
                Ok(found) if found.is_file() => Ok(path),
                Ok(_) => Err(format!("{} is not a file.", path.display())),
                Err(error) => Err(failed(&path, error)),
            },
        }
    }

    /// The video's length in seconds.
    async fn length(&self, scratch: &ScratchFolder, input: &[&str]) -> Result<f64, String> {
        let about = scratch.run(&self.ffmpeg, input, "").await?;
        if !about.log.contains(": Video: ") {
            return Err("It is no video that can be read here. MP4, MOV, WebM, MKV, AVI, MPEG, \
                FLV, Ogg, WMV and GIF can; a playlist or a video site's page cannot."
                .to_owned());
        }
        if let Some(length) = clock_after("\n  Duration: ", &about.log) {
            return Ok(length);
        }
        // A browser's recordings do not state their length.
        let through = ["-map", "0:V:0", "-c", "copy", "-f", "null", "-"];
        let read = scratch.run(&self.ffmpeg, &[input, &through].concat(), "").await?;
        clock_after(" time=", &read.log)
            .ok_or_else(|| format!("ffmpeg failed: {}", read.last_log_line()))
    }
}

/// The `01:02:03.45` after the last `mark`, in seconds.
fn clock_after(mark: &str, log: &str) -> Option<f64> {
    let clock = log.rsplit_once(mark)?.1.split([',', ' ']).next()?;
    clock.split(':').try_fold(0.0, |sum, part| Some(sum * 60.0 + part.parse::<f64>().ok()?))
}
