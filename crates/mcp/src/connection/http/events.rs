//! Reads server-sent events. An oversized or broken response becomes an error for its request,
//! and the stream goes on, which the SSE crates do not offer.

use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use reqwest::Response;
use serde_json::json;
use sse_stream::Sse;
use tokio::io::AsyncRead;
use tokio_util::io::StreamReader;

use crate::connection::lines::{Lines, Outline};
use crate::connection::wire::{self, MAX_MESSAGE_BYTES};

/// Extra bytes in a line, for the field's name and a carriage return.
const LINE_SLACK: usize = 16;
/// The limit on an event's name and id, since each message of a batch gets a copy of them.
const MAX_LABEL_BYTES: usize = 4096;

pub fn of(response: Response) -> BoxStream<'static, Sse> {
    let reader = StreamReader::new(response.bytes_stream().map_err(std::io::Error::other).boxed());
    let lines = Lines::new(reader, MAX_MESSAGE_BYTES + LINE_SLACK);
    futures::stream::unfold(lines, async |mut lines| Some((next(&mut lines).await?, lines)))
        .flat_map(|event| futures::stream::iter(one_for_each_message(event)))
        .boxed()
}

/// rmcp takes one well-formed message from an event, and drops anything else unseen.
pub fn one_for_each_message(event: Sse) -> Vec<Sse> {
    let messages = event.data.as_deref().map(wire::messages_in).unwrap_or_default();
    if messages.is_empty() {
        return vec![event];
    }
    let event = Sse { data: None, ..event };
    messages.iter().map(|it| Sse { data: Some(json!(it).to_string()), ..event.clone() }).collect()
}

async fn next(lines: &mut Lines<impl AsyncRead + Unpin>) -> Option<Sse> {
    let mut event = Sse::default();
    let mut oversized: Option<Outline> = None;
    loop {
        let line = lines.next().await?;
        let text = line.text.trim_start_matches('\u{feff}').trim_end_matches('\r');
        if text.is_empty() {
            break;
        }
        let (field, value) = text.split_once(':').unwrap_or((text, ""));
        let value = value.strip_prefix(' ').unwrap_or(value);
        match (field, &mut oversized) {
            ("event" | "id", _) if value.len() > MAX_LABEL_BYTES => {}
            ("event", _) => event.event = Some(value.to_owned()),
            ("id", _) => event.id = Some(value.to_owned()),
            ("retry", _) => event.retry = value.parse().ok(),
            ("data", Some(outline)) => outline.extend(value.as_bytes()),
            ("data", None) => {
                let data = event.data.take().map_or(value.to_owned(), |data| data + "\n" + value);
                match data.len() > MAX_MESSAGE_BYTES {
                    true => {
                        oversized = line.overflow.or_else(|| Some(Outline::of(data.as_bytes())))
                    }
                    false => event.data = Some(data),
                }
            }
            _ => {}
        }
    }
    if let Some(outline) = oversized {
        event.data = wire::in_place_of_oversized(&outline).map(|error| json!(error).to_string());
    }
    Some(event)
}
