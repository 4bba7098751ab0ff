//! One prompt of the editor, from its content to the end of its turn.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use hermes_app::{App, Masking};
use hermes_protocol::{
    ChatEvent, ChatTarget, Ending, Event, Problem, SendResult, SessionId, SlashCommand, shortened,
    slash_command,
};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::editor::Editor;
use crate::updates::{Updates, chunk};
use crate::{plain, questions};

const TITLE_CHARACTERS: usize = 60;

/// The others move to another chat or outlast the prompt, which an editor cannot follow.
pub fn is_for_editors(command: SlashCommand) -> bool {
    use SlashCommand::*;
    !matches!(command, New | Clear | Branch | Background | Steer | Help | Verbose)
}

/// Returns why the turn has stopped.
pub async fn run(
    editor: &Editor,
    id: &SessionId,
    content: Value,
    cancel: CancellationToken,
) -> Result<&'static str, Problem> {
    let app = &editor.app;
    let mut blocks = content.as_array().into_iter().flatten();
    let start = blocks.find_map(|block| block["text"].as_str()).unwrap_or_default();
    if cancel.run_until_cancelled(app.servers.ready_for(start)).await.is_none() {
        return Ok("cancelled");
    }
    let mut events = app.subscribe();
    match send(app, id, &content).await? {
        Some(SendResult::Started { .. }) => {}
        Some(SendResult::Queued) => return Ok("end_turn"),
        other => return Ok(report(editor, id, other)),
    }
    let mut updates = Updates::new(&app.database.session(id)?);
    let (mut asking, mut is_stopping) = (FuturesUnordered::new(), false);
    let ending = loop {
        let event = tokio::select! {
            event = events.recv() => event,
            Some(()) = asking.next() => continue,
            () = cancel.cancelled(), if !is_stopping => {
                is_stopping = true;
                app.turns.stop(id);
                continue;
            }
        };
        let event = match event {
            Some(Event::Chat { session, event, .. }) if session == *id => *event,
            Some(_) => continue,
            None => break Ending::Stopped,
        };
        match event {
            ChatEvent::Ended { ending, .. } => break ending,
            ChatEvent::Text { text } => editor.tell(id, chunk("agent_message_chunk", &text)),
            ChatEvent::Reasoning { text } => editor.tell(id, chunk("agent_thought_chunk", &text)),
            ChatEvent::Notice { problem } => {
                editor.say(id, &plain(&hermes_wording::warning("", &problem)))
            }
            ChatEvent::Asked { ask } if app.approvals.is_open(ask.id) => {
                let call = updates.of_question(&ask.question);
                asking.push(questions::ask(editor, id, ask, call));
            }
            other => updates.of_event(&other).into_iter().for_each(|it| editor.tell(id, it)),
        }
    };
    match ending {
        _ if is_stopping => Ok("cancelled"),
        Ending::Complete => Ok("end_turn"),
        Ending::Truncated => Ok("max_tokens"),
        Ending::Stopped => Ok("cancelled"),
        Ending::Failed { problem: Problem::IterationLimit { .. } } => Ok("max_turn_requests"),
        Ending::Failed { problem } => Err(app.redactor.masked_problem(problem)),
    }
}

/// `None` for a command that is not for editors.
async fn send(app: &App, id: &SessionId, content: &Value) -> Result<Option<SendResult>, Problem> {
    let (mut text, mut files) = (String::new(), Vec::new());
    for block in content.as_array().into_iter().flatten() {
        let part = |value: &Value, key: &str| value[key].as_str().unwrap_or_default().to_owned();
        let decoded =
            |value: &Value, key: &str| STANDARD.decode(part(value, key)).unwrap_or_default();
        let resource = &block["resource"];
        let uri = part(resource, "uri");
        let name = uri
            .split('#')
            .next()
            .and_then(|it| it.rsplit('/').next())
            .unwrap_or_default()
            .to_owned();
        match block["type"].as_str() {
            Some("text") => text += &part(block, "text"),
            Some("resource_link") => {
                text += &format!("[{}]({})", part(block, "name"), part(block, "uri"))
            }
            Some("resource") => {
                text += &format!("[{name}]({uri})");
                let bytes =
                    resource["text"].as_str().map_or_else(|| decoded(resource, "blob"), Into::into);
                files.push((name, bytes));
            }
            _ => files.push((format!("pasted-{}", files.len() + 1), decoded(block, "data"))),
        }
    }
    if slash_command(&text).is_some_and(|(info, _)| !is_for_editors(info.command)) {
        return Ok(None);
    }
    let sending = async {
        for (name, bytes) in files {
            app.attachments.attach_bytes(Some(id), name, bytes).await?;
        }
        app.send(ChatTarget::Existing { session: id.clone() }, &text).await
    };
    // The editor still has the files, and sends them again with its next try.
    let sent = sending.await.inspect_err(|_| {
        app.attachments
            .list(Some(id))
            .iter()
            .for_each(|it| app.attachments.detach(Some(id), it.id));
    })?;
    if matches!(sent, SendResult::Started { .. }) && app.database.session(id)?.title.is_empty() {
        app.redactor.mask(&mut text);
        let first = text.lines().find(|it| !it.trim().is_empty()).unwrap_or("Attachment");
        app.chats.rename(id, &shortened(first, TITLE_CHARACTERS))?;
    }
    Ok(Some(sent))
}

/// Shows the result of a command that started no turn.
fn report(editor: &Editor, id: &SessionId, sent: Option<SendResult>) -> &'static str {
    let words = match &sent {
        None => "That command works only in Hermes' own window and terminal.".to_owned(),
        Some(SendResult::NeedsArguments { prompt }) => {
            let names =
                prompt.fields.iter().filter(|it| it.required).map(|it| format!("{}=…", it.name));
            format!("{} needs {}", prompt.command, names.collect::<Vec<_>>().join(" "))
        }
        Some(sent) => format!("````\n{}\n````", plain(&hermes_wording::results::describe(sent))),
    };
    if let Some(SendResult::Mode { options }) = sent {
        editor.tell(
            id,
            json!({"sessionUpdate": "current_mode_update", "currentModeId": options.mode}),
        );
    }
    editor.say(id, &words);
    "end_turn"
}
