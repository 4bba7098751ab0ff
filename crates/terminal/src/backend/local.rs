use async_trait::async_trait;
use hermes_platform::process::{Child, SearchPath};
use hermes_protocol::Need;

use super::client::{Client, words};
use super::{Backend, Shell};
use crate::program::BOOT;

#[derive(Clone)]
pub struct Local(Client);

impl Local {
    pub fn find(env: &[(String, String)], path: &SearchPath) -> Result<Self, Need> {
        if cfg!(unix) {
            let shell = Client::find(&["/bin/sh", "sh"], env, path);
            return shell.map(Self).ok_or_else(|| Need::one_of(&[], &["sh"]));
        }
        // Git for Windows has one. The `bash` on the PATH is WSL's, which is another machine.
        let shell = Client::find(&["git"], env, path).and_then(|git| {
            let mut shells = git.program.ancestors().take(4).map(|it| it.join("bin/sh.exe"));
            Some(Client { program: shells.find(|shell| shell.is_file())?, ..git })
        });
        shell.map(Self).ok_or_else(|| Need::one_of(&[], &["Git for Windows"]))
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
