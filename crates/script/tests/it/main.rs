mod limits;
mod values;

use std::time::Duration;

use hermes_script::{Call, Failure, Limits, Script, Step};

const LIMITS: Limits = Limits { time: Duration::from_secs(60), calls: 50 };

struct Run {
    ending: Result<(), Failure>,
    output: String,
    calls: Vec<Call>,
}

/// `echo` answers with its argument `text`, and any other tool fails.
async fn run(code: &str, limits: Limits) -> Run {
    let mut script = Script::start(code.to_owned(), vec!["echo".to_owned()], limits);
    let mut calls = Vec::new();
    loop {
        let new = match script.next().await {
            Step::Waiting(new) => new,
            Step::Ended(ending) => return Run { ending, output: script.output(), calls },
        };
        for call in &new {
            let arguments: serde_json::Value = serde_json::from_str(&call.arguments).unwrap();
            let text = arguments["text"].as_str().unwrap_or_default().to_owned();
            script
                .answer(call.number, if call.name == "echo" { Ok(text) } else { Err("no".into()) });
        }
        calls.extend(new);
    }
}
