//! What the user sends: it becomes a command, a turn, or a message that waits for one.

use std::path::Path;

use hermes_protocol::{
    ChatTarget, FieldValues, Goal, Problem, PromptCommand, Sent, Session, SessionId, slash_command,
};

use crate::App;
use crate::attachments::{Outgoing, Staged};
use crate::turns::Task;

const MAX_MESSAGE_KIB: usize = 1024;

impl App {
    /// Takes what the user typed: a slash command, a message, or one to queue behind a running
    /// turn. A message takes the chat's attachments along. After an error nothing was saved, so
    /// the face keeps the text.
    pub async fn send(&self, target: ChatTarget, text: &str) -> Result<Sent, Problem> {
        check_size(text)?;
        if let Some((info, argument)) = slash_command(text) {
            return self.run_command(target, info, argument).await;
        }
        let (command, rest) =
            text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
        if command.starts_with('/')
            && let Some(mut prompt) =
                self.0.supervisor.prompt_named(command, &self.folder_of(&target)?).await
        {
            let mut values = hermes_agent::prompt_values(&prompt.fields, rest);
            if hermes_mcp::form::json_of(&prompt.fields, &values).is_ok() {
                return self.send_prompt(target, command, &values).await;
            }
            prompt.fields.iter_mut().for_each(|field| field.default = values.remove(&field.name));
            return Ok(Sent::NeedsArguments { prompt });
        }
        self.send_message(target, text.to_owned(), Vec::new(), None)
    }

    /// The prompts of the servers that a chat in `folder` uses.
    pub async fn prompts(&self, folder: &Path) -> Vec<PromptCommand> {
        self.0.supervisor.prompts(folder).await
    }

    /// Sends a server's prompt as the user's message.
    pub async fn send_prompt(
        &self,
        target: ChatTarget,
        command: &str,
        values: &FieldValues,
    ) -> Result<Sent, Problem> {
        let content =
            self.0.supervisor.get_prompt(command, values, &self.folder_of(&target)?).await?;
        let text = content.text();
        check_size(&text)?;
        let mut files = Vec::new();
        for (index, blob) in content.blobs.into_iter().enumerate() {
            files.push(Staged::read(format!("attachment-{}", index + 1), None, blob.bytes).await);
        }
        self.send_message(target, text, files, None)
    }

    /// With a `goal`, that becomes the chat's.
    pub(crate) fn send_message(
        &self,
        target: ChatTarget,
        mut text: String,
        files: Vec<Staged>,
        goal: Option<Goal>,
    ) -> Result<Sent, Problem> {
        let chat = target.session().cloned();
        self.mask(&mut text);
        let mut attachments = self.change_stage(chat.as_ref(), std::mem::take);
        let users_own = attachments.len();
        attachments.extend(files);
        let mut outgoing = Some(Outgoing { text, attachments, goal });
        let sent = self.dispatch(target, &mut outgoing);
        if let (Err(_), Some(unsent)) = (&sent, outgoing) {
            let returned = unsent.attachments.into_iter().take(users_own);
            self.change_stage(chat.as_ref(), |waiting| waiting.extend(returned));
        }
        sent
    }

    /// Takes `outgoing` only to queue it.
    fn dispatch(
        &self,
        target: ChatTarget,
        outgoing: &mut Option<Outgoing>,
    ) -> Result<Sent, Problem> {
        let title = outgoing.as_ref().and_then(Outgoing::summary).ok_or(Problem::MessageEmpty)?;
        let session = self.session_for(target, &title)?;
        let id = &session.id;
        if self.0.live.change_queue(id, |queue| queue.extend(outgoing.take())).is_some() {
            return Ok(Sent::Queued);
        }
        self.start(&session, Task::Reply, || {
            outgoing.iter().try_for_each(|it| self.deliver(id, it))
        })?;
        Ok(Sent::Started { session: session.id })
    }

    pub(crate) fn deliver(&self, id: &SessionId, outgoing: &Outgoing) -> Result<(), Problem> {
        self.save(id, self.message_of(id, outgoing)?)?;
        outgoing.goal.clone().map_or(Ok(()), |goal| self.change_goal(id, |slot| *slot = Some(goal)))
    }

    /// Begins the chat if it is new.
    pub(crate) fn session_for(&self, target: ChatTarget, title: &str) -> Result<Session, Problem> {
        let mut options = match target {
            ChatTarget::Existing { session } => return self.session(&session),
            ChatTarget::New { options } => self.checked_options(options)?,
        };
        options.model = Some(self.model_for(options.model)?.0);
        if Path::new(&options.folder) == self.chat_folders_root() {
            options.folder = self.make_chat_folder(title)?.display().to_string();
        }
        let session = self.store()?.create_session(title, &options)?;
        self.forget_probes();
        self.pass_on_yolo(&session.conversation_id);
        Ok(session)
    }

    /// Its attachments go back to the composer.
    pub fn unqueue(&self, session: &SessionId, index: usize) {
        let take = |queue: &mut Vec<Outgoing>| (index < queue.len()).then(|| queue.remove(index));
        self.restage(session, self.0.live.change_queue(session, take).flatten());
    }

    pub(crate) fn restage(&self, session: &SessionId, unsent: impl IntoIterator<Item = Outgoing>) {
        for outgoing in unsent {
            self.change_stage(Some(session), |waiting| waiting.extend(outgoing.attachments));
        }
    }
}

pub(crate) fn check_size(text: &str) -> Result<(), Problem> {
    if text.len() > MAX_MESSAGE_KIB << 10 {
        return Err(Problem::MessageTooLarge { limit_kib: MAX_MESSAGE_KIB as u64 });
    }
    Ok(())
}
