//! An HTTP client for each origin that a server leads us to.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use hermes_config::{ClientCert, Tls, Verify};
use hermes_oauth::Http;
use hermes_protocol::{Problem, is_loopback};
use parking_lot::Mutex;
use pkcs8::der::pem::LineEnding;
use pkcs8::{EncryptedPrivateKeyInfoRef, SecretDocument};
use reqwest::{Certificate, Client, Identity};
use url::{Origin, Url};

const MAX_PEM_KIB: u64 = 4096;
const ENCRYPTED_BEGIN: &str = "-----BEGIN ENCRYPTED PRIVATE KEY-----";
const ENCRYPTED_END: &str = "-----END ENCRYPTED PRIVATE KEY-----";

/// `tls` holds the settings for the origin `server`. Each client is built on first use.
pub fn clients(server: Origin, tls: Tls) -> Http {
    let built = Mutex::new(HashMap::<Origin, Client>::new());
    Arc::new(move |url: &Url| {
        let mut built = built.lock();
        if let Some(client) = built.get(&url.origin()) {
            return Ok(client.clone());
        }
        let client = build(url, &tls, url.origin() == server)?;
        Ok(built.entry(url.origin()).or_insert(client).clone())
    })
}

/// Other origins, such as an authorization server, are always verified and get no certificate.
fn build(url: &Url, tls: &Tls, is_server: bool) -> Result<Client, Problem> {
    let agent = concat!("hermes-desktop/", env!("CARGO_PKG_VERSION"));
    let mut client = hermes_net::client_for(url).user_agent(agent);
    client = match &tls.verify {
        // It uses no TLS, so the certificate files are not read.
        _ if url.scheme() == "http" && is_loopback(url) => client,
        Verify::Off if is_server => client.tls_danger_accept_invalid_certs(true),
        Verify::Ca(path) if is_server => client.tls_certs_only(authorities(path)?),
        Verify::Ca(path) => client.tls_certs_merge(authorities(path)?),
        Verify::System | Verify::Off => client,
    };
    let own = tls.client.as_ref().filter(|_| is_server);
    if let Some(own) = own {
        client = client.identity(identity(own)?);
    }
    client.build().map_err(|error| {
        let detail = hermes_net::root_cause(error);
        match own {
            Some(own) => invalid(&own.cert, detail),
            None => Problem::Unreachable { url: url.origin().ascii_serialization(), detail },
        }
    })
}

fn authorities(path: &Path) -> Result<Vec<Certificate>, Problem> {
    let certificates = Certificate::from_pem_bundle(read(path)?.as_bytes()).unwrap_or_default();
    if certificates.is_empty() {
        return Err(invalid(path, "it holds no PEM certificate"));
    }
    Ok(certificates)
}

fn identity(own: &ClientCert) -> Result<Identity, Problem> {
    let key_path = own.key.as_ref().unwrap_or(&own.cert);
    let mut pem = read(&own.cert)?;
    if let Some(key) = &own.key {
        pem = pem + "\n" + &read(key)?;
    }
    if let (Some(begin), Some(end)) = (pem.find(ENCRYPTED_BEGIN), pem.rfind(ENCRYPTED_END)) {
        let password = own.password.as_ref();
        let password = password.ok_or_else(|| invalid(key_path, "its key needs a password"))?;
        let range = begin..end + ENCRYPTED_END.len();
        let key = pem.get(range.clone()).and_then(|key| decrypted(key, password.expose()));
        pem.replace_range(range, &key.ok_or_else(|| invalid(key_path, "the password is wrong"))?);
    }
    Identity::from_pem(pem.as_bytes())
        .map_err(|_| invalid(&own.cert, "a PEM certificate and its private key are needed"))
}

fn decrypted(pem: &str, password: &str) -> Option<String> {
    let (_, document) = SecretDocument::from_pem(pem).ok()?;
    let key =
        EncryptedPrivateKeyInfoRef::try_from(document.as_bytes()).ok()?.decrypt(password).ok()?;
    Some(key.to_pem("PRIVATE KEY", LineEnding::LF).ok()?.to_string())
}

fn read(path: &Path) -> Result<String, Problem> {
    let bytes =
        hermes_config::read_named_file(path, MAX_PEM_KIB).map_err(|problem| match problem {
            Problem::FileUnreadable { detail, .. } => invalid(path, detail),
            other => other,
        })?;
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

fn invalid(path: &Path, detail: impl ToString) -> Problem {
    Problem::CertificateInvalid { path: path.display().to_string(), detail: detail.to_string() }
}
