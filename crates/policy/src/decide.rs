//! The one place that decides whether a tool call is sent.

use hermes_protocol::{AskReason, Attendance, MASK, Permission, PriceQuote, ToolPolicy, Trust};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Decision {
    Allow,
    Ask(AskReason),
    /// The call is saved, and offered to the user later.
    Hold,
    Deny(Refusal),
}

/// The user's answer about this call.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Approval {
    NotAsked,
    /// Approved, with the price that the user was shown.
    Given(Option<PriceQuote>),
    Refused(Refusal),
}

const NO_WAY_AROUND: &str = "Do not look for another way to do it.";
const UNLESS_ASKED: &str = "Do not try again unless they ask you to.";

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("the user has switched this tool off.")]
    SwitchedOff,
    #[error("{}", nobody_to_ask(*.0))]
    NobodyToAsk(AskReason),
    #[error("the user denied this call{}", after_denial(.reason.as_deref()))]
    UserSaidNo { reason: Option<String> },
    #[error("the user did not answer in time. {UNLESS_ASKED}")]
    NotAnswered,
    #[error("the user has forbidden this command (`{rule}` in approvals.deny). {NO_WAY_AROUND}")]
    DeniedCommand { rule: String },
    #[error(
        "the user has forbidden a path that it reaches (`{rule}` in approvals.deny_paths). \
         {NO_WAY_AROUND}"
    )]
    DeniedPath { rule: String },
    #[error(
        "the user has blocked this site (`{rule}` in security.website_blocklist). {NO_WAY_AROUND}"
    )]
    DeniedSite { rule: String },
    #[error(
        "the user has forbidden some commands, so each program's name must be written out, not \
         come from a variable or a substitution."
    )]
    DisguisedCommand,
    #[error("the user's deny rules cannot be read ({0}). Only they can mend that.")]
    RulesUnreadable(String),
    #[error("this chat is in plan mode, which only reads. Put this step in your plan.")]
    OnlyPlanning,
    #[error(
        "its arguments hold {MASK}, which stands for a secret that is hidden from you. Sending it \
         would put that mark in the place of the real value. Change only the parts around it, or \
         ask the user."
    )]
    HoldsMask,
}

/// The facts about the call and its chat that a decision depends on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CallFacts {
    pub attendance: Attendance,
    /// Whether `/yolo`, `approvals.mode: off` or an approval for this chat skips the question. It
    /// never lifts a spend limit.
    pub is_waived: bool,
    /// Why the call needs approval, if no rule allows it.
    pub concern: Option<AskReason>,
    /// Whether the call is saved for the user to approve later, because nobody is there to ask.
    pub is_held: bool,
}

/// `quote` is `None` for a free tool.
pub fn decide(
    policy: &ToolPolicy,
    quote: Option<&PriceQuote>,
    facts: CallFacts,
    approval: &Approval,
) -> Decision {
    let reason = match (policy.permission, approval) {
        (Permission::Off, _) => return Decision::Deny(Refusal::SwitchedOff),
        (_, Approval::Refused(refusal)) => return Decision::Deny(refusal.clone()),
        (_, Approval::Given(shown)) if covers(shown.as_ref(), quote) => return Decision::Allow,
        _ if quote.is_some_and(|quote| !quote.passes.is_empty()) => AskReason::OverLimit,
        _ if let Some(reason) =
            facts.concern.filter(|it| !facts.is_waived || !it.can_be_waived()) =>
        {
            reason
        }
        (Permission::Allow, _) => return Decision::Allow,
        _ if facts.is_waived => return Decision::Allow,
        _ if policy.trust == Trust::Untrusted => AskReason::Untrusted,
        _ => AskReason::SetToAsk,
    };
    match facts.attendance {
        _ if facts.is_held && facts.concern == Some(reason) => Decision::Hold,
        Attendance::Attended => Decision::Ask(reason),
        Attendance::Unattended => Decision::Deny(Refusal::NobodyToAsk(reason)),
    }
}

/// While a question waits, the price may rise and other calls may use up a limit. An approval
/// covers only the quote that was shown.
fn covers(shown: Option<&PriceQuote>, now: Option<&PriceQuote>) -> bool {
    let Some(now) = now else { return true };
    shown.is_some_and(|shown| {
        now.price.high <= shown.price.high
            && now.meter.unit == shown.meter.unit
            && now.passes.iter().all(|span| shown.passes.contains(span))
    })
}

impl Refusal {
    pub fn for_model(&self) -> String {
        format!("Not run: {self}")
    }
}

fn nobody_to_ask(reason: AskReason) -> &'static str {
    if reason == AskReason::OverLimit {
        "this call would pass the user's spend limit for this server, and nobody is there to \
         approve it. Do not retry it, or any other paid call to this server."
    } else if reason.is_outbound() {
        "this chat holds private content, so sending to a new place needs the user's approval, \
         and nobody is there to give it. Addresses that the user gave, or that stand in a web \
         result, still open."
    } else {
        "this tool needs the user's approval, and nobody is there to give it. Do not try again."
    }
}

fn after_denial(reason: Option<&str>) -> String {
    reason.map_or(format!(". {UNLESS_ASKED}"), |reason| format!(", and said: {reason}"))
}
