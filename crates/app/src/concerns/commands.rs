//! Which shell commands ask, and what smart mode learns from the answers.

use std::collections::BTreeMap;

use hermes_config::user_home;
use hermes_protocol::{Answer, ApprovalMode, AskReason, Concern, Event, Place, Problem, Risk};
use hermes_shell::Part;

use crate::App;

const APPROVALS_TO_LEARN: u32 = 3;

impl App {
    pub(super) fn concern_about_command(
        &self,
        command: String,
        folder: String,
        is_local: bool,
        exports: &[(String, String)],
        place: Place<'_>,
    ) -> Option<Concern> {
        let judgement = hermes_shell::judge(&command, &folder, &user_home().to_string_lossy());
        let (own, mut risks) = (self.own_files(), judgement.all_risks());
        let is_own = is_local && judgement.mentions.iter().any(|it| own.is_touched_by(it))
            || risks.contains(&Risk::Opaque) && own.is_named_in(&command)
            || judgement.runs("hermes");
        let reason = if is_own { AskReason::Protected } else { AskReason::Command };
        let steering = self.steering_exports(exports, &judgement, place, is_local);
        let is_steered = !steering.is_empty();
        risks.extend(is_steered.then_some(Risk::Opaque));
        let subject = steering.into_iter().chain([command]).collect::<Vec<_>>().join("\n");
        let concern = Concern {
            folder: Some(folder),
            risks: risks.into_iter().collect(),
            ..Concern::new(reason, subject)
        };
        if is_own || is_steered {
            return Some(concern);
        }
        let allowed = self.scopes_allowed(place.session, AskReason::Command);
        let (config, approvals) = (self.config(), self.approvals_in_force());
        let approvals_of = |kind: &String| approvals.as_ref().and_then(|all| *all.get(kind)?);
        let is_allowed = |part: &&Part| {
            part.is_read_only
                || config.settings.hands.command_allowlist.iter().any(|it| part.is_allowed_by(it))
                || part.kind.as_ref().is_some_and(|kind| {
                    allowed.contains(kind) || approvals_of(kind) >= Some(APPROVALS_TO_LEARN)
                })
        };
        let asking: Vec<&Part> = judgement.parts.iter().filter(|part| !is_allowed(part)).collect();
        if !judgement.risks.is_empty() {
            return Some(concern);
        }
        asking.first()?;
        let kinds = asking.iter().map(|part| part.kind.clone());
        let mut scopes = kinds.collect::<Option<Vec<_>>>().unwrap_or_default();
        scopes.sort();
        scopes.dedup();
        let is_last_time = |kind: &&String| {
            self.has_own_user() && approvals_of(kind) == Some(APPROVALS_TO_LEARN - 1)
        };
        let will_learn = scopes.iter().filter(is_last_time).cloned().collect();
        Some(Concern { scopes, will_learn, ..concern })
    }

    /// Only the user's own answers teach, and a denial counts in every mode.
    pub(crate) fn learn_from(&self, concern: &Concern, answer: &Answer) -> Result<(), Problem> {
        let counts = match answer {
            Answer::Deny { .. } => true,
            // "Always" is a rule of its own, and revoking that must not leave a learned one.
            Answer::AllowOnce | Answer::AllowForChat => self.is_smart(),
            _ => false,
        };
        if counts && concern.reason == AskReason::Command && self.has_own_user() {
            self.count_answer(&concern.scopes, !matches!(answer, Answer::Deny { .. }))?;
        }
        Ok(())
    }

    pub(crate) fn count_answer(&self, kinds: &[String], is_yes: bool) -> Result<(), Problem> {
        self.store()?.count_answer(kinds, is_yes)?;
        self.0.events.send(Event::RulesChanged);
        Ok(())
    }

    pub(crate) fn learned_commands(&self) -> Vec<String> {
        let all = self.approvals_in_force().into_iter().flatten();
        all.filter(|(_, count)| *count >= Some(APPROVALS_TO_LEARN)).map(|(kind, _)| kind).collect()
    }

    /// `None` outside smart mode, and when they cannot be read: then everything asks.
    fn approvals_in_force(&self) -> Option<BTreeMap<String, Option<u32>>> {
        self.is_smart().then(|| self.store().ok()?.command_approvals().ok())?
    }

    fn is_smart(&self) -> bool {
        self.config().settings.preferences.approval_mode == ApprovalMode::Smart
    }
}
