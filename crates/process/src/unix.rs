use std::io;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};
use tokio::process::{Child, Command};
use tokio::time::{sleep, timeout};

use crate::{Pipes, pipes_of, watchdog};

/// A child and everything that it starts.
pub struct Group {
    leader: Child,
    id: Pid,
}

impl Group {
    pub fn spawn(command: Command) -> io::Result<(Self, Pipes)> {
        let (mut leader, id) = watchdog::spawn_watched(command)?;
        let (stdin, stdout, stderr) =
            (leader.stdin.take(), leader.stdout.take(), leader.stderr.take());
        let group = Self { leader, id };
        Ok((group, pipes_of(stdin, stdout, stderr)?))
    }

    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.leader.wait().await
    }

    pub async fn end(&mut self, grace: Duration) {
        let _ = kill_process_group(self.id, Signal::TERM);
        if timeout(grace, self.emptied()).await.is_err() {
            let _ = kill_process_group(self.id, Signal::KILL);
            let _ = timeout(grace, self.leader.wait()).await;
        }
    }

    async fn emptied(&mut self) {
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
