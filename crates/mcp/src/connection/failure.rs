//! Turns rmcp's errors into problems that a person can act on.

use hermes_protocol::{Problem, shortened};
use rmcp::service::ClientInitializeError;
use rmcp::transport::DynamicTransportError;
use rmcp::transport::streamable_http_client::StreamableHttpError;
use rmcp::{ErrorData, ServiceError};

use super::http::HttpError;
use crate::log::ServerLog;

#[derive(Debug, PartialEq)]
pub enum Failure {
    /// The server answered but refused this handshake, so another may work.
    Refused(Problem),
    Other(Problem),
}

impl Failure {
    pub fn into_problem(self) -> Problem {
        let (Self::Refused(problem) | Self::Other(problem)) = self;
        problem
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::Other(problem)
    }
}

impl From<HttpError> for Failure {
    fn from(error: HttpError) -> Self {
        match error {
            HttpError::WrongEndpoint(problem) => Self::Refused(problem),
            other => Self::Other(other.problem().clone()),
        }
    }
}

pub fn needs_sign_in(problem: &Problem) -> bool {
    matches!(problem, Problem::SignInNeeded { .. } | Problem::ProviderSignInNeeded { .. })
}

pub fn of_handshake(error: ClientInitializeError, log: &ServerLog) -> Failure {
    match error {
        ClientInitializeError::TransportError { error, .. } => match http_error(&error) {
            Some(error) => error.clone().into(),
            None => of_transport(&error, log).into(),
        },
        ClientInitializeError::ConnectionClosed(_) => Problem::ServerClosed.into(),
        ClientInitializeError::LegacyFallbackFailed { fallback, .. } => {
            of_handshake(*fallback, log)
        }
        ClientInitializeError::JsonRpcError(error) => {
            Failure::Refused(Problem::ServerRefused { detail: detail(&error.message, log) })
        }
        other => {
            Failure::Refused(Problem::ServerProtocol { detail: detail(&other.to_string(), log) })
        }
    }
}

pub fn of_request(error: ServiceError, log: &ServerLog) -> Problem {
    match error {
        ServiceError::TransportSend(error) => of_transport(&error, log),
        ServiceError::TransportClosed => Problem::ServerClosed,
        other => Problem::ServerProtocol { detail: detail(&other.to_string(), log) },
    }
}

/// Why a request over HTTP failed, if that is what `error` is.
pub fn over_http(error: &ServiceError) -> Option<&HttpError> {
    let ServiceError::TransportSend(error) = error else { return None };
    http_error(error)
}

/// rmcp reports a response stream that broke off as if the server had sent an error.
pub fn is_lost_stream(error: &ErrorData) -> bool {
    error.message.starts_with("streamable HTTP ") || error.message.starts_with("Session expired")
}

fn http_error(error: &DynamicTransportError) -> Option<&HttpError> {
    match error.error.downcast_ref() {
        Some(StreamableHttpError::Client(error)) => Some(error),
        _ => error.error.downcast_ref(),
    }
}

fn of_transport(error: &DynamicTransportError, log: &ServerLog) -> Problem {
    match http_error(error) {
        Some(error) => error.problem().clone(),
        None if error.error.is::<std::io::Error>() => Problem::ServerClosed,
        None => Problem::ServerProtocol { detail: detail(&error.error.to_string(), log) },
    }
}

pub fn detail(text: &str, log: &ServerLog) -> String {
    shortened(log.redact(text).trim(), 300)
}
