//! Server mode: what another program may read and do. That program is not the user, so it runs no
//! slash command, passes no limit, and gives no yes that lasts.

mod feed;
mod messaging;
mod questions;
mod reading;
mod tools;
mod turn;

use std::collections::HashMap;
use std::sync::Arc;

use hermes_protocol::{ChatActivity, ChatTarget, Face, Pixels, Problem, Session, SessionId};
use parking_lot::Mutex;
use serde_json::{Map, Value};
use tokio::sync::Semaphore;

use self::feed::Feed;
use self::tools::{ASK, Arguments};
pub use self::turn::{ServedTurn, Step};
use crate::App;
use crate::dispatch::check_size;

/// A request's cost is known only afterwards, so each turn beside another can overshoot the cap.
const MOST_TURNS: usize = 8;

/// One client's use of Hermes.
pub struct Serving {
    app: App,
    is_nested: bool,
    chats: Mutex<Chats>,
    slots: Arc<Semaphore>,
    feed: Arc<Feed>,
}

#[derive(Default)]
struct Chats {
    /// The first that was asked. Its budget is that of all the others, and outlives it.
    first: Option<Session>,
    /// For each chat of another budget, the branch in which it goes on.
    branches: HashMap<SessionId, SessionId>,
}

/// What a tool gives back: an object, or a text.
pub struct Served {
    pub value: Value,
    pub pictures: Vec<Pixels>,
}

/// What the client's model is told about a call that failed.
pub struct Unserved(pub String);

impl From<Value> for Served {
    fn from(value: Value) -> Self {
        Self { value, pictures: Vec::new() }
    }
}

impl From<Problem> for Unserved {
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
        Self(format!("{problem}. {}", step.unwrap_or_default()).trim_end().to_owned())
    }
}

impl App {
    /// From now on, questions are answered by a client. Nothing starts yet.
    pub fn serve(&self) -> Serving {
        *self.0.face.lock() = Face::Client;
        self.follow_config();
        let is_nested = hermes_process::Child::is_this_program();
        let slots = Arc::new(Semaphore::new(MOST_TURNS));
        let feed = Feed::start(self);
        Serving { app: self.clone(), is_nested, chats: Mutex::default(), slots, feed }
    }
}

impl Serving {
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
    ) -> Option<Result<Served, Unserved>> {
        let (app, given) = (&self.app, Arguments(arguments));
        Some(match tool {
            "conversations_list" => reading::conversations(app, &given),
            "conversation_get" => reading::conversation(app, &given),
            "messages_read" => reading::messages(app, &given),
            "attachments_fetch" => reading::attachments(app, &given),
            "events_poll" => self.feed.poll(&given),
            "channels_list" => messaging::channels(app, &given),
            "permissions_list_open" => Ok(messaging::open_approvals(app)),
            "permissions_respond" => messaging::respond(app, &given),
            "session_search" => app
                .session_search(arguments, None)
                .map(|text| Value::String(text).into())
                .map_err(Unserved),
            _ => return None,
        })
    }

    /// The tools that wait for something. `None` when it is none of them.
    pub async fn wait(
        &self,
        tool: &str,
        arguments: &Map<String, Value>,
    ) -> Option<Result<Served, Unserved>> {
        Some(match tool {
            "events_wait" => self.feed.wait(&Arguments(arguments)).await,
            "messages_send" => messaging::send(&self.app, &Arguments(arguments)).await,
            _ => return None,
        })
    }

    /// Starts a turn, once the user's servers are up. Until then, dropping the future saves nothing.
    pub async fn ask(&self, arguments: &Map<String, Value>) -> Result<ServedTurn, Unserved> {
        let (app, given) = (&self.app, Arguments(arguments));
        let (prompt, folder) = (given.required("prompt")?, given.text("folder")?);
        check_size(&prompt)?;
        let earlier = given.text("session_key")?.map(|key| app.session(&SessionId(key)));
        let earlier = earlier.transpose()?;
        let mut options =
            earlier.as_ref().map_or_else(|| app.default_options(), |it| it.options.clone());
        options.folder = folder.unwrap_or(options.folder);
        options = app.checked_options(options)?;
        if let Some(own) = earlier.as_ref().map(|it| &it.options.folder)
            && *own != options.folder
        {
            return Err(Unserved(format!(
                "That chat works in {own}. Leave out `folder`, or `session_key`."
            )));
        }
        options.model = Some(app.model_for(options.model)?.0);
        let slot = self.slots.clone().try_acquire_owned().map_err(|_| {
            Unserved(format!("{MOST_TURNS} turns are running already. Wait for one to end."))
        })?;

        app.start_servers();
        app.0.supervisor.prepare(options.folder.as_ref());
        app.servers_settled().await;

        // Held until the turn runs, so that two calls get neither two budgets nor one chat.
        let mut chats = self.chats.lock();
        let store = app.store()?;
        let session = match (earlier, chats.first.clone()) {
            (Some(earlier), Some(Session { budget_id, .. })) if earlier.budget_id != budget_id => {
                let id = earlier.id.clone();
                let branch = match chats.branches.get(&id).and_then(|it| app.session(it).ok()) {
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
        if app.0.live.activity(&session.id) != ChatActivity::Idle {
            return Err(Problem::ChatBusy.into());
        }
        let (events, target) =
            (app.subscribe(), ChatTarget::Existing { session: session.id.clone() });
        app.send_message(target, prompt, Vec::new(), None)?;
        let turn = ServedTurn::new(app.clone(), session.id.clone(), events, slot);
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
        let store = self.app.store()?;
        let _lock = store.lock(&chat.conversation_id)?;
        let title = format!("↳ {}", chat.title.trim_start_matches("↳ "));
        let messages = store.transcript(&chat.id)?;
        let branch = store.create_child(&Session { title, ..chat.clone() })?;
        store
            .copy_messages(&branch.id, &messages)
            .inspect_err(|_| drop(store.delete_session(&branch.id)))?;
        Ok(branch)
    }
}
