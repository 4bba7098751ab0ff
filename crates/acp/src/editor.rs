//! The editor at the other end: what it is told, and the files that it has open.

use std::sync::Arc;
use std::time::Duration;

use agent_client_protocol::Client;
use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{
    ReadTextFileRequest, SessionNotification, WriteTextFileRequest,
};
use async_trait::async_trait;
use hermes_app::App;
use hermes_protocol::{EditorBuffers, LogError, SLASH_COMMANDS, Session, SessionId};
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::prompt::is_for_editors;
use crate::sessions::Sessions;
use crate::{typed, updates};

/// After this the file on disk counts.
const BUFFER_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Editor {
    pub app: App,
    pub connection: ConnectionTo<Client>,
}

/// The editor's open files.
pub struct Buffers {
    pub editor: Editor,
    pub can_write: bool,
    pub sessions: Arc<Sessions>,
}

impl Editor {
    pub fn new(app: &App, connection: ConnectionTo<Client>) -> Self {
        Self { app: app.clone(), connection }
    }

    pub fn tell(&self, session: &SessionId, update: Value) {
        typed::<SessionNotification>(json!({"sessionId": session, "update": update}))
            .and_then(|it| self.connection.send_notification(it))
            .log_error("send an update to the editor");
    }

    /// Words of Hermes' own, as a paragraph among the model's.
    pub fn say(&self, session: &SessionId, words: &str) {
        self.tell(session, updates::chunk("agent_message_chunk", &format!("\n\n{words}\n\n")));
    }

    /// Lists the slash commands, and names the servers that wait for the user's trust.
    pub fn introduce(&self, session: &Session) {
        let folder = session.options.folder.as_ref();
        let own = SLASH_COMMANDS.iter().filter(|it| is_for_editors(it.command)).map(|it| {
            let input = (!it.argument.is_empty()).then(|| json!({"hint": it.argument}));
            json!({"name": it.name[1..], "description": it.description, "input": input})
        });
        let skills = self.app.skills.commands(folder).into_iter();
        let skills =
            skills.map(|it| json!({"name": it.command[1..], "description": it.description}));
        let all: Vec<_> = own.chain(skills).collect();
        self.tell(
            &session.id,
            json!({"sessionUpdate": "available_commands_update", "availableCommands": all}),
        );
        for words in hermes_wording::projects::untrusted_servers(&self.app.projects.view(folder)) {
            self.say(&session.id, &words);
        }
    }

    /// The editor knows no sub-agent.
    fn known_id(&self, session: &SessionId) -> String {
        self.app.contexts.answering_for(session).0
    }
}

#[async_trait]
impl EditorBuffers for Buffers {
    fn is_changed_by_agent(&self, path: &str) -> bool {
        let changed = std::fs::metadata(path).and_then(|it| it.modified());
        changed.is_ok_and(|at| self.sessions.was_working(at))
    }

    async fn read(&self, session: &SessionId, path: &str) -> Option<String> {
        let request = self
            .editor
            .connection
            .send_request(ReadTextFileRequest::new(self.editor.known_id(session), path));
        Some(timeout(BUFFER_TIMEOUT, request.block_task()).await.ok()?.ok()?.content)
    }

    async fn write(&self, session: &SessionId, path: &str, text: &str) {
        if self.can_write {
            let request = WriteTextFileRequest::new(self.editor.known_id(session), path, text);
            let written =
                timeout(BUFFER_TIMEOUT, self.editor.connection.send_request(request).block_task());
            written.await.log_error("update the editor's buffer");
        }
    }
}
