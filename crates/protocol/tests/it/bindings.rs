//! Keeps the window's TypeScript types equal to the Rust ones. `npm run bindings` rewrites them.

use std::collections::BTreeMap;
use std::{env, fs};

use hermes_protocol::*;
use ts_rs::{Config, TS, TypeVisitor};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../ui/src/engine/protocol.ts");

struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_none() || self.by_name.contains_key(&T::ident(&self.config)) {
            return;
        }
        let text = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
        self.by_name.insert(T::ident(&self.config), text);
        T::visit_dependencies(self);
    }
}

#[test]
fn typescript_types_are_current() {
    let config = Config::new().with_large_int("number");
    let mut all = Declarations { config, by_name: BTreeMap::new() };
    <(Event, ChatView, BlankChat, ChatSummary, ChatTarget, Sent, SlashInfo, Answer)>::visit_generics(&mut all);
    <(SignInLink, StagedAttachment, Resource, TrafficEntry)>::visit_generics(&mut all);
    <(InspectorView, ToolDetail, ToolInput, ToolCost, ToolsetView)>::visit_generics(&mut all);
    <(MemoryView, MemoryChange, DenyRules, Versions, TurnDiff)>::visit_generics(&mut all);
    <(Automations, JobDraft)>::visit_generics(&mut all);
    <(ServerList, ServerInput, ServerCheck, LogLine, ToolReview)>::visit_generics(&mut all);
    <(SettingsView, Preference, ProviderDraft, LocalServer, ModelCheck)>::visit_generics(&mut all);
    <(BudgetReport, BudgetDraft, ModelPriceDraft, Rule, Permission)>::visit_generics(&mut all);
    <(CatalogView, Suggestion, SetupRequest, SetupCard, SetupInput)>::visit_generics(&mut all);
    <(ImportPlan, SkillList, SkillInput, ChatFilter, SearchPage, ExportFormat)>::visit_generics(
        &mut all,
    );

    let body = all.by_name.into_values().collect::<Vec<_>>().join("\n");
    let body: String = body.lines().map(|line| format!("{}\n", line.trim_end())).collect();
    let expected = format!("// Generated from crates/protocol by `npm run bindings`.\n\n{body}");
    if env::var_os("UPDATE_BINDINGS").is_some() {
        fs::write(FILE, &expected).unwrap();
    }
    let actual = fs::read_to_string(FILE).unwrap().replace("\r\n", "\n");
    assert!(actual == expected, "the TypeScript types are stale: run `npm run bindings`");
}
