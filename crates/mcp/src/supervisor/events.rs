//! MCP Events, over the connection that a chat in `folder` would use.

use std::path::Path;
use std::time::Duration;

use hermes_protocol::Problem;
use serde_json::Value;

use super::Supervisor;
use crate::connection::within;

/// This is well above the time for which we let a server hold a poll.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);

impl Supervisor {
    /// The event types as the server describes them. Each has a `name`.
    pub async fn event_types(&self, server: &str, folder: &Path) -> Result<Vec<Value>, Problem> {
        let (connection, _, _lease) = self.connection_of(server, folder).await?;
        within(REQUEST_TIMEOUT, connection.event_types()).await
    }

    /// Fails with `SubscriptionEnded` when asking again would not help.
    pub async fn event_request(
        &self,
        server: &str,
        folder: &Path,
        method: &str,
        params: Value,
    ) -> Result<Value, Problem> {
        let (connection, _, _lease) = self.connection_of(server, folder).await?;
        within(REQUEST_TIMEOUT, connection.event_request(method, params)).await
    }
}
