//! Finding, opening and arranging chats.

mod export;
mod folders;
mod history;
mod markdown;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use derive_new::new;
use hermes_mcp::Supervisor;
use hermes_media::Cache;
use hermes_protocol::{
    BlankChat, ChatEvent, ChatFilter, ChatOptions, ChatSummary, ChatView, Event, Expected,
    MessageId, MessagePage, Problem, ProjectRef, Role, SearchPage, Session, SessionId,
};
use hermes_secrets::Redactor;
use hermes_terminal::Terminals;
use parking_lot::Mutex;

use self::folders::is_chat_folder;
use crate::{
    Attachments, Checkpoints, Database, Events, LiveConfig, LiveTurns, Models, Transcripts,
    check_size,
};

const PAGE_SIZE: usize = 100;
/// How many messages come with one that is jumped to, from before it.
const MESSAGES_BEFORE_TARGET: usize = 10;
const MAX_FOLDERS: usize = 50;
const MAX_CANDIDATES: usize = 20;
const MAX_HITS: u32 = 200;
const BLANK_DRAFT_KEY: &str = "draft";

#[derive(new)]
#[allow(clippy::too_many_arguments)]
pub struct Chats {
    attachments: Arc<Attachments>,
    cache: Cache,
    checkpoints: Arc<Checkpoints>,
    config: Arc<LiveConfig>,
    database: Arc<Database>,
    events: Events,
    live: Arc<LiveTurns>,
    models: Arc<Models>,
    projects: Arc<crate::Projects>,
    redactor: Redactor,
    supervisor: Supervisor,
    terminals: Terminals,
    transcripts: Arc<Transcripts>,
    /// The chat that was continued from another folder, only because none had been had here.
    #[new(default)]
    from_elsewhere: Mutex<Option<SessionId>>,
}

impl Chats {
    /// The pinned ones, and then the others; each newest first.
    pub fn list(&self, filter: &ChatFilter, limit: u32) -> Result<Vec<ChatSummary>, Problem> {
        Ok(self.summaries(self.database.store()?.list_sessions(filter, limit)?))
    }

    /// Like [`Self::list`], but the chats of the gateway's runs show only when there is a filter.
    /// They would crowd the others out.
    pub fn list_without_runs(
        &self,
        filter: &ChatFilter,
        limit: u32,
    ) -> Result<Vec<ChatSummary>, Problem> {
        if filter.folder.is_some() || !filter.title.trim().is_empty() {
            return self.list(filter, limit);
        }
        Ok(self.summaries(self.database.store()?.used_sessions(limit)?))
    }

    fn summaries(&self, sessions: Vec<Session>) -> Vec<ChatSummary> {
        let mut projects = HashMap::new();
        let mut project_of = |folder: &String| {
            let find = || {
                let project = self.projects.of(folder.as_ref())?;
                Some(ProjectRef { name: project.name, folder: project.folder })
            };
            projects.entry(folder.clone()).or_insert_with(find).clone()
        };
        let summaries = sessions.into_iter().map(|session| ChatSummary {
            project: project_of(&session.options.folder),
            activity: self.live.activity(&session.id),
            id: session.id,
            title: session.title,
            updated_at: session.updated_at,
            folder: session.options.folder,
            pinned: session.pinned,
        });
        summaries.collect()
    }

    /// The chats' working folders, the most recently used first, but for those made for one chat.
    pub fn folders(&self) -> Result<Vec<String>, Problem> {
        let folders = self.database.store()?.folders(u32::MAX)?.into_iter();
        Ok(folders.filter(|it| !is_chat_folder(Path::new(it))).take(MAX_FOLDERS).collect())
    }

    /// The latest chat of `folder`, or else of its project, or else of all.
    pub fn latest(&self, folder: &Path) -> Result<SessionId, Problem> {
        let store = self.database.store()?;
        let root = |folder: &Path| self.projects.of(folder).map(|it| it.folder);
        let (real, own_root) = (hermes_platform::real_paths::real_path(folder), root(folder));
        let mut near = store.folders(u32::MAX)?;
        let is_here = |it: &String| hermes_platform::real_paths::real_path(it.as_ref()) == real;
        near.retain(|it| is_here(it) || (own_root.is_some() && root(it.as_ref()) == own_root));
        near.sort_by_cached_key(|it| !is_here(it));
        for folder in near {
            if let Some(session) = store.latest_session(Some(&folder))? {
                return Ok(session);
            }
        }
        let session = store.latest_session(None)?.ok_or(Problem::NoEarlierChat)?;
        Ok(self.from_elsewhere.lock().insert(session).clone())
    }

    /// Whether [`Self::latest`] has found this chat in another folder.
    pub fn is_from_elsewhere(&self, id: &SessionId) -> bool {
        self.from_elsewhere.lock().as_ref() == Some(id)
    }

    /// Saves a chat that has no message yet, for a face that needs its id first.
    pub fn create(&self, options: ChatOptions) -> Result<Session, Problem> {
        self.database.store()?.create_session("", &self.options_for_new_chat(options)?)
    }

    /// By its id, its whole title, or a part of the title that no other has.
    pub fn find(&self, name: &str) -> Result<SessionId, Problem> {
        let name = name.trim();
        let unknown = match self.database.session(&SessionId(name.to_owned())) {
            Err(unknown @ Problem::ChatUnknown { .. }) if !name.is_empty() => unknown,
            found => return found.map(|session| session.id),
        };
        let mut chats =
            self.list(&ChatFilter { title: name.to_owned(), folder: None }, u32::MAX)?;
        let is_whole = |chat: &ChatSummary| chat.title.to_lowercase() == name.to_lowercase();
        if chats.iter().any(is_whole) {
            chats.retain(is_whole);
        }
        let candidates =
            chats.iter().take(MAX_CANDIDATES).map(|it| format!("{}  {}", it.id, it.title));
        match &chats[..] {
            [] => Err(unknown),
            [only] => Ok(only.id.clone()),
            _ => Err(Problem::ChatAmbiguous { candidates: candidates.collect() }),
        }
    }

    pub fn set_pinned(&self, id: &SessionId, pinned: bool) -> Result<(), Problem> {
        self.database.store()?.set_pinned(id, pinned)?;
        self.events.send(Event::ChatsChanged);
        Ok(())
    }

    /// A new chat of the window. It gets a folder of its own, unless `folder` or `terminal.cwd` names
    /// one.
    pub fn blank(&self, folder: Option<&Path>) -> Result<BlankChat, Problem> {
        let folder = folder.filter(|it| it.is_dir());
        let mut options = self.projects.options_in(folder.unwrap_or(&self.config.default_folder()));
        if folder.is_none() && self.config.current().settings.default_folder.is_none() {
            let root = self.chat_folders_root();
            // If it cannot be made, the first message is refused with a way to choose another.
            self.ensure_folder(&root);
            options.folder = root.display().to_string();
        }
        self.config.prepare_servers(Path::new(&options.folder));
        let draft = self.database.store()?.meta(BLANK_DRAFT_KEY)?.unwrap_or_default();
        Ok(BlankChat { options, draft })
    }

    pub fn open(&self, id: &SessionId) -> Result<ChatView, Problem> {
        let store = self.database.store()?;
        let session = store.session(id)?;
        // Calls with no result are either running, under the lock, or were cut short by a crash.
        if !self.transcripts.abandoned_calls(id)?.is_empty()
            && let Ok(_lock) = store.lock(&session.id)
        {
            self.repair(id)?;
        }
        let folder = Path::new(&session.options.folder);
        let folder_missing = !self.ensure_folder(folder);
        if !folder_missing {
            self.config.prepare_servers(folder);
        }
        let config = self.config.current();
        let model = session.options.model.or_else(|| config.default_model());
        let context_length = model.and_then(|model| self.models.context_length(&config, &model));
        self.live.snapshot(id, |turn, seq| {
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

    pub fn earlier_messages(
        &self,
        id: &SessionId,
        before: MessageId,
    ) -> Result<MessagePage, Problem> {
        self.database.store()?.page(id, Some(before), PAGE_SIZE)
    }

    /// All that comes before `before`, from a little ahead of `target` on.
    pub fn messages_back_to(
        &self,
        id: &SessionId,
        before: MessageId,
        target: MessageId,
    ) -> Result<MessagePage, Problem> {
        let mut above = 0;
        self.database.store()?.read_backwards(id, Some(before), |saved| {
            above += usize::from(saved.id.0 < target.0);
            above < MESSAGES_BEFORE_TARGET || saved.message.role() == Role::Tool
        })
    }

    /// Checks the options, and saves them if the chat exists. They apply from its next turn,
    /// but a server that is switched off takes no further call.
    pub fn set_options(
        &self,
        id: Option<&SessionId>,
        options: ChatOptions,
    ) -> Result<ChatOptions, Problem> {
        let options = self.checked_options(options)?;
        self.config.prepare_servers(Path::new(&options.folder));
        if let Some(id) = id {
            if options.model != self.database.session(id)?.options.model {
                self.config.model_for(options.model.clone())?;
            }
            self.database.store()?.set_options(id, &options)?;
            self.live.emit(id, ChatEvent::Changed);
        }
        Ok(options)
    }

    /// Also fills in the default model, which the chat then keeps.
    pub fn options_for_new_chat(&self, options: ChatOptions) -> Result<ChatOptions, Problem> {
        let options = self.checked_options(options)?;
        Ok(ChatOptions { model: Some(self.config.model_for(options.model)?.0), ..options })
    }

    pub fn checked_options(&self, mut options: ChatOptions) -> Result<ChatOptions, Problem> {
        let folder = self.config.resolve(options.folder.trim());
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
            Some(id) => self.database.store()?.set_draft(id, text),
            None => self.database.store()?.set_meta(BLANK_DRAFT_KEY, text),
        }
    }

    pub(crate) fn return_to_draft(&self, id: &SessionId, text: &str) -> Result<(), Problem> {
        let store = self.database.store()?;
        store.set_draft(id, format!("{text}\n\n{}", store.draft(id)?).trim())
    }

    pub fn rename(&self, id: &SessionId, title: &str) -> Result<(), Problem> {
        if title.trim().is_empty() {
            return Err(Problem::InvalidValue { key: "title".into(), expected: Expected::Text });
        }
        self.database.store()?.rename_session(id, title)?;
        self.live.emit(id, ChatEvent::Changed);
        self.events.send(Event::ChatsChanged);
        Ok(())
    }

    /// Its pictures go with it, or with the last of its branches. Fails with `ChatBusy` while it
    /// has a turn running.
    pub fn delete(&self, id: &SessionId) -> Result<(), Problem> {
        let session = self.database.session(id)?;
        self.database.store()?.delete_session_and(id, |it| self.remove_files_of(it))?;
        self.clean_up_after(&[session]);
        Ok(())
    }

    /// Its attachments and long results, unless a branch shares them, and the servers' logs.
    fn remove_files_of(&self, deleted: &Session) -> Result<(), Problem> {
        if !self.database.store()?.has_budget(&deleted.budget_id)? {
            self.cache.delete(&deleted.budget_id.0)?;
        }
        self.supervisor.clear_logs()
    }

    /// Removes the rest that deleted chats have outside the store.
    fn clean_up_after(&self, deleted: &[Session]) {
        self.checkpoints.tidy();
        self.events.send(Event::ChatsChanged);
        for Session { id, options, .. } in deleted {
            self.terminals.forget(id);
            self.attachments.change(Some(id), Vec::clear);
            self.remove_chat_folder_if_empty(Path::new(&options.folder));
        }
    }

    /// Answers the calls that a crash left open, and notes what they have changed on disk. The
    /// caller holds the chat's lock.
    pub fn repair(&self, session: &SessionId) -> Result<(), Problem> {
        self.transcripts.answer_abandoned_calls(session)?;
        self.checkpoints.report_interrupted_changes(session);
        Ok(())
    }

    /// Any text is a query. `cursor` is the `next` of the page before.
    pub fn search(
        &self,
        query: &str,
        cursor: Option<&str>,
        limit: u32,
    ) -> Result<SearchPage, Problem> {
        self.database.store()?.search(query, cursor, limit.clamp(1, MAX_HITS) as usize)
    }
}
