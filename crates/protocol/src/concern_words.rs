//! A concern in English, for every face but the window, which words it in three languages.

use crate::{Access, AskReason, Concern, Risk, visible};

impl Concern {
    pub fn title(&self) -> &'static str {
        match self.reason {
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
            AskReason::Untrusted | AskReason::SetToAsk | AskReason::OverLimit => "Allow this call?",
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        let risk = |risk: &Risk| match risk {
            Risk::Destructive => "It can delete or overwrite data.",
            Risk::Privileged => "It runs with an administrator's rights.",
            Risk::Opaque => "What it would run cannot be told from its text.",
        };
        let mut all: Vec<String> = self.risks.iter().map(|it| risk(it).to_owned()).collect();
        all.extend(self.access.iter().flat_map(Access::sentences));
        all.extend(self.no_confinement.iter().map(|why| format!("It cannot be confined: {why}.")));
        all.extend(self.no_checkpoint.map(|why| format!("It cannot be undone: {why}.")));
        all.extend(listed(&self.exports).map(|it| format!("Earlier commands have set {it}.")));
        if let Some(places) = listed(&self.scopes).filter(|_| self.reason.is_outbound()) {
            all.push(format!(
                "The model wrote this after it had seen private content. A yes allows {places} \
                 for the rest of this chat."
            ));
        }
        all
    }

    /// What a yes for this chat, or for good, would cover.
    pub fn reach(&self) -> Option<String> {
        let scopes = listed(&self.scopes).filter(|_| !self.reason.is_outbound())?;
        Some(match self.reason {
            AskReason::Command if self.scopes.iter().any(|it| it.ends_with(']')) => {
                format!("commands of the kind {scopes} (always: with any access that they ask for)")
            }
            AskReason::Command => format!("commands of the kind {scopes}"),
            AskReason::OutsideFolder => format!("writes in {scopes}"),
            _ => scopes,
        })
    }

    pub fn lesson(&self) -> Option<String> {
        let kinds = listed(&self.will_learn)?;
        Some(format!("After this yes, Smart mode stops asking about {kinds}."))
    }
}

impl Access {
    fn sentences(&self) -> Vec<String> {
        let fixed = [
            (self.unconfined, "It runs unconfined, with all your rights."),
            (self.network, "It gets the network."),
            (self.git, "It may write to the git repository."),
        ];
        let fixed = fixed.into_iter().filter(|(holds, _)| *holds).map(|(_, it)| it.to_owned());
        let write = listed(&self.write).map(|it| format!("It may write in {it}."));
        fixed
            .chain(write)
            .chain(listed(&self.read).map(|it| format!("It may read {it}.")))
            .collect()
    }
}

fn listed(names: &[String]) -> Option<String> {
    let quoted: Vec<_> = names.iter().map(|name| format!("`{}`", visible(name))).collect();
    (!quoted.is_empty()).then(|| quoted.join(", "))
}
