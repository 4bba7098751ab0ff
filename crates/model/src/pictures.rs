//! What the two OpenAI APIs share in sending a picture, and what an error says about pictures.

use hermes_protocol::EncodedImage;

use crate::api_error::ApiError;

/// These phrases are specific, so that one bad picture does not turn off all pictures for a model.
const NO_IMAGES: &[&str] = &[
    "not support image",
    "n't support image",
    "not support vision",
    "not support multimodal",
    "that support image input",
    "image input is not supported",
    "image input is not enabled",
    "image inputs are not supported",
    "images are not supported",
    "image_url is only supported by certain models",
    "not a multimodal model",
    "missing data required for image input",
    "at most 0 image",
    "unknown variant `image",
    "text-only",
    "content must be a string",
    "messages.content.type",
];
const ONE_PICTURE: &[&str] =
    &["image format", "image type", "image size", "image/", "images larger"];

pub fn data_url(pixels: &EncodedImage) -> String {
    format!("data:{};base64,{}", pixels.mime_type, pixels.base64)
}

pub fn refuses_all(error: &ApiError) -> bool {
    error.contains_any(NO_IMAGES) && !error.contains_any(ONE_PICTURE)
}

/// Whether these pictures were invalid, too large or too many. The model may still accept others.
pub fn refuses_these(error: &ApiError) -> bool {
    error.contains_any(&["image", "图片"])
}
