//! The `sandbox` block. Whatever cannot be read fails the entry, so that nothing runs unconfined.

use std::path::{Path, PathBuf};

use hermes_protocol::{
    Expected, Problem, SandboxDraft, SandboxPathError, SandboxUnavailableReason,
};

use super::ENTRY_KEYS;
use crate::keys::{Fields, server as key};
use crate::spelling::misspelled;
use crate::variables::Variables;
use crate::yaml::Value;
use crate::{Result, expand_tilde, invalid};

pub(crate) const SANDBOX: &str = key::SANDBOX.name();

/// What a confined server may reach, beside the system and its own runtime.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grants {
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
    pub network: bool,
}

/// A bare `sandbox:` confines the server too.
pub(crate) fn read(entry: &Fields) -> Result<Option<SandboxDraft>> {
    let Some(block) = written(entry.written) else { return Ok(None) };
    if entry.written.word("url").is_some() {
        return Err(Problem::SandboxUnavailable { lack: SandboxUnavailableReason::Remote });
    }
    if block.as_map().is_none() && !block.is_null() && block.as_bool().is_none() {
        return Err(invalid(SANDBOX, Expected::Map));
    }
    if let Some((key, _)) = block.entries().find(|(key, _)| !is_inner(key)) {
        return Err(Problem::UnknownKey { key: format!("{SANDBOX}.{key}") });
    }
    let fields = Fields::named(block, entry.variables, SANDBOX.to_owned());
    let network = key::SANDBOX_NETWORK.name();
    // A bare `network:` must not get the default, which allows the network.
    if block.entries().any(|(key, value)| key == network && value.is_null()) {
        return Err(invalid(fields.full_name(network), Expected::Boolean));
    }
    Ok(Some(SandboxDraft {
        network: fields.read(key::SANDBOX_NETWORK)?,
        read: fields.read(key::SANDBOX_READ)?,
        write: fields.read(key::SANDBOX_WRITE)?,
    }))
}

/// The sandbox as a form shows it. Whatever cannot be read is shown as not allowed.
pub(crate) fn sandbox_draft(entry: &Value) -> Option<SandboxDraft> {
    let block = written(entry)?;
    let network = match (key::SANDBOX.read_in(entry), block.get("network")) {
        (_, Some(switch)) => switch.as_bool() == Some(true),
        (read, None) => read.is_ok(),
    };
    let read = key::SANDBOX_READ.read_in(block).unwrap_or_default();
    let write = key::SANDBOX_WRITE.read_in(block).unwrap_or_default();
    Some(SandboxDraft { read, write, network })
}

pub(crate) fn sandbox_block(draft: &SandboxDraft) -> Value {
    let mut block = Value::empty_map();
    for (key, paths) in [("read", &draft.read), ("write", &draft.write)] {
        block.put(key, (!paths.is_empty()).then(|| Value::texts(paths)));
    }
    *block.slot("network") = Value::bare(draft.network);
    block
}

pub(super) fn resolve(
    draft: &SandboxDraft,
    variables: &Variables,
    folder: &Path,
) -> Result<Grants> {
    let path = |written: &String| match expand_tilde(&variables.resolve(written, Some(folder))?) {
        path if path.is_absolute() => Ok(path),
        _ => Err(Problem::SandboxPath { path: written.clone(), fault: SandboxPathError::Relative }),
    };
    let all = |paths: &[String]| paths.iter().map(path).collect::<Result<_>>();
    Ok(Grants { read: all(&draft.read)?, write: all(&draft.write)?, network: draft.network })
}

/// Finds keys that were meant to confine the server, but are misplaced or misnamed.
pub(super) fn misplaced_keys(entry: &Value) -> Vec<Problem> {
    let unknown = entry.entries().filter(|(key, _)| !ENTRY_KEYS.contains(&key.as_str()));
    let stray = unknown.filter_map(|(key, value)| {
        if is_inner(key) {
            return Some(misspelled(key, format!("{SANDBOX}.{key}")));
        }
        let has_its_name = key.to_lowercase().contains(SANDBOX) && value.as_bool() != Some(false);
        let has_its_keys =
            value.entries().next().is_some() && value.entries().all(|it| is_inner(it.0));
        (has_its_name || has_its_keys).then(|| misspelled(key, SANDBOX))
    });
    let nested = ["tools", "sampling", "elicitation", "oauth"].into_iter();
    let nested = nested.filter(|block| entry.at(&[block, SANDBOX]).is_some());
    stray.chain(nested.map(|block| misspelled(format!("{block}.{SANDBOX}"), SANDBOX))).collect()
}

fn is_inner(name: &str) -> bool {
    key::SANDBOX_BLOCK.names().any(|known| known == name)
}

fn written(entry: &Value) -> Option<&Value> {
    entry.as_map()?.get(SANDBOX).filter(|block| block.as_bool() != Some(false))
}

/// In YAML a bare `~` is a null, though here it can only mean the home folder.
pub(crate) fn parse_paths(value: &Value) -> Option<Vec<String>> {
    let path = |item: &Value| item.as_str().map(|it| it.trim().to_owned());
    value.items().iter().map(|item| path(item).filter(|it| !it.is_empty())).collect()
}
