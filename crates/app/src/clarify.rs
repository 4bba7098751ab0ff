//! `clarify`: the model asks the user, and waits.

use async_trait::async_trait;
use hermes_protocol::{
    Answer, BuiltIn, CallContext, Effect, Place, Question, ToolOutcome, ToolOutput, ToolSpec,
    arguments_as, on_one_line,
};
use serde::Deserialize;
use serde_json::{Map, Value, json};

const MOST_CHOICES: usize = 8;
const LONGEST_QUESTION: usize = 4000;
const LONGEST_CHOICE: usize = 300;

const GO_ON: &str = "Do not ask again. Go on with the most reasonable choice and say what you \
    assumed; if a wrong guess could do harm, stop and put the question in your reply.";

pub struct Clarify;

#[derive(Deserialize)]
struct Arguments {
    question: String,
    choices: Option<Vec<String>>,
}

fn question_of(arguments: &Map<String, Value>, context: &CallContext) -> Result<Question, String> {
    let given: Arguments = arguments_as(arguments)?;
    let (question, offered) = (given.question.trim().to_owned(), given.choices.unwrap_or_default());
    if question.is_empty() || question.chars().count() > LONGEST_QUESTION {
        return Err(format!("Not asked: `question` takes 1 to {LONGEST_QUESTION} characters."));
    }
    if offered.len() > MOST_CHOICES || offered.iter().any(|it| it.chars().count() > LONGEST_CHOICE)
    {
        return Err(format!(
            "Not asked: give at most {MOST_CHOICES} choices, of {LONGEST_CHOICE} characters each."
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

#[async_trait]
impl BuiltIn for Clarify {
    fn spec(&self) -> ToolSpec {
        ToolSpec {
            name: "clarify".to_owned(),
            description: "Asks the user one question that you cannot go on without, and waits. \
                          They pick one of `choices` or answer in their own words."
                .to_owned(),
            input_schema: json!({
                "type": "object",
                "properties": {
                    "question": {"type": "string"},
                    "choices": {"type": "array", "items": {"type": "string"}},
                },
                "required": ["question"],
            }),
        }
    }

    fn is_read_only(&self) -> bool {
        false
    }

    async fn effects(&self, _: &Map<String, Value>, _: Place<'_>) -> Vec<Effect> {
        vec![Effect::Consults]
    }

    async fn call(&self, arguments: Map<String, Value>, context: &CallContext) -> ToolOutput {
        let question = match question_of(&arguments, context) {
            Ok(question) => question,
            Err(text) => return ToolOutput::failed(text),
        };
        let Some(answer) = context.cancel.run_until_cancelled(context.caller.ask(question)).await
        else {
            return ToolOutput::text(ToolOutcome::Stopped, "The user stopped the turn.");
        };
        ToolOutput::done(match answer {
            Some(Answer::Text { text }) => format!("The user answered: {}", text.trim()),
            Some(Answer::Deny { reason: Some(reason) }) => format!("No answer: {reason}"),
            Some(_) => format!("The user chose not to answer. {GO_ON}"),
            None => format!("Nobody is there to answer. {GO_ON}"),
        })
    }
}
