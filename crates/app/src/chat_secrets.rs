//! What each chat may not see in a tool's result.

mod reveal;
mod search;
mod values;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hermes_config::SecretFile;
use hermes_protocol::{ChatContext, Redact, SessionId, blocking};
use parking_lot::Mutex;

use self::reveal::EarlyReveals;
use self::search::FileSearch;
use self::values::{Values, kind_of, read_text};
use crate::App;

/// One for all chats: a secret of one project has no place in another's chat either.
#[derive(Default)]
pub struct ChatSecrets {
    search: Mutex<FileSearch>,
    values: Mutex<Values>,
    early_reveals: Mutex<Option<EarlyReveals>>,
    /// The search serves one call at a time. The others wait here, where that takes no thread.
    queue: tokio::sync::Mutex<()>,
}

impl App {
    /// It is called before each call and again after it. `named` are the paths of this machine
    /// that the call names.
    pub(crate) async fn secrets_of(
        &self,
        chat: &ChatContext,
        named: &[PathBuf],
    ) -> Arc<dyn Redact> {
        let (app, chat, named) = (self.clone(), chat.clone(), named.to_vec());
        let _place = self.0.chat_secrets.queue.lock().await;
        blocking(move || {
            app.read_secret_files(&chat.folder, &named);
            let kinds: Vec<_> = named.iter().map(|path| (kind_of(path), path)).collect();
            let names_real_file = kinds.iter().any(|(kind, _)| *kind == Some(SecretFile::Env));
            let template = kinds.iter().find(|(kind, _)| *kind == Some(SecretFile::EnvTemplate));
            let template = template.filter(|_| !names_real_file).and_then(|it| read_text(it.1));
            app.mask_for(chat.answering(), template.as_deref())
        })
        .await
    }

    /// Searches no folder. It learns from each text as if the file at its path held that.
    pub(crate) fn secrets_with(
        &self,
        session: &SessionId,
        texts: &[(&Path, &str)],
    ) -> Arc<dyn Redact> {
        for (path, text) in texts {
            if let Some(kind) = kind_of(path) {
                self.0.chat_secrets.values.lock().learn(path, kind, text);
            }
        }
        self.mask_for(&self.answering_for(session), None)
    }

    /// A file is masked as a tool's result is: the user may not know all that it holds.
    pub(crate) fn masked_attachment(&self, session: &SessionId, name: &str, text: &str) -> String {
        if let Ok(chat) = self.session(session) {
            self.read_secret_files(Path::new(&chat.options.folder), &[]);
        }
        self.secrets_with(session, &[(Path::new(name), text)]).redact(text)
    }

    /// Returns the files of the project, and those among or below `named`.
    fn read_secret_files(&self, folder: &Path, named: &[PathBuf]) -> Vec<PathBuf> {
        let files = self.0.chat_secrets.search.lock().files(folder, named);
        let mut values = self.0.chat_secrets.values.lock();
        files.iter().for_each(|file| values.read(file));
        files
    }

    /// `template` is the text of an `.env.example` that the call reads.
    fn mask_for(&self, session: &SessionId, template: Option<&str>) -> Arc<dyn Redact> {
        // If that cannot be read, nothing is revealed.
        let reveals = self.reveals_of(session).unwrap_or_default();
        self.0.chat_secrets.values.lock().mask(&self.0.redactor, &reveals, template)
    }
}
