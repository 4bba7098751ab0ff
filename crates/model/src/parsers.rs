//! The parsers with no connection around them, for `fuzz/`.

use hermes_protocol::{ApiMode, Block, Ending};

use crate::client::Api;
use crate::draft::Draft;
pub use crate::schema::{Dialect, rewrite as rewrite_schema};
use crate::{ollama, stream};

/// The blocks of a reply, and how it ended unless it failed. No `mode` means Ollama's own API.
pub async fn decode(
    mode: Option<ApiMode>,
    response: reqwest::Response,
) -> (Vec<Block>, Option<Ending>) {
    let mut draft = Draft::new("", &|_| {});
    let mut decoder = (mode.map_or(ollama::API, Api::of).decoder)();
    let ending = stream::read(response, None, &mut *decoder, &mut draft).await.ok();
    (draft.into_blocks(ending.as_ref().unwrap_or(&Ending::Stopped)), ending)
}
