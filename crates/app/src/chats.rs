//! Finding, opening and arranging chats.

mod folders;

use std::path::Path;

use hermes_config::expand_tilde;
use hermes_protocol::{
    BlankChat, ChatEvent, ChatFilter, ChatMode, ChatOptions, ChatSummary, ChatView, Event,
    Expected, Message, MessageId, MessagePage, Problem, Role, Session, SessionId, ToolResult,
};

use self::folders::is_chat_folder;
use crate::App;
use crate::dispatch::check_size;

const PAGE_SIZE: usize = 100;
/// How many messages come with one that is jumped to, from before it.
const LEAD_IN: usize = 10;
const MAX_FOLDERS: usize = 50;
const MOST_CANDIDATES: usize = 20;
const BLANK_DRAFT_KEY: &str = "draft";

impl App {
    /// The pinned ones, and then the others; each newest first.
    pub fn chats(&self, filter: &ChatFilter, limit: u32) -> Result<Vec<ChatSummary>, Problem> {
        Ok(self.summaries(self.store()?.list_sessions(filter, limit)?))
    }

    /// The same, but the chats of runs, which would crowd the others out, show only to a filter.
    pub fn own_chats(&self, filter: &ChatFilter, limit: u32) -> Result<Vec<ChatSummary>, Problem> {
        if filter.folder.is_some() || !filter.title.trim().is_empty() {
            return self.chats(filter, limit);
        }
        Ok(self.summaries(self.store()?.used_sessions(limit)?))
    }

    fn summaries(&self, sessions: Vec<Session>) -> Vec<ChatSummary> {
        let summaries = sessions.into_iter().map(|session| ChatSummary {
            activity: self.0.live.activity(&session.id),
            id: session.id,
            title: session.title,
            updated_at: session.updated_at,
            folder: session.options.folder,
            pinned: session.pinned,
        });
        summaries.collect()
    }

    /// The chats' working folders, the most recently used first, but for those made for one chat.
    pub fn chat_folders(&self) -> Result<Vec<String>, Problem> {
        let folders = self.store()?.folders(u32::MAX)?.into_iter();
        Ok(folders.filter(|it| !is_chat_folder(Path::new(it))).take(MAX_FOLDERS).collect())
    }

    pub fn latest_chat(&self) -> Result<SessionId, Problem> {
        self.store()?.latest_session()?.ok_or(Problem::NoEarlierChat)
    }

    /// By its id, its whole title, or a part of the title that no other has.
    pub fn find_chat(&self, name: &str) -> Result<SessionId, Problem> {
        let name = name.trim();
        let unknown = match self.session(&SessionId(name.to_owned())) {
            Err(unknown @ Problem::ChatUnknown { .. }) if !name.is_empty() => unknown,
            found => return found.map(|session| session.id),
        };
        let mut chats =
            self.chats(&ChatFilter { title: name.to_owned(), folder: None }, u32::MAX)?;
        let is_whole = |chat: &ChatSummary| chat.title.to_lowercase() == name.to_lowercase();
        if chats.iter().any(is_whole) {
            chats.retain(is_whole);
        }
        let candidates =
            chats.iter().take(MOST_CANDIDATES).map(|it| format!("{}  {}", it.id, it.title));
        match &chats[..] {
            [] => Err(unknown),
            [only] => Ok(only.id.clone()),
            _ => Err(Problem::ChatAmbiguous { candidates: candidates.collect() }),
        }
    }

    pub fn set_pinned(&self, id: &SessionId, pinned: bool) -> Result<(), Problem> {
        self.store()?.set_pinned(id, pinned)?;
        self.0.events.send(Event::ChatsChanged);
        Ok(())
    }

    pub fn session(&self, id: &SessionId) -> Result<Session, Problem> {
        self.store()?.session(id)
    }

    /// What a new chat starts with.
    pub fn default_options(&self) -> ChatOptions {
        let config = self.config();
        ChatOptions {
            folder: self.default_folder().display().to_string(),
            model: config.default_model(),
            effort: config.settings.preferences.effort,
            servers_off: Vec::new(),
            mode: ChatMode::default(),
        }
    }

    /// A new chat of the window. It gets a folder of its own, unless `terminal.cwd` names one.
    pub fn blank_chat(&self) -> Result<BlankChat, Problem> {
        let mut options = self.default_options();
        if self.config().settings.default_folder.is_none() {
            let root = self.chat_folders_root();
            // If it cannot be made, the first message is refused with a way to choose another.
            self.ensure_folder(&root);
            options.folder = root.display().to_string();
        }
        self.0.supervisor.prepare(Path::new(&options.folder));
        Ok(BlankChat { options, draft: self.store()?.meta(BLANK_DRAFT_KEY)?.unwrap_or_default() })
    }

    pub fn open_chat(&self, id: &SessionId) -> Result<ChatView, Problem> {
        let store = self.store()?;
        let session = store.session(id)?;
        // Calls with no result are either running, under the lock, or were cut short by a crash.
        if !self.abandoned_calls(id)?.is_empty()
            && let Ok(_lock) = store.lock(&session.conversation_id)
        {
            self.repair(id)?;
        }
        let folder = Path::new(&session.options.folder);
        let folder_missing = !self.ensure_folder(folder);
        if !folder_missing {
            self.0.supervisor.prepare(folder);
        }
        let config = self.config();
        let model = session.options.model.or_else(|| config.default_model());
        let context_length = model.and_then(|model| self.context_length(&config, &model));
        self.0.live.snapshot(id, |turn, seq| {
            Ok(ChatView {
                session: store.session(id)?,
                page: store.page(id, None, PAGE_SIZE)?,
                turn,
                draft: store.draft(id)?,
                folder_missing,
                context_length,
                seq,
            })
        })
    }

    /// Results for the calls at the chat's end that have none.
    pub(crate) fn abandoned_calls(&self, id: &SessionId) -> Result<Vec<ToolResult>, Problem> {
        let tail = self.store()?.page(id, None, 1)?.messages;
        let tail: Vec<Message> = tail.into_iter().map(|saved| saved.message).collect();
        Ok(hermes_agent::answers_for_abandoned_calls(&tail))
    }

    pub fn earlier_messages(
        &self,
        id: &SessionId,
        before: MessageId,
    ) -> Result<MessagePage, Problem> {
        self.store()?.page(id, Some(before), PAGE_SIZE)
    }

    /// All that comes before `before`, from a little ahead of `target` on.
    pub fn messages_back_to(
        &self,
        id: &SessionId,
        before: MessageId,
        target: MessageId,
    ) -> Result<MessagePage, Problem> {
        let mut above = 0;
        self.store()?.backwards(id, Some(before), |saved| {
            above += usize::from(saved.id.0 < target.0);
            above < LEAD_IN || saved.message.role() == Role::Tool
        })
    }

    /// Checks the options, and saves them if the chat exists. They apply from its next turn,
    /// but a server that is switched off takes no further call.
    pub fn set_chat_options(
        &self,
        id: Option<&SessionId>,
        options: ChatOptions,
    ) -> Result<ChatOptions, Problem> {
        let options = self.checked_options(options)?;
        self.0.supervisor.prepare(Path::new(&options.folder));
        if let Some(id) = id {
            if options.model != self.session(id)?.options.model {
                self.model_for(options.model.clone())?;
            }
            self.store()?.set_options(id, &options)?;
            self.0.live.emit(id, ChatEvent::Changed);
        }
        Ok(options)
    }

    pub(crate) fn checked_options(&self, mut options: ChatOptions) -> Result<ChatOptions, Problem> {
        let folder = self.0.options.folder.join(expand_tilde(options.folder.trim()));
        // Collecting the components drops `.` and a final slash.
        options.folder = folder.components().collect::<std::path::PathBuf>().display().to_string();
        if !self.ensure_folder(Path::new(&options.folder)) {
            return Err(Problem::FolderMissing { path: options.folder });
        }
        if options.model.as_ref().is_some_and(|choice| choice.model.trim().is_empty()) {
            return Err(Problem::InvalidValue { key: "model".into(), expected: Expected::Text });
        }
        options.servers_off.sort();
        options.servers_off.dedup();
        Ok(options)
    }

    pub fn save_draft(&self, id: Option<&SessionId>, text: &str) -> Result<(), Problem> {
        check_size(text)?;
        match id {
            Some(id) => self.store()?.set_draft(id, text),
            None => self.store()?.set_meta(BLANK_DRAFT_KEY, text),
        }
    }

    pub(crate) fn return_to_draft(&self, id: &SessionId, text: &str) -> Result<(), Problem> {
        let store = self.store()?;
        store.set_draft(id, format!("{text}\n\n{}", store.draft(id)?).trim())
    }

    pub fn rename_chat(&self, id: &SessionId, title: &str) -> Result<(), Problem> {
        if title.trim().is_empty() {
            return Err(Problem::InvalidValue { key: "title".into(), expected: Expected::Text });
        }
        self.store()?.rename_session(id, title)?;
        self.0.live.emit(id, ChatEvent::Changed);
        self.0.events.send(Event::ChatsChanged);
        Ok(())
    }

    /// Its pictures go with it, or with the last of its branches. Fails with `ChatBusy` while it has a turn running.
    pub fn delete_chat(&self, id: &SessionId) -> Result<(), Problem> {
        let (store, Session { budget_id: budget, options, .. }) =
            (self.store()?, self.session(id)?);
        store.delete_session(id)?;
        self.tidy_checkpoints();
        self.0.terminals.forget(id);
        self.remove_chat_folder_if_empty(Path::new(&options.folder));
        self.change_stage(Some(id), Vec::clear);
        self.0.events.send(Event::ChatsChanged);
        if store.has_budget(&budget)? { Ok(()) } else { self.0.cache.delete(&budget.0) }
    }
}
