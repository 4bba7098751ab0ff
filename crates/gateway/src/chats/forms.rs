//! A server's form, asked a field at a time.

use hermes_messaging::Text;
use hermes_protocol::{
    Answer, Field, FieldKind, FieldOption, FieldValue, FieldValues, Problem, choice_index, tr,
};

use super::questions::Choice;

/// Further choices get no button, and are picked by number.
pub const MAX_BUTTONS: usize = 12;

pub fn offer(head: Text, fields: &[Field], step: usize) -> (Text, Vec<(String, Choice)>) {
    let field = &fields[step];
    let mut text = head.bold(&field.title).and(&tr!(
        " ({number} of {total})",
        number = step + 1,
        total = fields.len()
    ));
    if !field.description.is_empty() {
        text = text.line(&field.description);
    }
    let button = |label: &str, value| (label.to_owned(), Choice::Value(value));
    let mut choices = Vec::new();
    text = match &field.kind {
        FieldKind::Flag => {
            let flags = [(tr!("Yes"), true), (tr!("No"), false)];
            choices.extend(flags.map(|(label, flag)| button(label, Some(FieldValue::Flag(flag)))));
            text
        }
        FieldKind::One { options } => {
            let shown = field.choices().into_iter().take(MAX_BUTTONS);
            choices.extend(shown.map(|(label, value)| button(&label, Some(value))));
            numbered(text, labels(options))
        }
        FieldKind::Several { options, .. } => {
            numbered(text, labels(options)).line(tr!("Reply with their numbers, such as 1, 2."))
        }
        _ => text.line(tr!("Reply with the value.")),
    };
    if check(field, None).is_ok() {
        let keep = field.default.as_ref().map(|it| tr!("Keep {value}", value = value_label(it)));
        choices.push(button(keep.as_deref().unwrap_or(tr!("Leave out")), None));
    }
    choices.push((tr!("Decline").to_owned(), Choice::Answer(Answer::NO)));
    (text, choices)
}

pub fn typed(field: &Field, text: &str) -> Result<FieldValue, Problem> {
    let chosen = |options: &[FieldOption], word: &str| {
        let labels: Vec<String> = labels(options).cloned().collect();
        choice_index(word, &labels).map_or(word, |at| options[at].value.as_str()).to_owned()
    };
    let value = match (&field.kind, text.to_lowercase().as_str()) {
        (FieldKind::Flag, "yes" | "y" | "true" | "是" | "はい") => FieldValue::Flag(true),
        (FieldKind::Flag, "no" | "n" | "false" | "否" | "いいえ") => FieldValue::Flag(false),
        (FieldKind::One { options }, _) => FieldValue::Text(chosen(options, text)),
        (FieldKind::Several { options, .. }, _) => {
            let words = text.split([',', '，', '、']).map(str::trim).filter(|it| !it.is_empty());
            FieldValue::Several(words.map(|word| chosen(options, word)).collect())
        }
        _ => FieldValue::Text(text.to_owned()),
    };
    check(field, Some(value.clone())).map(|()| value)
}

pub fn numbered<'a>(text: Text, choices: impl Iterator<Item = &'a String>) -> Text {
    choices.zip(1..).fold(text, |text, (choice, number)| text.line(&format!("{number}. {choice}")))
}

fn labels(options: &[FieldOption]) -> impl Iterator<Item = &String> {
    options.iter().map(|option| &option.label)
}

fn check(field: &Field, value: Option<FieldValue>) -> Result<(), Problem> {
    let values = FieldValues::from_iter(value.map(|value| (field.name.clone(), value)));
    hermes_app::form::json_of(std::slice::from_ref(field), &values).map(drop)
}

fn value_label(value: &FieldValue) -> String {
    match value {
        FieldValue::Flag(true) => tr!("yes").to_owned(),
        FieldValue::Flag(false) => tr!("no").to_owned(),
        FieldValue::Text(text) => text.clone(),
        FieldValue::Several(values) => values.join(", "),
    }
}
