//! Why a call needs approval, and what an approval would cover.

use hermes_protocol::{Access, AskReason, Concern, Risk, visible};

pub fn title(concern: &Concern) -> &'static str {
    match concern.reason {
        AskReason::Command => "Run this command?",
        AskReason::Input => "Type this into a running program?",
        AskReason::OutsideFolder => "Write outside the working folder?",
        AskReason::StartupFile => "Write to a file that other programs or later chats obey?",
        AskReason::Screen => "See or steer your screen?",
        AskReason::Protected => "Touch Hermes' own config, secrets or rules?",
        AskReason::Automation => "Set up work that runs with nobody there?",
        AskReason::Credentials => "Touch your keys or logins?",
        AskReason::Edit => "Make this change?",
        AskReason::Replace => "Replace or delete a file in your home folder?",
        AskReason::Created => {
            "These appeared while the command ran, and other programs obey them. Keep them?"
        }
        AskReason::Address => "Open this address?",
        AskReason::Typing => "Type this into a web page?",
        AskReason::Message => "Send this message?",
        AskReason::Untrusted | AskReason::SetToAsk | AskReason::OverLimit => {
            crate::questions::ALLOW_CALL
        }
    }
}

pub fn warnings(concern: &Concern) -> Vec<String> {
    let risk = |risk: &Risk| match risk {
        Risk::Destructive => "It can delete or overwrite data.",
        Risk::Privileged => "It runs with an administrator's rights.",
        Risk::Opaque => "What it would run cannot be told from its text.",
    };
    let mut all: Vec<String> = concern.risks.iter().map(|it| risk(it).to_owned()).collect();
    all.extend(concern.access.iter().flat_map(access_sentences));
    all.extend(concern.no_confinement.iter().map(|why| format!("It cannot be confined: {why}.")));
    all.extend(concern.no_checkpoint.map(|why| format!("It cannot be undone: {why}.")));
    all.extend(quoted_list(&concern.exports).map(|it| format!("Earlier commands have set {it}.")));
    if let Some(places) = quoted_list(&concern.scopes).filter(|_| concern.reason.is_outbound()) {
        all.push(format!(
            "The model wrote this after it had seen private content. A yes allows {places} \
                 for the rest of this chat."
        ));
    }
    all
}

/// What an approval for this chat, or for always, would cover.
pub fn coverage(concern: &Concern) -> Option<String> {
    let scopes = quoted_list(&concern.scopes).filter(|_| !concern.reason.is_outbound())?;
    Some(match concern.reason {
        AskReason::Command if concern.scopes.iter().any(|it| it.ends_with(']')) => {
            format!("commands of the kind {scopes} (always: with any access that they ask for)")
        }
        AskReason::Command => format!("commands of the kind {scopes}"),
        AskReason::OutsideFolder => format!("writes in {scopes}"),
        _ => scopes,
    })
}

pub fn learning_notice(concern: &Concern) -> Option<String> {
    let kinds = quoted_list(&concern.will_learn)?;
    Some(format!("After this yes, Smart mode stops asking about {kinds}."))
}

fn access_sentences(access: &Access) -> Vec<String> {
    let fixed = [
        (access.unconfined, "It runs unconfined, with all your rights."),
        (access.network, "It gets the network."),
        (access.git, "It may write to the git repository."),
    ];
    let fixed = fixed.into_iter().filter(|(holds, _)| *holds).map(|(_, it)| it.to_owned());
    let write = quoted_list(&access.write).map(|it| format!("It may write in {it}."));
    let read = quoted_list(&access.read).map(|it| format!("It may read {it}."));
    fixed.chain(write).chain(read).collect()
}

fn quoted_list(names: &[String]) -> Option<String> {
    let quoted: Vec<_> = names.iter().map(|name| format!("`{}`", visible(name))).collect();
    (!quoted.is_empty()).then(|| quoted.join(", "))
}
