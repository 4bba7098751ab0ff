//! Allow, Ask or Off for each tool, written as the lists under `tools`.

use hermes_protocol::{Permission, ToolView};
use indexmap::IndexSet;

use super::Editor;
use super::servers::{SECTION, entry_mut};
use crate::server::{ALWAYS_ALLOW, ASK, Patterns, read_patterns};
use crate::snapshot::Snapshot;
use crate::yaml::Value;
use crate::{Result, ServerConfig};

impl Editor {
    /// `offered` is all the server's tool names, which replace a glob that no longer fits.
    pub fn set_tools_enabled(
        &self,
        name: &str,
        tools: &[String],
        enabled: bool,
        offered: &[String],
    ) -> Result<()> {
        self.change_tools(name, |entry| switch(entry, tools, enabled, offered))
    }

    /// Replaces both lists; `None` removes the key.
    pub fn set_tool_filter(
        &self,
        name: &str,
        include: Option<&[String]>,
        exclude: Option<&[String]>,
    ) -> Result<()> {
        self.change_tools(name, |entry| {
            replace(entry, include, exclude);
            Ok(())
        })
    }

    /// `offered` is all the server's tools.
    pub fn set_tools_asking(
        &self,
        name: &str,
        tools: &[String],
        asks: bool,
        offered: &[ToolView],
    ) -> Result<()> {
        self.change(&format!("{SECTION}.{name}.tools"), |snapshot, _| {
            set_asking(snapshot, name, tools, asks, offered)
        })
    }

    /// Adds the tool to `tools.always_allow`, or removes it.
    pub fn set_always_allowed(&self, name: &str, tool: &str, allowed: bool) -> Result<()> {
        self.change_tools(name, |entry| always_allow(entry, &[tool.to_owned()], allowed))
    }

    pub fn forget_always_allowed(&self, name: &str, tools: &[String]) -> Result<()> {
        self.change_tools(name, |entry| always_allow(entry, tools, false))
    }

    fn change_tools(
        &self,
        name: &str,
        change: impl FnOnce(&mut Value) -> Result<()>,
    ) -> Result<()> {
        self.change(&format!("{SECTION}.{name}.tools"), |snapshot, _| {
            change(entry_mut(&mut snapshot.root, name)?)
        })
    }
}

/// Removes the rules that contradict `asks`, then adds only those that are still needed.
pub fn set_asking(
    snapshot: &mut Snapshot,
    name: &str,
    tools: &[String],
    asks: bool,
    offered: &[ToolView],
) -> Result<()> {
    let names: Vec<String> = offered.iter().map(|tool| tool.name.clone()).collect();
    let entry = entry_mut(&mut snapshot.root, name)?;
    match asks {
        true => always_allow(entry, tools, false)?,
        false => change_list(entry, ASK, |old| without(old, tools, &names))?,
    }
    let now = ServerConfig::read(name, &entry.clone(), snapshot).entry?;
    let entry = entry_mut(&mut snapshot.root, name)?;
    let differs = |tool: &&ToolView| {
        tools.contains(&tool.name)
            && (now.permission(&tool.name, (*tool).into()) == Permission::Ask) != asks
    };
    let left: Vec<String> = offered.iter().filter(differs).map(|tool| tool.name.clone()).collect();
    match asks {
        true => change_list(entry, ASK, |old| with(old, &left)),
        false => always_allow(entry, &left, true),
    }
}

fn always_allow(entry: &mut Value, tools: &[String], allowed: bool) -> Result<()> {
    change_list(entry, ALWAYS_ALLOW, |old| {
        let kept = old.iter().filter(|name| allowed || !tools.contains(name));
        let added = tools.iter().filter(|tool| allowed && !old.contains(tool));
        kept.chain(added).cloned().collect()
    })
}

/// Changes a list whose key is removed once it is empty.
fn change_list(
    entry: &mut Value,
    key: &str,
    change: impl FnOnce(&[String]) -> Vec<String>,
) -> Result<()> {
    let old = read_patterns(entry.get("tools").unwrap_or(&Value::Null), key)?.unwrap_or_default();
    let new = change(&old);
    if new != old {
        put(entry, key, Some(&new[..]).filter(|names| !names.is_empty()));
    }
    Ok(())
}

/// `offered` is every tool that the server has, for replacing a glob by the names it stands for.
pub fn switch(
    entry: &mut Value,
    tools: &[String],
    enabled: bool,
    offered: &[String],
) -> Result<()> {
    let filter = entry.get("tools").cloned().unwrap_or_default();
    let (key, old) = match read_patterns(&filter, "include")? {
        Some(include) => ("include", include),
        None => ("exclude", read_patterns(&filter, "exclude")?.unwrap_or_default()),
    };
    let is_listed = enabled == (key == "include");
    let new = if is_listed { with(&old, tools) } else { without(&old, tools, offered) };
    if new != old {
        put(entry, key, Some(&new[..]).filter(|names| key == "include" || !names.is_empty()));
    }
    Ok(())
}

pub fn replace(entry: &mut Value, include: Option<&[String]>, exclude: Option<&[String]>) {
    if entry.get("tools").is_some_and(|tools| tools.as_map().is_none()) {
        entry.remove("tools");
    }
    put(entry, "include", include);
    put(entry, "exclude", exclude);
}

fn put(entry: &mut Value, key: &str, names: Option<&[String]>) {
    match names {
        Some(names) => *entry.slot_at(&["tools", key]) = Value::texts(names),
        None => {
            let removed = entry.remove_at(&["tools", key]);
            if removed.is_some() && entry.get("tools") == Some(&Value::empty_map()) {
                entry.remove("tools");
            }
        }
    }
}

fn with(patterns: &[String], tools: &[String]) -> Vec<String> {
    let listed = Patterns::new(patterns.to_vec());
    let added: IndexSet<_> = tools.iter().filter(|tool| !listed.matches(tool)).collect();
    patterns.iter().chain(added).cloned().collect()
}

fn without(patterns: &[String], tools: &[String], offered: &[String]) -> Vec<String> {
    let mut kept = IndexSet::new();
    for written in patterns {
        let pattern = Patterns::new(vec![written.clone()]);
        if tools.iter().any(|tool| pattern.matches(tool)) {
            kept.extend(
                offered.iter().filter(|tool| pattern.matches(tool) && !tools.contains(tool)),
            );
        } else {
            kept.insert(written);
        }
    }
    kept.into_iter().cloned().collect()
}
