//! The ways in which an exchange goes wrong, before credentials are masked in their text.

use std::time::Duration;

use hermes_protocol::{Problem, Retry, root_cause};

use crate::api_error::ApiError;
use crate::secrets::Secrets;

#[derive(Debug)]
pub enum Failure {
    Reported(ApiError),
    Unreachable {
        url: String,
        cause: String,
        retry: Retry,
    },
    Cut(String),
    Silent(Duration),
    /// The answer is of no use, and asking again would bring the same.
    Unusable(String),
}

impl Failure {
    pub fn cut_by(error: reqwest::Error) -> Self {
        Self::Cut(root_cause(&error.without_url()))
    }

    pub fn too_large(what: &str, limit_bytes: usize) -> Self {
        Self::Unusable(format!("{what} is larger than the limit of {} MiB", limit_bytes >> 20))
    }

    pub fn filtered() -> Self {
        Self::Unusable("its content filter stopped the reply".into())
    }

    pub fn explain(self, model: Option<&str>, secrets: &Secrets) -> (Problem, Retry) {
        match self {
            Self::Reported(error) => error.meaning(model, secrets.detail(&error.message)),
            Self::Unreachable { url, cause, retry } => {
                let (url, detail) = (secrets.detail(&url), secrets.detail(&cause));
                (Problem::Unreachable { url, detail }, retry)
            }
            Self::Cut(cause) => {
                (Problem::StreamCut { detail: secrets.detail(&cause) }, Retry::WithBackoff)
            }
            Self::Silent(limit) => {
                let seconds = limit.as_secs_f64().ceil() as u64;
                (Problem::ModelSilent { seconds }, Retry::WithBackoff)
            }
            Self::Unusable(cause) => {
                (Problem::ModelFailed { status: None, detail: secrets.detail(&cause) }, Retry::No)
            }
        }
    }
}
