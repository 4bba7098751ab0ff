//! `terminal` and `process`, on the backend that the config names.

use hermes_app::App;
use hermes_protocol::Probed;
use hermes_terminal::Terminal;

pub async fn probe(app: App) -> Vec<Probed> {
    match app.backend.current().await {
        Ok(terminal) => terminal.tools(),
        Err(need) => Terminal::TOOLS.map(|name| Probed::lacking(name, need.clone())).into(),
    }
}
