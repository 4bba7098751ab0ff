//! What a call is judged by: the rules of this moment, and the state of the machine.

use std::sync::Arc;

use hermes_config::keys::settings as key;
use hermes_policy::{Assessment, PolicyContext, Provenance, Refusal, Rules, assess};
use hermes_protocol::{ChatContext, ChatMode, Effect, Face, Problem};

use super::Gatekeeper;

impl Gatekeeper {
    pub(crate) async fn assess(
        self: &Arc<Self>,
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
            rules.approvals = self.approvals.command_approvals();
        }
        if effects.iter().any(runs_here) {
            let path = self.supervisor.search_path().await;
            rules.search_path = path.as_os_str().to_string_lossy().into_owned();
            rules.no_confinement = self.backend.confinement_problem().await;
        }
        let assessment = self.assess_by(rules.clone(), effects, chat).await?;
        // The first checkpoint takes time, so only a call that may write pays for it.
        let types = effects.iter().any(|it| matches!(it, Effect::Input { is_confined: true, .. }));
        if types || assessment.run.as_ref().is_some_and(|run| run.writes) {
            rules.no_checkpoint = self.checkpoints.why_unavailable(chat).await;
        }
        match rules.no_checkpoint {
            Some(_) => self.assess_by(rules, effects, chat).await,
            None => Ok(assessment),
        }
    }

    async fn assess_by(
        self: &Arc<Self>,
        mut rules: Rules,
        effects: &[Effect],
        chat: &ChatContext,
    ) -> Result<Assessment, Refusal> {
        let gate = self.clone();
        let effects = effects.to_vec();
        let chat = chat.clone();
        let judge = move || {
            let guards = gate.config.guards(&chat.folder);
            if effects.iter().any(|it| matches!(it, Effect::Runs(_))) {
                let unhidden =
                    guards.hidden(&[]).err().map(|detail| Problem::SandboxFailed { detail });
                rules.no_confinement = rules.no_confinement.or(unhidden);
            }
            let provenance = match effects.iter().any(sends_out) {
                true => gate.provenance_of(&chat),
                false => Provenance::default(),
            };
            assess(
                &effects,
                &PolicyContext {
                    chat: &chat,
                    rules: &rules,
                    guards: &guards,
                    provenance: &provenance,
                },
            )
        };
        self.judges.run(judge).await
    }

    fn rules_for(&self, chat: &ChatContext) -> Result<Rules, Problem> {
        let config = self.config.current();
        // A sub-agent goes by its parent's mode, and a chat that cannot be read may be planning.
        let chat_mode = match chat.face {
            Face::Inspector => ChatMode::Auto,
            _ => {
                self.database.session(chat.answering()).map_or(ChatMode::Plan, |it| it.options.mode)
            }
        };
        let job_commands = self.contexts.rules_of_run(&chat.session).allowed_commands;
        Ok(Rules {
            approval_mode: config.settings.preferences.approval_mode,
            chat_mode,
            deny: config.all_deny_rules(self.config.home.path())?,
            allowlist: [config.get(key::COMMAND_ALLOWLIST), job_commands].concat(),
            scopes: self.approvals.scopes_allowed(chat.answering()),
            ..Rules::default()
        })
    }
}

fn sends_out(effect: &Effect) -> bool {
    match effect {
        Effect::Browses { addresses } | Effect::CallsServer { addresses, .. } => {
            !addresses.is_empty()
        }
        Effect::Types { text, .. } => !text.is_empty(),
        Effect::Sends { .. } => true,
        _ => false,
    }
}
