//! How much of a context window a request takes.

use hermes_protocol::{AttachmentContent, Block, Message, ModelRequest, ToolSpec};

/// English has about four, and Chinese about three. Guessing high is the safe side.
pub const BYTES_PER_TOKEN: usize = 3;
const MESSAGE_TOKENS: u64 = 12;
const PICTURE_TOKENS: u64 = 1500;
/// A shortened result keeps at least this much.
const MIN_RESULT_BYTES: usize = 400;

fn tokens_in(bytes: usize) -> u64 {
    bytes.div_ceil(BYTES_PER_TOKEN) as u64
}

pub fn of_fixed_part(system: &str, tools: &[ToolSpec]) -> u64 {
    tokens_in(system.len()) + tools.iter().map(|tool| tool.estimated_tokens() * 4 / 3).sum::<u64>()
}

pub fn of_request(request: &ModelRequest<'_>) -> u64 {
    of_fixed_part(request.system, request.tools) + of_messages(request.messages)
}

pub fn of_messages<'a>(messages: impl IntoIterator<Item = &'a Message>) -> u64 {
    messages.into_iter().map(of_message).sum()
}

pub fn of_message(message: &Message) -> u64 {
    if message.inner_call().is_some() {
        return 0;
    }
    let of_block = |block: &Block| match block {
        Block::Text { text } | Block::Reasoning { text } => tokens_in(text.len()),
        Block::ToolCall(call) => MESSAGE_TOKENS + tokens_in(call.name.len() + call.arguments.len()),
        Block::Attachment(attachment) => match &attachment.content {
            AttachmentContent::Text { text } => tokens_in(text.len()),
            AttachmentContent::Picture { .. } => PICTURE_TOKENS,
            AttachmentContent::Unread => MESSAGE_TOKENS,
        },
        Block::Picture(_) => PICTURE_TOKENS,
        Block::Opaque(_) => 0,
    };
    MESSAGE_TOKENS
        + match message {
            Message::User { blocks } => blocks.iter().map(of_block).sum(),
            Message::Assistant(reply) => reply.blocks.iter().map(of_block).sum(),
            Message::Tool(result) => {
                tokens_in(result.text.len()) + PICTURE_TOKENS * result.media.len().min(4) as u64
            }
            Message::Note { .. } => tokens_in(message.text().len()),
        }
}

/// The provider's own count of the last request, plus a guess for what has come since. `None`
/// when there has been no request since the last summary.
pub fn as_measured(transcript: &[Message]) -> Option<u64> {
    let mut later = 0;
    for message in transcript.iter().rev().take_while(|it| it.kept_by_summary().is_none()) {
        later += of_message(message);
        if let Message::Assistant(reply) = message
            && reply.usage.input_tokens > 0
        {
            return Some(reply.usage.input_tokens + later);
        }
    }
    None
}

/// Cuts the middle out of the longest results until the context fits, or none is long any more.
/// The transcript keeps them whole.
pub fn shorten_results(context: &mut [Message], room: u64) {
    let longest = |context: &[Message]| {
        let results = context
            .iter()
            .filter_map(|it| if let Message::Tool(it) = it { Some(it.text.len()) } else { None });
        results.max().unwrap_or(0)
    };
    if of_messages(&*context) <= room {
        return;
    }
    let mut most = longest(context);
    let whole = context.to_vec();
    while of_messages(&*context) > room && most > MIN_RESULT_BYTES {
        most = (most * 2 / 3).max(MIN_RESULT_BYTES);
        for (message, whole) in context.iter_mut().zip(&whole) {
            if let (Message::Tool(result), Message::Tool(whole)) = (message, whole) {
                result.text = head_and_tail(&whole.text, most);
            }
        }
    }
}

pub fn head_and_tail(text: &str, max_bytes: usize) -> String {
    if text.len() <= max_bytes {
        return text.to_owned();
    }
    let head = &text[..text.floor_char_boundary(max_bytes * 3 / 4)];
    let tail = &text[text.ceil_char_boundary(text.len() - max_bytes / 4)..];
    format!(
        "{head}\n[{} bytes are left out, for lack of room]\n{tail}",
        text.len() - head.len() - tail.len()
    )
}
