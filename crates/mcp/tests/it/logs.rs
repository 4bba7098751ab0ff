use std::fs;
use std::sync::Arc;

use hermes_protocol::{LogSource, MASK, NoSecrets, Problem};
use serde_json::json;

use crate::fixture::{Fixture, until};

const ENV: &str = "SERVICE_TOKEN=tok-1234567890abcdefghij\n";

#[tokio::test]
async fn a_secret_that_is_wrapped_over_lines_is_masked_on_both_pipes() {
    let fixture = Fixture::new();
    fixture.write(".env", ENV);
    let wrapped = "key: tok-12345\n67890abc\ndefghij, end\n";
    let options = json!({"stderr": wrapped, "stdoutNoise": wrapped});
    fixture.settle(json!({"s": fixture.entry("s", options)})).await;

    let masked = [format!("key: {MASK}"), MASK.to_owned(), format!("{MASK}, end")];
    for source in [LogSource::Stderr, LogSource::Stdout] {
        until(|| fixture.log("s", source).len() == 3).await;
        assert_eq!(fixture.log("s", source), masked);
    }
    let file = fs::read_to_string(fixture.folder.join("logs/server-s.log")).unwrap();
    assert!(file.contains("stderr: key: ") && file.contains("stdout: key: "), "{file}");
    assert!(!file.contains("67890abc"), "{file}");
}

#[tokio::test]
async fn a_last_line_that_ends_like_the_start_of_a_secret_still_arrives() {
    let fixture = Fixture::new();
    fixture.write(".env", ENV);
    let running = fixture.entry("running", json!({"stderr": "it said: tok-1\n"}));
    let ended = fixture.entry("ended", json!({"exit": {"code": 1, "stderr": "it said: tok-1"}}));
    fixture.settle(json!({"running": running, "ended": ended})).await;

    until(|| fixture.log("running", LogSource::Stderr) == ["it said: tok-1"]).await;
    let stderr = "it said: tok-1".to_owned();
    assert_eq!(fixture.failure("ended"), Problem::ServerExited { exit_code: Some(1), stderr });
}

#[tokio::test]
async fn a_servers_own_words_reach_its_log_but_not_the_engines() {
    let fixture = Fixture::new();
    hermes_platform::log::start(&fixture.folder, Arc::new(NoSecrets));
    let refusal = fixture.folder.join("refusal");
    let entry = fixture.entry("quoting", json!({"refuseListWhen": refusal}));
    fixture.settle(json!({"quoting": entry})).await;
    fixture.write("refusal", "");
    fixture.supervisor.refresh();
    let read = |name| fs::read_to_string(fixture.folder.join("logs").join(name)).unwrap();
    until(|| read("hermes.log").contains("quoting: The tool list could not be read again")).await;
    fixture.supervisor.restart("quoting").unwrap();
    until(|| read("hermes.log").contains("quoting: the server connected, but gave no list")).await;

    assert!(read("server-quoting.log").matches("no such method").count() >= 2);
    assert!(!read("hermes.log").contains("no such method"));
}
