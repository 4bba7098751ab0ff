//! A form, asked a field at a time.

use hermes_protocol::{Field, FieldKind, FieldValue, FieldValues};
use hermes_wording::questions::field_label;

use crate::{Failure, Outcome, output, prompts};

const NO_VALUE: &str = "(none)";

/// Each field is asked again until its value is valid.
pub fn fill_in(fields: &[Field]) -> Outcome<FieldValues> {
    let mut values = FieldValues::new();
    for field in fields {
        if !field.description.is_empty() {
            output::note(&field.description);
        }
        loop {
            values.insert(field.name.clone(), ask(field)?);
            match hermes_app::form::json_of(std::slice::from_ref(field), &values) {
                Ok(_) => break,
                Err(problem) => output::error(&problem),
            }
        }
    }
    Ok(values)
}

fn ask(field: &Field) -> Outcome<FieldValue> {
    let title = field_label(&output::one_line(&field.title, 60), field.required);
    Ok(match (&field.kind, &field.default) {
        (FieldKind::Flag | FieldKind::One { .. }, _) => pick(&title, field)?,
        (FieldKind::Several { options, .. }, _) => {
            let choices = options.iter().map(|it| (label(&it.label), field.is_default(it)));
            let ticked = prompts::checklist(&format!("{title}; Space toggles"), choices.collect())?;
            let ticked = ticked.ok_or(Failure::Interrupted)?;
            FieldValue::Several(ticked.into_iter().map(|at| options[at].value.clone()).collect())
        }
        (_, Some(FieldValue::Text(default))) => {
            FieldValue::Text(prompts::edited(&title, &output::inert(default))?)
        }
        _ => FieldValue::Text(prompts::edited(&title, "")?),
    })
}

fn label(text: &str) -> String {
    output::one_line(text, 70)
}

/// The default comes first, so that Enter takes it.
fn pick(title: &str, field: &Field) -> Outcome<FieldValue> {
    let mut choices = field.choices();
    if !field.required {
        choices.insert(0, (NO_VALUE.to_owned(), FieldValue::Text(String::new())));
    }
    choices.sort_by_key(|(_, value)| Some(value) != field.default.as_ref());
    let labels: Vec<_> = choices.iter().map(|(text, _)| label(text)).collect();
    Ok(choices.swap_remove(prompts::choose(title, &labels)?).1)
}
