//! What one client may read and do.

use std::collections::HashMap;
use std::sync::Arc;

use hermes_app::{App, check_size};
use hermes_protocol::{
    ChatActivity, ChatTarget, EncodedImage, Face, Problem, Session, SessionId, arguments_as,
};
use hermes_tools::SessionSearch;
use parking_lot::Mutex;
use serde_json::{Map, Value};
use tokio::sync::Semaphore;

use crate::feed::Feed;
use crate::tools::{ASK, Arguments};
use crate::turn::ClientTurn;
use crate::{messaging, reading, tools};

/// A request's cost is known only afterwards, so each turn beside another can overshoot the cap.
const MAX_TURNS: usize = 8;

/// One client's use of Hermes.
pub struct Client {
    app: App,
    is_nested: bool,
    chats: Mutex<Chats>,
    slots: Arc<Semaphore>,
    feed: Arc<Feed>,
}

#[derive(Default)]
struct Chats {
    /// The client's first chat. All its later chats share that budget, even if this one is deleted.
    first: Option<Session>,
    /// For each chat of another budget, the branch in which it goes on.
    branches: HashMap<SessionId, SessionId>,
}

/// What a tool gives back: an object, or a text.
pub struct ToolReply {
    pub value: Value,
    pub pictures: Vec<EncodedImage>,
}

/// What the client's model is told about a call that failed.
pub struct ToolError(pub String);

impl From<Value> for ToolReply {
    fn from(value: Value) -> Self {
        Self { value, pictures: Vec::new() }
    }
}

impl From<Problem> for ToolError {
    fn from(problem: Problem) -> Self {
        let step = match problem {
            Problem::ChatUnknown { .. } => Some("`conversations_list` gives the keys.".into()),
            Problem::ModelLimitReached { .. } => Some(
                "Do not retry: new chats share this limit, and only the user can raise \
                 `agent.chat_cost_limit`."
                    .into(),
            ),
            _ => problem.next_step(),
        };
        Self(problem.followed_by(step))
    }
}

impl Client {
    /// From now on, questions are answered by the client. No server starts yet.
    pub fn new(app: &App) -> Self {
        app.contexts.set_face(Face::Client);
        app.config.follow();
        Self {
            app: app.clone(),
            is_nested: hermes_platform::process::Child::is_child_of_hermes(),
            chats: Mutex::default(),
            slots: Arc::new(Semaphore::new(MAX_TURNS)),
            feed: Feed::start(app),
        }
    }

    /// As `tools/list` gives them. Under another Hermes there is no `ask`, and so no server starts.
    pub fn tools(&self) -> Vec<Value> {
        tools::reading()
            .into_iter()
            .chain(tools::messaging())
            .chain((!self.is_nested).then(tools::ask))
            .collect()
    }

    /// Whether the tool is one for [`Self::ask`].
    pub fn runs_turn(&self, tool: &str) -> bool {
        tool == ASK && !self.is_nested
    }

    /// `None` when there is no such tool. It blocks while it reads.
    pub fn read(
        &self,
        tool: &str,
        arguments: &Map<String, Value>,
    ) -> Option<Result<ToolReply, ToolError>> {
        let app = &self.app;
        let given = Arguments(arguments);
        Some(match tool {
            "conversations_list" => reading::conversations(app, &given),
            "conversation_get" => reading::conversation(app, &given),
            "messages_read" => reading::messages(app, &given),
            "attachments_fetch" => reading::attachments(app, &given),
            "events_poll" => self.feed.poll(&given),
            "channels_list" => messaging::channels(app, &given),
            "permissions_list_open" => Ok(messaging::open_approvals(app)),
            "permissions_respond" => messaging::respond(app, &given),
            "session_search" => arguments_as(arguments)
                .and_then(|input| SessionSearch::new(app).run(input, None))
                .map(|text| Value::String(text).into())
                .map_err(ToolError),
            _ => return None,
        })
    }

    /// The tools that wait for something. `None` when it is none of them.
    pub async fn wait(
        &self,
        tool: &str,
        arguments: &Map<String, Value>,
    ) -> Option<Result<ToolReply, ToolError>> {
        Some(match tool {
            "events_wait" => self.feed.wait(&Arguments(arguments)).await,
            "messages_send" => messaging::send(&self.app, &Arguments(arguments)).await,
            _ => return None,
        })
    }

    /// Starts a turn, once the user's servers are up. Until then, dropping the future saves
    /// nothing.
    pub async fn ask(&self, arguments: &Map<String, Value>) -> Result<ClientTurn, ToolError> {
        let app = &self.app;
        let given = Arguments(arguments);
        let prompt = given.required("prompt")?;
        let folder = given.text("folder")?;
        check_size(&prompt)?;
        let earlier = given.text("session_key")?.map(|key| app.database.session(&SessionId(key)));
        let earlier = earlier.transpose()?;
        let mut options =
            earlier.as_ref().map_or_else(|| app.config.default_options(), |it| it.options.clone());
        options.folder = folder.unwrap_or(options.folder);
        options = app.chats.checked_options(options)?;
        if let Some(own) = earlier.as_ref().map(|it| &it.options.folder)
            && *own != options.folder
        {
            return Err(ToolError(format!(
                "That chat works in {own}. Leave out `folder`, or `session_key`."
            )));
        }
        options.model = Some(app.config.model_for(options.model)?.0);
        let slot = self.slots.clone().try_acquire_owned().map_err(|_| {
            ToolError(format!("{MAX_TURNS} turns are running already. Wait for one to end."))
        })?;

        app.servers.start_all();
        app.supervisor.prepare(options.folder.as_ref());
        app.supervisor.offers_known().await;

        // Held until the turn runs, so that two calls get neither two budgets nor one chat.
        let mut chats = self.chats.lock();
        let store = app.database.store()?;
        let session = match (earlier, chats.first.clone()) {
            (Some(earlier), Some(Session { budget_id, .. })) if earlier.budget_id != budget_id => {
                let id = earlier.id.clone();
                let branch =
                    match chats.branches.get(&id).and_then(|it| app.database.session(it).ok()) {
                        Some(branch) => branch,
                        None => self.branch(&Session { budget_id, ..earlier })?,
                    };
                chats.branches.insert(id, branch.id.clone());
                branch
            }
            (Some(earlier), _) => earlier,
            (None, Some(first)) => {
                store.create_child(&Session { title: prompt.clone(), options, ..first })?
            }
            (None, None) => store.create_session(&prompt, &options)?,
        };
        if app.live.activity(&session.id) != ChatActivity::Idle {
            return Err(Problem::ChatBusy.into());
        }
        let events = app.subscribe();
        let target = ChatTarget::Existing { session: session.id.clone() };
        app.turns.send_text(target, &prompt)?;
        let turn = ClientTurn::new(app.clone(), session.id.clone(), events, slot);
        chats.first.get_or_insert(session);
        Ok(turn)
    }

    /// The chat in which a turn for these arguments would run, if it exists.
    pub fn chat_named_in(&self, arguments: &Map<String, Value>) -> Option<SessionId> {
        let id = SessionId(Arguments(arguments).text("session_key").ok()??);
        Some(self.chats.lock().branches.get(&id).cloned().unwrap_or(id))
    }

    /// A copy on the budget that `chat` names. Going from one old chat to the next would otherwise
    /// give a client a fresh limit each time.
    fn branch(&self, chat: &Session) -> Result<Session, Problem> {
        let store = self.app.database.store()?;
        let _lock = store.lock(&chat.id)?;
        self.app.chats.copy(chat.clone(), &store.transcript(&chat.id)?)
    }
}
