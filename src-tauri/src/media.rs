//! Serves the page cached pictures and sounds, by id, and nothing else.

use hermes_protocol::{LogError, MediaId};
use percent_encoding::percent_decode_str;
use tauri::http::header::{
    ACCESS_CONTROL_ALLOW_ORIGIN, CONTENT_SECURITY_POLICY, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS,
};
use tauri::http::{Request, Response, StatusCode};
use tauri::{AppHandle, Manager, UriSchemeContext, UriSchemeResponder, Wry, async_runtime};

use crate::engine::Engine;

pub fn serve(
    context: UriSchemeContext<'_, Wry>,
    request: Request<Vec<u8>>,
    responder: UriSchemeResponder,
) {
    let desktop = context.app_handle().clone();
    async_runtime::spawn_blocking(move || {
        responder.respond(response_to(&desktop, request.uri().path()).unwrap_or_else(|| {
            let mut missing = Response::new(Vec::new());
            *missing.status_mut() = StatusCode::NOT_FOUND;
            missing
        }));
    });
}

fn response_to(desktop: &AppHandle, path: &str) -> Option<Response<Vec<u8>>> {
    let id = percent_decode_str(path.strip_prefix('/')?).decode_utf8().ok()?;
    let app = desktop.state::<Engine>().inner().app().ok()?;
    let (file, media_type) = app.media.file(&MediaId(id.into())).ok()?;
    Response::builder()
        .header(CONTENT_TYPE, media_type)
        // WebKitGTK plays no sound from a scheme of ours, so the page fetches it into a blob.
        .header(ACCESS_CONTROL_ALLOW_ORIGIN, "*")
        .header(X_CONTENT_TYPE_OPTIONS, "nosniff")
        .header(CONTENT_SECURITY_POLICY, "default-src 'none'")
        .body(std::fs::read(file).log_error("read a cached file")?)
        .ok()
}
