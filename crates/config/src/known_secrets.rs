use std::collections::BTreeSet;

use hermes_protocol::Secret;
use hermes_secrets::{
    find_secrets, is_distinctive, is_path, is_plain_address, placeholder::variable_names,
    without_scheme,
};
use percent_encoding::percent_decode_str;

use crate::masking::visit;
use crate::snapshot::Snapshot;
use crate::variables::{Variables, process_environment};
use crate::{Home, provider};

/// The secrets that are known without `config.yaml`, for when that file cannot be read: those in
/// `.env`, and the providers' keys and the chat apps' tokens in the environment.
pub fn env_secrets(home: &Home) -> Vec<Secret> {
    let (variables, _warnings) = Variables::load(home, process_environment());
    known_secrets(&Snapshot { variables, ..Snapshot::default() })
}

/// Every secret value that the config holds or could use.
pub fn known_secrets(snapshot: &Snapshot) -> Vec<Secret> {
    let Snapshot { root, variables } = snapshot;
    let mut values = BTreeSet::new();
    let mut add_from = |name: &str, text: &str| {
        values
            .extend(find_secrets(name, text).into_iter().map(|found| text[found.range].to_owned()));
    };
    // Resolved, so that `Bearer ${X}` makes a secret of X whatever it is called.
    visit(&mut root.clone(), "", &mut |location, scalar| {
        let text = scalar.as_str().unwrap_or_default();
        add_from(&location.name, variables.resolve(text, None).as_deref().unwrap_or(text));
    });
    let named = root.scalars().into_iter().flat_map(variable_names);
    let names: BTreeSet<&str> = named.chain(variables.file.keys().map(String::as_str)).collect();
    let known: Vec<_> =
        names.iter().filter_map(|name| Some((*name, variables.get(name)?))).collect();
    for (name, value) in &known {
        add_from(name, value);
    }
    for (name, value) in known {
        if name.starts_with("MCP_") && !is_plain_address(value) && !is_path(value) {
            values.insert(without_scheme(value.trim()).to_owned());
        }
    }
    values.extend(provider::api_keys(snapshot));
    values.extend(crate::chat_apps::tokens(snapshot));
    let decoded = values.iter().filter_map(|value| percent_decode_str(value).decode_utf8().ok());
    let decoded: Vec<String> = decoded.map(Into::into).collect();
    values.extend(decoded);
    values.into_iter().filter(|value| is_distinctive(value)).map(Secret::new).collect()
}
