//! What a chat says about its project.

use hermes_protocol::{FolderView, ProjectTrust};

/// A sentence for the new servers of the project's `.mcp.json`, and one for the changed ones.
pub fn untrusted_servers(view: &FolderView) -> Vec<String> {
    let sentence = |(trust, state): (ProjectTrust, &str)| {
        let names = view.servers.iter().filter(|it| it.trust == trust).map(|it| it.name.as_str());
        let names = names.collect::<Vec<_>>().join(", ");
        (!names.is_empty()).then(|| {
            format!(
                "This project's .mcp.json {state} {names}. Nothing of it is used until you run \
                 `hermes project trust` there."
            )
        })
    };
    let states = [(ProjectTrust::New, "names"), (ProjectTrust::Changed, "has changed")];
    states.into_iter().filter_map(sentence).collect()
}
