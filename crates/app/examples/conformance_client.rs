//! Lets the official conformance suite drive the engine. It plays the user: it adds the server,
//! follows sign-in links, calls the tools and submits forms. `scripts/conformance-client` runs it.

use std::env;

use hermes_app::{App, Home, Options};
use hermes_protocol::*;
use serde_json::{Value, json};

const SERVER: &str = "suite";
/// A person gives up too, when each sign-in only leads to another.
const SIGN_INS: usize = 3;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    // In Hermes' own home, each text argument could name a guarded file, and would ask.
    let (home, work) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let (attendance, folder) = (Attendance::Attended, work.path().to_owned());
    let app = App::open(Options {
        home: Home::at(home.path()),
        attendance,
        folder,
        toolsets: hermes_tools::toolsets,
    });
    let context = env::var("MCP_CONFORMANCE_CONTEXT").unwrap_or_default();
    let context: Value = serde_json::from_str(&context).unwrap_or_default();
    let text = entry(&env::args().next_back().unwrap_or_default(), &context).to_string();
    app.servers.save(&ServerInput::Text { text, name: SERVER.into(), ask_writes: false }, None)?;
    tokio::spawn(submit_forms(app.clone()));
    app.servers.start(SERVER)?;
    let result = exercise(&app, &context).await;
    app.shutdown().await;
    result
}

fn entry(url: &str, context: &Value) -> Value {
    let mut oauth =
        json!({"client_metadata_url": "https://conformance-test.local/client-metadata.json"});
    for key in ["client_id", "client_secret"].into_iter().filter(|key| context[key].is_string()) {
        oauth[key] = context[key].clone();
    }
    // The stateless scenarios count an opening `initialize` as a failure.
    let is_stateless =
        env::var("MCP_CONFORMANCE_PROTOCOL_VERSION").is_ok_and(|it| it.as_str() >= "2026");
    let protocol = if is_stateless { "stateless" } else { "auto" };
    json!({"url": url, "oauth": oauth, "protocol": protocol, "roots": true, "timeout": 20})
}

async fn exercise(app: &App, context: &Value) -> Result<(), Box<dyn std::error::Error>> {
    for _ in 0..SIGN_INS {
        if use_server(app, context).await? {
            return Ok(());
        }
        let attempt = app.sign_ins.begin(SERVER).await?;
        let (_, signed_in) =
            tokio::join!(reqwest::get(attempt.link().url), app.sign_ins.finish(SERVER, &attempt));
        signed_in?;
    }
    use_server(app, context).await?.then_some(()).ok_or("the server still wants a sign-in".into())
}

/// `false` if the server wants a sign-in first.
async fn use_server(app: &App, context: &Value) -> Result<bool, Problem> {
    app.servers.settled().await;
    let view = || app.servers.list().servers.remove(0);
    match view().status {
        ServerStatus::NeedsAuthorization => return Ok(false),
        ServerStatus::Failed { problem } | ServerStatus::Reconnecting { problem, .. } => {
            return Err(problem);
        }
        _ => {}
    }
    let mut calls: Vec<(String, ToolInput)> = Vec::new();
    for call in context["toolCalls"].as_array().into_iter().flatten() {
        let name = call["name"].as_str().unwrap_or_default().to_owned();
        calls.push((name, ToolInput::Json { text: call["arguments"].to_string() }));
    }
    if calls.is_empty() {
        for tool in view().tools.into_iter().filter(|tool| !tool.utility) {
            let values = examples(&app.inspector.tool_detail(&tool_ref(tool.name.clone()))?.fields);
            calls.push((tool.name, ToolInput::Form { values }));
        }
    }
    for (name, input) in calls {
        println!("{}", app.inspector.call_tool(tool_ref(name), input).await?.text);
        if view().sign_in == SignIn::Needed {
            return Ok(false);
        }
    }
    if view().has_resources {
        for resource in app.inspector.resources(SERVER, None).await.unwrap_or_default() {
            let text = json!({"uri": resource.uri}).to_string();
            app.inspector
                .call_tool(tool_ref("read_resource".into()), ToolInput::Json { text })
                .await?;
        }
    }
    for prompt in app.servers.prompts(app.config.default_options().folder.as_ref()).await {
        let text =
            json!({"name": prompt.command.split_once(':').map(|(_, name)| name)}).to_string();
        app.inspector.call_tool(tool_ref("get_prompt".into()), ToolInput::Json { text }).await?;
    }
    Ok(true)
}

fn tool_ref(name: String) -> ToolRef {
    ToolRef { server: SERVER.into(), name }
}

/// A value for each field that needs one and has no default.
fn examples(fields: &[Field]) -> FieldValues {
    let example = |field: &Field| match &field.kind {
        FieldKind::Flag => FieldValue::Flag(true),
        FieldKind::One { options } => FieldValue::Text(options[0].value.clone()),
        FieldKind::Several { .. } => FieldValue::Several(Vec::new()),
        FieldKind::Json => FieldValue::Text("{}".into()),
        FieldKind::Text { .. } | FieldKind::Number { .. } => FieldValue::Text("2".into()),
    };
    let open = fields.iter().filter(|field| field.required && field.default.is_none());
    open.map(|field| (field.name.clone(), example(field))).collect()
}

async fn submit_forms(app: App) -> Result<(), Problem> {
    let mut events = app.subscribe();
    while let Some(event) = events.recv().await {
        if let Event::Chat { event, .. } = event
            && let ChatEvent::Asked { ask: Ask { id, question: Question::Form { fields, .. }, .. } } =
                *event
        {
            app.approvals.answer(id, Answer::Submit { values: examples(&fields) })?;
        }
    }
    Ok(())
}
