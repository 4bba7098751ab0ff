//! What a call is judged by: the rules of this moment, and the state of the machine.

use std::path::Path;
use std::sync::Arc;

use hermes_config::user_home;
use hermes_policy::{
    Assessment, Guards, PathFilter, Places, Provenance, Refusal, Rules, Situation, assess,
};
use hermes_protocol::{ChatContext, ChatMode, DenyRules, Effect, Face, Problem, blocking};
use tokio::sync::Semaphore;

use super::disk::SystemDisk;
use crate::App;

/// A reply may hold hundreds of calls, and the memory of a thread for each would stay with us.
static JUDGES: Semaphore = Semaphore::const_new(2);

impl App {
    /// Why commands cannot be confined on this machine.
    pub async fn confinement_problem(&self) -> Option<Problem> {
        self.0.terminals.confinement_problem(self.0.supervisor.search_path().await).await
    }

    /// Holds for credential stores, denied paths and Hermes' own files. It takes real paths, and
    /// is quick enough for each entry of a walk.
    pub(crate) fn private_paths(&self, folder: &Path) -> PathFilter {
        self.guards(folder).into_filter()
    }

    /// While the deny rules cannot be read, no call gets as far as a path.
    pub(crate) fn guards(&self, folder: &Path) -> Guards {
        let home = &self.0.options.home;
        let variables =
            std::env::vars_os().filter_map(|(name, it)| Some((name.into_string().ok()?, it)));
        let places = Places {
            user_home: user_home(),
            hermes_home: home.path().to_owned(),
            hermes_root: home.root().to_owned(),
            variables: variables.collect(),
        };
        let denied = self.deny_rules().unwrap_or_default().paths;
        Guards::new(Arc::new(SystemDisk), &places, folder, &denied)
    }

    pub(crate) fn all_deny_rules(&self) -> Result<DenyRules, Problem> {
        self.config().all_deny_rules(self.0.options.home.path())
    }

    pub(crate) async fn assess(
        &self,
        effects: &[Effect],
        chat: &ChatContext,
    ) -> Result<Assessment, Refusal> {
        if effects.is_empty() {
            return Ok(Assessment::default());
        }
        let mut rules =
            self.rules_for(chat).map_err(|it| Refusal::RulesUnreadable(it.to_string()))?;
        let runs = |it: &Effect| matches!(it, Effect::Runs(_));
        let runs_here = |it: &Effect| matches!(it, Effect::Runs(command) if command.is_local);
        if effects.iter().any(runs) {
            rules.approvals = self.command_approvals();
        }
        if effects.iter().any(runs_here) {
            let path = self.0.supervisor.search_path().await;
            rules.search_path = path.as_os_str().to_string_lossy().into_owned();
            rules.no_confinement = self.confinement_problem().await;
        }
        let assessment = self.assess_by(rules.clone(), effects, chat).await?;
        // The first checkpoint takes time, so only a call that may write pays for it.
        let types = effects.iter().any(|it| matches!(it, Effect::Input { is_confined: true, .. }));
        if types || assessment.run.as_ref().is_some_and(|run| run.writes) {
            rules.no_checkpoint = self.checkpoint_lack(chat).await;
        }
        match rules.no_checkpoint {
            Some(_) => self.assess_by(rules, effects, chat).await,
            None => Ok(assessment),
        }
    }

    async fn assess_by(
        &self,
        mut rules: Rules,
        effects: &[Effect],
        chat: &ChatContext,
    ) -> Result<Assessment, Refusal> {
        let (app, effects, chat) = (self.clone(), effects.to_vec(), chat.clone());
        let _place = JUDGES.acquire().await;
        blocking(move || {
            let guards = app.guards(&chat.folder);
            if effects.iter().any(|it| matches!(it, Effect::Runs(_))) {
                let unhidden =
                    guards.hidden(&[]).err().map(|detail| Problem::SandboxFailed { detail });
                rules.no_confinement = rules.no_confinement.or(unhidden);
            }
            let provenance = match effects.iter().any(sends_out) {
                true => app.provenance_of(&chat),
                false => Provenance::default(),
            };
            assess(
                &effects,
                &Situation { chat: &chat, rules: &rules, guards: &guards, provenance: &provenance },
            )
        })
        .await
    }

    fn rules_for(&self, chat: &ChatContext) -> Result<Rules, Problem> {
        let config = self.config();
        // A sub-agent goes by its parent's mode, and a chat that cannot be read may be planning.
        let chat_mode = match chat.face {
            Face::Inspector => ChatMode::Auto,
            _ => self.session(chat.answering()).map_or(ChatMode::Plan, |it| it.options.mode),
        };
        Ok(Rules {
            approval_mode: config.settings.preferences.approval_mode,
            chat_mode,
            deny: self.all_deny_rules()?,
            allowlist: config.settings.hands.command_allowlist.clone(),
            scopes: self.scopes_allowed(chat.answering()),
            ..Rules::default()
        })
    }
}

fn sends_out(effect: &Effect) -> bool {
    match effect {
        Effect::Browses { addresses } => !addresses.is_empty(),
        Effect::Types { text, .. } => !text.is_empty(),
        Effect::Sends { .. } => true,
        _ => false,
    }
}
