//! The switches of the built-in toolsets.

use super::Editor;
use crate::Result;
use crate::keys::settings::DISABLED_TOOLSETS;
use crate::snapshot::Snapshot;
use crate::toolsets::{
    CHOSEN_BY_PLATFORM, DEFAULT_BUNDLE, DESKTOP_PLATFORM, Switches, bundle, names,
};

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
        if is_disabled {
            return Ok(());
        }
        let disabled = [switches.disabled, vec![toolset.to_owned()]].concat();
        return snapshot.set_list(&DISABLED_TOOLSETS.path(), &disabled);
    }
    if is_disabled {
        // The rest of a bundle stays off.
        let spelled_out = |name: &String| match bundle(name).filter(|it| it.contains(&toolset)) {
            Some(members) => members.iter().map(|member| (*member).to_owned()).collect(),
            None => vec![name.clone()],
        };
        let rest = switches.disabled.iter().flat_map(spelled_out).filter(|name| name != toolset);
        snapshot.set_list(&DISABLED_TOOLSETS.path(), &rest.collect::<Vec<_>>())?;
    }
    if switches.is_chosen(toolset) {
        return Ok(());
    }
    let usual = (vec![CHOSEN_BY_PLATFORM, DESKTOP_PLATFORM], vec![DEFAULT_BUNDLE.to_owned()]);
    let (path, mut chosen) = switches.chosen.unwrap_or(usual);
    chosen.push(toolset.to_owned());
    snapshot.set_list(&path, &chosen)
}
