//! Clears away what an install left behind when its program died.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::Arc;

use hermes_config::INSTALLS;
use hermes_protocol::LogError;

use super::Servers;
use crate::setup::PENDING;

impl Servers {
    /// Removes abandoned sign-ins and checkouts. This may be slow, so the start does not wait for
    /// it.
    pub(crate) fn tidy_in_background(self: &Arc<Self>) {
        let servers = self.clone();
        let tidy = async move {
            servers.supervisor.clean_up_sign_ins(|| servers.config.editor.recover()).await;
            let installs = fs::read_dir(servers.config.home.path().join(INSTALLS));
            let markers = installs.into_iter().flatten().flatten().map(|entry| entry.path());
            for marker in markers.filter(|path| path.extension().is_some_and(|it| it == PENDING)) {
                let is_abandoned = File::open(&marker).is_ok_and(|file| file.try_lock().is_ok());
                if is_abandoned && servers.remove_unused_checkout(Some(marker.with_extension(""))) {
                    fs::remove_file(marker).log_error("remove the marker of an install");
                }
            }
        };
        self.tasks.spawn(tidy);
    }

    /// False if it has to be tried again. It goes by the file, which may be newer than our config.
    pub(crate) fn remove_unused_checkout(&self, folder: Option<PathBuf>) -> bool {
        let Some(folder) = folder.filter(|folder| folder.exists()) else { return true };
        self.config
            .editor
            .mentions(&folder)
            .is_ok_and(|is_used| is_used || fs::remove_dir_all(folder).is_ok())
    }
}
