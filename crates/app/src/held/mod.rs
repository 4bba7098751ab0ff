//! Lasting changes that wait for the user's approval.

mod files;
mod watch;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use derive_new::new;
use hermes_agent::Judged;
use hermes_protocol::{
    CallContext, CallId, ChatContext, Effect, Event, HeldChange, HeldKind, Invocation, Problem,
    Redact, SessionId, ToolOutcome,
};
use hermes_secrets::Redactor;
use hermes_store::{HeldAction, HeldBody};
use hermes_terminal::Terminals;
use parking_lot::Mutex;
use serde_json::{Map, Value};

use self::watch::Watch;
use crate::{
    Approvals, ChatContexts, ChatSecrets, Checkpoints, Database, Events, LiveConfig, Masking,
    Tasks, Toolsets,
};

#[derive(new)]
#[allow(clippy::too_many_arguments)]
pub struct HeldChanges {
    approvals: Arc<Approvals>,
    checkpoints: Arc<Checkpoints>,
    config: Arc<LiveConfig>,
    contexts: Arc<ChatContexts>,
    database: Arc<Database>,
    events: Events,
    redactor: Redactor,
    secrets: Arc<ChatSecrets>,
    tasks: Tasks,
    terminals: Terminals,
    toolsets: Arc<Toolsets>,
    /// For the chats in which a command that needed no approval still runs.
    #[new(default)]
    watches: Mutex<HashMap<SessionId, Arc<Watch>>>,
}

impl HeldChanges {
    /// Oldest first.
    pub fn list(&self) -> Result<Vec<HeldChange>, Problem> {
        self.database.store()?.held_changes(None)
    }

    /// Makes the change, or with `applies` false, forgets it. After an error it still waits.
    pub async fn settle(&self, id: i64, applies: bool) -> Result<(), Problem> {
        let store = self.database.store()?;
        let HeldBody { paths, action, .. } = store.held_body(id)?;
        match action {
            HeldAction::Call { tool, arguments, session, folder } if applies => {
                self.make_call(&tool, arguments, session, folder.into(), paths).await?;
            }
            HeldAction::Call { .. } => {}
            HeldAction::Files { folder } => self.settle_files(&folder, &paths, applies)?,
        }
        store.forget_held(id)?;
        self.events.send(Event::HeldChanged);
        Ok(())
    }

    /// `/held`. `None` if the argument cannot be read.
    pub(crate) async fn review(&self, argument: &str) -> Option<Result<Vec<HeldChange>, Problem>> {
        let settled = match argument.split_whitespace().collect::<Vec<_>>()[..] {
            [] => Ok(()),
            ["apply", id] => self.settle(id.parse().ok()?, true).await,
            ["discard", id] => self.settle(id.parse().ok()?, false).await,
            _ => return None,
        };
        Some(settled.and_then(|()| self.list()))
    }

    /// Returns what the model is told.
    pub(crate) fn hold_call(&self, call: Invocation, chat: &ChatContext, judged: Judged) -> String {
        let mut kind = HeldKind::File;
        let mut paths = Vec::new();
        for effect in judged.effects {
            match effect {
                Effect::Remembers { path, .. } => (kind, paths) = (HeldKind::Memory, vec![path]),
                Effect::Writes { paths: written, .. } => paths.extend(written),
                _ => {}
            }
        }
        let mut preview = judged.assessment.concern.and_then(|it| it.preview);
        self.redactor.mask_view(&mut preview);
        let action = HeldAction::Call {
            tool: call.tool.name,
            arguments: call.arguments,
            session: chat.session.clone(),
            folder: chat.folder.display().to_string(),
        };
        match self.keep(chat, &HeldBody { kind, paths, preview, action }) {
            Ok(_) => "Held: later chats would go by this change, so it waits for the user's yes. \
                      It has not been made yet. Do not try again; tell the user that /held lists it."
                .to_owned(),
            Err(problem) => {
                format!("Not run: it needs the user's yes, and could not be held: {problem}.")
            }
        }
    }

    fn keep(&self, chat: &ChatContext, body: &HeldBody) -> Result<i64, Problem> {
        let id = self.database.store()?.hold_change(chat.answering(), body)?;
        self.events.send(Event::HeldChanged);
        Ok(id)
    }

    /// The tool itself finds out whether its file has changed since.
    async fn make_call(
        &self,
        name: &str,
        arguments: Map<String, Value>,
        session: SessionId,
        folder: PathBuf,
        judged_paths: Vec<String>,
    ) -> Result<(), Problem> {
        let outdated = |detail: String| Problem::HeldOutdated { detail };
        let mut tools = self.toolsets.built_in_tools(false).await.into_iter().map(|(_, tool)| tool);
        let tool = tools.find(|tool| tool.spec().name == name);
        let tool = tool.ok_or_else(|| outdated(format!("the tool {name} is switched off")))?;
        self.note_allowed(&Vec::from_iter(judged_paths.iter().map(PathBuf::from)));
        let context = CallContext {
            id: CallId("held".to_owned()),
            secrets: self
                .secrets
                .mask_for_call(&self.contexts.of(&session, folder.clone()), &[])
                .await,
            session,
            folder,
            cancel: Default::default(),
            caller: Arc::new(hermes_protocol::Nobody),
            confinement: None,
            was_approved: true,
            judged_paths,
        };
        let output = tool.call(arguments, &context).await;
        match output.outcome {
            ToolOutcome::Done => Ok(()),
            _ => Err(outdated(self.redactor.redact(output.text.trim_end_matches('.')))),
        }
    }
}
