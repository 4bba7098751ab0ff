//! OpenAI's Images API, and the servers that imitate it.

use std::hash::{BuildHasher, RandomState};

use hermes_protocol::Blob;
use hermes_web::{Api, RetryPolicy};
use serde_json::{Map, Value};

use super::ImageRequest;

pub const SIZES: [&str; 3] = ["1536x1024", "1024x1024", "1024x1536"];

/// Returns the picture's URL, which may be a `data:` one.
pub async fn generate(api: &Api, job: &ImageRequest<'_>) -> Result<Option<String>, String> {
    let mut fields = vec![("prompt", job.prompt)];
    // Hermes Agent writes the quality into the name, as in `gpt-image-2-high`.
    match job.model.rsplit_once('-').filter(|_| job.model.starts_with("gpt-image-")) {
        Some((model, quality @ ("low" | "medium" | "high"))) => {
            fields.extend([("model", model), ("quality", quality)]);
        }
        _ => fields.push(("model", job.model)),
    }
    let sizes = match job.model {
        "dall-e-2" => ["1024x1024"; 3],
        "dall-e-3" => ["1792x1024", "1024x1024", "1024x1792"],
        _ => SIZES,
    };
    fields.extend(job.ratio.map(|ratio| ("size", ratio.pick(sizes))));
    let request = if job.references.is_empty() {
        let fields = fields.into_iter().map(|(name, value)| (name.to_owned(), value.into()));
        api.post_as_bearer("/images/generations").json(&fields.collect::<Map<String, Value>>())
    } else {
        let (content_type, body) = form(&fields, &job.references);
        api.post_as_bearer("/images/edits").header("content-type", content_type).body(body)
    };
    let reply = api.json(request, RetryPolicy::OnRateLimit).await?;
    let picture = &reply["data"][0];
    let inline = picture["b64_json"].as_str().map(|text| format!("data:;base64,{text}"));
    Ok(inline.or_else(|| picture["url"].as_str().map(str::to_owned)))
}

/// Builds a multipart form in memory, because a streamed one could not be sent again after a rate
/// limit.
fn form(fields: &[(&str, &str)], pictures: &[Blob]) -> (String, Vec<u8>) {
    let boundary = format!("hermes{:016x}", RandomState::new().hash_one(()));
    let mut body = Vec::new();
    let mut add = |head: String, content: &[u8]| {
        body.extend(
            format!("--{boundary}\r\nContent-Disposition: form-data; {head}\r\n\r\n").bytes(),
        );
        body.extend_from_slice(content);
        body.extend_from_slice(b"\r\n");
    };
    for (name, value) in fields {
        add(format!("name=\"{name}\""), value.as_bytes());
    }
    let name = if pictures.len() == 1 { "image" } else { "image[]" };
    for (index, Blob { mime_type, bytes }) in pictures.iter().enumerate() {
        let file = format!("{index}.{}", mime_type.trim_start_matches("image/"));
        add(format!("name=\"{name}\"; filename=\"{file}\"\r\nContent-Type: {mime_type}"), bytes);
    }
    body.extend(format!("--{boundary}--\r\n").bytes());
    (format!("multipart/form-data; boundary={boundary}"), body)
}
