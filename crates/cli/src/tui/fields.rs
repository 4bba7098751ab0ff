//! A form's fields as a panel's rows, and back.

use hermes_protocol::{Field, FieldKind, FieldValue, FieldValues};
use hermes_wording::questions::field_label;

use super::row::{Control, Row};

pub fn rows(fields: &[Field]) -> Vec<Row> {
    fields.iter().flat_map(rows_of).collect()
}

fn rows_of(field: &Field) -> Vec<Row> {
    let row = |label: &str, control| Row {
        help: field.description.clone(),
        ..Row::new(&field.name, label, control)
    };
    let title = field_label(&field.title, field.required);
    match (&field.kind, &field.default) {
        (FieldKind::Several { options, .. }, _) => {
            let rows = options.iter().map(|it| {
                row(&format!("{}: {}", field.title, it.label), Control::Tick(field.is_default(it)))
            });
            rows.collect()
        }
        (FieldKind::Flag | FieldKind::One { .. }, default) => {
            let (labels, values): (Vec<_>, Vec<_>) = choices(field).into_iter().unzip();
            let at = values.iter().position(|it| Some(it) == default.as_ref()).unwrap_or(0);
            vec![row(&title, Control::Choice { labels, at })]
        }
        (_, Some(FieldValue::Text(default))) => vec![row(&title, Control::text(default))],
        _ => vec![row(&title, Control::text(""))],
    }
}

/// The first is no value, so that nothing is chosen for the user.
fn choices(field: &Field) -> Vec<(String, FieldValue)> {
    let none = if field.required { "choose" } else { "none" };
    [vec![(none.to_owned(), FieldValue::Text(String::new()))], field.choices()].concat()
}

pub fn values(fields: &[Field], rows: &[Row]) -> FieldValues {
    let value = |field: &Field| {
        let mut own = rows.iter().filter(|row| row.key == field.name);
        if let FieldKind::Several { options, .. } = &field.kind {
            let ticked =
                own.zip(options).filter(|(row, _)| matches!(row.control, Control::Tick(true)));
            return FieldValue::Several(ticked.map(|(_, option)| option.value.clone()).collect());
        }
        match own.next() {
            Some(Row { control: Control::Choice { at, .. }, .. }) => {
                choices(field).swap_remove(*at).1
            }
            row => FieldValue::Text(row.map_or("", Row::text).to_owned()),
        }
    };
    fields.iter().map(|field| (field.name.clone(), value(field))).collect()
}
