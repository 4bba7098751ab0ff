//! How a server with a `url` is reached.

use std::fmt;

use hermes_protocol::{Expected, OAuthSettings, Problem};
use url::Url;

use super::launch::{Pairs, check_header, parse_url};
use super::oauth::read_oauth;
use super::tls::Tls;
use crate::keys::{Field, Fields, server as key};
use crate::{Result, invalid};

/// The keys that mean nothing without a `url`.
pub(crate) const REMOTE_KEYS: &[&str] =
    &["headers", "identity_header", "ssl_verify", "client_cert", "client_key", "auth", "oauth"];

/// `Debug` hides the address and the headers' values, since they may hold secrets.
#[derive(Clone, PartialEq, Eq)]
pub struct Remote {
    pub url: Url,
    /// Includes `identity_header`.
    pub headers: Vec<(String, String)>,
    /// The old HTTP+SSE transport.
    pub sse: bool,
    pub tls: Tls,
    /// Set with `auth: oauth`.
    pub oauth: Option<OAuthSettings>,
    /// The `oauth` block regardless of `auth`, for a server that turns out to need a sign-in.
    pub oauth_if_asked: OAuthSettings,
}

impl fmt::Debug for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.headers.iter().map(|(name, _)| name).collect();
        f.debug_struct("Remote")
            .field("headers", &names)
            .field("sse", &self.sse)
            .field("tls", &self.tls)
            .field("oauth", &self.oauth)
            .finish_non_exhaustive()
    }
}

/// `url` and `headers` keep their placeholders, since they may name a chat's folder.
#[derive(Clone, PartialEq)]
pub(super) struct RemoteTemplate {
    pub url: String,
    pub headers: Pairs,
    pub sse: bool,
    pub tls: Tls,
    pub uses_oauth: bool,
    oauth: OAuthSettings,
}

impl RemoteTemplate {
    pub fn read(url: String, fields: &Fields) -> Result<Self> {
        let mut headers = fields.read(key::HEADERS)?;
        if let Some(identity) = fields.read(key::IDENTITY_HEADER)?
            && !headers.iter().any(|(name, _)| name.eq_ignore_ascii_case(&identity.0))
        {
            headers.push(identity);
        }
        Ok(Self {
            url,
            headers,
            sse: fields.read(key::USES_SSE)?,
            tls: Tls {
                verify: fields.read(key::SSL_VERIFY)?,
                client: fields.read(key::CLIENT_CERT)?,
            },
            uses_oauth: fields.read(key::USES_OAUTH)?,
            oauth: read_oauth(&fields.block("oauth")?)?,
        })
    }

    pub fn resolve(&self, fill: impl Fn(&str) -> Result<String>) -> Result<Remote> {
        let headers = self.headers.iter().map(|(name, value)| {
            let value = fill(value)?.trim().to_owned();
            check_header("headers", name, &value).map(|()| (name.clone(), value))
        });
        Ok(Remote {
            url: parse_url("url", &fill(&self.url)?)?,
            headers: headers.collect::<Result<_>>()?,
            sse: self.sse,
            tls: self.tls.clone(),
            oauth: self.uses_oauth.then(|| self.oauth.clone()),
            oauth_if_asked: self.oauth.clone(),
        })
    }
}

/// `identity_header` as a header. Its value keeps its placeholders, as those of `headers` do.
pub(crate) fn read_identity(field: &Field) -> Result<Option<(String, String)>> {
    let fields = field.block;
    if field.value.is_null() {
        return Ok(None);
    }
    let unset = |key: &str| Problem::KeyUnset { key: key.to_owned() };
    let name = fields.read(key::IDENTITY_NAME)?.ok_or_else(|| unset(key::IDENTITY_NAME.name()))?;
    let value_key = key::IDENTITY_VALUE.name();
    let value = if fields.read(key::IDENTITY_FROM_PROFILE)? {
        fields.variables.profile.as_deref().unwrap_or("default").to_owned()
    } else {
        let written = fields.optional(key::IDENTITY_VALUE)?.ok_or_else(|| unset(value_key))?;
        written.ok_or_else(|| invalid(value_key, Expected::Text))?
    };
    check_header(field.name, &name, &value)?;
    Ok(Some((name, value)))
}
