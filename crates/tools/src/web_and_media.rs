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

pub async fn web(app: App) -> Vec<Probed> {
    vec![WebSearch::probe(host(&app)), Probed::ready(WebExtract(host(&app)))]
}

pub async fn vision(app: App) -> Vec<Probed> {
    vec![Probed::ready(VisionAnalyze(host(&app)))]
}

pub async fn video(app: App) -> Vec<Probed> {
    vec![VideoAnalyze::probe(host(&app)).await]
}

pub async fn image(app: App) -> Vec<Probed> {
    vec![ImageGenerate::probe(host(&app))]
}

pub async fn speech(app: App) -> Vec<Probed> {
    vec![TextToSpeech::probe(host(&app)).await]
}

/// The browsers outlast each probe, and are closed when the program ends.
pub fn browser(name: &'static str, description: &'static str) -> Toolset {
    let browsers = Browsers::default();
    let to_close = browsers.clone();
    let probe = move |app| {
        let browsers = browsers.clone();
        async move { browsers.probe(host(&app)).await }
    };
    Toolset::new(name, description, probe).on_shutdown(move || {
        let browsers = to_close.clone();
        async move { browsers.shutdown().await }
    })
}

/// What was changed of the keyboard for typing is put back when the program ends.
pub fn screen(name: &'static str, description: &'static str) -> Toolset {
    let screen = Screen::default();
    let to_release = screen.clone();
    let probe = move |app| std::future::ready(vec![screen.probe(host(&app))]);
    Toolset::new(name, description, probe).on_shutdown(move || {
        let screen = to_release.clone();
        async move { screen.release().await }
    })
}

fn host(app: &App) -> Arc<dyn ToolHost> {
    Arc::new(Host {
        config: app.config.clone(),
        redactor: app.redactor.clone(),
        running_chats: app.running_chats.clone(),
    })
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
