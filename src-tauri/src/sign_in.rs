//! The OAuth sign-in that the page has under way. There is at most one.

use std::sync::Arc;

use hermes_app::{App, SignInAttempt};
use hermes_protocol::{Problem, SignInLink, TokenStorage};
use tokio::sync::Mutex;

use crate::engine::LatestTask;

#[derive(Default)]
pub struct SignIn {
    /// The server's name, and the attempt to sign in to it.
    current: Mutex<Option<(String, Arc<SignInAttempt>)>>,
    task: LatestTask,
}

impl SignIn {
    pub async fn begin(&self, app: &App, name: String) -> Result<Option<SignInLink>, Problem> {
        self.task.cancel();
        let mut current = self.current.lock().await;
        // The earlier attempt may hold the port that this one needs.
        *current = None;
        let attempt = self.task.run(app.sign_ins.begin(&name)).await?;
        *current = attempt.map(|attempt| (name, Arc::new(attempt)));
        Ok(current.as_ref().map(|(_, attempt)| attempt.link()))
    }

    pub async fn finish(&self, app: &App) -> Result<Option<TokenStorage>, Problem> {
        let Some((name, attempt)) = self.current.lock().await.clone() else { return Ok(None) };
        let result = self.task.run(app.sign_ins.finish(&name, &attempt)).await;
        if !matches!(result, Ok(None)) {
            self.current.lock().await.take_if(|(_, current)| Arc::ptr_eq(current, &attempt));
        }
        result
    }

    pub async fn paste(&self, url: &str) -> Result<(), Problem> {
        self.current.lock().await.as_ref().ok_or(Problem::RedirectMismatch)?.1.paste(url)
    }

    pub async fn cancel(&self) {
        self.task.cancel();
        *self.current.lock().await = None;
    }
}
