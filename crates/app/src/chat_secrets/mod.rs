//! What each chat may not see in a tool's result.

mod reveal;
mod search;
mod values;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use derive_new::new;
use hermes_protocol::{ChatContext, Redact, SessionId};
use hermes_secrets::{Redactor, SecretFile};
use parking_lot::Mutex;

use self::reveal::EarlyReveals;
use self::search::FileSearch;
pub(crate) use self::values::read_text;
use self::values::{Values, kind_of};
use crate::tasks::BlockingQueue;
use crate::{ChatContexts, Database, LiveConfig};

/// All chats share what it learns: a secret of one project must not show in another's chat either.
#[derive(new)]
pub struct ChatSecrets {
    config: Arc<LiveConfig>,
    contexts: Arc<ChatContexts>,
    database: Arc<Database>,
    redactor: Redactor,
    #[new(default)]
    search: Mutex<FileSearch>,
    #[new(default)]
    values: Mutex<Values>,
    #[new(default)]
    early_reveals: Mutex<Option<EarlyReveals>>,
    #[new(default)]
    queue: BlockingQueue<1>,
}

impl ChatSecrets {
    /// The mask for a call, which is made before the call and again after it. `named` are the paths
    /// of this machine that the call names.
    pub(crate) async fn mask_for_call(
        self: &Arc<Self>,
        chat: &ChatContext,
        named: &[PathBuf],
    ) -> Arc<dyn Redact> {
        let secrets = self.clone();
        let chat = chat.clone();
        let named = named.to_vec();
        let build = move || {
            secrets.read_secret_files(&chat.folder, &named);
            let kinds: Vec<_> = named.iter().map(|path| (kind_of(path), path)).collect();
            let names_real_file = kinds.iter().any(|(kind, _)| *kind == Some(SecretFile::Env));
            let template = kinds.iter().find(|(kind, _)| *kind == Some(SecretFile::EnvTemplate));
            let template = template.filter(|_| !names_real_file).and_then(|it| read_text(it.1));
            secrets.mask_for(chat.answering(), template.as_deref())
        };
        self.queue.run(build).await
    }

    /// The chat's mask, after learning the secrets in `texts`. Each counts as the content of its
    /// path. No folder is searched.
    pub(crate) fn mask_knowing(
        &self,
        session: &SessionId,
        texts: &[(&Path, &str)],
    ) -> Arc<dyn Redact> {
        for (path, text) in texts {
            if let Some(kind) = kind_of(path) {
                self.values.lock().learn(path, kind, text);
            }
        }
        self.mask_for(&self.contexts.answering_for(session), None)
    }

    /// An attached file is masked like a tool's result, since the user may not know all that it
    /// holds.
    pub(crate) fn masked_attachment(&self, session: &SessionId, name: &str, text: &str) -> String {
        if let Ok(chat) = self.database.session(session) {
            self.read_secret_files(Path::new(&chat.options.folder), &[]);
        }
        self.mask_knowing(session, &[(Path::new(name), text)]).redact(text)
    }

    /// Returns the files of the project, and those among or below `named`.
    fn read_secret_files(&self, folder: &Path, named: &[PathBuf]) -> Vec<PathBuf> {
        let files = self.search.lock().files(folder, named);
        let mut values = self.values.lock();
        files.iter().for_each(|file| values.read(file));
        files
    }

    /// `template` is the text of an `.env.example` that the call reads.
    fn mask_for(&self, session: &SessionId, template: Option<&str>) -> Arc<dyn Redact> {
        // If the reveals cannot be read, everything stays masked.
        let reveals = self.reveals_of(session).unwrap_or_default();
        self.values.lock().mask(&self.redactor, &reveals, template)
    }
}
