use std::io;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};
use tokio::process::{Child, Command};
use tokio::time::{sleep, timeout};

use crate::process::{Pipes, require_pipes, watchdog};

/// A child and everything that it starts.
pub struct Group {
    leader: Child,
    id: Pid,
}

impl Group {
    pub fn spawn(command: Command) -> io::Result<(Self, Pipes)> {
        let (mut leader, id) = watchdog::spawn_watched(command)?;
        let pipes = require_pipes(leader.stdin.take(), leader.stdout.take(), leader.stderr.take());
        let group = Self { leader, id };
        Ok((group, pipes?))
    }

    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.leader.wait().await
    }

    /// A signal fails only if the group is already gone.
    pub async fn end(&mut self, grace: Duration) {
        let _ = kill_process_group(self.id, Signal::TERM);
        if timeout(grace, self.wait_until_empty()).await.is_err() {
            tracing::info!("Killing process group {}, which ignored SIGTERM", self.id);
            let _ = kill_process_group(self.id, Signal::KILL);
            let _ = timeout(grace, self.leader.wait()).await;
        }
    }

    async fn wait_until_empty(&mut self) {
        let _ = self.leader.wait().await;
        // Only a parent can wait for a process, so the other members are polled.
        while test_kill_process_group(self.id).is_ok() {
            sleep(Duration::from_millis(10)).await;
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = kill_process_group(self.id, Signal::KILL);
        watchdog::forget(self.id);
    }
}
