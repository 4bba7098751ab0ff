use async_trait::async_trait;
use hermes_platform::process::{Child, SearchPath};

use super::client::{Client, words};
use super::{Backend, Shell};
use crate::program::BOOT;

#[derive(Clone)]
pub struct Local(Client);

impl Local {
    pub fn find(env: &[(String, String)], path: &SearchPath) -> Option<Self> {
        if cfg!(unix) {
            return Client::find(&["/bin/sh", "sh"], env, path).map(Self);
        }
        // Git for Windows has one. The `bash` on the PATH is WSL's, which is another machine.
        let git = Client::find(&["git"], env, path)?;
        let mut shells = git.program.ancestors().take(4).map(|it| it.join("bin/sh.exe"));
        Some(Self(Client { program: shells.find(|shell| shell.is_file())?, ..git }))
    }
}

#[async_trait]
impl Backend for Local {
    async fn shell(&self) -> Result<Shell, String> {
        self.0.shell(&words!["-c", BOOT])
    }

    async fn scoped_shell(&self) -> Result<Shell, String> {
        self.0.shell_by(Child::start_scoped, &words!["-c", BOOT])
    }

    async fn check(&self) -> Result<(), String> {
        self.0.check(&words!["-c", ":"]).await
    }
}
