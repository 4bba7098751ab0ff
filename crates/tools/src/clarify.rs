//! `clarify`: the model asks the user, and waits.

use hermes_app::App;
use hermes_protocol::{
    Answer, CallContext, Effect, Probed, Question, Tool, ToolOutcome, ToolOutput, ToolScope,
    on_one_line,
};
use schemars::JsonSchema;
use serde::Deserialize;

const MAX_CHOICES: usize = 8;
const MAX_QUESTION: usize = 4000;
const MAX_CHOICE: usize = 300;

const NO_ANSWER_ADVICE: &str = "Do not ask again. Go on with the most reasonable choice and say what you \
    assumed; if a wrong guess could do harm, stop and put the question in your reply.";

pub async fn probe(_: App) -> Vec<Probed> {
    vec![Probed::ready(Clarify)]
}

struct Clarify;

#[derive(Deserialize, JsonSchema)]
struct Input {
    question: String,
    choices: Option<Vec<String>>,
}

fn question_of(given: Input, context: &CallContext) -> Result<Question, String> {
    let question = given.question.trim().to_owned();
    let offered = given.choices.unwrap_or_default();
    if question.is_empty() || question.chars().count() > MAX_QUESTION {
        return Err(format!("Not asked: `question` takes 1 to {MAX_QUESTION} characters."));
    }
    if offered.len() > MAX_CHOICES || offered.iter().any(|it| it.chars().count() > MAX_CHOICE) {
        return Err(format!(
            "Not asked: give at most {MAX_CHOICES} choices, of {MAX_CHOICE} characters each."
        ));
    }
    let mut choices = Vec::new();
    for choice in offered.iter().map(|it| on_one_line(it)) {
        if !choice.is_empty() && !choices.contains(&choice) {
            choices.push(choice);
        }
    }
    Ok(Question::Clarify { call_id: context.id.clone(), question, choices })
}

impl Tool for Clarify {
    type Input = Input;

    const NAME: &str = "clarify";
    const DESCRIPTION: &str = "Asks the user one question that you cannot go on without. They pick \
        from `choices` or answer freely.";

    async fn effects(&self, _: &Input, _: ToolScope<'_>) -> Vec<Effect> {
        vec![Effect::Consults]
    }

    async fn call(&self, input: Input, context: &CallContext) -> Result<ToolOutput, String> {
        let question = question_of(input, context)?;
        let Some(answer) = context.cancel.run_until_cancelled(context.caller.ask(question)).await
        else {
            return Ok(ToolOutput::text(ToolOutcome::Stopped, "The user stopped the turn."));
        };
        Ok(ToolOutput::done(match answer {
            Some(Answer::Text { text }) => format!("The user answered: {}", text.trim()),
            Some(Answer::Deny { reason: Some(reason) }) => format!("No answer: {reason}"),
            Some(_) => format!("The user chose not to answer. {NO_ANSWER_ADVICE}"),
            None => format!("Nobody is there to answer. {NO_ANSWER_ADVICE}"),
        }))
    }
}
