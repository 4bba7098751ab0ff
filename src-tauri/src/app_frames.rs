//! Serves the pages of MCP Apps over loopback HTTP.
//!
//! Tauri gives the window's commands to every scheme of its own, and to no web origin. So an app is
//! a web page, with no origin at all, inside a frame of ours that relays its messages. That frame's
//! policy also keeps the app from going to any other address.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::sync::Arc;

use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::response::{Html, IntoResponse, Response};
use hermes_app::{App, app_html};
use hermes_protocol::{AppPage, LogError, Problem};
use tokio::net::TcpListener;
use tokio::sync::{Mutex, OnceCell};
use url::Url;

const RELAY: &str = include_str!("app_relay.html");

/// It listens only once an app is shown.
#[derive(Default)]
pub struct AppFrames(OnceCell<Arc<Served>>);

struct Served {
    origin: String,
    home: PathBuf,
    /// It makes ids that no other page or program can guess.
    ids: RandomState,
    pages: Mutex<HashMap<String, AppPage>>,
}

impl AppFrames {
    pub async fn address_of(&self, app: &App, page: AppPage) -> Result<String, Problem> {
        app_html(app.config.home.path(), &page.digest)?;
        let served = self.0.get_or_try_init(|| listen(app)).await.map_err(|error| {
            Problem::OpenFailed { target: "127.0.0.1".into(), detail: error.to_string() }
        })?;
        let id = format!("{:016x}", served.ids.hash_one((&page.digest, page.domains.policy())));
        served.pages.lock().await.insert(id.clone(), page);
        Ok(format!("{}/{id}/", served.origin))
    }

    pub fn serves(&self, url: &Url) -> bool {
        self.0.get().is_some_and(|served| url.origin().ascii_serialization() == served.origin)
    }
}

async fn listen(app: &App) -> std::io::Result<Arc<Served>> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let served = Arc::new(Served {
        origin: format!("http://{}", listener.local_addr()?),
        home: app.config.home.path().to_owned(),
        ids: RandomState::new(),
        pages: Mutex::default(),
    });
    let router = axum::Router::new().fallback(respond).with_state(served.clone());
    tokio::spawn(async { axum::serve(listener, router).await.log_error("serve the apps") });
    Ok(served)
}

async fn respond(State(served): State<Arc<Served>>, uri: Uri) -> Result<Response, StatusCode> {
    let (id, part) = uri.path().trim_start_matches('/').split_once('/').unwrap_or_default();
    let page = served.pages.lock().await.get(id).cloned().ok_or(StatusCode::NOT_FOUND)?;
    let (html, policy, allowlist) = match part {
        "" => {
            let policy = format!(
                "sandbox allow-scripts allow-forms; default-src 'none'; script-src 'unsafe-inline'; \
                 style-src 'unsafe-inline'; frame-src {}/{id}/app",
                served.origin
            );
            // An allowlist here would also stop the sockets that the app has declared.
            (RELAY.to_owned(), policy, None)
        }
        "app" => {
            let html = app_html(&served.home, &page.digest).map_err(|_| StatusCode::NOT_FOUND)?;
            (html, page.domains.policy(), Some(page.domains.allowlist()))
        }
        _ => return Err(StatusCode::NOT_FOUND),
    };
    let headers = [
        ("content-security-policy", policy.as_str()),
        ("referrer-policy", "no-referrer"),
        ("x-dns-prefetch-control", "off"),
        ("cache-control", "no-store"),
    ];
    let allowlist = allowlist.map(|it| [("connection-allowlist", it)]);
    Ok((headers, allowlist, Html(html)).into_response())
}
