//! `hermes logs` and `hermes mcp logs`.

use hermes_app::App;
use hermes_platform::log::LogFile;
use hermes_protocol::{Problem, Redact};

use crate::{Outcome, output};

#[derive(clap::Args)]
pub struct Arguments {
    /// How many of the last lines to print
    #[arg(short = 'n', long, value_name = "N", default_value = "200")]
    lines: std::num::NonZeroUsize,
}

pub fn print_engine_log(app: &App, arguments: &Arguments) -> Outcome {
    print(app, &LogFile::engine(app.config.home.path()), arguments)
}

/// The log of a server that was removed from the config can still be read.
pub fn print_server_log(app: &App, name: &str, arguments: &Arguments) -> Outcome {
    let log = LogFile::server(app.config.home.path(), name);
    if !log.path.exists() && !app.servers.list().servers.iter().any(|server| server.name == name) {
        return Err(Problem::ServerUnknown { name: name.to_owned() }.into());
    }
    print(app, &log, arguments)
}

fn print(app: &App, log: &LogFile, arguments: &Arguments) -> Outcome {
    let text =
        log.tail(arguments.lines.get()).map_err(|error| Problem::unreadable(&log.path, &error))?;
    if text.is_empty() {
        output::note(&format!("Nothing is logged yet in {}.", log.path.display()));
    }
    // It is masked again, since a key may have been saved after it was logged.
    output::print(&app.redactor.redact(&text));
    Ok(())
}
