//! What a program prints outside the protocol, on its way to the server's log.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use hermes_platform::log::printable;
use hermes_protocol::LogSource;
use hermes_secrets::MaskedStream;
use parking_lot::Mutex;
use tokio::io::AsyncRead;
use tokio::time::timeout;

use super::lines::{Line, Lines};
use crate::log::ServerLog;

const LINES_IN_ERROR: usize = 12;
/// How long a line that ends like the start of a secret waits for the next line.
const HOLD_TIMEOUT: Duration = Duration::from_millis(500);

/// Masks the lines of one pipe as one text, since a secret may be wrapped. Lines that arrive together
/// are written together, so a flood costs few writes.
pub struct Printed {
    log: Arc<ServerLog>,
    source: LogSource,
    pending: Mutex<Pending>,
}

#[derive(Default)]
struct Pending {
    unmasked: String,
    stream: MaskedStream,
    /// The start of a line whose end the stream holds back.
    masked: String,
    last_lines: VecDeque<String>,
}

impl Printed {
    pub fn new(log: &Arc<ServerLog>, source: LogSource) -> Self {
        Self { log: log.clone(), source, pending: Mutex::default() }
    }

    pub fn add(&self, line: &str) {
        self.pending.lock().unmasked.extend([&printable(line), "\n"]);
    }

    /// Reads a line. Before any wait for it, what was added is written.
    pub async fn next_line(&self, lines: &mut Lines<impl AsyncRead + Unpin>) -> Option<Line> {
        if !lines.has_line() {
            self.write(false);
            match timeout(HOLD_TIMEOUT, lines.next()).await {
                Ok(line) => return line,
                Err(_silent) => self.write(true),
            }
        }
        lines.next().await
    }

    /// Without `is_end`, the lines in which a secret may have begun stay behind.
    pub fn write(&self, is_end: bool) {
        let Pending { unmasked, stream, masked, last_lines } = &mut *self.pending.lock();
        *masked += &stream.push(&std::mem::take(unmasked), &*self.log.redactor);
        if is_end {
            *masked += &stream.finish(&*self.log.redactor);
        }
        let Some(end) = masked.rfind('\n') else { return };
        let lines = masked[..end].lines().filter(|line| !line.trim().is_empty());
        last_lines.extend(self.log.write_masked(self.source, lines));
        last_lines.drain(..last_lines.len().saturating_sub(LINES_IN_ERROR));
        masked.drain(..=end);
    }

    /// The end of the output, for an error.
    pub fn last_lines(&self) -> String {
        self.write(true);
        self.pending.lock().last_lines.make_contiguous().join("\n")
    }
}

impl Drop for Printed {
    fn drop(&mut self) {
        self.write(true);
    }
}
