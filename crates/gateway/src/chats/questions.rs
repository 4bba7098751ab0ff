//! A turn's questions as messages with buttons, each of which is answered once.

use std::hash::{BuildHasher, RandomState};

use hermes_messaging::{Button, ButtonPress, PostedMessage, Text};
use hermes_protocol::{
    Answer, Ask, AskId, FieldValue, FieldValues, LogError, Question, Redact, tr,
};

use super::handler::ChatHandler;
use super::{formatting, forms};

const NOT_SHOWN: &str = "The question could not be shown to me, so I have not seen it.";

pub struct PostedQuestion {
    ask: Ask,
    /// A random prefix of each button's value. Question ids restart with each process, and an old
    /// button must never answer a new question.
    tag: String,
    choices: Vec<(String, Choice)>,
    posted: PostedMessage,
    /// One for each field of a form that has been asked.
    values: Vec<Option<FieldValue>>,
}

#[derive(Clone)]
pub enum Choice {
    Answer(Answer),
    /// For a form's field. `None` leaves it to its default.
    Value(Option<FieldValue>),
}

impl ChatHandler {
    pub(super) async fn show_next(&mut self) {
        while self.shown.is_none()
            && let Some(ask) = self.waiting.pop_front()
        {
            self.post(ask, Vec::new()).await;
        }
    }

    async fn post(&mut self, ask: Ask, values: Vec<Option<FieldValue>>) {
        if !self.app().approvals.is_open(ask.id) {
            return;
        }
        let Some((text, choices)) = self.speak(|| offer(&ask.question, values.len())) else {
            return self.answer(ask.id, Answer::NO).await;
        };
        let tag = format!("{:016x}-", RandomState::new().hash_one(ask.id));
        let button = |(index, (label, _)): (usize, &(String, Choice))| Button {
            label: self.app().redactor.redact(label),
            value: format!("{tag}{index}"),
        };
        let buttons: Vec<Button> = choices.iter().enumerate().map(button).collect();
        let text = self.masked(text);
        let posted = async { self.messenger()?.ask(&self.location, &text, &buttons).await }.await;
        match posted {
            Ok(posted) => self.shown = Some(PostedQuestion { ask, tag, choices, posted, values }),
            Err(problem) => {
                self.log(&problem);
                self.answer(ask.id, Answer::Deny { reason: Some(NOT_SHOWN.into()) }).await;
            }
        }
    }

    /// The posted question, unless it has been answered or has timed out.
    fn open_question(&self) -> Option<&PostedQuestion> {
        self.shown.as_ref().filter(|it| self.app().approvals.is_open(it.ask.id))
    }

    pub(super) async fn press(&mut self, press: ButtonPress) {
        let chosen = self.open_question().and_then(|it| {
            it.choices.get(press.value.strip_prefix(&it.tag)?.parse::<usize>().ok()?).cloned()
        });
        if let Ok(messenger) = self.messenger() {
            let note = if chosen.is_some() {
                ""
            } else {
                self.speak(|| tr!("This question is no longer open."))
            };
            messenger.app.acknowledge(&press, note).await;
        }
        if let Some((label, choice)) = chosen {
            self.choose(choice, &label).await;
        }
    }

    /// Returns whether `text` was used as the answer to the posted question. An approval can only
    /// be answered with its buttons.
    pub(super) async fn answer_with_text(&mut self, text: &str) -> bool {
        let Some(shown) = self.open_question() else { return false };
        let choice = match &shown.ask.question {
            Question::Clarify { choices, .. } => {
                Ok(Choice::Answer(Answer::from_reply(text, choices)))
            }
            Question::Form { fields, .. } if !fields.is_empty() => {
                forms::typed(&fields[shown.values.len()], text).map(|it| Choice::Value(Some(it)))
            }
            _ => return false,
        };
        match choice {
            Ok(choice) => self.choose(choice, self.speak(|| tr!("Answered"))).await,
            Err(problem) => self.say(|| formatting::problem(&problem)).await,
        }
        true
    }

    /// Removes the buttons of a question that has timed out, or whose turn has ended.
    pub(super) async fn withdraw(&mut self, id: AskId) {
        if let Some(shown) = self.shown.take_if(|shown| shown.ask.id == id) {
            self.settle(&shown.posted, self.speak(|| tr!("No longer open"))).await;
        }
    }

    async fn choose(&mut self, choice: Choice, outcome: &str) {
        let Some(PostedQuestion { ask, posted, mut values, .. }) = self.shown.take() else {
            return;
        };
        let answer = match (choice, &ask.question) {
            (Choice::Value(value), Question::Form { fields, .. }) => {
                values.push(value);
                if values.len() < fields.len() {
                    self.settle(&posted, outcome).await;
                    return self.post(ask, values).await;
                }
                let named = fields.iter().zip(values);
                let given = named.filter_map(|(field, value)| Some((field.name.clone(), value?)));
                Answer::Submit { values: given.collect() }
            }
            (Choice::Answer(answer), _) => answer,
            (Choice::Value(_), _) => Answer::NO,
        };
        self.answer(ask.id, answer).await;
        self.settle(&posted, outcome).await;
    }

    /// An answer that the engine refuses becomes a denial, since the buttons are gone.
    async fn answer(&self, id: AskId, answer: Answer) {
        if let Err(problem) = self.app().approvals.answer(id, answer) {
            self.app().approvals.answer(id, Answer::NO).log_error("deny a question");
            self.say(|| formatting::problem(&problem)).await;
        }
    }

    async fn settle(&self, posted: &PostedMessage, outcome: &str) {
        let outcome = self.app().redactor.redact(outcome);
        let settled = async { self.messenger()?.settle(posted, &outcome).await }.await;
        if let Err(problem) = settled {
            self.log(&problem);
        }
    }
}

/// `None` for what is never asked in a chat app. `step` counts a form's answered fields.
fn offer(question: &Question, step: usize) -> Option<(Text, Vec<(String, Choice)>)> {
    if question.needs_own_face() {
        return None;
    }
    let mut text = formatting::question(question);
    let answers = match question {
        Question::Form { fields, .. } if !fields.is_empty() => {
            let head = if step == 0 { text.and("\n\n") } else { Text::default() };
            return Some(forms::offer(head, fields, step));
        }
        Question::Form { .. } => {
            vec![
                (tr!("Accept"), Answer::Submit { values: FieldValues::new() }),
                (tr!("Decline"), Answer::NO),
            ]
        }
        Question::Clarify { choices, .. } => {
            text = forms::numbered(text, choices.iter())
                .line(tr!("Reply in your own words, or choose."));
            let buttons = choices.iter().take(forms::MAX_BUTTONS);
            let buttons = buttons.map(|it| (it.as_str(), Answer::Text { text: it.clone() }));
            buttons.chain([(tr!("Skip"), Answer::NO)]).collect()
        }
        _ => {
            let allow =
                hermes_wording::questions::allow_buttons(question, tr!("Allow for this session"));
            [allow, vec![(tr!("Deny"), Answer::NO)]].concat()
        }
    };
    let taken = answers.into_iter().filter(|(_, answer)| question.takes(answer));
    Some((text, taken.map(|(label, answer)| (label.to_owned(), Choice::Answer(answer))).collect()))
}
