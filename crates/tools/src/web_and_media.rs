//! The web, browser, screen and media tools, whose code is in crates of their own.

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use hermes_app::{App, LiveConfig, RunningChats, Toolset};
use hermes_config::Config;
use hermes_media_tools::{ImageGenerate, Screen, TextToSpeech, VideoAnalyze, VisionAnalyze};
use hermes_platform::process::SearchPath;
use hermes_protocol::{CallContext, Probed, ToolOutput};
use hermes_secrets::Redactor;
use hermes_web::{Browsers, ToolHost, VisionRequest, WebExtract, WebSearch};

pub fn toolsets(app: &App) -> [Toolset; 7] {
    let host: Arc<dyn ToolHost> = Arc::new(Host {
        config: app.config.clone(),
        redactor: app.redactor.clone(),
        running_chats: app.running_chats.clone(),
    });
    let browsers = Browsers::default();
    let screen = Screen::default();
    [
        Toolset::new("web", "Search the web, and read pages and PDFs", &host, |host| async {
            vec![WebSearch::probe(host.clone()), Probed::ready(WebExtract(host))]
        }),
        Toolset::new(
            "browser",
            "Drive Chrome or Chromium, in a profile of its own",
            &(host.clone(), browsers.clone()),
            |(host, browsers)| async move { browsers.probe(host).await },
        )
        .on_shutdown(&browsers, |browsers| async move { browsers.shutdown().await }),
        Toolset::new(
            "computer_use",
            "See your screen, and click and type on it",
            &(host.clone(), screen.clone()),
            |(host, screen)| async move { vec![screen.probe(host)] },
        )
        .on_shutdown(&screen, |screen| async move { screen.release().await }),
        Toolset::new("vision", "Answer questions about a picture", &host, |host| async {
            vec![Probed::ready(VisionAnalyze(host))]
        }),
        Toolset::new(
            "video",
            "Answer questions about a video, from its frames",
            &host,
            |host| async { vec![VideoAnalyze::probe(host).await] },
        ),
        Toolset::new("image_gen", "Make a picture from a description", &host, |host| async {
            vec![ImageGenerate::probe(host)]
        }),
        Toolset::new("tts", "Turn text into speech", &host, |host| async {
            vec![TextToSpeech::probe(host).await]
        }),
    ]
}

struct Host {
    config: Arc<LiveConfig>,
    redactor: Redactor,
    running_chats: Arc<RunningChats>,
}

#[async_trait]
impl ToolHost for Host {
    fn config(&self) -> Arc<Config> {
        self.config.current()
    }

    fn home(&self) -> &Path {
        self.config.home.path()
    }

    fn redactor(&self) -> &Redactor {
        &self.redactor
    }

    async fn search_path(&self) -> &SearchPath {
        self.config.search_path().await
    }

    async fn look(&self, sight: VisionRequest, context: &CallContext) -> ToolOutput {
        self.running_chats.look_at(sight, context).await
    }
}
