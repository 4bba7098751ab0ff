//! The folder that a new chat of the window gets for itself, such as
//! `~/hermes-chats/2026-03-14-plan-the-trip`. It is removed while it is empty, and made again when
//! the chat goes on.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use hermes_protocol::{ChatFilter, Problem};
use jiff::civil::Date;

use super::Chats;

/// The page knows this name too.
const CHAT_FOLDERS: &str = "hermes-chats";
const MAX_TITLE_WORDS: usize = 4;
const MAX_TITLE_CHARACTERS: usize = 28;

impl Chats {
    /// A chat that is about to begin here gets a new folder inside it.
    pub(crate) fn chat_folders_root(&self) -> PathBuf {
        self.config.start_folder.join(CHAT_FOLDERS)
    }

    pub(crate) fn make_chat_folder(&self, title: &str) -> Result<PathBuf, Problem> {
        let today = self.config.today();
        let root = self.chat_folders_root();
        let name = folder_name(today, title);
        let mut folder = root.join(&name);
        let mut number = 1;
        loop {
            // A folder that was removed for being empty still belongs to its chat.
            let filter = chats_in(&folder);
            if self.database.store()?.list_sessions(&filter, 1)?.is_empty() {
                match fs::create_dir(&folder) {
                    Ok(()) => return Ok(folder),
                    Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                    Err(error) => return Err(Problem::unwritable(&root, &error)),
                }
            }
            number += 1;
            folder = root.join(format!("{name}-{number}"));
        }
    }

    /// Makes a folder of ours if it is missing. Returns whether the folder is there now.
    pub(crate) fn ensure_folder(&self, folder: &Path) -> bool {
        let is_ours = is_chat_folder(folder) || folder == self.chat_folders_root();
        folder.is_dir() || (is_ours && fs::create_dir_all(folder).is_ok())
    }

    /// For the end of the program. It also catches what an earlier crash has left.
    pub fn remove_empty_chat_folders(&self) {
        let root = self.chat_folders_root();
        for entry in fs::read_dir(&root).into_iter().flatten().flatten() {
            self.remove_chat_folder_if_empty(&entry.path());
        }
        // This fails unless it is empty, which is as it should be.
        fs::remove_dir(root).ok();
    }

    /// Skips a folder in which any process is running a turn.
    pub(crate) fn remove_chat_folder_if_empty(&self, folder: &Path) {
        let is_empty = || fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
        let lock_chats = || {
            let store = self.database.store()?;
            let chats = store.list_sessions(&chats_in(folder), u32::MAX)?;
            chats.iter().map(|it| store.lock(&it.id)).collect::<Result<Vec<_>, _>>()
        };
        if is_chat_folder(folder)
            && is_empty()
            && let Ok(_locks) = lock_chats()
        {
            // A file that has come meanwhile makes this fail, as it should.
            fs::remove_dir(folder).ok();
        }
    }
}

/// It goes by the path alone, so that every process agrees.
pub(crate) fn is_chat_folder(folder: &Path) -> bool {
    let date = folder.file_name().and_then(|name| name.to_str()?.get(..10));
    folder.parent().is_some_and(|parent| parent.ends_with(CHAT_FOLDERS))
        && date.is_some_and(|date| date.parse::<Date>().is_ok())
}

fn chats_in(folder: &Path) -> ChatFilter {
    ChatFilter { title: String::new(), folder: Some(folder.display().to_string()) }
}

/// It has only letters, digits and dashes, so that no command needs to quote it.
fn folder_name(date: Date, title: &str) -> String {
    let words = title.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
    let words = words.take(MAX_TITLE_WORDS).collect::<Vec<_>>().join("-").to_lowercase();
    let words: String = words.chars().take(MAX_TITLE_CHARACTERS).collect();
    format!("{date}-{words}").trim_end_matches('-').to_owned()
}
