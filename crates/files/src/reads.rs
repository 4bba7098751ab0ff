//! Whether a chat has seen all of a file as it is now.

use std::ops::Range;

use hermes_protocol::{CallContext, LogError, blocking, explained};
use sha2::{Digest, Sha256};

use crate::Files;

/// A range between two values of [`position`].
pub type Span = Range<i64>;

pub const END: i64 = i64::MAX;
pub const WHOLE: Span = 0..END;

/// A place in the text that `read_file` shows. The line and the column count from 1.
pub fn position(line: usize, column: usize) -> i64 {
    ((line as i64 - 1) << 32) + (column as i64 - 1)
}

/// The arguments with which `read_file` starts there.
pub fn arguments_for(position: i64) -> String {
    match ((position >> 32) + 1, (position & 0xffff_ffff) + 1) {
        (line, 1) => format!("offset {line}"),
        (line, column) => format!("offset {line} and column {column}"),
    }
}

pub fn digest(bytes: &[u8]) -> [u8; 32] {
    Sha256::digest(bytes).into()
}

impl Files {
    pub(crate) async fn record_read(
        &self,
        call: &CallContext,
        path: &str,
        digest: [u8; 32],
        spans: Vec<Span>,
    ) {
        if let Some(script) = call.caller.script() {
            return self.script_reads.add(&call.session, script, path, digest, spans).await;
        }
        let host = self.host.clone();
        let session = call.session.clone();
        let path = path.to_owned();
        // If this fails, a later write is refused until the file is read again.
        blocking(move || host.add_read(&session, &path, &digest, &spans))
            .await
            .log_error("record a read");
    }

    /// The error tells the model what to read.
    pub(crate) async fn check_read(
        &self,
        call: &CallContext,
        path: &str,
        bytes: &[u8],
    ) -> Result<(), String> {
        if bytes.is_empty() {
            return Ok(());
        }
        let host = self.host.clone();
        let session = call.session.clone();
        let own = path.to_owned();
        let digest = digest(bytes);
        let spans = blocking(move || host.read_spans(&session, &own, &digest)).await;
        let spans = spans.map_err(explained)?;
        let of_script = self.script_reads.spans(call, path, digest).await;
        if spans.is_none() && of_script.is_empty() {
            return Err(format!(
                "{path} has changed since this chat read it. Read it again first."
            ));
        }
        let mut spans = [spans.unwrap_or_default(), of_script].concat();
        spans.sort_by_key(|it| it.start);
        let reach = |end: i64, span: &Span| if span.start <= end { end.max(span.end) } else { end };
        match spans.iter().fold(0, reach) {
            END => Ok(()),
            _ if spans.is_empty() => Err(format!(
                "{path} exists already, and this chat has not read it. Read it first with read_file."
            )),
            unread => Err(format!(
                "This chat has read only a part of {path}. Read the rest first, from {}, or change \
                 a part with patch.",
                arguments_for(unread)
            )),
        }
    }
}
