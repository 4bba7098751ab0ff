use hermes_protocol::{Field, FieldValue, FieldValues};

/// Reads what follows a prompt's command: `name=value` pairs, and bare values in the order of the
/// other fields. Quotes keep a value together, and the last field takes all that is left.
pub fn prompt_values(fields: &[Field], text: &str) -> FieldValues {
    let mut values = FieldValues::new();
    let mut bare = Vec::new();
    for word in words(text) {
        match word.split_once('=').filter(|(name, _)| fields.iter().any(|it| it.name == *name)) {
            Some((name, value)) => drop(values.insert(name.into(), FieldValue::Text(value.into()))),
            None => bare.push(word),
        }
    }
    let open: Vec<&Field> = fields.iter().filter(|it| !values.contains_key(&it.name)).collect();
    if bare.len() > open.len() && !open.is_empty() {
        let rest = bare.split_off(open.len() - 1).join(" ");
        bare.push(rest);
    }
    values
        .extend(open.iter().zip(bare).map(|(it, word)| (it.name.clone(), FieldValue::Text(word))));
    values
}

/// Only double quotes group, since people write `it's` and `C:\dir` here.
fn words(text: &str) -> Vec<String> {
    let mut quoted = false;
    let is_gap = move |letter: char| {
        quoted ^= letter == '"';
        letter.is_whitespace() && !quoted
    };
    text.split(is_gap).filter(|word| !word.is_empty()).map(|word| word.replace('"', "")).collect()
}
