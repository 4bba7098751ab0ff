//! OAuth for remote servers. A face shows the link; only the user opens it.

mod provider;

use std::sync::Arc;

use derive_new::new;
use hermes_mcp::{SignInAttempt, Supervisor};
use hermes_protocol::{Problem, Secret, TokenStorage};
use hermes_secrets::Redactor;

use crate::{LiveConfig, Masking};

#[derive(new)]
pub struct SignIns {
    config: Arc<LiveConfig>,
    redactor: Redactor,
    supervisor: Supervisor,
}

impl SignIns {
    pub async fn begin(&self, name: &str) -> Result<SignInAttempt, Problem> {
        let server = self.config.server(name)?;
        let folder = self.config.default_folder();
        self.supervisor
            .begin_sign_in(&server, &folder)
            .await
            .map_err(|it| self.redactor.masked_problem(it))
    }

    /// Waits for the user, and then connects with the new token.
    pub async fn finish(
        &self,
        name: &str,
        attempt: &SignInAttempt,
    ) -> Result<TokenStorage, Problem> {
        let place =
            attempt.finished().await.map_err(|problem| self.redactor.masked_problem(problem))?;
        self.config.edit(|editor| editor.set_server_oauth(name))?;
        self.supervisor.token_changed(name);
        Ok(place)
    }

    pub async fn sign_out(&self, name: &str) -> Result<(), Problem> {
        self.supervisor.sign_out(&self.config.server(name)?, &self.config.default_folder()).await?;
        // A server that this process does not know yet has nothing to restart.
        self.supervisor.restart(name).ok();
        Ok(())
    }

    /// Saves an app that the user has registered with the service. The secret goes to `.env`.
    pub fn set_oauth_client(
        &self,
        name: &str,
        client_id: &str,
        client_secret: Option<&Secret>,
        redirect_port: Option<u16>,
    ) -> Result<(), Problem> {
        self.config
            .edit(|editor| editor.set_oauth_client(name, client_id, client_secret, redirect_port))
    }
}
