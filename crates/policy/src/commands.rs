//! Which shell commands ask, and how each one runs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hermes_protocol::{
    Access, ApprovalMode, AskReason, Attendance, Concern, Dialect, Face, NoCheckpointReason, Risk,
    ShellCommand,
};
use hermes_shell::{Analysis, Part};

use crate::{Assessment, Guard, NamedWrites, PolicyContext, Refusal, deny};

/// After this many approvals and no denial, smart mode stops asking about a kind of command.
pub const APPROVALS_TO_LEARN: u32 = 3;

const STREAMS: [&str; 3] = ["/dev/stdin", "/dev/stdout", "/dev/stderr"];

/// How a command runs on this machine.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Run {
    /// What it gets beyond the usual confinement.
    pub access: Access,
    /// Whether it may change the working folder.
    pub writes: bool,
    /// It was allowed to have git check files out, which may be any file of the working folder.
    pub checks_out: bool,
    /// Set with `approvals.mode: off`. The sandbox then hides only the paths that ask in every
    /// mode.
    pub is_open: bool,
    /// It runs unasked only because its changes can be rolled back.
    pub needs_checkpoint: bool,
    /// The paths that its words name.
    pub named: Vec<PathBuf>,
    pub named_writes: NamedWrites,
    /// The real paths of those whose content it may go through.
    pub searched: Vec<PathBuf>,
    /// Whether it searches a folder in which something is hidden from it.
    pub passes_hidden: bool,
}

/// The item of `command_allowlist` for a scope such as `npm install [network]`.
pub fn allowlist_item(scope: &str) -> String {
    hermes_shell::pattern_for(scope.split(" [").next().unwrap_or(scope))
}

/// The guarded paths that a command's words reach.
#[derive(Default)]
struct Reached {
    searched: Vec<PathBuf>,
    named: Vec<PathBuf>,
    directly: BTreeSet<Guard>,
    /// The guards of paths inside a folder that the command searches.
    below: BTreeSet<Guard>,
}

impl PolicyContext<'_> {
    pub(crate) fn assess_command(&self, command: &ShellCommand) -> Result<Assessment, Refusal> {
        let analysis = self.judge(command.dialect, &command.text, &command.folder)?;
        let reached = self.reached_by(command, &analysis);
        let can_confine = command.is_local
            && command.dialect == Dialect::Bash
            && self.rules.no_confinement.is_none();
        let is_privileged = analysis.invoked.iter().any(|it| it.is_privileged());
        let is_read_only = analysis.is_read_only() && command.access.is_none();
        let is_manual = self.approval_mode() == ApprovalMode::Manual && !self.is_planning();

        // `sudo` and `hermes` cannot work confined, so their question is about running without.
        let is_unconfined = !can_confine
            || command.access.unconfined
            || is_privileged
            || is_manual && !is_read_only
            || reached.directly.contains(&Guard::Own);
        let mut access = if is_unconfined { Access::unconfined() } else { command.access.clone() };
        let guard = match is_unconfined {
            true => self.guard_of_unconfined(command, &analysis, &reached),
            // A confined command has its own `/proc`, so that guard does not apply.
            false => reached.directly.last().filter(|it| **it != Guard::Process).cloned(),
        };
        let guarded = guard.map(|it| it.reason()).transpose()?;
        let store = |guard: &Guard| match guard {
            Guard::Credentials { store } if !is_unconfined => Some(store.display().to_string()),
            _ => None,
        };
        access.read = reached.directly.iter().filter_map(store).collect();

        let deletes = analysis.invoked.iter().any(|it| it.deletes());
        let changes = if can_confine {
            !command.access.is_none() || is_privileged || deletes
        } else {
            !is_read_only
        };
        if self.is_planning() && (changes || is_unconfined && !is_read_only) {
            return Err(Refusal::OnlyPlanning);
        }
        let writes = !is_read_only && !self.is_planning();
        let mut risks = analysis.all_risks();
        let mut exports = Vec::new();
        if !is_unconfined {
            // What confinement contains, and a checkpoint can undo, is no risk.
            let overwrites = risks.contains(&Risk::Destructive) && self.works_in_home();
            risks.retain(|risk| *risk == Risk::Opaque && !access.is_none());
            risks.extend((deletes || overwrites && writes).then_some(Risk::Destructive));
        }
        if !access.is_none() {
            exports = self.risky_exports(command, &analysis);
        }
        let has_risky_exports = !exports.is_empty();
        if is_unconfined || has_risky_exports {
            exports.retain(|it| {
                !command.unseen_exports.iter().any(|name| it.starts_with(&format!("{name}=")))
            });
            exports.extend(self.unseen_exports(command));
        }
        risks.extend(has_risky_exports.then_some(Risk::Opaque));

        let no_checkpoint = self.rules.no_checkpoint.filter(|_| writes && command.is_local);
        let is_plain = access.is_none()
            && risks.is_empty()
            && !(writes && (no_checkpoint.is_some() || self.rules.asks_before_edits()));
        let reaches_outside =
            !access.write.is_empty() || is_unconfined && risks.contains(&Risk::Destructive);
        let mut concern = Concern {
            folder: Some(command.folder.clone()),
            risks: risks.into_iter().collect(),
            access: command.is_local.then(|| access.clone()),
            no_confinement: self.rules.no_confinement.clone().filter(|_| command.is_local),
            no_checkpoint: no_checkpoint
                .or(reaches_outside.then_some(NoCheckpointReason::ReachesOutside)),
            ..Concern::new(guarded.unwrap_or(AskReason::Command), command.text.clone())
        };
        // No allow rule covers a guarded path or a variable that changes what runs.
        let asks = guarded.is_some()
            || !exports.is_empty()
            || !is_plain && !self.apply_rules(command, &analysis, &mut concern);
        concern.exports = exports;
        let run = Run {
            is_open: self.approval_mode() == ApprovalMode::Off && !self.is_planning(),
            checks_out: access.git && analysis.invoked.iter().any(|it| it.checks_out()),
            needs_checkpoint: is_plain && writes,
            passes_hidden: reached.below.iter().any(|it| *it != Guard::Process)
                || analysis.runs("git") && self.guards.hides_files_in_folder(),
            searched: reached.searched,
            named: reached.named,
            named_writes: match writes && command.is_local {
                true => NamedWrites::of(&command.text, &analysis, self.guards),
                false => NamedWrites::default(),
            },
            access,
            writes,
        };
        Ok(Assessment { run: command.is_local.then_some(run), ..asks.then_some(concern).into() })
    }

    /// Text that is typed into a running program, which may be a shell.
    pub(crate) fn assess_input(
        &self,
        text: &str,
        is_confined: bool,
    ) -> Result<Option<Concern>, Refusal> {
        let analysis = match self.judge(Dialect::Bash, text, &self.chat.folder.to_string_lossy()) {
            // Most input is no command at all.
            Err(Refusal::DisguisedCommand) => {
                return Ok(Some(Concern::new(AskReason::Input, text.into())));
            }
            judged => judged?,
        };
        let deletes = analysis.invoked.iter().any(|it| it.deletes());
        if is_confined
            && !deletes
            && !self.rules.asks_before_edits()
            && self.rules.no_checkpoint.is_none()
        {
            return Ok(None);
        }
        let guarded = self.guards.named_in(text).map(|it| it.reason()).transpose()?;
        Ok(Some(Concern::new(guarded.unwrap_or(AskReason::Input), text.to_owned())))
    }

    fn judge(&self, dialect: Dialect, text: &str, folder: &str) -> Result<Analysis, Refusal> {
        let analysis =
            hermes_shell::judge_in(dialect, text, folder, &self.guards.user_home.to_string_lossy());
        deny::check_command(&self.rules.deny.commands, text, &analysis)?;
        let words = analysis.invoked.iter().flat_map(|it| it.words());
        deny::check_sites(&self.rules.deny.sites, words)?;
        Ok(analysis)
    }

    fn reached_by(&self, command: &ShellCommand, analysis: &Analysis) -> Reached {
        let mut reached = Reached::default();
        if !command.is_local {
            let paths = analysis.mentions.iter().map(|it| &it.path);
            reached.directly.extend(paths.filter_map(|it| self.guards.guard_elsewhere(it)));
            return reached;
        }
        let mut seen = BTreeSet::new();
        // These lead into `/proc`, but only to the command's own streams.
        let is_stream = |path: &Path| STREAMS.iter().any(|stream| path == Path::new(stream));
        let mentions = analysis.mentions.iter().filter(|it| !is_stream(&it.path));
        for mention in mentions.filter(|it| seen.insert((&it.path, it.may_write, it.is_deep))) {
            let Some(paths) = self.guards.paths_of(mention) else {
                reached.below.insert(Guard::Own);
                continue;
            };
            for path in &paths {
                // Most words are no paths, and what is not there cannot be read.
                let is_meant = mention.may_write || self.guards.disk.stat(path).is_some();
                let guard = self.guards.guard(path, mention.may_write);
                reached
                    .directly
                    .extend(guard.filter(|it| is_meant || !matches!(it, Guard::Denied { .. })));
                if mention.is_deep {
                    reached.below.extend(self.guards.guards_below(path));
                    reached.searched.push(self.guards.disk.real_path(path));
                }
            }
            reached.named.extend(paths);
        }
        let granted = command.access.write.iter().map(Path::new);
        reached.directly.extend(granted.filter_map(|it| self.guards.guard(it, true)));
        reached.directly.extend(analysis.runs("hermes").then_some(Guard::Own));
        reached
    }

    /// Nothing is hidden from an unconfined command, so every path that it may reach counts.
    fn guard_of_unconfined(
        &self,
        command: &ShellCommand,
        analysis: &Analysis,
        reached: &Reached,
    ) -> Option<Guard> {
        let is_opaque = analysis.all_risks().contains(&Risk::Opaque);
        let named = (is_opaque && command.is_local).then(|| self.guards.named_in(&command.text));
        reached.directly.iter().chain(&reached.below).cloned().chain(named.flatten()).max()
    }

    /// Whether rules allow every part. If not, `concern` gets the scopes that a lasting approval
    /// would cover.
    fn apply_rules(
        &self,
        command: &ShellCommand,
        analysis: &Analysis,
        concern: &mut Concern,
    ) -> bool {
        let access = concern.access.clone().unwrap_or_default();
        let is_smart = self.approval_mode() == ApprovalMode::Smart;
        // The access is part of the scope only where commands can be confined.
        let is_extra = is_smart && concern.no_confinement.is_none() && !access.is_none();
        let scope_of = |part: &Part| {
            let kind = part.kind.clone()?;
            Some(if is_extra { format!("{kind} [{}]", label(&access)) } else { kind })
        };
        let is_unattended = self.chat.attendance == Attendance::Unattended;
        let learns = self.rules.approval_mode == ApprovalMode::Smart
            && !self.rules.asks_before_edits()
            && !(is_unattended && command.is_local);
        let approvals = |scope: &String| *self.rules.approvals.get(scope).filter(|_| learns)?;
        let is_allowed = |part: &Part| {
            self.rules.allowlist.iter().any(|item| part.is_allowed_by(item))
                || scope_of(part).is_some_and(|scope| {
                    self.rules.allowed(AskReason::Command).any(|it| *it == scope)
                        || approvals(&scope) >= Some(APPROVALS_TO_LEARN)
                })
        };
        let is_harmless =
            |part: &&Part| part.is_read_only && !(access.unconfined && part.obeys_repository());
        let mut judged: Vec<&Part> = analysis.parts.iter().filter(|it| !is_harmless(it)).collect();
        // Reading needs no more access, so a command that asks for some has to be allowed itself.
        if judged.is_empty() && is_extra {
            judged.extend(&analysis.parts);
        }
        if !analysis.risks.is_empty() {
            return false;
        }
        judged.retain(|part| !is_allowed(part));
        let mut scopes =
            judged.iter().map(|it| scope_of(it)).collect::<Option<Vec<_>>>().unwrap_or_default();
        scopes.sort();
        scopes.dedup();
        let teaches = self.chat.face == Face::Own && !is_unattended;
        let is_last_time = |it: &&String| teaches && approvals(it) == Some(APPROVALS_TO_LEARN - 1);
        concern.will_learn = scopes.iter().filter(is_last_time).cloned().collect();
        concern.scopes = scopes;
        judged.is_empty()
    }
}

/// Such as `network, git`.
fn label(access: &Access) -> String {
    let flags =
        [(access.unconfined, "unconfined"), (access.network, "network"), (access.git, "git")];
    let flags = flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, name)| name.to_owned());
    flags.chain(access.write.iter().map(|it| format!("write {it}"))).collect::<Vec<_>>().join(", ")
}
