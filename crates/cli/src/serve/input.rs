use tokio::io::{AsyncWriteExt, DuplexStream};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use crate::{output, piped};

const BUFFER_BYTES: usize = 64 * 1024;

/// Stdin, and a token for its end. It is read on a thread of its own, since a read in the runtime's
/// pool would keep the program from ending.
pub fn stdin() -> (DuplexStream, CancellationToken) {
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
