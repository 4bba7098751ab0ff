//! A call reaches only the files that the gate was told of.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use hermes_config::{Config, Home};
use hermes_media_tools::{TextToSpeech, VideoAnalyze, VisionAnalyze};
use hermes_platform::process::SearchPath;
use hermes_protocol::{CallContext, CallId, Effect, Nobody, Probed, SessionId, ToolOutput};
use hermes_secrets::Redactor;
use hermes_web::{ToolHost, VisionRequest};
use serde_json::json;

struct Host {
    home: PathBuf,
    redactor: Redactor,
    path: SearchPath,
}

#[async_trait]
impl ToolHost for Host {
    fn config(&self) -> Arc<Config> {
        Arc::new(Config::load_with_environment(&Home::at(&self.home), []).unwrap())
    }

    fn home(&self) -> &Path {
        &self.home
    }

    fn redactor(&self) -> &Redactor {
        &self.redactor
    }

    async fn search_path(&self) -> &SearchPath {
        &self.path
    }

    async fn look(&self, _: VisionRequest, _: &CallContext) -> ToolOutput {
        panic!("nothing may be shown to a model")
    }
}

#[tokio::test]
async fn a_link_that_is_swapped_while_a_call_waits_is_not_followed() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().canonicalize().unwrap();
    for name in ["seen", "other"] {
        fs::create_dir(folder.join(name)).unwrap();
        fs::write(folder.join(name).join("a.wav"), "kept").unwrap();
    }
    let point_link_at = |name: &str| {
        symlink(name, folder.join("next")).unwrap();
        fs::rename(folder.join("next"), folder.join("link")).unwrap();
    };
    let home = folder.clone();
    let host =
        Arc::new(Host { home, redactor: Redactor::default(), path: SearchPath::inherited() });
    let file = "link/a.wav";
    let cases = [
        (Probed::ready(VisionAnalyze(host.clone())), json!({"image_url": file, "question": "?"})),
        (VideoAnalyze::probe(host.clone()).await, json!({"video_url": file, "question": "?"})),
        (TextToSpeech::probe(host.clone()).await, json!({"text": "Hello", "output_path": file})),
    ];
    for (Probed { name, tool }, arguments) in cases {
        let tool = tool.unwrap_or_else(|need| panic!("{name} {need}"));
        let arguments = arguments.as_object().unwrap().clone();
        let mut context = CallContext {
            id: CallId("call".into()),
            session: SessionId("chat".into()),
            folder: folder.clone(),
            cancel: Default::default(),
            caller: Arc::new(Nobody),
            secrets: Arc::new(Redactor::default()),
            confinement: None,
            was_approved: true,
            judged_paths: Vec::new(),
        };
        point_link_at("seen");
        let effects = tool.effects(&arguments, context.scope()).await;
        let [Effect::Reads { paths, .. } | Effect::Writes { paths, .. }] = &effects[..] else {
            panic!("{name}: {effects:?}")
        };
        assert_eq!(*paths, [folder.join("seen/a.wav").display().to_string()], "{name}");
        context.judged_paths = paths.clone();
        point_link_at("other");
        let text = tool.call(arguments, &context).await.text;
        assert!(text.ends_with("has changed while the call waited. Call again."), "{name}: {text}");
    }
    assert_eq!(fs::read(folder.join("other/a.wav")).unwrap(), b"kept");
}
