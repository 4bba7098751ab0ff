//! The switches of the built-in toolsets.

use hermes_protocol::Expected;

use super::Editor;
use crate::keys::settings::DISABLED_TOOLSETS;
use crate::snapshot::Snapshot;
use crate::toolsets::{
    CHOSEN_BY_PLATFORM, DEFAULT_BUNDLE, DESKTOP_PLATFORM, Switches, bundle, names,
};
use crate::yaml::Value;
use crate::{Result, invalid};

impl Editor {
    /// Applies all switches or none, in a form that Hermes Agent reads the same way.
    pub fn switch_toolsets(&self, wanted: &[(&str, bool)]) -> Result<()> {
        self.change(DISABLED_TOOLSETS.name(), |snapshot, _| {
            wanted.iter().try_for_each(|(toolset, is_on)| switch(snapshot, toolset, *is_on))
        })
    }
}

fn switch(snapshot: &mut Snapshot, toolset: &str, is_on: bool) -> Result<()> {
    let switches = Switches::read(snapshot, DESKTOP_PLATFORM)?;
    let is_disabled = switches.disabled.iter().any(|name| names(name, toolset));
    if !is_on {
        let disabled = [switches.disabled, vec![toolset.to_owned()]].concat();
        return if is_disabled {
            Ok(())
        } else {
            put(snapshot, &DISABLED_TOOLSETS.path(), &disabled)
        };
    }
    if is_disabled {
        // The rest of a bundle stays off.
        let spelled_out = |name: &String| match bundle(name).filter(|it| it.contains(&toolset)) {
            Some(members) => members.iter().map(|member| (*member).to_owned()).collect(),
            None => vec![name.clone()],
        };
        let rest = switches.disabled.iter().flat_map(spelled_out).filter(|name| name != toolset);
        put(snapshot, &DISABLED_TOOLSETS.path(), &rest.collect::<Vec<_>>())?;
    }
    if switches.is_chosen(toolset) {
        return Ok(());
    }
    let usual = (vec![CHOSEN_BY_PLATFORM, DESKTOP_PLATFORM], vec![DEFAULT_BUNDLE.to_owned()]);
    let (path, mut chosen) = switches.chosen.unwrap_or(usual);
    chosen.push(toolset.to_owned());
    put(snapshot, &path, &chosen)
}

fn put(snapshot: &mut Snapshot, path: &[&str], names: &[String]) -> Result<()> {
    if path.len() > 1 && snapshot.root.get(path[0]).is_some_and(|it| it.as_map().is_none()) {
        return Err(invalid(path[0], Expected::Map));
    }
    *snapshot.root.slot_at(path) = Value::texts(names);
    Ok(())
}
