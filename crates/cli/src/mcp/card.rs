//! The setup card as a panel in the terminal.

use std::collections::BTreeMap;

use hermes_app::App;
use hermes_protocol::{
    Caution, Event, MASK, Problem, Secret, SetupCard, SetupField, SetupId, SetupInput, SetupOrigin,
    SetupStep, SignInLink,
};
use tokio::sync::mpsc::UnboundedReceiver;

use super::checklist;
use crate::wording::asks;
use crate::wording::trust::{CARE, CAUTIONS};
use crate::{Failure, Outcome, interruptible, output, prompts, sign_in, terminal};

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Saved,
    Cancelled,
}

/// What becomes of a server that cannot be reached.
#[derive(Clone, Copy, PartialEq)]
pub enum Unreached {
    Ask,
    Save,
}

/// Follows a card from one step that needs an answer to the next, printing the progress between.
pub struct Watch<'a> {
    pub app: &'a App,
    pub id: SetupId,
    events: UnboundedReceiver<Event>,
    announced: Option<SetupStep>,
    printed: Vec<String>,
}

impl<'a> Watch<'a> {
    pub fn new(app: &'a App, id: SetupId) -> Self {
        Self { app, id, events: app.subscribe(), announced: None, printed: Vec::new() }
    }

    pub async fn settled(&mut self) -> Outcome<SetupCard> {
        loop {
            let card = self.app.setup(self.id)?;
            if self.announced.replace(card.step.clone()).as_ref() != Some(&card.step) {
                match card.step {
                    SetupStep::Installing { index } => {
                        output::note(&format!("$ {}", card.offer.plan.install[index as usize]))
                    }
                    SetupStep::Connecting => output::note("Connecting…"),
                    _ => {}
                }
            }
            // The log keeps its last lines only, so what is new follows the part that both have.
            let shared =
                (0..=self.printed.len()).find(|from| card.log.starts_with(&self.printed[*from..]));
            card.log[self.printed.len() - shared.unwrap_or(0)..]
                .iter()
                .for_each(|line| output::note(&format!("  {line}")));
            self.printed.clone_from(&card.log);
            if !matches!(card.step, SetupStep::Installing { .. } | SetupStep::Connecting) {
                return Ok(card);
            }
            interruptible(self.events.recv()).await?;
        }
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        self.app.close_setup(self.id);
    }
}

/// The card is closed when this returns.
pub async fn attend(
    app: &App,
    id: SetupId,
    unreached: Unreached,
    mut typed: BTreeMap<String, Secret>,
) -> Outcome<Ending> {
    let mut watch = Watch::new(app, id);
    introduce(&app.setup(id)?);
    let mut care = 0;
    loop {
        let card = watch.settled().await?;
        match &card.step {
            SetupStep::Form { problem: Some(problem), can_save_anyway: true }
                if unreached == Unreached::Save =>
            {
                output::warning(&card.offer.name, problem);
                app.save_setup_anyway(id)?;
            }
            SetupStep::Form { problem, can_save_anyway } => {
                problem.iter().for_each(output::error);
                match fill_in(&card, &mut typed, &mut care, *can_save_anyway)? {
                    Choice::Connect => {
                        if !card.secret_uses.is_empty() {
                            terminal::discard_typed_ahead();
                        }
                        let allow_secret_uses =
                            card.secret_uses.is_empty() || prompts::confirm(asks::HAND_OVER)?;
                        app.connect_setup(
                            id,
                            SetupInput {
                                values: typed.clone(),
                                allow_secret_uses,
                                caution: CAUTIONS[care].1,
                            },
                        )?;
                    }
                    Choice::SaveAnyway => app.save_setup_anyway(id)?,
                    Choice::Cancel => return Ok(Ending::Cancelled),
                }
            }
            SetupStep::SignIn { link } => wait_for_sign_in(&mut watch, &card, link).await?,
            SetupStep::Tools { tools } => match checklist::ask(tools)? {
                Some(choices) => app.confirm_setup(id, choices)?,
                None => return Ok(Ending::Cancelled),
            },
            SetupStep::ToolsUnavailable { problem } => {
                output::say(asks::TOOLS_UNAVAILABLE);
                output::warning(&card.offer.name, problem);
                if prompts::menu("What now?", &["Look for tools again".into(), "Close".into()], 0)?
                    != Some(0)
                {
                    conclude(&card, None);
                    return Ok(Ending::Saved);
                }
                app.discover_setup(id)?;
            }
            SetupStep::Done { tools } => {
                conclude(&card, *tools);
                return Ok(Ending::Saved);
            }
            SetupStep::Installing { .. } | SetupStep::Connecting => {}
        }
    }
}

/// Everything that will run, before any of it does.
pub fn introduce(card: &SetupCard) {
    output::heading(&format!("Add {}", card.offer.title));
    output::remark(&asks::plan(card));
}

pub fn conclude(card: &SetupCard, tools: Option<u32>) {
    output::listing(&asks::installed(&card.offer, tools));
    card.token_kept_in.iter().for_each(|place| output::line(&place.sentence()));
}

#[derive(Clone, Copy)]
enum Choice {
    Connect,
    SaveAnyway,
    Cancel,
}

/// All the fields in one list, above the ways to go on. Choosing a field edits it.
/// `care` is a place in [`CAUTIONS`].
fn fill_in(
    card: &SetupCard,
    typed: &mut BTreeMap<String, Secret>,
    care: &mut usize,
    mut can_save_anyway: bool,
) -> Outcome<Choice> {
    loop {
        let value_of = |field: &SetupField| match (
            typed.get(&field.name).map_or(&*field.value, Secret::expose),
            field.secret,
        ) {
            ("", _) if !field.has_secret => String::new(),
            (_, true) => MASK.to_owned(),
            (value, false) => value.to_owned(),
        };
        let values: Vec<String> = card.fields.iter().map(value_of).collect();
        let mut choices = vec![("Connect", Choice::Connect), ("Cancel", Choice::Cancel)];
        if can_save_anyway {
            choices.insert(1, ("Save anyway", Choice::SaveAnyway));
        }
        let rows = card.fields.iter().zip(&values).map(|(field, value)| {
            let optional = if field.required { "" } else { " (optional)" };
            output::one_line(
                &format!("{}{optional}: {value}", output::one_line(&field.prompt, 40)),
                76,
            )
        });
        let mut rows: Vec<String> =
            rows.chain(choices.iter().map(|(label, _)| format!("[{label}]"))).collect();
        let missing = card
            .fields
            .iter()
            .zip(&values)
            .position(|(field, value)| field.required && value.is_empty());
        // An Enter that was typed ahead must not run what a link brought.
        let is_link = matches!(card.offer.origin, SetupOrigin::Link { .. });
        let start = missing.unwrap_or(if is_link { rows.len() - 1 } else { values.len() });
        rows.push(format!("{CARE}: {}", CAUTIONS[*care].0));
        let Some(chosen) = prompts::menu("Arrows move, Enter chooses", &rows, start)? else {
            return Ok(Choice::Cancel);
        };
        if chosen + 1 == rows.len() {
            let labels = CAUTIONS.map(|(label, _)| label.to_owned());
            *care = prompts::menu(CARE, &labels, *care)?.unwrap_or(*care);
            can_save_anyway = false;
            continue;
        }
        let Some(field) = card.fields.get(chosen) else {
            return Ok(choices[chosen - values.len()].1);
        };
        let value = match field.secret {
            true => prompts::hidden(&field.prompt)?,
            false => prompts::edited(&field.prompt, &values[chosen])?,
        };
        if !field.secret || !value.is_empty() {
            typed.insert(field.name.clone(), Secret::new(value));
            can_save_anyway = false;
        }
    }
}

async fn wait_for_sign_in(watch: &mut Watch<'_>, card: &SetupCard, link: &SignInLink) -> Outcome {
    sign_in::explain(&card.offer.name, link);
    while watch.app.setup(watch.id)?.step == card.step {
        let typed = async {
            tokio::select! {
                _ = watch.events.recv() => None,
                line = prompts::typed_line() => Some(line),
            }
        };
        match interruptible(typed).await? {
            Some(Some(line)) => {
                sign_in::take(line.trim(), link, |url| watch.app.paste_setup(watch.id, url))
            }
            Some(None) => return Err(Failure::Interrupted),
            None => {}
        }
    }
    Ok(())
}

/// With no terminal: the defaults throughout, and no sign-in, which would wait for a person.
pub async fn run_unattended(app: &App, id: SetupId, values: BTreeMap<String, Secret>) -> Outcome {
    let mut watch = Watch::new(app, id);
    introduce(&app.setup(id)?);
    app.connect_setup(
        id,
        SetupInput { values, allow_secret_uses: false, caution: Caution::Usual },
    )?;
    loop {
        let card = watch.settled().await?;
        match card.step.clone() {
            SetupStep::Form { problem: Some(problem), can_save_anyway: true } => {
                output::warning(&card.offer.name, &problem);
                app.save_setup_anyway(id)?;
            }
            SetupStep::Form { problem, .. } => {
                return Err(problem.unwrap_or(Problem::SetupGone).into());
            }
            SetupStep::Tools { .. } => app.confirm_setup(id, BTreeMap::new())?,
            SetupStep::ToolsUnavailable { problem } => {
                output::warning(&card.offer.name, &problem);
                conclude(&card, None);
                return Ok(());
            }
            SetupStep::Done { tools } => {
                conclude(&card, tools);
                return Ok(());
            }
            _ => return Err(Problem::SetupGone.into()),
        }
    }
}
