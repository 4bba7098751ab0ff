//! The chats that the editor has open, and the MCP servers that it brings for them.

use std::collections::HashMap;
use std::path::Path;
use std::time::SystemTime;

use agent_client_protocol::Error;
use agent_client_protocol::v1::schema::{
    self, LoadSessionRequest, McpServer, NewSessionRequest, SetSessionModeRequest,
};
use hermes_app::App;
use hermes_config::edit::servers::ask_before_writes;
use hermes_config::edit::usable_name;
use hermes_config::yaml::Value as Yaml;
use hermes_protocol::{ChatMode, ChatOptions, LogError, Message, Problem, Session, SessionId};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::editor::Editor;
use crate::failed;
use crate::updates::{self, Updates};

const MODES: [(ChatMode, &str, &str); 3] = [
    (ChatMode::Plan, "Plan", "Only reads, and ends with a plan"),
    (ChatMode::Ask, "Ask", "Each edit asks first"),
    (ChatMode::Auto, "Auto", "Edits in the project do not ask"),
];

pub struct Sessions {
    app: App,
    /// Each with the token of its latest prompt.
    open: Mutex<HashMap<SessionId, CancellationToken>>,
    created: Mutex<Vec<SessionId>>,
    /// When each prompt began, and when it ended.
    prompts: Mutex<Vec<(SystemTime, Option<SystemTime>)>>,
}

impl Sessions {
    pub fn new(app: &App) -> Self {
        Self {
            app: app.clone(),
            open: Mutex::default(),
            created: Mutex::default(),
            prompts: Mutex::default(),
        }
    }

    pub fn create(&self, request: &NewSessionRequest) -> Result<Session, Problem> {
        let session = self.app.chats.create(self.app.projects.options_in(&request.cwd))?;
        self.created.lock().push(session.id.clone());
        self.enter(&session, &request.mcp_servers).map(|()| session)
    }

    /// Tells the editor the whole chat. It goes on in its own folder, whichever the editor names.
    pub fn load(&self, request: &LoadSessionRequest, editor: &Editor) -> Result<Session, Problem> {
        let view = self.app.chats.open(&id_of(&request.session_id))?;
        let (session, mut page) = (view.session, view.page);
        self.enter(&session, &request.mcp_servers)?;
        let mut pages = vec![page.messages];
        while let Some(first) = pages[pages.len() - 1].first().filter(|_| page.has_earlier) {
            page = self.app.chats.earlier_messages(&session.id, first.id)?;
            pages.push(page.messages);
        }
        let mut updates = Updates::new(&session);
        for message in pages.iter().rev().flatten().map(|it| &it.message) {
            let said = match message {
                Message::User { .. } => Some("user_message_chunk"),
                Message::Assistant(_) => Some("agent_message_chunk"),
                _ => None,
            };
            let said = said.map(|kind| (kind, message.text())).filter(|it| !it.1.is_empty());
            let said = said.map(|(kind, text)| updates::chunk(kind, &text));
            said.into_iter()
                .chain(updates.of_saved(message))
                .for_each(|it| editor.tell(&session.id, it));
        }
        editor.introduce(&session);
        Ok(session)
    }

    pub fn state(&self, session: &Session) -> Value {
        let mode = |(mode, name, about): (ChatMode, _, _)| json!({"id": mode, "name": name, "description": about});
        let modes =
            json!({"currentModeId": session.options.mode, "availableModes": MODES.map(mode)});
        json!({"sessionId": session.id, "modes": modes})
    }

    pub fn set_mode(&self, request: &SetSessionModeRequest) -> Result<(), Error> {
        let mode = ChatMode::named(&request.mode_id.0).ok_or_else(Error::invalid_params)?;
        let id = id_of(&request.session_id);
        let saved = self.app.database.session(&id).map_err(|it| failed(&it))?.options;
        let changed = self.app.chats.set_options(Some(&id), ChatOptions { mode, ..saved });
        changed.map(drop).map_err(|it| failed(&it))
    }

    pub fn begin_prompt(
        &self,
        id: &schema::SessionId,
    ) -> Result<(SessionId, CancellationToken), Problem> {
        let (id, mut open) = (id_of(id), self.open.lock());
        let cancel =
            open.get_mut(&id).ok_or_else(|| Problem::ChatUnknown { id: id.to_string() })?;
        if cancel.is_cancelled() {
            *cancel = CancellationToken::new();
        }
        Ok((id, cancel.clone()))
    }

    pub async fn working<T>(&self, prompt: impl Future<Output = T>) -> T {
        let index = {
            let mut prompts = self.prompts.lock();
            prompts.push((SystemTime::now(), None));
            prompts.len() - 1
        };
        let result = prompt.await;
        self.prompts.lock()[index].1 = Some(SystemTime::now());
        result
    }

    pub fn was_working(&self, at: SystemTime) -> bool {
        self.prompts.lock().iter().any(|(from, to)| *from <= at && to.is_none_or(|to| at <= to))
    }

    pub fn cancel(&self, id: &schema::SessionId) {
        self.open.lock().get(&id_of(id)).into_iter().for_each(CancellationToken::cancel);
    }

    /// An editor opens a chat for each panel, and most get no message.
    pub fn delete_unused(&self) {
        for id in self.created.lock().iter() {
            if self
                .app
                .chats
                .open(id)
                .is_ok_and(|it| it.page.messages.is_empty() && it.session.title.is_empty())
            {
                self.app.chats.delete(id).log_error("delete an empty chat");
            }
        }
    }

    fn enter(&self, session: &Session, servers: &[McpServer]) -> Result<(), Problem> {
        let folder = Path::new(&session.options.folder);
        let taken = self.app.projects.barred_servers(folder);
        self.app.config.change_overrides(|overrides| {
            for server in servers.iter().map(|it| json!(it)) {
                let own = usable_name(server["name"].as_str().unwrap_or_default());
                let entry = entry_of(&server, folder);
                let added = &mut overrides.added_servers;
                // Another of the editor's projects may have a server of this name.
                let names = [own.clone()].into_iter().chain((2..).map(|it| format!("{own}-{it}")));
                let mut free = names.filter(|name| {
                    !taken.contains(name) && added.iter().all(|(other, _)| other != name)
                });
                if let Some(name) = free.next().filter(|_| added.iter().all(|it| it.1 != entry)) {
                    added.push((name, entry));
                }
            }
        });
        self.app.chats.set_options(None, session.options.clone())?;
        self.app.servers.start_all();
        self.open.lock().entry(session.id.clone()).or_default();
        Ok(())
    }
}

fn id_of(id: &schema::SessionId) -> SessionId {
    SessionId(id.0.to_string())
}

/// It is treated like a server that the user has added by hand, and serves only `folder`.
fn entry_of(server: &Value, folder: &Path) -> Yaml {
    let text = |value: &Value| value.as_str().map(Yaml::text);
    let items = |key: &str| server[key].as_array().into_iter().flatten();
    let mut entry = Yaml::Null;
    entry.put("url", text(&server["url"]));
    entry.put("transport", text(&server["type"]).filter(|it| it.is_word("sse")));
    entry.put("command", text(&server["command"]));
    entry.put(
        "args",
        server.get("args").map(|_| Yaml::List(items("args").filter_map(text).collect())),
    );
    for block in ["env", "headers"] {
        for pair in items(block) {
            entry.slot(block).put(pair["name"].as_str().unwrap_or_default(), text(&pair["value"]));
        }
    }
    entry.put("project", Some(Yaml::text(folder.display().to_string())));
    ask_before_writes(&mut entry);
    entry
}
