//! Checks the effects of one call against the rules.

use std::path::PathBuf;

use hermes_protocol::{
    ApprovalMode, AskReason, Attendance, ChatContext, ChatMode, Concern, Effect, Face, Source,
};

use crate::{Guard, Guards, Provenance, Refusal, Rules, Run, deny};

/// Everything that a call is judged by.
pub struct PolicyContext<'a> {
    pub chat: &'a ChatContext,
    pub rules: &'a Rules,
    pub guards: &'a Guards,
    pub provenance: &'a Provenance,
}

/// What the rules say of a call that they do not refuse.
#[derive(Debug, Clone, PartialEq)]
pub struct Assessment {
    /// Why it needs approval.
    pub concern: Option<Concern>,
    /// Whether the call is saved for the user to approve later, because nobody is there to ask.
    pub is_held: bool,
    /// How it must run, if it is a command on this machine.
    pub run: Option<Run>,
    /// The real paths that a local server is asked to write, in the working folder or outside it.
    pub server_writes: Vec<PathBuf>,
    /// Where the content of its result comes from.
    pub source: Source,
}

impl Default for Assessment {
    fn default() -> Self {
        Self {
            concern: None,
            is_held: false,
            run: None,
            server_writes: Vec::new(),
            source: Source::Chat,
        }
    }
}

pub fn assess(effects: &[Effect], context: &PolicyContext<'_>) -> Result<Assessment, Refusal> {
    let mut all = Assessment::default();
    for effect in effects {
        let Assessment { concern, is_held, run, server_writes, .. } = context.assess(effect)?;
        all.concern = [all.concern, concern].into_iter().flatten().reduce(joined);
        all.is_held |= is_held;
        all.run = all.run.or(run);
        all.server_writes.extend(server_writes);
        if !all.source.is_private() {
            all.source = source_of(effect);
        }
    }
    Ok(all)
}

fn source_of(effect: &Effect) -> Source {
    match effect {
        Effect::Browses { .. } | Effect::Types { .. } => Source::Web,
        Effect::Consults => Source::User,
        Effect::Sends { .. } | Effect::Automation { .. } | Effect::Connects => Source::Chat,
        _ => Source::Private,
    }
}

/// Merges two concerns into one question, under the reason that is harder to waive.
fn joined(first: Concern, second: Concern) -> Concern {
    let (mut main, other) =
        if second.reason.can_be_waived() { (first, second) } else { (second, first) };
    main.subject = format!("{}\n{}", main.subject, other.subject);
    match main.reason == other.reason {
        true => main.scopes.extend(other.scopes),
        false => main.scopes.clear(),
    }
    main
}

impl From<Option<Concern>> for Assessment {
    fn from(concern: Option<Concern>) -> Self {
        Self { concern, ..Self::default() }
    }
}

impl Guard {
    /// The reason to ask the user. A denied path is refused instead.
    pub(crate) fn reason(&self) -> Result<AskReason, Refusal> {
        match self {
            Self::Credentials { .. } => Ok(AskReason::Credentials),
            Self::Process | Self::Own => Ok(AskReason::Protected),
            Self::Denied { rule } => Err(Refusal::DeniedPath { rule: rule.clone() }),
        }
    }
}

impl PolicyContext<'_> {
    fn assess(&self, effect: &Effect) -> Result<Assessment, Refusal> {
        if self.is_planning() && changes_something(effect) {
            return Err(Refusal::OnlyPlanning);
        }
        let ask = |reason, subject: &String| Some(Concern::new(reason, subject.clone()));
        let concern = match effect {
            Effect::Recalls | Effect::Consults | Effect::Connects => None,
            Effect::Reads { paths, is_local } => self.guarded(paths, *is_local, false)?,
            Effect::Writes { paths, replaced, folder, is_local, preview } => {
                let concern = self.assess_write(paths, replaced, folder, *is_local)?;
                let is_held = *is_local && preview.is_some() && self.holds(paths);
                let concern = concern.map(|it| Concern { preview: preview.clone(), ..it });
                return Ok(Assessment { is_held, ..concern.into() });
            }
            Effect::Runs(command) => return self.assess_command(command),
            Effect::Input { text, is_confined } => self.assess_input(text, *is_confined)?,
            Effect::Browses { addresses } => self.assess_addresses(addresses, None)?,
            Effect::Types { text, address } => self.assess_typing(text, address),
            Effect::Sends { text, target, is_users_own } => {
                self.assess_message(text, target).filter(|_| !is_users_own)
            }
            Effect::Screen { action } => {
                let is_allowed = self.rules.allowed(AskReason::Screen).next().is_some();
                let concern = ask(AskReason::Screen, action).filter(|_| !is_allowed);
                concern.map(|it| Concern { scopes: vec!["computer_use".to_owned()], ..it })
            }
            Effect::Remembers { path, preview } => {
                let is_held = self.is_unwatched();
                let asks = is_held || self.rules.chat_mode == ChatMode::Ask;
                let concern = ask(AskReason::Edit, path).filter(|_| asks);
                let concern = concern.map(|it| Concern { preview: preview.clone(), ..it });
                return Ok(Assessment { is_held, ..concern.into() });
            }
            Effect::Automation { summary } => ask(AskReason::Automation, summary),
            Effect::CallsServer {
                server,
                texts,
                targets,
                addresses,
                folders,
                is_local,
                is_read_only,
            } => {
                deny::check_sites(&self.rules.deny.sites, texts.iter().map(String::as_str))?;
                // No model has composed a call from the inspector, or from the server's own app.
                let is_models = !matches!(self.chat.face, Face::Inspector | Face::App);
                let concerns = [
                    self.assess_addresses(addresses, Some(server))?.filter(|_| is_models),
                    self.assess_server_call(texts, targets, folders, *is_local, *is_read_only)?,
                ];
                let server_writes = match *is_local && !is_read_only {
                    true => self.server_writes(targets, folders),
                    false => Vec::new(),
                };
                let concern = concerns.into_iter().flatten().reduce(joined);
                return Ok(Assessment { server_writes, ..concern.into() });
            }
        };
        Ok(concern.into())
    }

    pub(crate) fn is_planning(&self) -> bool {
        self.rules.chat_mode == ChatMode::Plan
    }

    /// Whether no person is watching the chat. Another program does not count as one.
    pub(crate) fn is_unwatched(&self) -> bool {
        self.chat.attendance == Attendance::Unattended || self.chat.face == Face::Client
    }

    /// `approvals.mode: off` is for the user's own chats, so a run of the gateway goes by `smart`.
    pub(crate) fn approval_mode(&self) -> ApprovalMode {
        match self.rules.approval_mode {
            ApprovalMode::Off if self.chat.face.is_automated() => ApprovalMode::Smart,
            mode => mode,
        }
    }
}

/// Commands are checked separately, since confinement can make any of them read-only.
fn changes_something(effect: &Effect) -> bool {
    match effect {
        Effect::Reads { .. } | Effect::Recalls | Effect::Consults => false,
        Effect::Browses { .. } | Effect::Runs(_) => false,
        Effect::CallsServer { is_read_only, .. } => !is_read_only,
        _ => true,
    }
}
