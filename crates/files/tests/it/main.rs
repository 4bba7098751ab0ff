//! What the model is told of the file tools, and what the gate is told of their calls.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use hermes_files::{Files, Host};
use hermes_protocol::{
    BuiltIn, Effect, NoSecrets, Problem, Redact, SessionId, ToolScope, ToolSpec,
};
use schemars::JsonSchema;
use serde_json::json;

/// The effects do not depend on what a chat has read.
struct NothingRead;

impl Host for NothingRead {
    fn private_paths(&self, _: &Path) -> Arc<dyn Fn(&Path) -> bool + Send + Sync> {
        Arc::new(|_| false)
    }

    fn add_read(&self, _: &SessionId, _: &str, _: &[u8], _: &[Range<i64>]) -> Result<(), Problem> {
        panic!("effects change nothing")
    }

    fn read_spans(
        &self,
        _: &SessionId,
        _: &str,
        _: &[u8],
    ) -> Result<Option<Vec<Range<i64>>>, Problem> {
        Ok(Some(Vec::new()))
    }

    fn files_read(&self, _: &SessionId, _: u32) -> Result<Vec<String>, Problem> {
        Ok(Vec::new())
    }
}

fn tool(name: &str) -> Arc<dyn BuiltIn> {
    let host = Arc::new(NothingRead);
    let files = Files {
        buffers: None,
        remote: None,
        host,
        script_reads: Default::default(),
        own_texts: Default::default(),
        lock_path: "unused".into(),
        max_characters: 1000,
    };
    files.tools().into_iter().find(|it| it.name == name).unwrap().tool.unwrap()
}

#[test]
fn a_derived_schema_holds_only_what_helps_a_model() {
    #[derive(JsonSchema)]
    #[serde(untagged)]
    #[expect(dead_code)]
    enum Id {
        Number(u8),
        Text(String),
    }
    /// This is not sent.
    #[derive(JsonSchema)]
    #[expect(dead_code)]
    struct Input {
        /// Two
        /// lines
        format: Option<Id>,
    }
    let id =
        json!({"anyOf": [{"type": "integer"}, {"type": "string"}], "description": "Two lines"});
    let expected = json!({"type": "object", "properties": {"format": id}});
    assert_eq!(ToolSpec::new::<Input>("", "").input_schema, expected);

    let patch = tool("patch").spec().input_schema;
    assert_eq!(patch["required"], json!(["mode"]));
    assert_eq!(
        patch["properties"]["mode"],
        json!({"type": "string", "enum": ["replace", "patch"]})
    );
    let search = tool("search_files").spec().input_schema["properties"].take();
    assert_eq!(search["target"], json!({"type": "string", "enum": ["content", "files"]}));
    assert_eq!(search["offset"], json!({"type": "integer"}));
}

#[tokio::test]
async fn a_change_names_every_path_and_those_that_it_replaces_whole() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().canonicalize().unwrap();
    for name in ["a", "b", "c", "d", "e"] {
        std::fs::write(folder.join(name), "old\n").unwrap();
    }
    let session = SessionId("chat".into());
    let secrets: Arc<dyn Redact> = Arc::new(NoSecrets);
    let patch = "*** Update File: a\n-old\n+new\n*** Delete File: b\n*** Add File: c\n+new\n\
        *** Move File: d -> e\n*** Add File: f\n+new";
    let cases = [
        ("write_file", json!({"path": "a", "content": ""}), "a", "a"),
        ("write_file", json!({"path": "f", "content": ""}), "f", ""),
        ("patch", json!({"path": "a", "old_string": "old", "new_string": "new"}), "a", ""),
        ("patch", json!({"patch": patch}), "abcdef", "bced"),
    ];
    for (name, arguments, touched, lost) in cases {
        let scope = ToolScope { session: &session, folder: &folder, secrets: &secrets };
        let effects = tool(name).effects(arguments.as_object().unwrap(), scope).await;
        let [Effect::Writes { paths, replaced, .. }] = &effects[..] else { panic!("{effects:?}") };
        let whole = |names: &str| -> Vec<String> {
            names.chars().map(|it| folder.join(it.to_string()).display().to_string()).collect()
        };
        assert_eq!((paths, replaced), (&whole(touched), &whole(lost)), "{arguments}");
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_call_on_another_backend_stops_if_its_path_leads_elsewhere_than_the_gate_saw() {
    use hermes_config::{Config, Home};
    use hermes_platform::process::SearchPath;
    use hermes_protocol::{CallContext, CallId, Nobody};
    use hermes_terminal::Terminals;

    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().canonicalize().unwrap();
    std::fs::write(folder.join("other"), "private").unwrap();
    std::os::unix::fs::symlink("other", folder.join("link")).unwrap();
    // The tools use only scripts on a backend, and this machine's shell runs them as any other.
    let config = Config::load_with_environment(&Home::at(&folder), []).unwrap();
    let terminals = Terminals::new(&folder, Default::default());
    let terminal = terminals.under(config.terminal().unwrap(), &SearchPath::inherited()).unwrap();
    let files = Files {
        buffers: None,
        remote: Some(Arc::new(terminal)),
        host: Arc::new(NothingRead),
        script_reads: Default::default(),
        own_texts: Default::default(),
        lock_path: "unused".into(),
        max_characters: 1000,
    };
    let context = CallContext {
        id: CallId("call".into()),
        session: SessionId("chat".into()),
        judged_paths: vec![folder.join("seen").display().to_string()],
        folder,
        cancel: Default::default(),
        caller: Arc::new(Nobody),
        secrets: Arc::new(NoSecrets),
        confinement: None,
        was_approved: true,
    };
    let read_file = files.tools().remove(0).tool.unwrap();
    let output =
        read_file.call(json!({"path": "link"}).as_object().unwrap().clone(), &context).await;
    assert_eq!(output.text, "Where link leads has changed while the call waited. Call again.");
    terminals.shutdown().await;
}
