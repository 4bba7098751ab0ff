use hermes_app::App;
use serde_json::Value;

use crate::arguments::ConfigCommand;
use crate::{Failure, Outcome, output, piped, prompts};

pub fn run(app: &App, command: ConfigCommand) -> Outcome {
    match command {
        ConfigCommand::Get { key, json } => match app.config_value(&key)? {
            Value::String(text) if !json => output::line(&text),
            value => output::json(&value),
        },
        ConfigCommand::Set { key, value } => {
            let value = value.map_or_else(|| unseen_value(&key), Ok)?;
            let known_warnings = app.settings().config_warnings;
            app.set_config_value(&key, &value)?;
            output::note(&format!("Set {key}."));
            let warnings = app.settings().config_warnings;
            for warning in warnings.iter().filter(|it| !known_warnings.contains(it)) {
                output::warning("", warning);
            }
        }
    }
    Ok(())
}

/// Keeps a secret out of the shell's history.
fn unseen_value(key: &str) -> Outcome<String> {
    let value = if prompts::available() { prompts::hidden(key)? } else { piped::text()? };
    if value.is_empty() {
        return Err(Failure::Plain(format!("no value was given for {key}; nothing changed")));
    }
    Ok(value)
}
