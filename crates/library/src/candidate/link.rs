//! The install links of Hermes, Cursor and VS Code.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use hermes_config::Result;
use hermes_protocol::Problem;
use percent_encoding::percent_decode_str;

const CONFIG_LIMIT_KIB: usize = 32;
/// Leaves room for base64 and for two rounds of percent-encoding.
const LINK_LIMIT: usize = CONFIG_LIMIT_KIB * 1024 * 8;

pub struct Link {
    pub name: Option<String>,
    /// JSON. Without it, `name` is that of a catalog entry.
    pub config: Option<String>,
    /// VS Code's web links carry the prompts beside the entry.
    pub inputs: Option<String>,
}

enum Form {
    Hermes,
    Cursor,
    VsCode,
    VsCodeWeb,
    /// Another link is in its `url`.
    Redirect,
}

pub fn is_install_link(text: &str) -> bool {
    split(text).is_some()
}

pub fn parse(text: &str) -> Result<Link> {
    if text.len() > LINK_LIMIT {
        return Err(too_large());
    }
    let (form, query) = split(text)
        .ok_or_else(|| unreadable("it is not an install link of Hermes, Cursor or VS Code"))?;
    // A mail program or a terminal may have wrapped the link.
    let query = query.replace(['\r', '\n'], "");
    let value = |key: &str| parameter(&query, key);
    let link = match form {
        Form::Redirect => {
            let inner =
                value("url")?.filter(|inner| matches!(split(inner), Some((Form::VsCode, _))));
            return parse(&inner.ok_or_else(|| unreadable("it leads to no install link"))?);
        }
        Form::VsCode => Link { name: None, config: Some(decoded(&query)?), inputs: None },
        Form::VsCodeWeb => {
            Link { name: value("name")?, config: value("config")?, inputs: value("inputs")? }
        }
        Form::Hermes | Form::Cursor => {
            let config = value("config")?.map(|it| from_base64(&it)).transpose()?;
            Link { name: value("name")?, config, inputs: None }
        }
    };
    let is_plain = |name: &str| {
        (1..=64).contains(&name.len())
            && name.chars().all(|it| it.is_ascii_alphanumeric() || "._-".contains(it))
    };
    match (form, &link.config) {
        (_, Some(config)) if config.len() > CONFIG_LIMIT_KIB * 1024 => Err(too_large()),
        (Form::Hermes, _) if !link.name.as_deref().is_some_and(is_plain) => Err(unreadable(
            "its `name` must be 1 to 64 letters, digits, dots, dashes or underscores",
        )),
        (Form::Hermes, _) | (_, Some(_)) => Ok(link),
        (_, None) => Err(unreadable("it has no `config`")),
    }
}

fn split(text: &str) -> Option<(Form, &str)> {
    let (address, query) = text.trim().trim_matches(['<', '>']).split_once('?')?;
    let address = address.to_ascii_lowercase();
    let (scheme, rest) = address.split_once(':')?;
    let rest = rest.trim_matches('/');
    let form = match (scheme, rest.trim_start_matches("www.").trim_start_matches("insiders.")) {
        ("hermes", "mcp/install") => Form::Hermes,
        ("cursor", "anysphere.cursor-deeplink/mcp/install") => Form::Cursor,
        ("https", page) if page.starts_with("cursor.com/") && page.ends_with("/install-mcp") => {
            Form::Cursor
        }
        ("vscode" | "vscode-insiders", "mcp/install") => Form::VsCode,
        ("https", "vscode.dev/redirect/mcp/install") => Form::VsCodeWeb,
        ("https", "vscode.dev/redirect") => Form::Redirect,
        _ => return None,
    };
    Some((form, query))
}

/// A `+` is not decoded as a space, since many sites do not escape their base64.
fn parameter(query: &str, key: &str) -> Result<Option<String>> {
    let query = query.split('#').next().unwrap_or_default();
    let pairs = query.split('&').filter_map(|pair| pair.trim_start_matches("amp;").split_once('='));
    let mut values = pairs.filter(|(name, _)| *name == key).map(|(_, value)| value);
    match (values.next(), values.next()) {
        (_, Some(_)) => Err(unreadable(&format!("it has two values for `{key}`"))),
        (value, None) => value.map(decoded).transpose(),
    }
}

fn decoded(text: &str) -> Result<String> {
    percent_decode_str(text)
        .decode_utf8()
        .map(Into::into)
        .map_err(|_| unreadable("its text is not UTF-8"))
}

fn from_base64(text: &str) -> Result<String> {
    let lenient =
        GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
    let standard = text.replace(['-', ' '], "+").replace('_', "/");
    let bytes = GeneralPurpose::new(&base64::alphabet::STANDARD, lenient).decode(standard);
    let text = bytes.ok().and_then(|bytes| String::from_utf8(bytes).ok());
    text.ok_or_else(|| unreadable("its `config` is not base64 of JSON; it may be cut off"))
}

fn too_large() -> Problem {
    unreadable(&format!("its config is larger than the limit of {CONFIG_LIMIT_KIB} KiB"))
}

pub fn unreadable(detail: &str) -> Problem {
    Problem::LinkUnreadable { detail: detail.to_owned() }
}
