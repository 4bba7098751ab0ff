//! What a question is about.

use hermes_protocol::{
    Answer, Concern, Question, Secret, SetupCard, SetupOffer, SetupOrigin, Verbosity, visible,
    visible_lines,
};

use super::views;
use crate::text::{ACCENT, BOLD, CAUTION, DIM, Line, PLAIN, joined, line, lines};

pub const ONE_MORE_REQUEST: &str = "Send one more request?";
pub const PASSWORD: &str = "Password for sudo";
pub const RELOAD_COSTS: &str =
    "A changed tool list voids the prompt cache: the next request costs more.";
pub const RELOAD: &str = "Reload the MCP servers?";
pub const HAND_OVER: &str = "Hand over the saved values listed above?";
pub const TOOLS_UNAVAILABLE: &str = "Authorized. Tools unavailable.";

/// Nothing for a setup card, which has its `plan`.
pub fn question(question: &Question) -> Vec<Line> {
    match question {
        Question::Approval { concern: Some(concern), tool, .. } if tool.is_built_in() => {
            about(concern)
        }
        Question::Approval { tool, arguments, concern, .. } => {
            let who = if tool.is_built_in() { "Hermes" } else { &tool.server };
            let head = format!("{who} wants to run {} with", visible(&tool.name));
            let call = vec![line(&head, PLAIN), line(&format!("  {}", visible(arguments)), PLAIN)];
            call.into_iter().chain(concern.iter().flat_map(|it| about(it))).collect()
        }
        Question::ModelLimit { used, limit } => lines(
            &format!("This chat has used about ${used} of the model (limit ${limit})."),
            PLAIN,
        ),
        Question::Form { server, message, .. } => {
            lines(&format!("The server '{server}' asks: {message}"), PLAIN)
        }
        Question::Password { command, .. } => {
            let mut said = lines("sudo needs your password to run", PLAIN);
            said.extend(whole(command));
            said.push(line(
                "Hermes keeps it from the model. Give it only to a command that you trust.",
                DIM,
            ));
            said
        }
        Question::Clarify { question, choices, .. } => {
            let numbered = choices.iter().zip(1..).map(|(choice, number)| {
                joined([(&format!("  {number}. "), ACCENT), (choice, PLAIN)])
            });
            lines(question, PLAIN).into_iter().chain(numbered).collect()
        }
        Question::Setup { .. } => Vec::new(),
    }
}

fn about(concern: &Concern) -> Vec<Line> {
    let mut said = whole(&concern.subject);
    said.extend(concern.folder.iter().map(|it| line(&format!("in {}", visible(it)), DIM)));
    said.extend(concern.preview.iter().flat_map(|it| views::view(it, Verbosity::Full)));
    said
}

fn whole(text: &str) -> Vec<Line> {
    visible_lines(text).iter().map(|text| line(&format!("  {text}"), BOLD)).collect()
}

/// What a yes would cost, risk, or allow later.
pub fn stakes(question: &Question) -> Vec<Line> {
    let Question::Approval { quote, concern, .. } = question else { return Vec::new() };
    let sentences = quote.iter().flat_map(|quote| quote.sentences());
    let mut said: Vec<_> = sentences.map(|sentence| line(&sentence, CAUTION)).collect();
    let Some(concern) = concern else { return said };
    said.extend(concern.warnings().iter().map(|it| line(&format!("⚠ {it}"), CAUTION)));
    let lasting = match question.takes(&Answer::AllowAlways) {
        true => "A yes for this chat, or always,",
        false => "A yes for this chat",
    };
    said.extend(concern.reach().map(|it| line(&format!("{lasting} covers {it}."), DIM)));
    said.extend(concern.lesson().map(|it| line(&it, ACCENT)));
    said
}

/// An empty line declines.
pub fn password_in(typed: &str) -> Answer {
    if typed.is_empty() { Answer::NO } else { Answer::Password { password: Secret::new(typed) } }
}

/// A number picks that choice, unless it is itself one. An empty line declines.
pub fn reply_in(typed: &str, choices: &[String]) -> Answer {
    let typed = typed.trim();
    let number = typed.parse::<usize>().ok().filter(|_| choices.iter().all(|it| it != typed));
    match number.and_then(|number| choices.get(number.checked_sub(1)?)) {
        Some(choice) => Answer::Text { text: choice.clone() },
        None if typed.is_empty() => Answer::NO,
        None => Answer::Text { text: typed.to_owned() },
    }
}

pub fn reply_label(choices: &[String]) -> &'static str {
    if choices.is_empty() { "Your answer" } else { "A number, or your own words" }
}

/// Everything that will run, before any of it does.
pub fn plan(card: &SetupCard) -> Vec<Line> {
    let SetupOffer { name, description, origin, plan, required_apps, post_install, .. } =
        &card.offer;
    let (mut said, mut rows) = (Vec::new(), Vec::new());
    match origin {
        SetupOrigin::Catalog { source } => {
            said.extend(lines(description, PLAIN));
            rows.push(("Source", source));
        }
        SetupOrigin::Link { asked_name } => {
            said.push(line("This comes from a link, and nobody has checked it.", CAUTION));
            if asked_name != name {
                let taken = format!("The name '{asked_name}' is taken, so it would be added as");
                said.push(line(&format!("{taken} '{name}'."), PLAIN));
            }
        }
    }
    let groups = [
        ("Needs", &required_apps[..]),
        ("Installs", &plan.install),
        ("Runs", std::slice::from_ref(&plan.command)),
        ("Address", std::slice::from_ref(&plan.url)),
        ("Env", &plan.env),
        ("Header", &plan.headers),
        ("Setting", &plan.settings),
    ];
    rows.extend(groups.into_iter().flat_map(|(label, all)| all.iter().map(move |it| (label, it))));
    for (label, text) in rows.into_iter().filter(|(_, text)| !text.is_empty()) {
        said.push(joined([(&format!("  {label:<9} "), DIM), (text, PLAIN)]));
    }
    said.extend(card.trust.iter().flat_map(|trust| super::trust::summary(&trust.usual)));
    for used in &card.secret_uses {
        let (name, receiver, key) = (&used.name, &used.receiver, &used.key);
        said.push(line(
            &format!("⚠ Your saved {name} would go to {receiver}, in `{key}`."),
            CAUTION,
        ));
    }
    for field in card.fields.iter().filter(|field| !field.help.is_empty()) {
        said.extend(lines(&format!("{}: {}", field.prompt, field.help), DIM));
    }
    if !card.fields.is_empty() && card.fields.iter().all(|field| field.help.is_empty()) {
        said.extend(lines(post_install, DIM));
    }
    said
}

/// `tools` is `None` for a server that gave no list.
pub fn installed(offer: &SetupOffer, tools: Option<u32>) -> Vec<Line> {
    let name = &offer.name;
    let words = match tools {
        Some(count) => format!("Installed '{name}'. Tools on: {count}."),
        None => format!(
            "Installed '{name}', but its tools could not be listed. \
             Choose them later with `hermes mcp configure {name}`."
        ),
    };
    lines(&format!("{words}\n{}", offer.post_install), PLAIN)
}

/// Before leaving a chat that has work going on.
pub fn unfinished(tasks: usize) -> String {
    format!("Leaving stops {}.", super::count(tasks, "running background task"))
}
