//! How a server's certificate is verified, and the client certificate. No file is read here.

use std::path::PathBuf;

use hermes_protocol::{Expected, Problem, Secret};

use crate::keys::{Field, server as key};
use crate::yaml::Value;
use crate::{Result, expand_tilde, invalid};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tls {
    pub verify: Verify,
    pub client: Option<ClientCert>,
}

/// `ssl_verify`
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Verify {
    #[default]
    System,
    Off,
    Ca(PathBuf),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClientCert {
    pub cert: PathBuf,
    /// `None` when the key is in the certificate's file.
    pub key: Option<PathBuf>,
    pub password: Option<Secret>,
}

impl Verify {
    pub(crate) fn parse(value: &Value) -> Option<Self> {
        match value.as_bool() {
            Some(true) => Some(Self::System),
            Some(false) => Some(Self::Off),
            None => path(value).map(Self::Ca),
        }
    }
}

impl ClientCert {
    pub(crate) fn read(field: &Field) -> Result<Option<Self>> {
        let key = field.block.read(key::CLIENT_KEY)?.map(|key| expand_tilde(&key));
        let read = match (field.value, key) {
            (Value::Null, None) => return Ok(None),
            (Value::Null, Some(_)) => return Err(Problem::KeyUnset { key: field.name.to_owned() }),
            (Value::List(items), _) => Self::from_list(items),
            (one, key) => path(one).map(|cert| Self { cert, key, password: None }),
        };
        read.map(Some).ok_or_else(|| invalid(field.name, Expected::Choice))
    }

    fn from_list(items: &[Value]) -> Option<Self> {
        let (cert, key, password) = match items {
            [cert, key] => (cert, key, ""),
            [cert, key, password] if password.is_null() => (cert, key, ""),
            [cert, key, password] => (cert, key, password.as_str()?),
            _ => return None,
        };
        let password = (!password.is_empty()).then(|| Secret::new(password));
        Some(Self { cert: path(cert)?, key: Some(path(key)?), password })
    }
}

pub(crate) fn read_client_key(field: &Field) -> Result<Option<String>> {
    let cert = key::CLIENT_CERT.name();
    match (field.text()?, field.block.written.get(cert)) {
        // The list names a key of its own.
        (Some(_), Some(Value::List(_))) => Err(invalid(cert, Expected::Text)),
        (path, _) => Ok(path),
    }
}

fn path(value: &Value) -> Option<PathBuf> {
    let text = value.as_str()?.trim();
    (!text.is_empty() && !value.is_null() && value.as_bool().is_none()).then(|| expand_tilde(text))
}
