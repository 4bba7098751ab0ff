//! A form, asked a field at a time.

use hermes_protocol::{Field, FieldKind, FieldOption, FieldValue, FieldValues};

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
    let optional = if field.required { "" } else { " (optional)" };
    let title = output::one_line(&field.title, 60) + optional;
    let label = |option: &FieldOption| output::one_line(&option.label, 70);
    let text = |text: &str| FieldValue::Text(text.to_owned());
    match (&field.kind, &field.default) {
        (FieldKind::Flag, _) => {
            let choices = [("yes", true), ("no", false)];
            pick(
                &title,
                field,
                choices.map(|(word, flag)| (word.to_owned(), FieldValue::Flag(flag))).to_vec(),
            )
        }
        (FieldKind::One { options }, _) => {
            pick(&title, field, options.iter().map(|it| (label(it), text(&it.value))).collect())
        }
        (FieldKind::Several { options, .. }, default) => {
            let is_default = |option: &FieldOption| matches!(default, Some(FieldValue::Several(chosen)) if chosen.contains(&option.value));
            let choices = options.iter().map(|it| (label(it), is_default(it))).collect();
            let ticked = prompts::checklist(&format!("{title}; Space toggles"), choices)?;
            let ticked = ticked.ok_or(Failure::Interrupted)?;
            Ok(FieldValue::Several(
                ticked.into_iter().map(|it| options[it].value.clone()).collect(),
            ))
        }
        (_, Some(FieldValue::Text(default))) => {
            Ok(text(&prompts::edited(&title, &output::inert(default))?))
        }
        _ => Ok(text(&prompts::edited(&title, "")?)),
    }
}

/// The default comes first, so that Enter takes it.
fn pick(title: &str, field: &Field, mut choices: Vec<(String, FieldValue)>) -> Outcome<FieldValue> {
    if !field.required {
        choices.insert(0, (NO_VALUE.to_owned(), FieldValue::Text(String::new())));
    }
    choices.sort_by_key(|(_, value)| Some(value) != field.default.as_ref());
    let (labels, mut values): (Vec<_>, Vec<_>) = choices.into_iter().unzip();
    Ok(values.swap_remove(prompts::choose(title, &labels)?))
}
