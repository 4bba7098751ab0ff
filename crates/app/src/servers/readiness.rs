//! Getting the MCP servers ready for a turn of the gateway, where nobody can press Retry.

use std::path::Path;
use std::time::{Duration, Instant};

use hermes_protocol::{LogError, Problem, ServerStatus, ServerView};

use super::Servers;

/// So that a server that stays down does not hold up each run of a burst.
const RETRY_PAUSE: Duration = Duration::from_secs(30);

impl Servers {
    /// Starts those that `folder` needs, retries those that have failed, and waits for both.
    /// Returns those that still fail after the retry.
    pub async fn make_ready(&self, folder: &Path, timeout: Duration) -> Vec<(String, Problem)> {
        self.supervisor.prepare(folder);
        let mut retried = self.servers_to_retry();
        if !retried.is_empty() && !self.claim_retry() {
            retried.clear();
        }
        retried.retain(|(name, _)| self.restart(name).is_ok());
        let settled = tokio::time::timeout(timeout, self.settled()).await;
        settled.log_error("wait for all servers to start");
        let mut down = self.servers_to_retry();
        down.retain(|(name, _)| retried.iter().any(|(other, _)| other == name));
        down
    }

    fn servers_to_retry(&self) -> Vec<(String, Problem)> {
        let failure = |ServerView { name, status, .. }: ServerView| match status {
            // A retry would open the keychain's prompt each time.
            ServerStatus::Failed { problem: Problem::KeychainLocked { .. } } => None,
            ServerStatus::Failed { problem } => Some((name, problem)),
            // The user may have signed in from another process.
            ServerStatus::NeedsAuthorization => {
                Some((name.clone(), Problem::SignInNeeded { name }))
            }
            _ => None,
        };
        self.list().servers.into_iter().filter_map(failure).collect()
    }

    fn claim_retry(&self) -> bool {
        let mut last = self.retried_at.lock();
        let is_due = last.is_none_or(|at| at.elapsed() >= RETRY_PAUSE);
        if is_due {
            *last = Some(Instant::now());
        }
        is_due
    }

    pub fn status_of(&self, server: &str) -> Option<ServerStatus> {
        self.list().servers.into_iter().find(|it| it.name == server).map(|it| it.status)
    }
}
