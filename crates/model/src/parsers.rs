//! The parsers with no connection around them, for `fuzz/`.

use hermes_protocol::{ApiMode, Block, Ending};

use crate::client::Api;
use crate::draft::Draft;
pub use crate::schema::{Dialect, rewrite as rewrite_schema};
use crate::stream;

/// The blocks of a reply, and how it ended unless it failed.
pub async fn decode(mode: ApiMode, response: reqwest::Response) -> (Vec<Block>, Option<Ending>) {
    let mut draft = Draft::new("", &|_| {});
    let mut decoder = (Api::of(mode).decoder)();
    let ending = stream::read(response, None, &mut *decoder, &mut draft).await.ok();
    (draft.into_blocks(ending.as_ref().unwrap_or(&Ending::Stopped)), ending)
}
