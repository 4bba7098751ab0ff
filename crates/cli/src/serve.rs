//! `hermes mcp serve`. Stdout is the protocol's, so nothing here prints to it.

use hermes_app::App;
use tokio::io::{AsyncWriteExt, DuplexStream};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use crate::{Failure, Outcome, output, piped, prompts};

const BUFFER_BYTES: usize = 64 * 1024;

pub async fn run(app: &App) -> Outcome {
    output::warnings("", &app.settings_view().config_warnings);
    if prompts::available() {
        output::note("Waiting for an MCP client on stdin. Ctrl-D ends it.");
    }
    let (input, ended) = stdin();
    let served = hermes_serve::serve(app, input, ended).await;
    served.map_err(|error| Failure::Plain(format!("the connection to the client failed: {error}")))
}

/// Stdin, and a token for its end. It is read on a thread of its own, since a read in the runtime's
/// pool would keep the program from ending.
fn stdin() -> (DuplexStream, CancellationToken) {
    let (mut writer, reader) = tokio::io::duplex(BUFFER_BYTES);
    let (ended, runtime) = (CancellationToken::new(), Handle::current());
    let guard = ended.clone().drop_guard();
    std::thread::spawn(move || {
        let _guard = guard;
        let report = |error| output::note(&format!("The connection was closed: {error}."));
        while let Ok(Some(line)) = piped::raw_line().map_err(report)
            && runtime.block_on(writer.write_all(&line)).is_ok()
        {}
    });
    (reader, ended)
}
