//! The ways in which a request fails. Credentials are not yet masked in their text.

use std::time::Duration;

use hermes_protocol::{Problem, Retry};

use crate::api_error::ApiError;
use crate::secrets::Secrets;

const DECLINED: &str = "the model declined to answer";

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
    /// The model would not answer, and the provider gave this reason.
    Declined(String),
}

impl Failure {
    pub fn from_transport(error: reqwest::Error) -> Self {
        Self::Cut(hermes_net::root_cause(error))
    }

    pub fn too_large(what: &str, limit_bytes: usize) -> Self {
        Self::Unusable(format!("{what} is larger than the limit of {} MiB", limit_bytes >> 20))
    }

    pub fn filtered() -> Self {
        Self::Unusable("its content filter stopped the reply".into())
    }

    /// For the log. It leaves out the provider's own words, which may quote the chat.
    pub fn summary(&self, secrets: &Secrets) -> String {
        secrets.detail(&match self {
            Self::Reported(ApiError { status: Some(status), .. }) => format!("HTTP {status}"),
            Self::Reported(_) => "the provider reported an error".to_owned(),
            Self::Declined(_) => DECLINED.to_owned(),
            Self::Silent(limit) => format!("nothing came for {limit:?}"),
            Self::Unreachable { cause, .. } | Self::Cut(cause) | Self::Unusable(cause) => {
                cause.clone()
            }
        })
    }

    pub fn explain(self, model: Option<&str>, secrets: &Secrets) -> (Problem, Retry) {
        match self {
            Self::Reported(error) => error.classify(model, secrets.detail(&error.message)),
            Self::Unreachable { url, cause, retry } => {
                let url = secrets.detail(&url);
                let detail = secrets.detail(&cause);
                (Problem::Unreachable { url, detail }, retry)
            }
            Self::Cut(cause) => {
                (Problem::StreamCut { detail: secrets.detail(&cause) }, Retry::WithBackoff)
            }
            Self::Silent(limit) => {
                let seconds = limit.as_secs_f64().ceil() as u64;
                (Problem::ModelSilent { seconds }, Retry::WithBackoff)
            }
            Self::Declined(why) => {
                Self::Unusable(format!("{DECLINED}. {why}")).explain(model, secrets)
            }
            Self::Unusable(cause) => {
                (Problem::ModelFailed { status: None, detail: secrets.detail(&cause) }, Retry::No)
            }
        }
    }
}
