//! What each chat may not see in a tool's result, and what its user has revealed to it.

use std::path::PathBuf;
use std::sync::Arc;

use hermes_protocol::{ChatContext, ChatTarget, Problem, Redact, Sent};

use crate::App;

#[derive(Default)]
pub struct ChatSecrets {}

impl App {
    /// It is called before each call and again after it. `named` are the paths of this machine
    /// that the call names.
    pub(crate) async fn secrets_of(
        &self,
        _chat: &ChatContext,
        _named: &[PathBuf],
    ) -> Arc<dyn Redact> {
        Arc::new(self.0.redactor.clone())
    }

    /// `/reveal`
    pub(crate) fn reveal(&self, _target: ChatTarget, _argument: &str) -> Result<Sent, Problem> {
        Ok(Sent::Revealed { names: Vec::new() })
    }
}
