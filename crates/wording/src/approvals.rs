//! Why a call needs approval, and what an approval would cover.

use hermes_protocol::{Access, AskReason, Concern, Risk, tr, translated, visible};

pub fn title(concern: &Concern) -> &'static str {
    match concern.reason {
        AskReason::Command => tr!("Run this command?"),
        AskReason::Input => tr!("Type this into a running program?"),
        AskReason::OutsideFolder => tr!("Write outside the working folder?"),
        AskReason::StartupFile => tr!("Write to a file that other programs or later chats obey?"),
        AskReason::Screen => tr!("See or steer your screen?"),
        AskReason::Protected => tr!("Touch Hermes' own config, secrets or rules?"),
        AskReason::Automation => tr!("Set up work that runs with nobody there?"),
        AskReason::Credentials => tr!("Touch your keys or logins?"),
        AskReason::Edit => tr!("Make this change?"),
        AskReason::Replace => tr!("Replace or delete a file in your home folder?"),
        AskReason::Created => {
            tr!("These appeared while the command ran, and other programs obey them. Keep them?")
        }
        AskReason::Address => tr!("Open this address?"),
        AskReason::Typing => tr!("Type this into a web page?"),
        AskReason::Message => tr!("Send this message?"),
        AskReason::Untrusted | AskReason::SetToAsk | AskReason::OverLimit => {
            translated(crate::questions::ALLOW_CALL)
        }
    }
}

pub fn warnings(concern: &Concern) -> Vec<String> {
    let risk = |risk: &Risk| match risk {
        Risk::Destructive => tr!("It can delete or overwrite data."),
        Risk::Privileged => tr!("It runs with an administrator's rights."),
        Risk::Opaque => tr!("What it would run cannot be told from its text."),
    };
    let mut all: Vec<String> = concern.risks.iter().map(|it| risk(it).to_owned()).collect();
    all.extend(concern.access.iter().flat_map(access_sentences));
    all.extend(
        concern
            .no_confinement
            .iter()
            .map(|why| tr!("It cannot be confined: {why}.", why = why.translated().0)),
    );
    all.extend(concern.no_checkpoint.map(|why| tr!("It cannot be undone: {why}.", why)));
    all.extend(quoted_list(&concern.exports).map(|it| tr!("Earlier commands have set {it}.", it)));
    if let Some(places) = quoted_list(&concern.scopes).filter(|_| concern.reason.is_outbound()) {
        all.push(tr!("The model wrote this after it had seen private content. A yes allows {places} for the rest of this chat.", places));
    }
    all
}

/// What an approval for this chat, or for always, would cover.
pub fn coverage(concern: &Concern) -> Option<String> {
    let scopes = quoted_list(&concern.scopes).filter(|_| !concern.reason.is_outbound())?;
    Some(match concern.reason {
        AskReason::Command if concern.scopes.iter().any(|it| it.ends_with(']')) => {
            tr!("commands of the kind {scopes} (always: with any access that they ask for)", scopes)
        }
        AskReason::Command => tr!("commands of the kind {scopes}", scopes),
        AskReason::OutsideFolder => tr!("writes in {scopes}", scopes),
        _ => scopes,
    })
}

pub fn learning_notice(concern: &Concern) -> Option<String> {
    let kinds = quoted_list(&concern.will_learn)?;
    Some(tr!("After this yes, Smart mode stops asking about {kinds}.", kinds))
}

fn access_sentences(access: &Access) -> Vec<String> {
    let fixed = [
        (access.unconfined, tr!("It runs unconfined, with all your rights.")),
        (access.network, tr!("It gets the network.")),
        (access.git, tr!("It may write to the git repository.")),
    ];
    let fixed = fixed.into_iter().filter(|(holds, _)| *holds).map(|(_, it)| it.to_owned());
    let write = quoted_list(&access.write).map(|it| tr!("It may write in {it}.", it));
    let read = quoted_list(&access.read).map(|it| tr!("It may read {it}.", it));
    fixed.chain(write).chain(read).collect()
}

fn quoted_list(names: &[String]) -> Option<String> {
    let quoted: Vec<_> = names.iter().map(|name| format!("`{}`", visible(name))).collect();
    (!quoted.is_empty()).then(|| quoted.join(", "))
}
